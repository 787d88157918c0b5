package memory

import (
	"context"
	"errors"
	"maps"
	"math/big"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/zclconf/go-cty/cty"
)

// The names of the provider and the resource that a bare schema is given.
const (
	ProviderName = "cross"
	TypeName     = "cross_thing"
)

// Framework returns a provider of one resource with that schema, which the cloud serves.
func (c *Cloud) Framework(s schema.Schema) provider.Provider {
	return FrameworkProvider{Resource: &frameworkResource{cloud: c, schema: s}}
}

// FrameworkProvider is a provider of one resource, with no configuration.
type FrameworkProvider struct{ Resource resource.Resource }

// Metadata implements provider.Provider.
func (FrameworkProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = ProviderName
}

// Schema implements provider.Provider.
func (FrameworkProvider) Schema(context.Context, provider.SchemaRequest, *provider.SchemaResponse) {}

// Configure implements provider.Provider.
func (FrameworkProvider) Configure(context.Context, provider.ConfigureRequest, *provider.ConfigureResponse) {
}

// DataSources implements provider.Provider.
func (FrameworkProvider) DataSources(context.Context) []func() datasource.DataSource { return nil }

// Resources implements provider.Provider.
func (p FrameworkProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{func() resource.Resource { return p.Resource }}
}

type frameworkResource struct {
	cloud  *Cloud
	schema schema.Schema
}

func (*frameworkResource) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = TypeName
}

func (r *frameworkResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = r.schema
}

func (r *frameworkResource) objectType(ctx context.Context) tftypes.Object {
	return r.schema.Type().TerraformType(ctx).(tftypes.Object)
}

func (r *frameworkResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	id := r.cloud.newID()
	resp.Diagnostics.Append(resp.Private.SetKey(ctx, "created", []byte(`"`+id+`"`))...)
	resp.State.Raw = r.write(req.Plan.Raw, id, &resp.Diagnostics)
}

func (r *frameworkResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	resp.Diagnostics.Append(resp.Private.SetKey(ctx, "updated", []byte("true"))...)
	resp.State.Raw = r.write(req.Plan.Raw, "id-updated", &resp.Diagnostics)
}

func (r *frameworkResource) write(plan tftypes.Value, id string, diags *diag.Diagnostics) tftypes.Value {
	idPath := tftypes.NewAttributePath().WithAttributeName("id")
	state, err := tftypes.Transform(plan, func(path *tftypes.AttributePath, v tftypes.Value) (tftypes.Value, error) {
		switch {
		case v.IsKnown():
			return v, nil
		case path.Equal(idPath) && v.Type().Is(tftypes.String):
			return tftypes.NewValue(tftypes.String, id), nil
		}
		return frameworkSample(v.Type()), nil
	})
	report(diags, err)
	object := map[string]any{}
	for name, member := range membersOf(state) {
		object[name] = member
	}
	r.cloud.store(object)
	report(diags, r.cloud.failure())
	return state
}

func (r *frameworkResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	types := r.objectType(ctx)
	object, err := r.cloud.load(func(name string, v cty.Value) (any, error) {
		if types.AttributeTypes[name] == nil {
			return nil, errors.New("there is no such field")
		}
		return frameworkValue(types.AttributeTypes[name], v), nil
	})
	if report(&resp.Diagnostics, err); err != nil {
		return
	}
	if object == nil {
		resp.State.RemoveResource(ctx)
		return
	}
	members := membersOf(req.State.Raw)
	for name, memberType := range types.AttributeTypes {
		if v, ok := object[name].(tftypes.Value); ok && v.Type().UsableAs(memberType) {
			members[name] = v
		}
	}
	resp.State.Raw = tftypes.NewValue(types, members)
}

func (r *frameworkResource) Delete(_ context.Context, _ resource.DeleteRequest, resp *resource.DeleteResponse) {
	report(&resp.Diagnostics, r.cloud.remove())
}

// ImportState leaves every field to the read that follows.
func (r *frameworkResource) ImportState(ctx context.Context, _ resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	resp.State.Raw = frameworkValue(r.objectType(ctx), cty.EmptyObjectVal)
}

