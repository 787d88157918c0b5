// This provider keeps each object as a file in the working folder. The create of a large one fails once it exists.
package main

import (
	"context"
	"os"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/plugin"
)

func create(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
	name, body := d.Get("key").(string), d.Get("body").(string)
	if err := os.WriteFile(name, nil, 0o600); err != nil {
		return diag.FromErr(err)
	}
	d.SetId(name)
	if len(body) > 1<<20 {
		return diag.Errorf("over quota: %s", body)
	}
	// A small object's create is still under way when the large one's fails.
	for range 600 {
		if _, err := os.Stat("large.object"); err == nil {
			break
		}
		time.Sleep(100 * time.Millisecond)
	}
	time.Sleep(3 * time.Second)
	return nil
}

func main() {
	object := &schema.Resource{
		Schema: map[string]*schema.Schema{
			"key":  {Type: schema.TypeString, Required: true, ForceNew: true},
			"body": {Type: schema.TypeString, Optional: true, ForceNew: true},
		},
		CreateContext: create,
		ReadContext:   schema.NoopContext,
		DeleteContext: func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			return diag.FromErr(os.Remove(d.Get("key").(string)))
		},
	}
	plugin.Serve(&plugin.ServeOpts{ProviderFunc: func() *schema.Provider {
		return &schema.Provider{ResourcesMap: map[string]*schema.Resource{"quota_object": object}}
	}})
}
