package lifecycle

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/values"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// KeepDynamicTypes gives each dynamic value in config its prior type, if the two look the same in Pulumi.
// A program cannot tell a list from a tuple, or a map from an object, so neither may be a change.
func KeepDynamicTypes(s *shape.Shape, prior, config cty.Value) cty.Value {
	switch {
	case !s.Has(shape.Dynamics) || !values.Present(prior) || !values.Present(config):
		return config
	case s.Kind == tfshim.Dynamic || s.Elem != nil:
		if looksSame(prior, config) {
			return prior
		}
		return config
	}
	return values.Record(s, func(i int) cty.Value {
		return KeepDynamicTypes(s.Members[i], values.Member(s, prior, i), values.Member(s, config, i))
	})
}

func looksSame(a, b cty.Value) bool {
	if !values.Present(a) || !values.Present(b) || a.Type().IsPrimitiveType() || b.Type().IsPrimitiveType() {
		return values.Equal(a, b)
	}
	if isKeyed(a) != isKeyed(b) || a.LengthInt() != b.LengthInt() {
		return false
	}
	for left, right := a.ElementIterator(), b.ElementIterator(); left.Next() && right.Next(); {
		leftKey, leftElem := left.Element()
		rightKey, rightElem := right.Element()
		if isKeyed(a) && !values.Equal(leftKey, rightKey) || !looksSame(leftElem, rightElem) {
			return false
		}
	}
	return true
}

func isKeyed(v cty.Value) bool { return v.Type().IsMapType() || v.Type().IsObjectType() }
