package frameworkprovider

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
)

const variableKind = "variable"

var keyPath = path.Root("key")

// variable is a resource with no id. Its key identifies it.
type variable struct{ cloud *cloud }

type storedVariable struct {
	Key   string `tfsdk:"key" json:"key"`
	Value string `tfsdk:"value" json:"value"`
}

func (variable) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = "testprovider_variable"
}

func (variable) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Description = "A value that every worker can read."
	resp.Schema.Attributes = attributes{
		"key": schema.StringAttribute{
			Required: true, PlanModifiers: []planmodifier.String{stringplanmodifier.RequiresReplace()},
			Description: "The variable's name, which no other may have.",
		},
		"value": schema.StringAttribute{Required: true, Description: "The variable's value."},
	}
}

func (v variable) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var planned storedVariable
	resp.Diagnostics.Append(req.Plan.Get(ctx, &planned)...)
	taken, err := v.cloud.Get(variableKind, planned.Key, &storedVariable{})
	if taken {
		err = fmt.Errorf("variable %q already exists", planned.Key)
	}
	if !failed(&resp.Diagnostics, err) && !failed(&resp.Diagnostics, v.cloud.Put(variableKind, planned.Key, planned)) {
		resp.State.Raw = req.Plan.Raw
	}
}

func (v variable) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var stored storedVariable
	found, err := v.cloud.Get(variableKind, get[string](ctx, req.State, keyPath, &resp.Diagnostics), &stored)
	switch {
	case failed(&resp.Diagnostics, err):
	case found:
		resp.Diagnostics.Append(resp.State.Set(ctx, stored)...)
	default:
		resp.State.RemoveResource(ctx)
	}
}

func (v variable) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var planned storedVariable
	resp.Diagnostics.Append(req.Plan.Get(ctx, &planned)...)
	if !resp.Diagnostics.HasError() && !failed(&resp.Diagnostics, v.cloud.Put(variableKind, planned.Key, planned)) {
		resp.State.Raw = req.Plan.Raw
	}
}

func (v variable) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	failed(&resp.Diagnostics, v.cloud.Delete(variableKind, get[string](ctx, req.State, keyPath, &resp.Diagnostics)))
}

func (variable) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	resource.ImportStatePassthroughID(ctx, keyPath, req, resp)
}
