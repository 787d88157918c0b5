// Package sdkv2 adapts a provider written with terraform-plugin-sdk/v2, on the stock SDK. It also converts Pulumi
// properties to and from the SDK's flat form: see [Resource].
package sdkv2

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/trestle-iac/trestle/internal/adapter/protoschema"
	"github.com/trestle-iac/trestle/pkg/tfshim"
	"github.com/trestle-iac/trestle/pkg/tfshim/protocol"
)

// NewProvider adapts an SDKv2 provider. It builds no schema until one is asked for.
// The result is also a [tfshim.SelfValidator].
func NewProvider(p *schema.Provider) tfshim.Provider {
	return &provider{Server: serve(p), sdk: p}
}

type provider struct {
	tfshim.Server
	sdk *schema.Provider
	// schemas maps a *schema.Resource to the function that describes it once.
	schemas sync.Map
}

// serve gives the SDK's own protocol 5 server, lifted to protocol 6.
func serve(p *schema.Provider) tfshim.Server {
	return protocol.NewProvider5(schema.NewGRPCProviderServer(p))
}

func (p *provider) members(category tfshim.Category) map[string]*schema.Resource {
	switch category {
	case tfshim.Resources:
		return p.sdk.ResourcesMap
	case tfshim.DataSources:
		return p.sdk.DataSourcesMap
	default:
		return nil
	}
}

func (p *provider) Names(category tfshim.Category) ([]string, error) {
	return slices.Sorted(maps.Keys(p.members(category))), nil
}

func (p *provider) Schema(category tfshim.Category, name string) (*tfshim.Schema, error) {
	resource := p.members(category)[name]
	if resource == nil {
		return nil, protoschema.NotFound(category, name)
	}
	type describer = func() (*tfshim.Schema, error)
	describe, _ := p.schemas.LoadOrStore(resource, sync.OnceValues(func() (*tfshim.Schema, error) {
		return describeResource(resource)
	}))
	described, err := describe.(describer)()
	if err != nil {
		return nil, fmt.Errorf("the provider's schema for %s is invalid: %w", name, err)
	}
	return described, nil
}

func (p *provider) ConfigSchema() (*tfshim.Schema, error) {
	described, err := describeRoot(p.sdk.Schema)
	if err != nil {
		return nil, fmt.Errorf("the provider's configuration schema is invalid: %w", err)
	}
	return described, nil
}

func (p *provider) Function(name string) (*tfshim.Function, error) {
	return nil, protoschema.NotFound(tfshim.Functions, name)
}

// ValidateProviderConfig asks a provider that has the same configuration and no resources, since the SDK would
// otherwise check the schema of every resource first.
func (p *provider) ValidateProviderConfig(
	ctx context.Context, req *tfprotov6.ValidateProviderConfigRequest,
) (*tfprotov6.ValidateProviderConfigResponse, error) {
	return serve(&schema.Provider{Schema: p.sdk.Schema}).ValidateProviderConfig(ctx, req)
}

// InternalValidate runs the SDK's check of every schema.
func (p *provider) InternalValidate() (err error) {
	defer recoverTo(&err)
	return p.sdk.InternalValidate()
}

// recoverTo, when deferred, turns a panic in the SDK or in a provider's callback into an error.
func recoverTo(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the provider panicked: %v", cause)
	}
}
