package server_test

import (
	"context"
	"encoding/json"
	"maps"
	"math/big"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	dataschema "github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	configschema "github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim/framework"
)

type attributes = map[string]schema.Attribute

var (
	optionalString  = schema.StringAttribute{Optional: true}
	replacingString = schema.StringAttribute{Optional: true, PlanModifiers: []planmodifier.String{stringplanmodifier.RequiresReplace()}}
	stableString    = schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{stringplanmodifier.UseStateForUnknown()}}
)

// withID returns the schema of a resource with a computed id.
func withID(members attributes) schema.Schema {
	all := attributes{"id": stableString}
	maps.Copy(all, members)
	return schema.Schema{Attributes: all}
}

func frameworkThing() schema.Schema {
	thing := withID(attributes{
		"name":        replacingString,
		"name_prefix": replacingString,
		"note":        optionalString,
		"size":        schema.Int64Attribute{Optional: true},
		"password":    schema.StringAttribute{Optional: true, Sensitive: true},
		"key_wo":      schema.StringAttribute{Optional: true, WriteOnly: true},
		"arn":         schema.StringAttribute{Computed: true},
		"tags":        schema.MapAttribute{Optional: true, ElementType: types.StringType},
		"members":     schema.SetAttribute{Optional: true, ElementType: types.StringType},
		"steps":       schema.ListAttribute{Optional: true, ElementType: types.StringType},
	})
	thing.Blocks = map[string]schema.Block{
		"rule": schema.SetNestedBlock{NestedObject: schema.NestedBlockObject{Attributes: attributes{
			"name": schema.StringAttribute{Required: true}, "port": schema.Int64Attribute{Optional: true},
		}}},
		"route": schema.ListNestedBlock{NestedObject: schema.NestedBlockObject{Attributes: attributes{"path": optionalString, "target": optionalString}}},
		"login": schema.SingleNestedBlock{Attributes: attributes{
			"user_name": optionalString, "zone": replacingString,
			"token": schema.StringAttribute{Optional: true, Sensitive: true}, "pin_wo": schema.StringAttribute{Optional: true, WriteOnly: true},
		}},
	}
	return thing
}

// frameworkProvider serves a resource, and a data source of the same name. Its configuration is left in c.config.
func (c *cloud) frameworkProvider(thing resource.Resource) *info.Provider {
	return bridged(framework.NewProvider(acme{c, thing}))
}

// framework is frameworkProvider for a resource that needs only a schema.
func (c *cloud) framework(s schema.Schema) *info.Provider {
	return c.frameworkProvider(c.frameworkResource(s))
}

type acme struct {
	*cloud
	thing resource.Resource
}

func (acme) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "acme"
}

func (acme) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema.Attributes = map[string]configschema.Attribute{
		"region":       configschema.StringAttribute{Optional: true},
		"retries":      configschema.Int64Attribute{Optional: true},
		"ratio":        configschema.Float64Attribute{Optional: true},
		"insecure":     configschema.BoolAttribute{Optional: true},
		"api_key":      configschema.StringAttribute{Optional: true, Sensitive: true},
		"scopes":       configschema.ListAttribute{Optional: true, ElementType: types.StringType},
		"default_tags": configschema.MapAttribute{Optional: true, ElementType: types.StringType},
		"batching": configschema.SingleNestedAttribute{Optional: true, Attributes: map[string]configschema.Attribute{
			"enabled": configschema.BoolAttribute{Optional: true}, "max_size": configschema.Int64Attribute{Optional: true},
		}},
	}
}

func (p acme) Configure(_ context.Context, req provider.ConfigureRequest, _ *provider.ConfigureResponse) {
	p.config = p.frameworkJSON(req.Config.Raw)
}

func (p acme) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{func() resource.Resource { return p.thing }}
}

func (p acme) DataSources(context.Context) []func() datasource.DataSource {
	return []func() datasource.DataSource{func() datasource.DataSource { return lookup{p.cloud} }}
}

type lookup struct{ *cloud }

func (lookup) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = thingName
}

func (lookup) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema.Attributes = map[string]dataschema.Attribute{
		"id": dataschema.StringAttribute{Computed: true}, "name": dataschema.StringAttribute{Required: true},
		"arn": dataschema.StringAttribute{Computed: true}, "password": dataschema.StringAttribute{Computed: true, Sensitive: true},
	}
}

