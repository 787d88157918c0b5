// Package tfbridge has the Framework and mux entry points of Pulumi's bridge. `trestle port` puts it in the place of
// that bridge's pkg/pf/tfbridge. New code uses framework.NewProvider, protocol.Mux and the one tfbridge.Main.
package tfbridge

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/provider"

	"github.com/trestle-iac/trestle/internal/shape/legacy"
	"github.com/trestle-iac/trestle/pkg/tfbridge"
	"github.com/trestle-iac/trestle/pkg/tfshim"
	"github.com/trestle-iac/trestle/pkg/tfshim/framework"
	"github.com/trestle-iac/trestle/pkg/tfshim/protocol"
)

// ProviderMetadata holds the files that a plugin embeds.
type ProviderMetadata struct {
	// PackageSchema is the schema that tfgen wrote.
	PackageSchema []byte
	// BridgeMetadata is bridge-metadata.json.
	//
	// Deprecated: It is not read. The file comes from ProviderInfo.MetadataInfo.
	BridgeMetadata []byte
}

// Main is the whole of a provider's binary. The version is that of the ProviderInfo.
func Main(_ context.Context, name string, overrides tfbridge.ProviderInfo, files ProviderMetadata) {
	tfbridge.Main(name, "", overrides, files.PackageSchema)
}

// MainWithMuxer is Main. A muxed provider needs nothing more.
func MainWithMuxer(_ context.Context, name string, overrides tfbridge.ProviderInfo, schema []byte) {
	tfbridge.Main(name, "", overrides, schema)
}

// ShimProvider adapts a Framework provider.
func ShimProvider(p provider.Provider) tfshim.Provider {
	return legacy.Port(framework.NewProvider(p), &legacy.Ported{})
}

// ShimProviderWithContext is ShimProvider, which does nothing that a context could cancel.
func ShimProviderWithContext(_ context.Context, p provider.Provider) tfshim.Provider {
	return ShimProvider(p)
}

// MuxShimWithDisjointgPF combines a provider with a Framework one. It is an error, at generation, if they share a name.
func MuxShimWithDisjointgPF(_ context.Context, first tfshim.Provider, second provider.Provider) tfshim.Provider {
	return mux(first, framework.NewProvider(second))
}

// MuxShimWithPF combines a provider with a Framework one. The first serves the names that they share.
func MuxShimWithPF(_ context.Context, first tfshim.Provider, second provider.Provider) tfshim.Provider {
	return mux(first, legacy.Yielding(framework.NewProvider(second), first))
}

// mux shares the first provider's second names, and what it has configured, with the result.
func mux(first, second tfshim.Provider) tfshim.Provider {
	_, ported := legacy.Unport(first)
	return legacy.Port(protocol.Mux(first, second), ported)
}
