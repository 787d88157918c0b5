package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// Framework returns the Plugin Framework provider. Its resource, bench_framework, has the blocks of bench_set.
func Framework() provider.Provider { return framework{} }

type framework struct{}

func (framework) Metadata(_ context.Context, _ provider.MetadataRequest, response *provider.MetadataResponse) {
	response.TypeName = Name
}

func (framework) Schema(context.Context, provider.SchemaRequest, *provider.SchemaResponse)          {}
func (framework) Configure(context.Context, provider.ConfigureRequest, *provider.ConfigureResponse) {}
func (framework) DataSources(context.Context) []func() datasource.DataSource                        { return nil }

func (framework) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{func() resource.Resource { return frameworkSet{} }}
}

type frameworkSet struct{}

func (frameworkSet) Metadata(_ context.Context, _ resource.MetadataRequest, response *resource.MetadataResponse) {
	response.TypeName = "bench_framework"
}

func (frameworkSet) Schema(_ context.Context, _ resource.SchemaRequest, response *resource.SchemaResponse) {
	response.Schema = schema.Schema{
		Attributes: map[string]schema.Attribute{"id": schema.StringAttribute{
			Computed: true, PlanModifiers: []planmodifier.String{stringplanmodifier.UseStateForUnknown()},
		}},
		Blocks: map[string]schema.Block{"rules": schema.SetNestedBlock{NestedObject: schema.NestedBlockObject{
			Attributes: map[string]schema.Attribute{
				"name":  schema.StringAttribute{Required: true},
				"port":  schema.Int64Attribute{Required: true},
				"hosts": schema.ListAttribute{Optional: true, ElementType: types.StringType},
			},
		}}},
	}
}

func (frameworkSet) Create(ctx context.Context, request resource.CreateRequest, response *resource.CreateResponse) {
	response.State.Raw = request.Plan.Raw
	response.Diagnostics = response.State.SetAttribute(ctx, path.Root("id"), "id")
}

func (frameworkSet) Update(_ context.Context, request resource.UpdateRequest, response *resource.UpdateResponse) {
	response.State.Raw = request.Plan.Raw
}

func (frameworkSet) Read(context.Context, resource.ReadRequest, *resource.ReadResponse)       {}
func (frameworkSet) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {}
