package inputs

import (
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/values"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// chooser says whether an optional field is written. The path names the field, with no indexes or keys.
type chooser func(path string, field *shape.Shape, v cty.Value) bool

// probablyWritten chooses the fields that a user has probably written.
func probablyWritten(_ string, field *shape.Shape, v cty.Value) bool {
	return !field.Computed && field.Deprecation == "" && (!values.IsZero(v) || field.HasDefault && field.IsPrimitive())
}

// inputFor returns the input that a user would write for a value in state. A nil chooser means probablyWritten.
func inputFor(s *shape.Shape, v cty.Value, choose chooser) resource.PropertyValue {
	if choose == nil {
		choose = probablyWritten
	}
	return marshal.Input(s, v, func(path string, member *shape.Shape, v cty.Value) bool {
		if !member.IsInput() || member.Form == tfshim.Block && values.IsEmpty(v) {
			return false
		}
		// Left out, a field with a Pulumi-side default would get that default instead.
		defaulted := member.Info.Default != nil && (!member.Info.Default.AutoNamed || !values.IsZero(v))
		return member.Required || defaulted || choose(path, member, v)
	})
}