func (l lookup) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	resp.State.Raw = l.merge(l.merge(req.Config.Raw, "{id: id-1}"), l.remote)
	l.report(ctx, &resp.Diagnostics, "lookup", req.Config.Raw, tftypes.Value{})
}

// thing is a resource of any schema. Tests embed it to add behaviour.
type thing struct {
	*cloud
	schema schema.Schema
}

func (c *cloud) frameworkResource(s schema.Schema) thing { return thing{c, s} }

func (thing) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = thingName
}

func (r thing) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = r.schema
}

func (r thing) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	resp.State.Raw = r.settle(req.Plan.Raw)
	r.report(ctx, &resp.Diagnostics, "create", req.Config.Raw, tftypes.Value{})
}

func (r thing) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	resp.State.Raw = r.settle(req.Plan.Raw)
	r.report(ctx, &resp.Diagnostics, "update", req.Config.Raw, req.State.Raw)
}

func (r thing) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	resp.State.Raw = r.merge(req.State.Raw, r.remote)
	if r.gone {
		resp.State.RemoveResource(ctx)
	}
	r.report(ctx, &resp.Diagnostics, "read", tftypes.Value{}, req.State.Raw)
}

func (r thing) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	r.report(ctx, &resp.Diagnostics, "delete", tftypes.Value{}, req.State.Raw)
}

func (r thing) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	if _, isText := r.schema.Attributes["id"].(schema.StringAttribute); isText {
		resource.ImportStatePassthroughID(ctx, path.Root("id"), req, resp)
		return
	}
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("note"), "imported "+req.ID)...)
}

func (c *cloud) report(ctx context.Context, diagnostics *diag.Diagnostics, operation string, config, prior tftypes.Value) {
	if err := c.call(ctx, operation, c.frameworkJSON(config), c.frameworkJSON(prior)); err != nil {
		diagnostics.AddError(err.Error(), "")
	}
}

// settle makes a plan a state: what is not assigned and still unknown is null, apart from the id.
func (c *cloud) settle(plan tftypes.Value) tftypes.Value {
	settled, err := tftypes.Transform(c.merge(plan, c.assigned), func(at *tftypes.AttributePath, v tftypes.Value) (tftypes.Value, error) {
		switch {
		case v.IsKnown():
			return v, nil
		case at.Equal(tftypes.NewAttributePath().WithAttributeName("id")):
			return tftypes.NewValue(v.Type(), "id-1"), nil
		}
		return tftypes.NewValue(v.Type(), nil), nil
	})
	require.NoError(c.t, err)
	return settled
}

// merge returns an object with the attributes of some YAML.
func (c *cloud) merge(object tftypes.Value, text string) tftypes.Value {
	var members map[string]tftypes.Value
	require.NoError(c.t, object.As(&members))
	members = maps.Clone(members)
	for name, v := range c.attributes(text) {
		data, err := json.Marshal(v)
		require.NoError(c.t, err)
		members[name], err = tfprotov6.RawState{JSON: data}.Unmarshal(members[name].Type())
		require.NoError(c.t, err)
	}
	return tftypes.NewValue(object.Type(), members)
}

func (c *cloud) frameworkJSON(v tftypes.Value) string {
	data, err := json.Marshal(plain(v))
	require.NoError(c.t, err)
	return string(data)
}

func plain(v tftypes.Value) any {
	var (
		text    string
		truth   bool
		number  big.Float
		elems   []tftypes.Value
		members map[string]tftypes.Value
	)
	switch {
	case v.Type() == nil || v.IsNull():
		return nil
	case v.As(&text) == nil:
		return text
	case v.As(&truth) == nil:
		return truth
	case v.As(&number) == nil:
		return json.Number(number.Text('f', -1))
	case v.As(&elems) == nil:
		array := []any{}
		for _, elem := range elems {
			array = append(array, plain(elem))
		}
		return array
	case v.As(&members) == nil:
		object := map[string]any{}
		for name, member := range members {
			object[name] = plain(member)
		}
		return object
	}
	return "UNKNOWN"
}
