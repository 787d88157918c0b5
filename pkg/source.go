// Package pkg holds the source of the public packages below it. `trestle port` checks a package's code against that,
// so it needs neither a checkout of Trestle nor the package's own dependencies.
package pkg

import "embed"

// Source is for Trestle's own tool, and its contents are not promised.
//
//go:embed compat/*/*.go compat/pf/*/*.go tfbridge/*.go tfbridge/*/*.go tfbridge/tokens/*/*.go tfgen/*.go tfshim/*.go
var Source embed.FS
