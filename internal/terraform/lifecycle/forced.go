package lifecycle

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/values"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// Forced returns the paths at which an author's ForceNew asks for a replacement: those whose planned value differs from
// the prior one, or may yet. A value that the config leaves to the provider, and that the provider will compute, forces
// nothing. A path stops at a set. An SDKv2 provider, for which legacy is true, does not tell null from a zero value.
func Forced(s *shape.Shape, prior, planned, config cty.Value, legacy bool) []cty.Path {
	if !s.Has(shape.AuthorForceNews) || prior.IsNull() {
		return nil
	}
	f := forcer{legacy: legacy}
	f.visit(s, nil, prior, planned, config)
	return f.paths
}

type forcer struct {
	legacy bool
	paths  []cty.Path
}

func (f *forcer) visit(s *shape.Shape, path cty.Path, prior, planned, config cty.Value) {
	switch {
	case !s.Has(shape.AuthorForceNews) || config.IsNull() && !planned.IsKnown():
	case s.AuthorForcesNew() || s.Kind == tfshim.Set || !planned.IsKnown():
		if !values.Equal(f.forcing(s, prior, false), f.forcing(s, planned, false)) {
			f.paths = append(f.paths, path)
		}
	case s.Kind == tfshim.Object:
		for i, member := range s.Members {
			f.visit(member, path.GetAttr(member.TerraformName),
				values.Member(s, prior, i), values.Member(s, planned, i), values.Member(s, config, i))
		}
	case s.Kind == tfshim.List:
		before, after, written := values.Elements(prior), values.Elements(planned), values.Elements(config)
		for i := range max(len(before), len(after)) {
			at := func(elements []cty.Value) cty.Value {
				if i < len(elements) {
					return elements[i]
				}
				return cty.NullVal(s.Elem.Type)
			}
			f.visit(s.Elem, path.IndexInt(i), at(before), at(after), at(written))
		}
	case s.Kind == tfshim.Map:
		before, after, written := values.Entries(prior), values.Entries(planned), values.Entries(config)
		keys := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
		slices.Sort(keys)
		for _, key := range slices.Compact(keys) {
			at := func(entries map[string]cty.Value) cty.Value {
				if entry, present := entries[key]; present {
					return entry
				}
				return cty.NullVal(s.Elem.Type)
			}
			f.visit(s.Elem, path.IndexString(key), at(before), at(after), at(written))
		}
	}
}

// forcing returns a value with null in every place that forces nothing. Inside says that a parent is ForceNew.
func (f *forcer) forcing(s *shape.Shape, v cty.Value, inside bool) cty.Value {
	inside = inside || s.AuthorForcesNew()
	if !inside && !s.Has(shape.AuthorForceNews) || f.legacy && isZero(v) {
		return cty.NullVal(s.Type)
	}
	return values.Rewrite(s, v, func(s *shape.Shape, v cty.Value) cty.Value { return f.forcing(s, v, inside) })
}

func isZero(v cty.Value) bool {
	return values.IsEmpty(v) || v.RawEquals(cty.StringVal("")) || v.RawEquals(cty.False) || v.RawEquals(cty.Zero)
}
