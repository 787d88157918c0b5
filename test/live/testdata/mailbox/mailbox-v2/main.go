// Command mailbox-v2 is version 2 of the mailbox plugin.
package main

import "github.com/trestle-iac/trestle/test/live/testdata/mailbox"

func main() { mailbox.Main("2.0.0") }
