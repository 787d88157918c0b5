// Package takeover checks that Trestle opens state written by Pulumi's own bridge, v3.133.0. That state is in testdata,
// so the tests need no other bridge. Its secrets are made up.
//
// `make switch-record` writes the fixture of each program in stacks. Of the others, imported is what
// `pulumi import` left, and versioned and aws-services hold resources alone.
package takeover
