package frameworkprovider

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/list/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

func (worker) ListResourceConfigSchema(_ context.Context, _ list.ListResourceSchemaRequest, resp *list.ListResourceSchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{
		"name_prefix": schema.StringAttribute{Optional: true, Description: "Lists only the workers whose name starts so."},
	}
}

func (w worker) List(ctx context.Context, req list.ListRequest, stream *list.ListResultsStream) {
	var diagnostics diag.Diagnostics
	prefix := get[types.String](ctx, tfsdk.State(req.Config), path.Root("name_prefix"), &diagnostics).ValueString()
	ids, err := w.cloud.List(workerKind)
	if failed(&diagnostics, err) {
		stream.Results = list.ListResultsStreamDiagnostics(diagnostics)
		return
	}
	stream.Results = func(yield func(list.ListResult) bool) {
		for _, id := range ids {
			result, found := w.listed(ctx, req, id)
			wanted := found && strings.HasPrefix(result.DisplayName, prefix)
			if (wanted || result.Diagnostics.HasError()) && !yield(result) {
				return
			}
		}
	}
}

func (w worker) listed(ctx context.Context, req list.ListRequest, id string) (list.ListResult, bool) {
	result := req.NewListResult(ctx)
	var stored storedWorker
	found, err := w.cloud.Get(workerKind, id, &stored)
	if failed(&result.Diagnostics, err) || !found {
		return result, false
	}
	value, err := stored.value(result.Resource.Raw.Type())
	if failed(&result.Diagnostics, err) {
		return result, false
	}
	result.DisplayName = get[string](ctx, tfsdk.State{Raw: value, Schema: req.ResourceSchema}, path.Root("name"), &result.Diagnostics)
	result.Diagnostics.Append(result.Identity.SetAttribute(ctx, idPath, id)...)
	if req.IncludeResource {
		result.Resource.Raw = value
	}
	return result, true
}
