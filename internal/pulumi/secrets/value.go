package secrets

import (
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/match"
	"github.com/trestle-iac/trestle/internal/terraform/values"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// MarkValue puts a cty mark on the parts of v that are secret in the input it was converted from.
// Where a part cannot be found, as in a real cty set, the enclosing value is marked.
func MarkValue(s *shape.Shape, input resource.PropertyValue, v cty.Value, mark any) cty.Value {
	if !input.ContainsSecrets() {
		return v
	}
	input, secret := marshal.Unwrap(input)
	switch properties := marshal.Object(input); {
	case secret || !values.Present(v) || s.Info.Transform != nil:
	case s.Kind == tfshim.Object:
		return values.Record(s, func(i int) cty.Value {
			return MarkValue(s.Members[i], properties[s.Members[i].Name], values.Member(s, v, i), mark)
		})
	case s.Kind == tfshim.Map:
		entries := v.AsValueMap()
		for key, entry := range properties {
			if name := cty.NormalizeString(string(key)); entry.ContainsSecrets() {
				entries[name] = MarkValue(s.Elem, entry, entries[name], mark)
			}
		}
		return cty.MapVal(entries)
	case s.IsSequence() && v.Type().IsListType():
		given, elems := marshal.Array(input), v.AsValueSlice()
		if s.Flat {
			given = []resource.PropertyValue{input}
		}
		if markElements(s, given, elems, mark) {
			return cty.ListVal(elems)
		}
	}
	return v.Mark(mark)
}

// markElements marks elements in place, and reports whether each input was found among them.
func markElements(s *shape.Shape, inputs []resource.PropertyValue, elems []cty.Value, mark any) bool {
	if len(inputs) != len(elems) {
		return false
	}
	var sources []int
	if s.Kind == tfshim.Set {
		sources = match.Sources(s, elems, marshal.Encoder{}.Elements(s, inputs))
	}
	for i := range elems {
		source := i
		if sources != nil {
			source = sources[i]
		}
		if source == match.None {
			return false
		}
		elems[i] = MarkValue(s.Elem, inputs[source], elems[i], mark)
	}
	return true
}