// UpgradeState reads the state of any earlier version by the current schema.
func (r *frameworkResource) UpgradeState(context.Context) map[int64]resource.StateUpgrader {
	upgrade := func(ctx context.Context, req resource.UpgradeStateRequest, resp *resource.UpgradeStateResponse) {
		state, err := req.RawState.UnmarshalWithOpts(r.objectType(ctx), tfprotov6.UnmarshalOpts{
			ValueFromJSONOpts: tftypes.ValueFromJSONOpts{IgnoreUndefinedAttributes: true},
		})
		report(&resp.Diagnostics, err)
		resp.State.Raw = state
	}
	upgraders := map[int64]resource.StateUpgrader{}
	for version := range r.schema.Version {
		upgraders[version] = resource.StateUpgrader{StateUpgrader: upgrade}
	}
	return upgraders
}

func report(diags *diag.Diagnostics, err error) {
	if err != nil {
		diags.AddError(err.Error(), "")
	}
}

func membersOf(object tftypes.Value) map[string]tftypes.Value {
	members := map[string]tftypes.Value{}
	_ = object.As(&members) // The root of a plan or state is always an object.
	return maps.Clone(members)
}

func frameworkSample(t tftypes.Type) tftypes.Value {
	var content any
	switch t := t.(type) {
	case tftypes.List:
		content = []tftypes.Value{frameworkSample(t.ElementType)}
	case tftypes.Set:
		content = []tftypes.Value{frameworkSample(t.ElementType)}
	case tftypes.Map:
		content = map[string]tftypes.Value{"computed_Key": frameworkSample(t.ElementType)}
	case tftypes.Tuple:
		items := make([]tftypes.Value, len(t.ElementTypes))
		for i, itemType := range t.ElementTypes {
			items[i] = frameworkSample(itemType)
		}
		content = items
	case tftypes.Object:
		members := map[string]tftypes.Value{}
		for name, memberType := range t.AttributeTypes {
			members[name] = frameworkSample(memberType)
		}
		content = members
	}
	switch {
	case t.Is(tftypes.DynamicPseudoType):
		// A type that no Pulumi value spells out, so that it survives only if the state is exact.
		return frameworkSample(tftypes.Map{ElementType: tftypes.Set{ElementType: tftypes.Number}})
	case t.Is(tftypes.String):
		content = computedString
	case t.Is(tftypes.Number):
		content = big.NewFloat(7) // fits every numeric attribute type
	case t.Is(tftypes.Bool):
		content = true
	}
	return tftypes.NewValue(t, content)
}

// frameworkValue gives a type to a value as written in HCL. What is absent is null.
func frameworkValue(t tftypes.Type, v cty.Value) tftypes.Value {
	if v.IsNull() {
		return tftypes.NewValue(t, nil)
	}
	if t.Is(tftypes.DynamicPseudoType) {
		t = literalType(v)
	}
	items := func(itemType func(int) tftypes.Type) tftypes.Value {
		items := []tftypes.Value{}
		for i, item := range v.AsValueSlice() {
			items = append(items, frameworkValue(itemType(i), item))
		}
		return tftypes.NewValue(t, items)
	}
	members := map[string]tftypes.Value{}
	switch t := t.(type) {
	case tftypes.List:
		return items(func(int) tftypes.Type { return t.ElementType })
	case tftypes.Set:
		return items(func(int) tftypes.Type { return t.ElementType })
	case tftypes.Tuple:
		return items(func(i int) tftypes.Type { return t.ElementTypes[i] })
	case tftypes.Map:
		for key, entry := range v.AsValueMap() {
			members[key] = frameworkValue(t.ElementType, entry)
		}
		return tftypes.NewValue(t, members)
	case tftypes.Object:
		written := writtenMembers(v)
		for name, memberType := range t.AttributeTypes {
			members[name] = frameworkValue(memberType, written[name])
		}
		return tftypes.NewValue(t, members)
	}
	switch v.Type() {
	case cty.Bool:
		return tftypes.NewValue(t, v.True())
	case cty.Number:
		return tftypes.NewValue(t, v.AsBigFloat())
	}
	return tftypes.NewValue(t, v.AsString())
}

func literalType(v cty.Value) tftypes.Type {
	switch t := v.Type(); {
	case v.IsNull():
		return tftypes.DynamicPseudoType
	case t == cty.Bool:
		return tftypes.Bool
	case t == cty.Number:
		return tftypes.Number
	case t.IsTupleType():
		types := []tftypes.Type{}
		for _, item := range v.AsValueSlice() {
			types = append(types, literalType(item))
		}
		return tftypes.Tuple{ElementTypes: types}
	case t.IsObjectType():
		types := map[string]tftypes.Type{}
		for name, member := range v.AsValueMap() {
			types[name] = literalType(member)
		}
		return tftypes.Object{AttributeTypes: types}
	}
	return tftypes.String
}
