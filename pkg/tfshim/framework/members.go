package framework

import (
	"context"
	"fmt"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// member is a resource, or the like, whose schema or definition is built on first use.
type member struct {
	name     string
	schema   func() (*tfshim.Schema, error)
	function func() (*tfshim.Function, error)
}

func findMembers(ctx context.Context, p provider.Provider, category tfshim.Category) (map[string]member, error) {
	var metadata provider.MetadataResponse
	p.Metadata(ctx, provider.MetadataRequest{}, &metadata)
	prefix := metadata.TypeName

	switch category {
	case tfshim.Resources:
		return index(ctx, category, prefix, p.Resources(ctx), resourceMember)
	case tfshim.DataSources:
		return index(ctx, category, prefix, p.DataSources(ctx), dataSourceMember)
	case tfshim.EphemeralResources:
		if p, ok := p.(provider.ProviderWithEphemeralResources); ok {
			return index(ctx, category, prefix, p.EphemeralResources(ctx), ephemeralMember)
		}
	case tfshim.ListResources:
		if p, ok := p.(provider.ProviderWithListResources); ok {
			return index(ctx, category, prefix, p.ListResources(ctx), listMember)
		}
	case tfshim.Actions:
		if p, ok := p.(provider.ProviderWithActions); ok {
			return index(ctx, category, prefix, p.Actions(ctx), actionMember)
		}
	case tfshim.Functions:
		if p, ok := p.(provider.ProviderWithFunctions); ok {
			return index(ctx, category, prefix, p.Functions(ctx), functionMember)
		}
	}
	return nil, nil
}

func index[T any](ctx context.Context, category tfshim.Category, prefix string, constructors []func() T,
	describe func(context.Context, string, T) member,
) (map[string]member, error) {
	members := make(map[string]member, len(constructors))
	for _, construct := range constructors {
		m := describe(ctx, prefix, construct())
		if _, taken := members[m.name]; taken {
			return nil, fmt.Errorf("the provider defines the %s %q twice", category, m.name)
		}
		members[m.name] = m
	}
	return members, nil
}

func resourceMember(ctx context.Context, prefix string, r resource.Resource) member {
	var metadata resource.MetadataResponse
	r.Metadata(ctx, resource.MetadataRequest{ProviderTypeName: prefix}, &metadata)
	return member{name: metadata.TypeName, schema: sync.OnceValues(func() (*tfshim.Schema, error) {
		var response resource.SchemaResponse
		r.Schema(ctx, resource.SchemaRequest{}, &response)
		schema := convertSchema(ctx, response.Schema, response.Schema.Attributes, response.Schema.Blocks)
		schema.PlansDestroy = true
		if identified, ok := r.(resource.ResourceWithIdentity); ok {
			var identity resource.IdentitySchemaResponse
			identified.IdentitySchema(ctx, resource.IdentitySchemaRequest{}, &identity)
			response.Diagnostics.Append(identity.Diagnostics...)
			schema.Identity, schema.IdentityVersion = convertIdentity(ctx, identity.IdentitySchema), identity.IdentitySchema.Version
		}
		return schema, errorOf(response.Diagnostics)
	})}
}

func dataSourceMember(ctx context.Context, prefix string, d datasource.DataSource) member {
	var metadata datasource.MetadataResponse
	d.Metadata(ctx, datasource.MetadataRequest{ProviderTypeName: prefix}, &metadata)
	return member{name: metadata.TypeName, schema: sync.OnceValues(func() (*tfshim.Schema, error) {
		var response datasource.SchemaResponse
		d.Schema(ctx, datasource.SchemaRequest{}, &response)
		return convertSchema(ctx, response.Schema, response.Schema.Attributes, response.Schema.Blocks), errorOf(response.Diagnostics)
	})}
}

func ephemeralMember(ctx context.Context, prefix string, e ephemeral.EphemeralResource) member {
	var metadata ephemeral.MetadataResponse
	e.Metadata(ctx, ephemeral.MetadataRequest{ProviderTypeName: prefix}, &metadata)
	return member{name: metadata.TypeName, schema: sync.OnceValues(func() (*tfshim.Schema, error) {
		var response ephemeral.SchemaResponse
		e.Schema(ctx, ephemeral.SchemaRequest{}, &response)
		return convertSchema(ctx, response.Schema, response.Schema.Attributes, response.Schema.Blocks), errorOf(response.Diagnostics)
	})}
}

func listMember(ctx context.Context, prefix string, l list.ListResource) member {
	var metadata resource.MetadataResponse
	l.Metadata(ctx, resource.MetadataRequest{ProviderTypeName: prefix}, &metadata)
	return member{name: metadata.TypeName, schema: sync.OnceValues(func() (*tfshim.Schema, error) {
		var response list.ListResourceSchemaResponse
		l.ListResourceConfigSchema(ctx, list.ListResourceSchemaRequest{}, &response)
		return convertSchema(ctx, response.Schema, response.Schema.Attributes, response.Schema.Blocks), errorOf(response.Diagnostics)
	})}
}

func actionMember(ctx context.Context, prefix string, a action.Action) member {
	var metadata action.MetadataResponse
	a.Metadata(ctx, action.MetadataRequest{ProviderTypeName: prefix}, &metadata)
	return member{name: metadata.TypeName, schema: sync.OnceValues(func() (*tfshim.Schema, error) {
		var response action.SchemaResponse
		a.Schema(ctx, action.SchemaRequest{}, &response)
		return convertSchema(ctx, response.Schema, response.Schema.Attributes, response.Schema.Blocks), errorOf(response.Diagnostics)
	})}
}

func functionMember(ctx context.Context, _ string, f function.Function) member {
	var metadata function.MetadataResponse
	f.Metadata(ctx, function.MetadataRequest{}, &metadata)
	return member{name: metadata.Name, function: sync.OnceValues(func() (*tfshim.Function, error) {
		var response function.DefinitionResponse
		f.Definition(ctx, function.DefinitionRequest{}, &response)
		return convertFunction(ctx, response.Definition), errorOf(response.Diagnostics)
	})}
}
