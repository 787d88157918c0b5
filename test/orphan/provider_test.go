//go:build live

package orphan

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/plugin"

	"github.com/trestle-iac/trestle/pkg/tfbridge"
	"github.com/trestle-iac/trestle/pkg/tfshim/sdkv2"
)

const (
	linkedName = "pulumi-resource-slow"
	binaryName = "terraform-provider-slow"

	jobToken     = "slow:index/job:Job"
	pulumiSchema = `{"name": "slow", "version": "1.0.0", "resources": {"` + jobToken + `": {"inputProperties": {"manner": {"type": "string"}}}}}`
)

// TestMain lets the test binary be the provider, linked or as a binary, by the name that it is run under.
func TestMain(m *testing.M) {
	switch filepath.Base(os.Args[0]) {
	case linkedName:
		tfbridge.Main("slow", "1.0.0", tfbridge.ProviderInfo{
			P: sdkv2.NewProvider(slowProvider()), Resources: map[string]*tfbridge.ResourceInfo{"slow_job": {Tok: jobToken}},
		}, []byte(pulumiSchema))
	case binaryName:
		plugin.Serve(&plugin.ServeOpts{ProviderFunc: slowProvider})
	default:
		os.Exit(m.Run())
	}
}

// slowProvider has a resource whose create never succeeds. It tells how far it got by files in the project's folder.
func slowProvider() *schema.Provider {
	nothing := func(context.Context, *schema.ResourceData, any) diag.Diagnostics { return nil }
	return &schema.Provider{ResourcesMap: map[string]*schema.Resource{"slow_job": {
		Schema:        map[string]*schema.Schema{"manner": {Type: schema.TypeString, Required: true, ForceNew: true}},
		ReadContext:   nothing,
		DeleteContext: nothing,
		CreateContext: func(ctx context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			if err := os.WriteFile("started", nil, 0o600); err != nil {
				return diag.FromErr(err)
			}
			switch d.Get("manner") {
			case "deaf":
				time.Sleep(time.Hour)
			case "dying":
				os.Exit(3)
			}
			<-ctx.Done()
			fmt.Fprintln(os.Stderr, "stopping") // no one may be reading
			if err := os.WriteFile("stopped", nil, 0o600); err != nil {
				return diag.FromErr(err)
			}
			return diag.FromErr(ctx.Err())
		},
	}}}
}
