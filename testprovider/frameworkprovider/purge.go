package frameworkprovider

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/action/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/trestle-iac/trestle/testprovider/internal/store"
)

// purge is an action that clears paths from a worker's cache. Each run that succeeds leaves a record in the store.
type purge struct{ cloud *cloud }

type purgeConfig struct {
	WorkerID types.String `tfsdk:"worker_id"`
	Paths    types.Set    `tfsdk:"path"`
	DelayMS  types.Int64  `tfsdk:"delay_ms"`
}

func (c *cloud) Actions(context.Context) []func() action.Action {
	return []func() action.Action{func() action.Action { return purge{c} }}
}

func (purge) Metadata(_ context.Context, _ action.MetadataRequest, resp *action.MetadataResponse) {
	resp.TypeName = "testprovider_purge"
}

func (purge) Schema(_ context.Context, _ action.SchemaRequest, resp *action.SchemaResponse) {
	resp.Schema.Description = "Clears paths from a cache."
	resp.Schema.Attributes = map[string]schema.Attribute{
		"worker_id": schema.StringAttribute{Optional: true, Description: "The worker whose cache is cleared, which must exist. By default, all."},
		"path":      schema.SetAttribute{Required: true, ElementType: types.StringType, Description: "The paths, each starting with a slash."},
		"delay_ms":  schema.Int64Attribute{Optional: true, Description: "How long each path takes."},
	}
}

func (purge) ValidateConfig(ctx context.Context, req action.ValidateConfigRequest, resp *action.ValidateConfigResponse) {
	var config purgeConfig
	resp.Diagnostics.Append(req.Config.Get(ctx, &config)...)
	for _, element := range config.Paths.Elements() {
		if text := element.(types.String); !text.IsUnknown() && !strings.HasPrefix(text.ValueString(), "/") {
			resp.Diagnostics.AddAttributeError(path.Root("path"), "A path must start with a slash", "")
		}
	}
}

func (purge) ModifyPlan(ctx context.Context, req action.ModifyPlanRequest, resp *action.ModifyPlanResponse) {
	var config purgeConfig
	resp.Diagnostics.Append(req.Config.Get(ctx, &config)...)
	if slices.ContainsFunc(config.Paths.Elements(), types.StringValue("/*").Equal) {
		resp.Diagnostics.AddWarning("The whole cache will be cleared", "")
	}
}

func (p purge) Invoke(ctx context.Context, req action.InvokeRequest, resp *action.InvokeResponse) {
	var config purgeConfig
	var paths []string
	resp.Diagnostics.Append(req.Config.Get(ctx, &config)...)
	resp.Diagnostics.Append(config.Paths.ElementsAs(ctx, &paths, false)...)
	if id := config.WorkerID.ValueString(); id != "" {
		if found, err := p.cloud.Get(workerKind, id, new(any)); !failed(&resp.Diagnostics, err) && !found {
			resp.Diagnostics.AddError(fmt.Sprintf("There is no worker %s", id), "")
		}
	}
	for _, cleared := range paths {
		if failed(&resp.Diagnostics, ctx.Err()) {
			return
		}
		resp.SendProgress(action.InvokeProgressEvent{Message: "Clearing " + cleared})
		select {
		case <-ctx.Done():
		case <-time.After(time.Duration(config.DelayMS.ValueInt64()) * time.Millisecond):
		}
	}
	if !failed(&resp.Diagnostics, ctx.Err()) {
		failed(&resp.Diagnostics, p.cloud.Put("purge", store.NewID("purge"), paths))
	}
}
