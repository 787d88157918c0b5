// Package ports takes published Pulumi packages, and a published SDK, through Trestle. `make test-ports` runs it.
package ports
