package marshal

import (
	"math"
	"strconv"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/values"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// Numbers are written out in full, so one given as text is bounded in length and in size.
const (
	maxNumberLength   = 1000
	maxBinaryExponent = 4096
)

// primitive converts as Terraform does: anything to a string, and a string to whatever it spells.
func (e *encoder) primitive(s *shape.Shape, v resource.PropertyValue) cty.Value {
	if s.Info.Asset != nil && (v.IsAsset() || v.IsArchive()) {
		text, known, err := e.Assets.translate(*s.Info.Asset, v, e.visible >= 0)
		switch {
		case err != nil:
			e.fail("%v", err)
			return cty.NullVal(cty.String)
		case !known:
			return cty.UnknownVal(cty.String)
		}
		converted := cty.StringVal(text)
		if converted.AsString() != text {
			e.Assets.paths[text] = e.visiblePath()
		}
		return converted
	}
	if converted, ok := Primitive(s.Kind, v); ok {
		return converted
	}
	return e.mismatch(s, map[tfshim.Kind]string{tfshim.String: "a string", tfshim.Number: "a number", tfshim.Bool: "a boolean"}[s.Kind], v)
}

// Primitive converts a bare value to a string, number or bool, if Terraform would.
func Primitive(kind tfshim.Kind, v resource.PropertyValue) (cty.Value, bool) {
	switch given := v.V.(type) {
	case string:
		return parse(kind, given)
	case bool:
		if kind == tfshim.String {
			return cty.StringVal(strconv.FormatBool(given)), true
		}
		return cty.BoolVal(given), kind == tfshim.Bool
	case float64:
		number, finite := numberOf(given)
		if finite && kind == tfshim.String {
			return cty.StringVal(values.NumberText(number)), true
		}
		return number, finite && kind == tfshim.Number
	}
	return cty.NilVal, false
}

func parse(kind tfshim.Kind, text string) (cty.Value, bool) {
	switch {
	case kind == tfshim.String:
		return cty.StringVal(text), true
	case kind == tfshim.Bool:
		truth := text == "true" || text == "1"
		return cty.BoolVal(truth), truth || text == "false" || text == "0"
	case len(text) > maxNumberLength:
		return cty.NilVal, false
	}
	number, err := cty.ParseNumberVal(text)
	if err != nil || number.AsBigFloat().IsInf() {
		return cty.NilVal, false
	}
	exponent := number.AsBigFloat().MantExp(nil)
	return number, -maxBinaryExponent < exponent && exponent < maxBinaryExponent
}

// numberOf reads a fraction by its shortest decimal form, which is what the user typed and what Terraform would parse.
func numberOf(f float64) (cty.Value, bool) {
	switch {
	case math.IsNaN(f) || math.IsInf(f, 0):
		return cty.NilVal, false
	case f == math.Trunc(f) && math.Abs(f) < math.MaxInt64:
		return cty.NumberIntVal(int64(f)), true
	}
	return cty.MustParseNumberVal(strconv.FormatFloat(f, 'g', -1, 64)), true
}

var anyShape = &shape.Shape{Field: &tfshim.Field{Kind: tfshim.Dynamic}, Info: &info.Schema{}, Type: cty.DynamicPseudoType}

// dynamic types a value as HCL types a literal: an array is a tuple, and a map is an object.
func (e *encoder) dynamic(v resource.PropertyValue) cty.Value {
	switch given := v.V.(type) {
	case string:
		return cty.StringVal(given)
	case bool:
		return cty.BoolVal(given)
	case float64:
		if number, finite := numberOf(given); finite {
			return number
		}
	case []resource.PropertyValue:
		items := make([]cty.Value, len(given))
		for i, item := range given {
			items[i] = e.child(step{index: i, isIndex: true}, anyShape, item)
		}
		return cty.TupleVal(items)
	case resource.PropertyMap:
		members := make(map[string]cty.Value, len(given))
		for key, member := range given {
			members[string(key)] = e.child(step{key: key, isMapKey: true}, anyShape, member)
		}
		return cty.ObjectVal(members)
	}
	return e.mismatch(anyShape, "a value that JSON can hold", v)
}
