// Package values builds, walks and compares cty values as the engine holds them, which is from the conversion of
// inputs to the conversion of outputs. Rewrite is their one walker.
//
// A cty set sorts itself on every walk, hashing each element at each comparison. So the engine holds a set as a
// list, in the order that cty would give and without duplicates. The two are the same bytes on the wire. Sets inside
// dynamic values, whose types travel with them, stay sets.
package values

import (
	"errors"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// MaxDepth is the deepest nesting of objects and arrays that inputs may have.
const MaxDepth = 200

// Present reports whether a value is known and not null.
func Present(v cty.Value) bool { return v.IsKnown() && !v.IsNull() }

// Elements returns the elements of a list or set, and none for a null or unknown one.
func Elements(v cty.Value) []cty.Value {
	if !Present(v) {
		return nil
	}
	return v.AsValueSlice()
}

// Entries returns the entries of a map, and none for a null or unknown one.
func Entries(v cty.Value) map[string]cty.Value {
	if !Present(v) {
		return nil
	}
	return v.AsValueMap()
}

// Member returns the value of s.Members[i] in an object or tuple. A null or unknown value has members like itself.
func Member(s *shape.Shape, v cty.Value, i int) cty.Value {
	switch {
	case v.IsNull():
		return cty.NullVal(s.Members[i].Type)
	case !v.IsKnown():
		return cty.UnknownVal(s.Members[i].Type)
	case s.Kind == tfshim.Tuple:
		return v.Index(cty.NumberIntVal(int64(i)))
	}
	return v.GetAttr(s.Members[i].TerraformName)
}

// Record builds an object or tuple from a function of each member's index.
func Record(s *shape.Shape, member func(i int) cty.Value) cty.Value {
	if s.Kind == tfshim.Tuple {
		items := make([]cty.Value, len(s.Members))
		for i := range items {
			items[i] = member(i)
		}
		return cty.TupleVal(items)
	}
	members := make(map[string]cty.Value, len(s.Members))
	for i, m := range s.Members {
		members[m.TerraformName] = member(i)
	}
	return cty.ObjectVal(members)
}

// Sequence builds a list or a held set. It may reorder elems.
func Sequence(s *shape.Shape, elems []cty.Value) cty.Value {
	if s.Has(shape.Dynamics) {
		mustUnify(elems)
	}
	if s.Kind == tfshim.Set {
		return Set(s.Elem.Type, elems)
	}
	return list(s.Elem.Type, elems)
}

// Map builds a map.
func Map(s *shape.Shape, entries map[string]cty.Value) cty.Value {
	if len(entries) == 0 {
		return cty.MapValEmpty(s.Elem.Type)
	}
	if s.Has(shape.Dynamics) {
		keys, elems := make([]string, 0, len(entries)), make([]cty.Value, 0, len(entries))
		for key, elem := range entries {
			keys, elems = append(keys, key), append(elems, elem)
		}
		mustUnify(elems)
		for i, key := range keys {
			entries[key] = elems[i]
		}
	}
	return cty.MapVal(entries)
}

func list(elemType cty.Type, elems []cty.Value) cty.Value {
	if len(elems) == 0 {
		return cty.ListValEmpty(elemType)
	}
	return cty.ListVal(elems)
}

// Unify converts, in place, the elements of a collection of dynamic values to one type, as Terraform does.
func Unify(elems []cty.Value) error {
	if cty.CanListVal(elems) {
		return nil
	}
	types := make([]cty.Type, len(elems))
	for i, elem := range elems {
		types[i] = elem.Type()
	}
	errMixed := errors.New("its elements must all have one type")
	common, _ := convert.UnifyUnsafe(types)
	if common == cty.NilType {
		return errMixed
	}
	for i, elem := range elems {
		converted, err := convert.Convert(elem, common)
		if err != nil {
			return errMixed
		}
		elems[i] = converted
	}
	if !cty.CanListVal(elems) {
		return errMixed
	}
	return nil
}

// mustUnify is for elements that come from one collection, and so have a common type.
func mustUnify(elems []cty.Value) {
	if err := Unify(elems); err != nil {
		panic(err)
	}
}

// Rewrite rebuilds a value from a function of each of its members or elements.
// Null, unknown, primitive and dynamic values have none, and are returned as they are.
func Rewrite(s *shape.Shape, v cty.Value, rewrite func(*shape.Shape, cty.Value) cty.Value) cty.Value {
	if !Present(v) {
		return v
	}
	switch s.Kind {
	case tfshim.Object, tfshim.Tuple:
		return Record(s, func(i int) cty.Value { return rewrite(s.Members[i], Member(s, v, i)) })
	case tfshim.List, tfshim.Set:
		elems := v.AsValueSlice()
		for i, elem := range elems {
			elems[i] = rewrite(s.Elem, elem)
		}
		return Sequence(s, elems)
	case tfshim.Map:
		entries := v.AsValueMap()
		for key, entry := range entries {
			entries[key] = rewrite(s.Elem, entry)
		}
		return Map(s, entries)
	}
	return v
}
