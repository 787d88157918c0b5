// Package normalize gives absent blocks the value that Terraform gives them. It is the step between a converted
// config and the provider, and is taken again for each state that the provider returns.
package normalize

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/terraform/values"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// Blocks returns v with each null list, set or map of blocks made empty, at every depth.
//
// Attributes stay as they are, with all that is inside them: that covers SDKv2 collections with ConfigMode attribute
// and computed-only ones. An unknown value stays unknown, an absent single block stays null, and so does a null v.
// An absent [tfshim.GroupBlock] becomes an object of absent members. Marks are kept. Any part of v that does not have
// the schema's type is left alone.
func Blocks(root *tfshim.Field, v cty.Value) cty.Value {
	v, _ = members(root, v)
	return v
}

// members normalises the blocks of an object, and reports whether any changed.
func members(object *tfshim.Field, v cty.Value) (cty.Value, bool) {
	if !values.Present(v) || !v.Type().IsObjectType() {
		return v, false
	}
	v, marks := v.Unmark()
	var changed map[string]cty.Value
	for name, field := range object.Fields {
		if !field.IsBlock() || !v.Type().HasAttribute(name) {
			continue
		}
		if normal, differs := block(field, v.GetAttr(name)); differs {
			if changed == nil {
				changed = v.AsValueMap()
			}
			changed[name] = normal
		}
	}
	if changed != nil {
		v = cty.ObjectVal(changed)
	}
	return v.WithMarks(marks), changed != nil
}

func block(field *tfshim.Field, v cty.Value) (cty.Value, bool) {
	switch {
	case v.IsNull():
		return absent(field, v)
	case field.Kind == tfshim.Object:
		return members(field, v)
	case field.Elem == nil || !v.IsKnown() || !v.Type().IsCollectionType():
		return v, false
	}
	v, marks := v.Unmark()
	v, changed := elements(field, v)
	return v.WithMarks(marks), changed
}

func absent(field *tfshim.Field, null cty.Value) (cty.Value, bool) {
	t := null.Type()
	if t == cty.DynamicPseudoType {
		t = field.Type()
	}
	switch {
	case field.Kind == tfshim.Dynamic:
		return cty.EmptyTupleVal.WithSameMarks(null), true
	case t.IsCollectionType():
		return values.Empty(t).WithSameMarks(null), true
	case field.Form == tfshim.GroupBlock && t.IsObjectType():
		nulls := map[string]cty.Value{}
		for name, memberType := range t.AttributeTypes() {
			nulls[name] = cty.NullVal(memberType)
		}
		return Blocks(field, cty.ObjectVal(nulls)).WithSameMarks(null), true
	}
	return null, false
}

func elements(field *tfshim.Field, v cty.Value) (cty.Value, bool) {
	if !hasBlocks(field.Elem) {
		return v, false
	}
	changed := false
	normal := func(elem cty.Value) cty.Value {
		elem, differs := members(field.Elem, elem)
		changed = changed || differs
		return elem
	}
	if v.Type().IsMapType() {
		entries := v.AsValueMap()
		for key, entry := range entries {
			entries[key] = normal(entry)
		}
		if !changed || !cty.CanMapVal(entries) {
			return v, false
		}
		return cty.MapVal(entries), true
	}
	elems := v.AsValueSlice()
	for i, elem := range elems {
		elems[i] = normal(elem)
	}
	switch {
	case !changed || !cty.CanListVal(elems):
		return v, false
	case v.Type().IsSetType():
		return cty.SetVal(elems), true
	case field.Kind == tfshim.Set && !v.ContainsMarked():
		return values.Set(v.Type().ElementType(), elems), true
	}
	return cty.ListVal(elems), true
}

func hasBlocks(object *tfshim.Field) bool {
	for _, field := range object.Fields {
		if field.IsBlock() {
			return true
		}
	}
	return false
}
