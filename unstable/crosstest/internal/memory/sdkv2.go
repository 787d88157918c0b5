package memory

import (
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/zclconf/go-cty/cty"
)

// SDKv2 returns a copy of r in which the cloud serves each operation that r lacks.
//
//nolint:staticcheck // A resource may use any generation of the SDK's callbacks.
func (c *Cloud) SDKv2(r *schema.Resource) *schema.Resource {
	filled := *r
	fields := r.SchemaMap()
	if r.Read == nil && r.ReadContext == nil && r.ReadWithoutTimeout == nil {
		filled.ReadContext = func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			return diag.FromErr(c.readSDK(fields, d))
		}
	}
	write := func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
		if d.Id() == "" {
			d.SetId(c.newID())
		}
		object := map[string]any{}
		for name, field := range fields {
			object[name] = computeSDK(field, d.Get(name))
		}
		c.store(object)
		if err := c.failure(); err != nil || filled.ReadContext == nil {
			return diag.FromErr(err)
		}
		return filled.ReadContext(ctx, d, meta)
	}
	if r.Create == nil && r.CreateContext == nil && r.CreateWithoutTimeout == nil {
		filled.CreateContext = write
	}
	if r.Update == nil && r.UpdateContext == nil && r.UpdateWithoutTimeout == nil && updatable(fields) {
		filled.UpdateContext = write
	}
	if r.Delete == nil && r.DeleteContext == nil && r.DeleteWithoutTimeout == nil {
		filled.DeleteContext = func(context.Context, *schema.ResourceData, any) diag.Diagnostics {
			return diag.FromErr(c.remove())
		}
	}
	if r.Importer == nil {
		filled.Importer = &schema.ResourceImporter{StateContext: schema.ImportStatePassthroughContext}
	}
	return &filled
}

// updatable reports whether the SDK allows the resource an update.
func updatable(fields map[string]*schema.Schema) bool {
	for _, field := range fields {
		if !field.ForceNew && (field.Optional || field.Required) {
			return true
		}
	}
	return false
}

func (c *Cloud) readSDK(fields map[string]*schema.Schema, d *schema.ResourceData) error {
	object, err := c.load(func(name string, v cty.Value) (any, error) {
		if fields[name] == nil {
			return nil, errors.New("there is no such field")
		}
		return sdkValue(fields[name], v), nil
	})
	if err != nil {
		return err
	}
	if object == nil {
		d.SetId("")
	}
	for _, name := range slices.Sorted(maps.Keys(object)) {
		if field := fields[name]; field != nil && !field.WriteOnly {
			// Like most providers, keep the prior value of a field that cannot be set, such as one that changed type.
			_ = d.Set(name, object[name])
		}
	}
	return nil
}

// computeSDK gives a value to each computed field that has none.
func computeSDK(field *schema.Schema, v any) any {
	items := sdkItems(v)
	if block, ok := field.Elem.(*schema.Resource); ok && len(items) > 0 {
		for i, item := range items {
			if members, ok := item.(map[string]any); ok {
				computed := map[string]any{}
				for name, member := range block.SchemaMap() {
					computed[name] = computeSDK(member, members[name])
				}
				items[i] = computed
			}
		}
		return sdkCollection(field, items)
	}
	entries, _ := v.(map[string]any)
	if field.Computed && len(items) == 0 && len(entries) == 0 &&
		(v == nil || !isSDKPrimitive(field) || reflect.ValueOf(v).IsZero()) {
		return sdkSample(field)
	}
	return v
}

func isSDKPrimitive(field *schema.Schema) bool {
	return field.Type != schema.TypeList && field.Type != schema.TypeSet && field.Type != schema.TypeMap
}

func sdkItems(v any) []any {
	if set, ok := v.(*schema.Set); ok {
		return set.List()
	}
	items, _ := v.([]any)
	return slices.Clone(items)
}

func sdkCollection(field *schema.Schema, items []any) any {
	set, ok := field.ZeroValue().(*schema.Set)
	if !ok {
		return items
	}
	for _, item := range items {
		set.Add(item)
	}
	return set
}

func sdkElem(field *schema.Schema) *schema.Schema {
	if elem, ok := field.Elem.(*schema.Schema); ok {
		return elem
	}
	return &schema.Schema{Type: schema.TypeString}
}

func sdkSample(field *schema.Schema) any {
	switch field.Type {
	case schema.TypeString:
		return computedString
	case schema.TypeInt:
		return computedInt
	case schema.TypeFloat:
		return computedFloat
	case schema.TypeBool:
		return true
	case schema.TypeMap:
		return map[string]any{"computed_Key": sdkSample(sdkElem(field))}
	}
	block, ok := field.Elem.(*schema.Resource)
	if !ok {
		return sdkCollection(field, []any{sdkSample(sdkElem(field))})
	}
	members := map[string]any{}
	for name, member := range block.SchemaMap() {
		members[name] = sdkSample(member)
	}
	return sdkCollection(field, []any{members})
}

// sdkValue turns a value as written in HCL into what ResourceData.Get would return for it.
func sdkValue(field *schema.Schema, v cty.Value) any {
	switch {
	case v.IsNull():
		return field.ZeroValue()
	case v.Type() == cty.String:
		return v.AsString()
	case v.Type() == cty.Bool:
		return v.True()
	case v.Type() == cty.Number && field.Type == schema.TypeInt:
		n, _ := v.AsBigFloat().Int64()
		return int(n)
	case v.Type() == cty.Number:
		n, _ := v.AsBigFloat().Float64()
		return n
	case field.Type == schema.TypeMap:
		entries := map[string]any{}
		for key, entry := range v.AsValueMap() {
			entries[key] = sdkValue(sdkElem(field), entry)
		}
		return entries
	}
	items := []any{}
	for _, item := range v.AsValueSlice() {
		block, ok := field.Elem.(*schema.Resource)
		if !ok {
			items = append(items, sdkValue(sdkElem(field), item))
			continue
		}
		written, members := writtenMembers(item), map[string]any{}
		for name, member := range block.SchemaMap() {
			members[name] = sdkValue(member, written[name])
		}
		items = append(items, members)
	}
	return sdkCollection(field, items)
}

// writtenMembers returns the members of an object, or of the one block in a tuple. An absent one is cty.NilVal, a null.
func writtenMembers(v cty.Value) map[string]cty.Value {
	if v.IsNull() {
		return nil
	}
	if v.Type().IsTupleType() {
		v = v.AsValueSlice()[0]
	}
	return v.AsValueMap()
}
