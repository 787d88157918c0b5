// Package protocol adapts linked servers of Terraform's plugin protocol, and combines several providers into one.
package protocol

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/trestle-iac/trestle/internal/adapter/protoschema"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// NewProvider6 adapts a server of protocol 6. The protocol gives all schemas in one call, which is made when the
// first is needed. Packages sdkv2 and framework build only those that are used, and know more about them.
func NewProvider6(server tfprotov6.ProviderServer) tfshim.Provider { return newProvider(server) }

func newProvider(server tfprotov6.ProviderServer) *provider {
	p := &provider{ProviderServer: server}
	p.actions, _ = server.(tfprotov6.ActionServer)
	p.metadata = sync.OnceValue(p.loadMetadata)
	p.schemas = sync.OnceValues(p.loadSchemas)
	p.identities = sync.OnceValues(p.loadIdentities)
	return p
}

type provider struct {
	tfprotov6.ProviderServer
	// actions is nil if the server lacks their calls.
	actions tfprotov6.ActionServer

	metadata   func() map[tfshim.Category][]string
	schemas    func() (*tfprotov6.GetProviderSchemaResponse, error)
	identities func() (map[string]*tfprotov6.ResourceIdentitySchema, error)
}

// loadMetadata returns nil for a server that cannot list its names without its schemas.
func (p *provider) loadMetadata() map[tfshim.Category][]string {
	response, err := p.GetMetadata(context.Background(), &tfprotov6.GetMetadataRequest{})
	if err != nil || response == nil || protoschema.Error(response.Diagnostics) != nil {
		return nil
	}
	names := map[tfshim.Category][]string{}
	for _, m := range response.Resources {
		names[tfshim.Resources] = append(names[tfshim.Resources], m.TypeName)
	}
	for _, m := range response.DataSources {
		names[tfshim.DataSources] = append(names[tfshim.DataSources], m.TypeName)
	}
	for _, m := range response.EphemeralResources {
		names[tfshim.EphemeralResources] = append(names[tfshim.EphemeralResources], m.TypeName)
	}
	for _, m := range response.ListResources {
		names[tfshim.ListResources] = append(names[tfshim.ListResources], m.TypeName)
	}
	for _, m := range response.Actions {
		names[tfshim.Actions] = append(names[tfshim.Actions], m.TypeName)
	}
	for _, m := range response.Functions {
		names[tfshim.Functions] = append(names[tfshim.Functions], m.Name)
	}
	return names
}

func (p *provider) loadSchemas() (*tfprotov6.GetProviderSchemaResponse, error) {
	response, err := p.GetProviderSchema(context.Background(), &tfprotov6.GetProviderSchemaRequest{})
	switch {
	case err != nil:
	case response == nil:
		err = errors.New("it gave no answer")
	default:
		err = protoschema.Error(response.Diagnostics)
	}
	if err != nil {
		return nil, fmt.Errorf("reading the provider's schema: %w", err)
	}
	return response, nil
}

func (p *provider) loadIdentities() (map[string]*tfprotov6.ResourceIdentitySchema, error) {
	response, err := p.GetResourceIdentitySchemas(context.Background(), &tfprotov6.GetResourceIdentitySchemasRequest{})
	if response == nil {
		response = &tfprotov6.GetResourceIdentitySchemasResponse{}
	}
	if err = errors.Join(err, protoschema.Error(response.Diagnostics)); err != nil {
		return nil, fmt.Errorf("reading the provider's identity schemas: %w", err)
	}
	return response.IdentitySchemas, nil
}

func (p *provider) Names(category tfshim.Category) ([]string, error) {
	if names := p.metadata(); len(names) > 0 {
		return slices.Sorted(slices.Values(names[category])), nil
	}
	all, err := p.schemas()
	if err != nil {
		return nil, err
	}
	if category == tfshim.Functions {
		return slices.Sorted(maps.Keys(all.Functions)), nil
	}
	return slices.Sorted(maps.Keys(schemasOf(all, category))), nil
}

func schemasOf(all *tfprotov6.GetProviderSchemaResponse, category tfshim.Category) map[string]*tfprotov6.Schema {
	if category == tfshim.Actions {
		schemas := map[string]*tfprotov6.Schema{}
		for name, action := range all.ActionSchemas {
			schemas[name] = cmp.Or(action, &tfprotov6.ActionSchema{}).Schema
		}
		return schemas
	}
	return map[tfshim.Category]map[string]*tfprotov6.Schema{
		tfshim.Resources:          all.ResourceSchemas,
		tfshim.DataSources:        all.DataSourceSchemas,
		tfshim.EphemeralResources: all.EphemeralResourceSchemas,
		tfshim.ListResources:      all.ListResourceSchemas,
	}[category]
}

func (p *provider) Schema(category tfshim.Category, name string) (*tfshim.Schema, error) {
	all, err := p.schemas()
	if err != nil {
		return nil, err
	}
	source, ok := schemasOf(all, category)[name]
	if !ok {
		return nil, protoschema.NotFound(category, name)
	}
	var identities map[string]*tfprotov6.ResourceIdentitySchema
	if category == tfshim.Resources {
		if identities, err = p.identities(); err != nil {
			return nil, err
		}
	}
	schema, err := new(protoschema.Converter).Schema(source, identities[name])
	if err != nil {
		return nil, fmt.Errorf("the provider's schema of %s is not valid: %w", name, err)
	}
	schema.PlansDestroy = category == tfshim.Resources && all.ServerCapabilities != nil && all.ServerCapabilities.PlanDestroy
	return schema, nil
}

func (p *provider) ConfigSchema() (*tfshim.Schema, error) {
	all, err := p.schemas()
	if err != nil {
		return nil, err
	}
	schema, err := new(protoschema.Converter).Schema(all.Provider, nil)
	if err != nil {
		return nil, err
	}
	return protoschema.AsConfig(schema), nil
}

func (p *provider) Function(name string) (*tfshim.Function, error) {
	all, err := p.schemas()
	if err != nil {
		return nil, err
	}
	if all.Functions[name] == nil {
		return nil, protoschema.NotFound(tfshim.Functions, name)
	}
	return protoschema.Function(all.Functions[name]), nil
}

func (p *provider) ValidateListResourceConfig(ctx context.Context, request *tfprotov6.ValidateListResourceConfigRequest) (*tfprotov6.ValidateListResourceConfigResponse, error) {
	if lister, ok := p.ProviderServer.(tfprotov6.ListResourceServer); ok {
		return lister.ValidateListResourceConfig(ctx, request)
	}
	return &tfprotov6.ValidateListResourceConfigResponse{Diagnostics: protoschema.CannotList(request.TypeName)}, nil
}

func (p *provider) ListResource(ctx context.Context, request *tfprotov6.ListResourceRequest) (*tfprotov6.ListResourceServerStream, error) {
	if lister, ok := p.ProviderServer.(tfprotov6.ListResourceServer); ok {
		return lister.ListResource(ctx, request)
	}
	refusal := []tfprotov6.ListResourceResult{{Diagnostics: protoschema.CannotList(request.TypeName)}}
	return &tfprotov6.ListResourceServerStream{Results: slices.Values(refusal)}, nil
}
