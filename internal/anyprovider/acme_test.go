package anyprovider

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/go-version"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/plugin"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/testprovider/frameworkprovider"
)

// TestMain lets the test binary stand in for a provider: acme on SDKv2 and protocol 5, or the Framework half of the
// test provider on protocol 6.
func TestMain(m *testing.M) {
	switch name := filepath.Base(os.Args[0]); {
	case strings.HasPrefix(name, "terraform-provider-acme"):
		plugin.Serve(&plugin.ServeOpts{ProviderFunc: acme})
	case name == "terraform-provider-testprovider":
		if err := tf6server.Serve("example.test/x/testprovider", providerserver.NewProtocol6(frameworkprovider.New())); err != nil {
			log.Fatal(err)
		}
	default:
		os.Exit(m.Run())
	}
}

// link gives the test binary a provider's file name, and the test a cache of its own.
func link(t *testing.T, name string) string {
	t.Helper()
	t.Setenv("TRESTLE_CACHE_DIR", t.TempDir())
	self, err := os.Executable()
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "terraform-provider-"+name)
	require.NoError(t, os.Symlink(self, path))
	return path
}

func nothing(context.Context, *schema.ResourceData, any) diag.Diagnostics { return nil }

func acme() *schema.Provider {
	plain := func() *schema.Resource {
		return &schema.Resource{CreateContext: nothing, ReadContext: nothing, DeleteContext: nothing}
	}
	p := &schema.Provider{
		Schema: map[string]*schema.Schema{"crash": {Type: schema.TypeBool, Optional: true}},
		ResourcesMap: map[string]*schema.Resource{
			"acme_thing": thing(), "acme_provider": plain(), "acme_security_policy": plain(), "acme_securitypolicy": plain(),
		},
		DataSourcesMap: map[string]*schema.Resource{"acme_thing": {ReadContext: nothing}, "stray_lookup": {ReadContext: nothing}},
	}
	p.ConfigureContextFunc = func(_ context.Context, d *schema.ResourceData) (any, diag.Diagnostics) {
		if d.Get("crash").(bool) {
			panic("the gearbox is gone")
		}
		return version.Must(version.NewSemver(p.TerraformVersion)), nil
	}
	return p
}

// thing reports what it saw in its outputs. Its mode makes a write fail, crash, or wait to be stopped.
func thing() *schema.Resource {
	write := func(timeout string) func(context.Context, *schema.ResourceData, any) diag.Diagnostics {
		return func(ctx context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			d.SetId("thing-1")
			password := d.GetRawConfig().GetAttr("password_wo")
			if password.IsNull() {
				password = cty.StringVal("")
			}
			seen := map[string]string{"timeout": d.Timeout(timeout).String(), "password length": fmt.Sprint(len(password.AsString()))}
			if rules := d.GetRawConfig().GetAttr("ingress"); !rules.IsNull() {
				seen["description is null"] = fmt.Sprint(rules.AsValueSlice()[0].GetAttr("description").IsNull())
			}
			if err := d.Set("seen", seen); err != nil {
				return diag.FromErr(err)
			}
			if d.Get("name") == "" {
				_ = d.Set("name", d.Get("name_prefix").(string)+"1")
			}
			switch d.Get("mode") {
			case "fail":
				return diag.Errorf("it broke halfway")
			case "crash":
				log.Print("[INFO] sending ", password.AsString())
				panic("refused " + password.AsString())
			case "wait":
				log.Print("[INFO] waiting")
				<-ctx.Done()
				return diag.FromErr(ctx.Err())
			}
			return nil
		}
	}
	return &schema.Resource{
		CreateContext: write(schema.TimeoutCreate), UpdateContext: write(schema.TimeoutUpdate), ReadContext: nothing,
		DeleteContext: func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			return diag.Diagnostics{{Severity: diag.Warning, Summary: "delete had " + d.Timeout(schema.TimeoutDelete).String()}}
		},
		Timeouts: &schema.ResourceTimeout{Create: new(time.Hour), Update: new(2 * time.Hour), Delete: new(3 * time.Hour)},
		Schema: map[string]*schema.Schema{
			"name":             {Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true, ConflictsWith: []string{"name_prefix"}},
			"name_prefix":      {Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true, ConflictsWith: []string{"name"}},
			"mode":             {Type: schema.TypeString, Optional: true},
			"password_wo":      {Type: schema.TypeString, Optional: true, WriteOnly: true},
			"password_version": {Type: schema.TypeInt, Optional: true},
			"seen":             {Type: schema.TypeMap, Computed: true, Elem: &schema.Schema{Type: schema.TypeString}},
			"ingress": {Type: schema.TypeSet, Optional: true, ConfigMode: schema.SchemaConfigModeAttr, Elem: &schema.Resource{
				Schema: map[string]*schema.Schema{"port": {Type: schema.TypeInt, Required: true}, "description": {Type: schema.TypeString, Optional: true}},
			}},
		},
	}
}
