// Package live tests Trestle's programs under the real Pulumi CLI, with real providers and servers. `make test-live`
// runs it.
package live
