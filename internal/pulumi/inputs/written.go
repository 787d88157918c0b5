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

// likely chooses the fields that a user has probably written.
func likely(_ string, field *shape.Shape, v cty.Value) bool {
	return !field.Computed && field.Deprecation == "" && (!values.IsZero(v) || field.HasDefault && field.IsPrimitive())
}

// written returns the input that a user would write for a value in state. A nil chooser means likely.
func written(s *shape.Shape, v cty.Value, choose chooser) resource.PropertyValue {
	if choose == nil {
		choose = likely
	}
	return writtenAt("", s, v, choose)
}

func writtenAt(path string, s *shape.Shape, v cty.Value, choose chooser) resource.PropertyValue {
	switch {
	case !values.Present(v) || s.Flat && v.LengthInt() == 0:
		return resource.NewNullProperty()
	case s.Flat:
		return writtenAt(path, s.Elem, v.AsValueSlice()[0], choose)
	case s.IsSequence():
		elems := make([]resource.PropertyValue, 0, v.LengthInt())
		for _, elem := range v.AsValueSlice() {
			elems = append(elems, writtenAt(path, s.Elem, elem, choose))
		}
		return resource.NewProperty(elems)
	case s.Kind == tfshim.Map:
		entries := resource.PropertyMap{}
		for key, entry := range v.AsValueMap() {
			entries[resource.PropertyKey(key)] = writtenAt(path, s.Elem, entry, choose)
		}
		return resource.NewProperty(entries)
	case s.Kind == tfshim.Object:
		return writtenObject(path, s, v, choose)
	}
	input := marshal.Plain(marshal.Decoder{}.Value(s, v))
	// A number that float64 would round is written as a string, which is read exactly.
	if s.Kind == tfshim.Number && input.IsNumber() {
		if back, _ := marshal.Primitive(tfshim.Number, input); !values.Equal(back, v) {
			return resource.NewProperty(values.NumberText(v))
		}
	}
	return input
}

func writtenObject(path string, s *shape.Shape, v cty.Value, choose chooser) resource.PropertyValue {
	properties := resource.PropertyMap{}
	for i, member := range s.Members {
		value, at := values.Member(s, v, i), path+"/"+member.TerraformName
		if value.IsNull() || !member.IsConfigurable() || member.Hidden || member.Form == tfshim.Block && values.IsEmpty(value) {
			continue
		}
		// Left out, a field with a Pulumi-side default would get that default instead.
		defaulted := member.Info.Default != nil && (!member.Info.Default.AutoNamed || !values.IsZero(value))
		if member.Required || defaulted || choose(at, member, value) {
			if input := writtenAt(at, member, value, choose); !input.IsNull() {
				properties[member.Name] = input
			}
		}
	}
	return resource.NewProperty(properties)
}
