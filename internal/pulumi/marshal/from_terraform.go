package marshal

import (
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/values"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// Decoder converts cty values to Pulumi's. Secret fields, and values with any cty mark, come out secret.
type Decoder struct {
	// KeepNulls keeps the keys of null members.
	KeepNulls bool
	// HashOrder puts the elements of a set in the order of the SDK's Set.List, where the provider has a hash for them.
	HashOrder bool
	// Assets turns the strings that it has translated back into assets. It may be nil.
	Assets *Assets

	// writes is set by Input, and path is then the place of the value at hand.
	writes func(path string, member *shape.Shape, v cty.Value) bool
	path   string
}

// Input converts a value to the input that a user would write for it. It has no secret marks, and its numbers convert
// back exactly. The function says which members to write, of those that are not null. Its path names the member, as
// in "/rule/port", with no indexes or keys.
func Input(s *shape.Shape, v cty.Value, writes func(path string, member *shape.Shape, v cty.Value) bool) resource.PropertyValue {
	return Decoder{writes: writes}.Value(s, v)
}

// Value converts a value. What Pulumi's shape cannot hold is lost here, and restored by package state.
func (d Decoder) Value(s *shape.Shape, v cty.Value) resource.PropertyValue {
	secret := s.Secret || v.IsMarked()
	if v.IsMarked() {
		v, _ = v.Unmark()
	}
	converted := d.bare(s, v)
	if secret && d.writes == nil && (!converted.IsNull() || d.KeepNulls && !s.WriteOnly) {
		return Secret(converted)
	}
	return converted
}

func (d Decoder) bare(s *shape.Shape, v cty.Value) resource.PropertyValue {
	switch {
	case v.IsNull():
		return resource.NewNullProperty()
	case !v.IsKnown():
		return Unknown()
	case s.Flat && v.LengthInt() == 0:
		return resource.NewNullProperty()
	case s.Flat:
		return d.Value(s.Elem, v.AsValueSlice()[0])
	case s.Kind == tfshim.Object || s.Kind == tfshim.Tuple:
		return d.record(s, v)
	case v.Type().IsPrimitiveType():
		return d.primitive(s, v)
	}
	elem := s.Elem
	if s.Kind == tfshim.Dynamic {
		elem = anyShape
	}
	if v.Type().IsMapType() || v.Type().IsObjectType() {
		entries := make(resource.PropertyMap, v.LengthInt())
		for key, entry := range v.AsValueMap() {
			entries[resource.PropertyKey(key)] = d.Value(elem, entry)
		}
		return resource.NewProperty(entries)
	}
	items := v.AsValueSlice()
	if d.HashOrder && s.Hash != nil {
		items = inHashOrder(s, items)
	}
	elems := make([]resource.PropertyValue, len(items))
	for i, item := range items {
		elems[i] = d.Value(elem, item)
	}
	return resource.NewProperty(elems)
}

// inHashOrder sorts elements as the SDK does, by their hashes as text.
func inHashOrder(set *shape.Shape, elems []cty.Value) (sorted []cty.Value) {
	byHash := map[string][]cty.Value{}
	for _, elem := range elems {
		hash, _ := set.Hash(elem)
		byHash[strconv.Itoa(hash)] = append(byHash[strconv.Itoa(hash)], elem)
	}
	for _, hash := range slices.Sorted(maps.Keys(byHash)) {
		sorted = append(sorted, byHash[hash]...)
	}
	return sorted
}

func (d Decoder) record(s *shape.Shape, v cty.Value) resource.PropertyValue {
	properties := make(resource.PropertyMap, len(s.Members))
	for i, member := range s.Members {
		if member.Hidden {
			continue
		}
		inner, value := d, values.Member(s, v, i)
		if d.writes != nil && s.Kind == tfshim.Object {
			if inner.path += "/" + member.TerraformName; value.IsNull() || !d.writes(inner.path, member, value) {
				continue
			}
		}
		if converted := inner.Value(member, value); d.KeepNulls || !converted.IsNull() {
			properties[member.Name] = converted
		}
	}
	return resource.NewProperty(properties)
}

func (d Decoder) primitive(s *shape.Shape, v cty.Value) resource.PropertyValue {
	switch v.Type() {
	case cty.Bool:
		if s.Info.Type == "string" {
			return resource.NewProperty(strconv.FormatBool(v.True()))
		}
		return resource.NewProperty(v.True())
	case cty.Number:
		number, _ := v.AsBigFloat().Float64()
		// An input that float64 would round is written as a string, which is read exactly.
		asText := s.Info.Type == "string" || math.IsInf(number, 0) || d.writes != nil && s.Kind == tfshim.Number && !convertsBack(number, v)
		if !asText {
			return resource.NewProperty(number)
		}
		return resource.NewProperty(values.NumberText(v))
	}
	text := v.AsString()
	if s.Info.Asset != nil && d.Assets != nil {
		if asset, translated := d.Assets.sources[text]; translated {
			return asset
		}
	}
	return retyped(s, text)
}

func convertsBack(rounded float64, exact cty.Value) bool {
	back, finite := numberOf(rounded)
	return finite && values.Equal(back, exact)
}

// retyped parses a string that an override exposes as another type. An empty one is null.
func retyped(s *shape.Shape, text string) resource.PropertyValue {
	switch s.Info.Type {
	case "boolean":
		if truth, err := strconv.ParseBool(text); err == nil {
			return resource.NewProperty(truth)
		}
	case "integer", "number":
		if number, err := strconv.ParseFloat(text, 64); err == nil && !math.IsNaN(number) && !math.IsInf(number, 0) {
			return resource.NewProperty(number)
		}
	default:
		return resource.NewProperty(text)
	}
	if text == "" {
		return resource.NewNullProperty()
	}
	return resource.NewProperty(text)
}

// Untyped converts a value without a schema, so names stay Terraform's.
func Untyped(v cty.Value) resource.PropertyValue { return Decoder{}.Value(anyShape, v) }
