package cloud

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// LookupType is a data source that finds an object of any kind by its name. It stands for Pulumi's get.
const LookupType = ProviderName + "_lookup"

// SDKv2 returns the part of the provider that is written with the SDK.
func (c *Cloud) SDKv2() *schema.Provider {
	p := &schema.Provider{
		ResourcesMap:   map[string]*schema.Resource{},
		DataSourcesMap: map[string]*schema.Resource{LookupType: c.lookupSource()},
	}
	for _, kind := range Kinds {
		t := Type{kind, SDKv2}
		p.ResourcesMap[t.String()] = c.sdkResource(t)
	}
	return p
}

func sdkSchema(t Type) map[string]*schema.Schema {
	optional := func(forceNew bool) *schema.Schema {
		return &schema.Schema{Type: schema.TypeString, Optional: true, ForceNew: forceNew}
	}
	block := func(collection schema.ValueType, maxItems int) *schema.Schema {
		return &schema.Schema{Type: collection, Optional: true, MaxItems: maxItems, Elem: &schema.Resource{Schema: map[string]*schema.Schema{
			"label": {Type: schema.TypeString, Required: true}, "parent": optional(true), "peer": optional(false),
		}}}
	}
	return map[string]*schema.Schema{
		t.NameAttribute(): {Type: schema.TypeString, Required: true, ForceNew: true},
		"arn":             {Type: schema.TypeString, Computed: true},
		"tags":            {Type: schema.TypeMap, Optional: true, Elem: &schema.Schema{Type: schema.TypeString}},

		"zone": optional(true), "parent": optional(true), "note": optional(false), "peer": optional(false),
		Origin: block(schema.TypeList, 1), Link: block(schema.TypeList, 0), Rule: block(schema.TypeSet, 0),
	}
}

func (c *Cloud) sdkResource(t Type) *schema.Resource {
	read := func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
		f, found := c.read(t.Kind, d.Id(), t.fields(d.Get))
		if !found {
			d.SetId("")
			return nil
		}
		var err error
		for name, value := range t.attributes(d.Id(), f) {
			err = errors.Join(err, d.Set(name, value))
		}
		return diag.FromErr(err)
	}
	r := &schema.Resource{
		Schema:      sdkSchema(t),
		ReadContext: read,
		CreateContext: func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
			id, err := c.Create(t.Kind, t.fields(d.Get))
			if err != nil {
				return diag.FromErr(err)
			}
			d.SetId(id)
			return read(ctx, d, meta)
		},
		UpdateContext: func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
			if err := c.update(t.Kind, d.Id(), t.fields(d.Get)); err != nil {
				return diag.FromErr(err)
			}
			return read(ctx, d, meta)
		},
		DeleteContext: func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			return diag.FromErr(c.delete(t.Kind, d.Id(), t.fields(d.Get)))
		},
	}
	if t.Kind != File { // A local file has no importer either.
		r.Importer = &schema.ResourceImporter{StateContext: schema.ImportStatePassthroughContext}
	}
	return r
}

func (c *Cloud) lookupSource() *schema.Resource {
	return &schema.Resource{
		Schema: map[string]*schema.Schema{
			"name": {Type: schema.TypeString, Required: true},
			"arn":  {Type: schema.TypeString, Computed: true},
		},
		ReadContext: func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			o, found := c.Lookup(text(d.Get("name")))
			if !found {
				return diag.Errorf("there is no object named %s", d.Get("name"))
			}
			d.SetId(o.ID)
			return diag.FromErr(d.Set("arn", ARN(o.ID)))
		},
	}
}
