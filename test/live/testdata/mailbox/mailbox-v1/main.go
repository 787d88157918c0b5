// Command mailbox-v1 is version 1 of the mailbox plugin.
package main

import "github.com/trestle-iac/trestle/test/live/testdata/mailbox"

func main() { mailbox.Main("1.0.0") }
