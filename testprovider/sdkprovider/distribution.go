package sdkprovider

import (
	"context"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/trestle-iac/trestle/testprovider/internal/store"
)

const kind = "distribution"

// object is a stored distribution, keyed as its schema is.
type object = map[string]any

func distribution() *schema.Resource {
	timeout := schema.DefaultTimeout(10 * time.Minute)
	return &schema.Resource{
		Description:   "A CDN distribution, which caches the content of an origin.",
		Schema:        distributionFields(),
		CreateContext: createDistribution,
		ReadContext:   readDistribution,
		UpdateContext: updateDistribution,
		DeleteContext: deleteDistribution,
		Importer:      &schema.ResourceImporter{StateContext: schema.ImportStatePassthroughContext},
		Timeouts:      &schema.ResourceTimeout{Create: timeout, Update: timeout, Delete: timeout},
	}
}

func createDistribution(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	id, stored := store.NewID("dist"), object{}
	for name := range distributionFields() {
		stored[name] = withoutSets(d.Get(name))
	}
	stored["domain_name"] = id + ".cdn.test"
	if err := meta.(store.Store).Put(kind, id, stored); err != nil {
		return diag.FromErr(err)
	}
	d.SetId(id)
	return readDistribution(ctx, d, meta)
}

func readDistribution(_ context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	var stored object
	found, err := meta.(store.Store).Get(kind, d.Id(), &stored)
	if err != nil {
		return diag.FromErr(err)
	}
	if !found {
		d.SetId("")
		return nil
	}
	return setFields(d, distributionFields(), stored)
}

// updateDistribution writes only what the SDK says has changed, so a wrong diff leaves a wrong object.
func updateDistribution(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	objects, stored := meta.(store.Store), object{}
	found, err := objects.Get(kind, d.Id(), &stored)
	if err != nil {
		return diag.FromErr(err)
	}
	if !found {
		d.Partial(true)
		return diag.Errorf("distribution %s no longer exists", d.Id())
	}
	for name := range distributionFields() {
		if d.HasChange(name) {
			stored[name] = withoutSets(d.Get(name))
		}
	}
	if err := objects.Put(kind, d.Id(), stored); err != nil {
		d.Partial(true)
		return diag.FromErr(err)
	}
	return readDistribution(ctx, d, meta)
}

func deleteDistribution(_ context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	return diag.FromErr(meta.(store.Store).Delete(kind, d.Id()))
}

func setFields(d *schema.ResourceData, wanted fields, stored object) diag.Diagnostics {
	for name := range wanted {
		if err := d.Set(name, stored[name]); err != nil {
			return diag.FromErr(err)
		}
	}
	return nil
}

// withoutSets turns each set in a value into a list, which JSON can hold.
func withoutSets(value any) any {
	switch value := value.(type) {
	case *schema.Set:
		return withoutSets(value.List())
	case []any:
		elements := make([]any, len(value))
		for i, element := range value {
			elements[i] = withoutSets(element)
		}
		return elements
	case object:
		members := make(object, len(value))
		for name, member := range value {
			members[name] = withoutSets(member)
		}
		return members
	default:
		return value
	}
}
