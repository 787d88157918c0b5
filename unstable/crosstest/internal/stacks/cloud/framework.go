package cloud

import (
	"context"
	"encoding/json"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/setplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/trestle-iac/trestle/unstable/crosstest/internal/memory"
)

// Framework returns the part of the provider that is written with the Plugin Framework.
func (c *Cloud) Framework() provider.Provider { return frameworkProvider{cloud: c} }

type frameworkProvider struct {
	memory.FrameworkProvider
	cloud *Cloud
}

func (p frameworkProvider) Resources(context.Context) []func() resource.Resource {
	var resources []func() resource.Resource
	for _, t := range Types() {
		if t.Library != SDKv2 {
			resources = append(resources, func() resource.Resource { return &frameworkResource{t, p.cloud} })
		}
	}
	return resources
}

type frameworkResource struct {
	Type
	cloud *Cloud
}

func (r *frameworkResource) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = r.String()
}

func (r *frameworkResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	replaces := []planmodifier.String{stringplanmodifier.RequiresReplace()}
	updatable, replacing := schema.StringAttribute{Optional: true}, schema.StringAttribute{Optional: true, PlanModifiers: replaces}
	output := schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{stringplanmodifier.UseStateForUnknown()}}
	members := func(parent schema.Attribute) map[string]schema.Attribute {
		return map[string]schema.Attribute{"label": schema.StringAttribute{Required: true}, "parent": parent, "peer": updatable}
	}
	resp.Schema = schema.Schema{
		Attributes: map[string]schema.Attribute{
			r.NameAttribute(): schema.StringAttribute{Required: true, PlanModifiers: replaces},
			"tags":            schema.MapAttribute{Optional: true, ElementType: types.StringType},
			Origin:            schema.SingleNestedAttribute{Optional: true, Attributes: members(replacing)},

			"id": output, "arn": output, "zone": replacing, "parent": replacing, r.NoteAttribute(): updatable, "peer": updatable,
		},
		Blocks: map[string]schema.Block{
			Link: schema.ListNestedBlock{NestedObject: schema.NestedBlockObject{Attributes: members(replacing)}},
			// The Framework pairs the elements of a set by position, which random IDs would decide. So the whole set replaces.
			Rule: schema.SetNestedBlock{
				NestedObject:  schema.NestedBlockObject{Attributes: members(updatable)},
				PlanModifiers: []planmodifier.Set{setplanmodifier.RequiresReplace()},
			},
		},
	}
}

// plain gives a value the form that it has in JSON. An unknown is nil.
func plain(v tftypes.Value) any {
	var (
		text    string
		members map[string]tftypes.Value
		items   []tftypes.Value
	)
	switch {
	case v.IsNull() || !v.IsKnown():
	case v.As(&text) == nil:
		return text
	case v.As(&members) == nil:
		object := attributes{}
		for name, member := range members {
			object[name] = plain(member)
		}
		return object
	case v.As(&items) == nil:
		list := make([]any, len(items))
		for i, item := range items {
			list[i] = plain(item)
		}
		return list
	}
	return nil
}

func (t Type) decode(state any) (id string, f Fields) {
	object, _ := state.(attributes)
	return text(object["id"]), t.fields(func(name string) any { return object[name] })
}

func (r *frameworkResource) store(ctx context.Context, state *tfsdk.State, id string, f Fields, diags *diag.Diagnostics) {
	object := r.attributes(id, f)
	object["id"] = id
	encoded, err := json.Marshal(object)
	if err == nil {
		state.Raw, err = tfprotov6.RawState{JSON: encoded}.Unmarshal(state.Schema.Type().TerraformType(ctx))
	}
	report(diags, err)
}

func report(diags *diag.Diagnostics, err error) {
	if err != nil {
		diags.AddError(err.Error(), "")
	}
}

func (r *frameworkResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	_, f := r.decode(plain(req.Plan.Raw))
	id, err := r.cloud.Create(r.Kind, f)
	if report(&resp.Diagnostics, err); err == nil {
		r.store(ctx, &resp.State, id, f, &resp.Diagnostics)
	}
}

func (r *frameworkResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	id, stored := r.decode(plain(req.State.Raw))
	if f, found := r.cloud.read(r.Kind, id, stored); found {
		r.store(ctx, &resp.State, id, f, &resp.Diagnostics)
	} else {
		resp.State.RemoveResource(ctx)
	}
}

func (r *frameworkResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	id, f := r.decode(plain(req.Plan.Raw))
	err := r.cloud.update(r.Kind, id, f)
	if report(&resp.Diagnostics, err); err == nil {
		r.store(ctx, &resp.State, id, f, &resp.Diagnostics)
	}
}

func (r *frameworkResource) Delete(_ context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	id, f := r.decode(plain(req.State.Raw))
	report(&resp.Diagnostics, r.cloud.delete(r.Kind, id, f))
}

func (r *frameworkResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	resource.ImportStatePassthroughID(ctx, path.Root("id"), req, resp)
}

// MoveState lets a Successor take the state of the other two types of its kind.
func (r *frameworkResource) MoveState(context.Context) []resource.StateMover {
	move := func(ctx context.Context, req resource.MoveStateRequest, resp *resource.MoveStateResponse) {
		for _, source := range []Type{{r.Kind, SDKv2}, {r.Kind, Framework}} {
			if r.Library != Successor || req.SourceTypeName != source.String() {
				continue
			}
			var state any
			report(&resp.Diagnostics, json.Unmarshal(req.SourceRawState.JSON, &state))
			id, f := source.decode(state)
			r.store(ctx, &resp.TargetState, id, f, &resp.Diagnostics)
		}
	}
	return []resource.StateMover{{StateMover: move}}
}
