// Package estate tests `trestle adopt` and `trestle export` with OpenTofu, the Pulumi CLI and real providers.
package estate
