// Package switchtest passes stacks between Trestle and another bridge, under the real Pulumi CLI.
// `make switch-test PEER=<a plugin binary>` runs it.
package switchtest
