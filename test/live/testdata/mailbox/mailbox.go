// Package mailbox is a provider in two versions, whose objects are folders.
package mailbox

import (
	"context"
	"encoding/json"
	"log"
	"os"
	"path/filepath"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/trestle-iac/trestle/internal/gen/schemagen"
	"github.com/trestle-iac/trestle/pkg/tfbridge"
	"github.com/trestle-iac/trestle/pkg/tfshim/sdkv2"
)

// Main serves a version of the provider. Version 2 adds "tier", which forces a replacement and which a read fills in.
//
// Objects are made in MAILBOX_DIR. MAILBOX_CREATE makes a create "fail" halfway, or "hang" until it is cancelled.
// MAILBOX_REFRESH sets RefreshBeforeUpdate.
func Main(version string) {
	box := &schema.Resource{
		Schema:        map[string]*schema.Schema{"owner": {Type: schema.TypeString, Required: true, ForceNew: true}},
		CreateContext: create,
		ReadContext:   schema.NoopContext,
		DeleteContext: func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			return diag.FromErr(os.Remove(filepath.Join(os.Getenv("MAILBOX_DIR"), d.Id())))
		},
	}
	if version == "2.0.0" {
		box.Schema["tier"] = &schema.Schema{Type: schema.TypeString, Optional: true, ForceNew: true, Default: "basic"}
		box.ReadContext = func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			return diag.FromErr(d.Set("tier", "basic"))
		}
	}
	info := tfbridge.ProviderInfo{
		P: sdkv2.NewProvider(&schema.Provider{ResourcesMap: map[string]*schema.Resource{"mailbox_box": box}}), Name: "mailbox",
		Resources:           map[string]*tfbridge.ResourceInfo{"mailbox_box": {Tok: "mailbox:index/box:Box"}},
		RefreshBeforeUpdate: os.Getenv("MAILBOX_REFRESH") != "",
	}
	spec, err := schemagen.Generate("mailbox", version, &info, nil)
	if err != nil {
		log.Fatal(err)
	}
	schemaJSON, err := json.Marshal(spec)
	if err != nil {
		log.Fatal(err)
	}
	tfbridge.Main("mailbox", version, info, schemaJSON)
}

func create(ctx context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
	folder, err := os.MkdirTemp(os.Getenv("MAILBOX_DIR"), "box-")
	if err != nil {
		return diag.FromErr(err)
	}
	d.SetId(filepath.Base(folder))
	switch os.Getenv("MAILBOX_CREATE") {
	case "fail":
		return diag.Errorf("the mailbox never became ready")
	case "hang":
		<-ctx.Done()
		return diag.Errorf("stopped waiting for the mailbox: %v", ctx.Err())
	}
	return nil
}
