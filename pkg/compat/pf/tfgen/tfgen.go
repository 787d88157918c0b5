// Package tfgen has the generator's Framework and mux entry points, as Pulumi's bridge spells them. `trestle port`
// puts it in the place of that bridge's pkg/pf/tfgen. New code calls the one tfgen.Main.
package tfgen

import (
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfgen"
)

// Main is the whole of the command pulumi-tfgen-NAME. The version is that of the provider.
func Main(name string, provider info.Provider) { tfgen.Main(name, "", provider) }

// MainWithMuxer is Main. A muxed provider needs nothing more.
func MainWithMuxer(name string, provider info.Provider) { Main(name, provider) }
