package diff

import (
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/match"
	"github.com/trestle-iac/trestle/internal/terraform/values"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// difference is a place whose value differs between the prior and the plan.
type difference struct {
	field          *shape.Shape
	path           resource.PropertyPath
	prior, planned cty.Value
}

func (c Change) difference() difference { return difference{c.field, c.Path, c.prior, c.planned} }

// inside returns the members, entries or elements that differ. A value that is planned as unknown has none.
func (x difference) inside() (inner []difference) {
	s := x.field
	add := func(field *shape.Shape, path resource.PropertyPath, prior, planned cty.Value) {
		if !values.Equal(prior, planned) {
			inner = append(inner, difference{field, path, prior, planned})
		}
	}
	elem := s.Elem
	if s.Kind == tfshim.Dynamic {
		elem = s
	}
	switch {
	case !x.planned.IsKnown() || s.IsPrimitive():
		return nil
	case elem == nil:
		for i, member := range s.Members {
			add(member, marshal.Child(x.path, string(member.Name)), values.Member(s, x.prior, i), values.Member(s, x.planned, i))
		}
		return inner
	}
	null := cty.NullVal(elem.Type)
	priorEntries, priors := children(x.prior)
	entries, elems := children(x.planned)
	keys := slices.AppendSeq(slices.Collect(maps.Keys(priorEntries)), maps.Keys(entries))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		add(elem, marshal.Child(x.path, key), valueOr(priorEntries, key, null), valueOr(entries, key, null))
	}
	at := func(i int) resource.PropertyPath {
		if s.Flat {
			return x.path
		}
		return marshal.Child(x.path, i)
	}
	partners := partnersOf(s, elems, priors)
	for _, j := range unpaired(match.Invert(partners, len(priors))) {
		add(elem, at(j), priors[j], null)
	}
	for i, j := range partners {
		if j == match.None {
			add(elem, at(i), null, elems[i])
		} else {
			add(elem, at(i), priors[j], elems[i])
		}
	}
	return inner
}

// children returns the entries or the elements of a value, whichever it has.
func children(v cty.Value) (map[string]cty.Value, []cty.Value) {
	switch {
	case !values.Present(v) || v.Type().IsPrimitiveType():
		return nil, nil
	case v.Type().IsMapType() || v.Type().IsObjectType():
		return v.AsValueMap(), nil
	}
	return nil, v.AsValueSlice()
}

func valueOr(entries map[string]cty.Value, key string, absent cty.Value) cty.Value {
	if v, present := entries[key]; present {
		return v
	}
	return absent
}

// partnersOf pairs the elements of a set by likeness, and others by index.
func partnersOf(s *shape.Shape, elems, priors []cty.Value) []int {
	switch {
	case s.Kind == tfshim.Set && s.Elem.IsPrimitive():
		return match.Unchanged(s, elems, priors)
	case s.Kind == tfshim.Set:
		return match.Edited(s, elems, priors)
	}
	partners := slices.Repeat([]int{match.None}, len(elems))
	for i := range min(len(elems), len(priors)) {
		partners[i] = i
	}
	return partners
}

// isMinor reports whether a difference is only a computed value to come, or null against empty.
func (x difference) isMinor(legacy bool) bool {
	return x.field.Computed && !x.planned.IsKnown() || legacy && values.IsZero(x.prior) && values.IsZero(x.planned)
}

// parts lists the innermost places that a change changes. The engine promotes a change only if replaceOnChanges names
// its path or one above it, so "tags.rev" would miss a map that is reported whole.
func (d *differ) parts(c Change) (paths []resource.PropertyPath) {
	if c.Undrawn {
		paths = append(paths, c.Path)
	}
	var collect func(difference)
	collect = func(outer difference) {
		for _, x := range outer.inside() {
			if found := len(paths); !x.isMinor(d.Legacy) {
				if collect(x); len(paths) == found {
					paths = append(paths, x.path)
				}
			}
		}
	}
	collect(c.difference())
	return paths
}
