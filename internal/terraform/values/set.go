package values

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// Set builds a held set: a list in cty's set order, without duplicates. Elements with unknowns are all distinct.
func Set(elemType cty.Type, elems []cty.Value) cty.Value {
	if len(elems) < 2 {
		return list(elemType, elems)
	}
	sorted := make([]setElement, len(elems))
	for i, elem := range elems {
		sorted[i] = newSetElement(elem)
	}
	slices.SortStableFunc(sorted, compareSetElements)
	distinct := make([]cty.Value, 0, len(elems))
	for i, elem := range sorted {
		if i == 0 || compareSetElements(sorted[i-1], elem) != 0 || !elem.value.IsWhollyKnown() {
			distinct = append(distinct, elem.value)
		}
	}
	return cty.ListVal(distinct)
}

// setElement is an element with what orders it: known values first, then unknowns, then null.
type setElement struct {
	value cty.Value
	rank  int
	text  []byte
}

func newSetElement(v cty.Value) setElement {
	switch {
	case v.IsNull():
		return setElement{value: v, rank: 2}
	case !v.IsKnown():
		return setElement{value: v, rank: 1}
	case v.Type() == cty.String:
		return setElement{value: v, text: []byte(v.AsString())}
	case v.Type() == cty.Number:
		return setElement{value: v}
	}
	return setElement{value: v, text: appendKey(make([]byte, 0, 64), v, false)}
}

func compareSetElements(a, b setElement) int {
	if order := cmp.Or(cmp.Compare(a.rank, b.rank), bytes.Compare(a.text, b.text)); order != 0 || a.rank != 0 {
		return order
	}
	if Equal(a.value, b.value) {
		return 0
	}
	if a.value.Type() == cty.Number {
		return a.value.AsBigFloat().Cmp(b.value.AsBigFloat())
	}
	// cty orders by the first ten digits of a number, and leaves ties as they come.
	return cmp.Compare(Key(a.value), Key(b.value))
}

// SetsToLists returns a value as the engine holds it. Its sets may be cty sets, or lists in any order.
func SetsToLists(s *shape.Shape, v cty.Value) cty.Value {
	switch {
	case !s.Has(shape.Sets):
		return v
	case v.IsNull():
		return cty.NullVal(s.Type)
	case !v.IsKnown():
		return cty.UnknownVal(s.Type)
	}
	return Rewrite(s, v, SetsToLists)
}

// ListsToSets returns a held value with real cty sets.
func ListsToSets(s *shape.Shape, v cty.Value) cty.Value {
	switch {
	case !s.Has(shape.Sets):
		return v
	case v.IsNull():
		return cty.NullVal(s.Field.Type())
	case !v.IsKnown():
		return cty.UnknownVal(s.Field.Type())
	case s.Elem != nil && v.LengthInt() == 0:
		return Empty(s.Field.Type())
	case s.Kind == tfshim.Set:
		elems := v.AsValueSlice()
		for i, elem := range elems {
			elems[i] = ListsToSets(s.Elem, elem)
		}
		return cty.SetVal(elems)
	}
	return Rewrite(s, v, ListsToSets)
}

// Empty returns the empty value of a list, set or map type.
func Empty(t cty.Type) cty.Value {
	switch {
	case t.IsSetType():
		return cty.SetValEmpty(t.ElementType())
	case t.IsMapType():
		return cty.MapValEmpty(t.ElementType())
	}
	return cty.ListValEmpty(t.ElementType())
}
