// Package sdkprovider is the SDKv2 half of the test provider. It is a plain Terraform provider that knows nothing of
// Pulumi.
package sdkprovider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/trestle-iac/trestle/testprovider/internal/store"
)

// New returns an unconfigured provider.
func New() *schema.Provider {
	return &schema.Provider{
		Schema: map[string]*schema.Schema{
			store.Setting: {Type: schema.TypeString, Optional: true, Description: store.SettingDescription},
		},
		ResourcesMap:   map[string]*schema.Resource{"testprovider_distribution": distribution()},
		DataSourcesMap: map[string]*schema.Resource{"testprovider_distribution": distributionLookup()},
		ConfigureContextFunc: func(_ context.Context, d *schema.ResourceData) (any, diag.Diagnostics) {
			objects, err := store.Open(d.Get(store.Setting).(string))
			return objects, diag.FromErr(err)
		},
	}
}
