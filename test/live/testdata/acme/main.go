// Command pulumi-resource-acme is a provider as an author outside this repository writes it.
package main

import (
	"context"
	"encoding/json"
	"log"
	"os"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/util/cmdutil"

	"github.com/trestle-iac/trestle/pkg/tfbridge"
	"github.com/trestle-iac/trestle/pkg/tfgen"
	"github.com/trestle-iac/trestle/pkg/tfshim/sdkv2"
)

func main() {
	p := &schema.Provider{ResourcesMap: map[string]*schema.Resource{"acme_thing": {
		Schema: map[string]*schema.Schema{"folder_path": {Type: schema.TypeString, Required: true, ForceNew: true}},
		CreateContext: func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			d.SetId(d.Get("folder_path").(string))
			return diag.FromErr(os.Mkdir(d.Id(), 0o700))
		},
		ReadContext: schema.NoopContext,
		DeleteContext: func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			return diag.FromErr(os.Remove(d.Id()))
		},
	}}}
	info := tfbridge.ProviderInfo{
		P: sdkv2.NewProvider(p), Name: "acme", Version: "0.1.0",
		Resources: map[string]*tfbridge.ResourceInfo{"acme_thing": {Tok: "acme:index/thing:Thing"}},
	}
	spec, err := tfgen.GenerateSchema(info, cmdutil.Diag())
	if err != nil {
		log.Fatal(err)
	}
	schemaJSON, err := json.Marshal(spec)
	if err != nil {
		log.Fatal(err)
	}
	tfbridge.Main("acme", "0.1.0", info, schemaJSON)
}
