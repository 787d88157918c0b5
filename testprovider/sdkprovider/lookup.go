package sdkprovider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/trestle-iac/trestle/testprovider/internal/store"
)

func distributionLookup() *schema.Resource {
	return &schema.Resource{
		Description: "Finds a distribution by its name.",
		Schema:      lookupFields(),
		ReadContext: lookUpDistribution,
	}
}

func lookupFields() fields {
	return fields{
		"name":        {Type: schema.TypeString, Required: true, Description: "The name to look for."},
		"domain_name": {Type: schema.TypeString, Computed: true, Description: "The host name that was assigned."},
		"enabled":     {Type: schema.TypeBool, Computed: true, Description: "Whether requests are served."},
		"cache_rule": {
			Type: schema.TypeSet, Computed: true, Elem: cacheRule(), Set: hashCacheRule,
			Description: "How responses are cached.",
		},
		"tags": {
			Type: schema.TypeMap, Computed: true, Elem: &schema.Schema{Type: schema.TypeString},
			Description: "The distribution's labels.",
		},
	}
}

func lookUpDistribution(_ context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	objects, name := meta.(store.Store), d.Get("name")
	ids, err := objects.List(kind)
	if err != nil {
		return diag.FromErr(err)
	}
	var matches []object
	for _, id := range ids {
		var stored object
		if _, err := objects.Get(kind, id, &stored); err != nil {
			return diag.FromErr(err)
		}
		if stored["name"] == name {
			d.SetId(id)
			matches = append(matches, stored)
		}
	}
	if len(matches) != 1 {
		return diag.Errorf("found %d distributions named %q, not one", len(matches), name)
	}
	return setFields(d, lookupFields(), matches[0])
}
