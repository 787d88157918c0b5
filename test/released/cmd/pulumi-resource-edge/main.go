// Command pulumi-resource-edge is a linked provider for what the test provider cannot put in a stack: assets, a create
// that fails, and an ID that is secret. It is built against old releases too, so it uses only the public packages.
package main

import (
	"context"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/trestle-iac/trestle/pkg/tfbridge"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim/sdkv2"
)

const pulumiSchema = `{"name": "edge", "version": "1.0.0", "resources": {"edge:index/item:Item": {"inputProperties": {
	"name": {"type": "string"}, "parent": {"type": "string"}, "token": {"type": "string", "secret": true},
	"fails": {"type": "boolean"},
	"text": {"$ref": "pulumi.json#/Asset"}, "file": {"$ref": "pulumi.json#/Asset"}, "bundle": {"$ref": "pulumi.json#/Archive"}
}}}}`

func main() {
	optional := func(kind schema.ValueType) *schema.Schema {
		return &schema.Schema{Type: kind, Optional: true, ForceNew: true}
	}
	nothing := func(context.Context, *schema.ResourceData, any) diag.Diagnostics { return nil }
	item := &schema.Resource{
		Schema: map[string]*schema.Schema{
			"name": optional(schema.TypeString), "parent": optional(schema.TypeString),
			"text": optional(schema.TypeString), "file": optional(schema.TypeString), "bundle": optional(schema.TypeString),
			"fails": optional(schema.TypeBool),
			"token": {Type: schema.TypeString, Optional: true, ForceNew: true, Sensitive: true},
		},
		CreateContext: func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			d.SetId("item-" + d.Get("name").(string) + d.Get("token").(string))
			if d.Get("fails").(bool) {
				return diag.Errorf("the item exists, but is not ready")
			}
			return nil
		},
		ReadContext: nothing, DeleteContext: nothing,
	}
	asset := func(kind info.AssetTranslationKind) *info.Schema {
		return &info.Schema{Asset: &info.AssetTranslation{Kind: kind}}
	}
	tfbridge.Main("edge", "1.0.0", info.Provider{
		P: sdkv2.NewProvider(&schema.Provider{ResourcesMap: map[string]*schema.Resource{"edge_item": item}}),
		Resources: map[string]*info.Resource{"edge_item": {Tok: "edge:index/item:Item", Fields: map[string]*info.Schema{
			"text": asset(info.BytesAsset), "file": asset(info.FileAsset), "bundle": asset(info.FileArchive),
		}}},
	}, []byte(pulumiSchema))
}
