// Package frameworkprovider is the Plugin Framework half of the test provider. It is a plain Terraform provider that
// knows nothing of Pulumi.
package frameworkprovider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/trestle-iac/trestle/testprovider/internal/store"
)

// New returns an unconfigured provider.
func New() provider.Provider { return &cloud{} }

// cloud is the provider. Its resources reach the store through it.
type cloud struct{ store.Store }

func (*cloud) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "testprovider"
}

func (*cloud) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{
		store.Setting: schema.StringAttribute{Optional: true, Description: store.SettingDescription},
	}
}

func (c *cloud) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	var directory types.String
	resp.Diagnostics.Append(req.Config.GetAttribute(ctx, path.Root(store.Setting), &directory)...)
	// A plan needs no store, and a folder that is unknown in a plan is known by the time of the apply.
	if directory.IsUnknown() {
		return
	}
	var err error
	c.Store, err = store.Open(directory.ValueString())
	failed(&resp.Diagnostics, err)
}

func (c *cloud) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{
		func() resource.Resource { return worker{c} },
		func() resource.Resource { return variable{c} },
	}
}

func (*cloud) DataSources(context.Context) []func() datasource.DataSource { return nil }

func (c *cloud) ListResources(context.Context) []func() list.ListResource {
	return []func() list.ListResource{func() list.ListResource { return worker{c} }}
}

func (c *cloud) EphemeralResources(context.Context) []func() ephemeral.EphemeralResource {
	return []func() ephemeral.EphemeralResource{func() ephemeral.EphemeralResource { return token{c} }}
}

func (*cloud) Functions(context.Context) []func() function.Function {
	return []func() function.Function{func() function.Function { return cacheKey{} }}
}

// failed records an error, if there is one, and reports whether any has been recorded.
func failed(diagnostics *diag.Diagnostics, err error) bool {
	if err != nil {
		diagnostics.AddError(err.Error(), "")
	}
	return diagnostics.HasError()
}
