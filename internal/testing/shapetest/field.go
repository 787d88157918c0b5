package shapetest

import (
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/adapter/protoschema"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// FieldOfType describes a type as the adapters do when it has no schema of its own.
func FieldOfType(t cty.Type) *tfshim.Field {
	text, err := t.MarshalJSON()
	if err != nil {
		panic(err)
	}
	parsed, err := tftypes.ParseJSONType(text) //nolint:staticcheck // the only reader of a type's JSON form
	if err != nil {
		panic(err)
	}
	return protoschema.FieldOfType(parsed)
}
