package tfbridge

import (
	"cmp"
	"context"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/provider"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/trestle-iac/trestle/internal/pulumi/inputs"
	"github.com/trestle-iac/trestle/internal/server"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// TerraformUnknownVariableValue is the text that a computed default returns when its value is not known yet.
const TerraformUnknownVariableValue = inputs.UnknownText

// ManagedByPulumi is the default that published packages give to a description.
var ManagedByPulumi = &DefaultInfo{Value: "Managed by Pulumi"}

// NewProvider returns the package's gRPC server, for a plugin that wraps it in one of its own to add resources. The
// host may be nil. The other arguments are Main's, and p, unless it is nil, takes the place of overrides.P.
//
// The server tells the engine to send values without secret marks, since the plugin's own resources get the same
// answer. The engine then marks the outputs that have the names of secret inputs.
func NewProvider(
	_ context.Context, host *provider.HostClient, name, version string, p tfshim.Provider, overrides ProviderInfo, schema []byte,
) pulumirpc.ResourceProviderServer {
	if p != nil {
		overrides.P = p
	}
	overrides.Name, overrides.Version = cmp.Or(overrides.Name, name), cmp.Or(version, overrides.Version)
	return server.Embed(host, server.Options{Package: server.Package{
		Name: name, Version: overrides.Version, Info: &overrides,
		Schema: func() ([]byte, error) { return servedSchema(name, schema) },
	}})
}
