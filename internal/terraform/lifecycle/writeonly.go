package lifecycle

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/values"
)

// WithoutWriteOnly returns a value as it may be stored: with null for each write-only attribute.
func WithoutWriteOnly(s *shape.Shape, v cty.Value) cty.Value {
	switch {
	case !s.Has(shape.WriteOnlys):
		return v
	case s.WriteOnly:
		return cty.NullVal(s.Type)
	}
	return values.Rewrite(s, v, WithoutWriteOnly)
}
