package state

import (
	"bytes"
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/values"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// natural is the node of a value that is the same in both worlds. It is never stored as a child.
var natural = resource.NewNullProperty()

// deltaWriter computes the delta: how to get Terraform's state from Pulumi's outputs without a schema.
type deltaWriter struct {
	numbers map[string]string
	digests digests
	pointer []string
}

func tagged(tag resource.PropertyKey, body resource.PropertyMap) resource.PropertyValue {
	return resource.NewProperty(resource.PropertyMap{tag: resource.NewProperty(body)})
}

// collection returns an "arr" or "map" node.
func collection(tag resource.PropertyKey, nodes resource.PropertyMap) resource.PropertyValue {
	if len(nodes) == 0 {
		return tagged(tag, resource.PropertyMap{})
	}
	return tagged(tag, resource.PropertyMap{"el": resource.NewProperty(nodes)})
}

func (d *deltaWriter) child(step string, s *shape.Shape, output resource.PropertyValue, v cty.Value) resource.PropertyValue {
	d.pointer = append(d.pointer, step)
	node := d.node(s, output, v)
	d.pointer = d.pointer[:len(d.pointer)-1]
	return node
}

func (d *deltaWriter) node(s *shape.Shape, output resource.PropertyValue, v cty.Value) resource.PropertyValue {
	output, secret := marshal.Unwrap(output)
	node, fits := d.structural(s, output, v)
	switch {
	case !fits:
		return d.replace(s, output, v)
	// The keys of a secret map are secret too.
	case secret && !node.IsNull() && !s.IsPrimitive() && namesKeys(node):
		return resource.MakeSecret(node)
	}
	return node
}

func namesKeys(node resource.PropertyValue) bool {
	if marshal.Object(marshal.Object(node)["map"])["el"].IsObject() {
		return true
	}
	for _, part := range marshal.Object(node) {
		if part.IsObject() && namesKeys(part) {
			return true
		}
	}
	return false
}

// structural returns the node that rebuilds v from the output, if there is one.
func (d *deltaWriter) structural(s *shape.Shape, output resource.PropertyValue, v cty.Value) (resource.PropertyValue, bool) {
	switch {
	case s.Kind == tfshim.Dynamic || s.Kind == tfshim.Tuple:
		return natural, false
	case v.IsNull():
		return natural, output.IsNull()
	case s.IsPrimitive():
		return d.primitive(s, output, v)
	case s.Kind == tfshim.Object:
		if !output.IsObject() {
			return natural, false
		}
		return d.object(s, output.ObjectValue(), v).node(), true
	case s.Kind == tfshim.Map:
		return d.entries(s, output, v)
	}
	elems := v.AsValueSlice()
	if output.IsNull() && len(elems) == 0 || s.Flat && !output.IsNull() && len(elems) == 1 {
		inner := resource.NewProperty(resource.PropertyMap{})
		if len(elems) == 1 {
			if node := d.child("0", s.Elem, output, elems[0]); !node.IsNull() {
				inner = node
			}
		}
		return tagged("plu", resource.PropertyMap{"i": inner}), true
	}
	if s.Flat || !output.IsArray() || len(output.ArrayValue()) != len(elems) {
		return natural, false
	}
	nodes := resource.PropertyMap{}
	for i, elem := range elems {
		index := strconv.Itoa(i)
		if node := d.child(index, s.Elem, output.ArrayValue()[i], elem); !node.IsNull() {
			nodes[resource.PropertyKey(index)] = node
		}
	}
	return collection("arr", nodes), true
}

func (d *deltaWriter) primitive(s *shape.Shape, output resource.PropertyValue, v cty.Value) (resource.PropertyValue, bool) {
	switch given := output.V.(type) {
	case bool:
		return natural, v.Type() == cty.Bool && v.True() == given
	case string:
		if v.Type() == cty.Number {
			return tagged("num", resource.PropertyMap{}), values.NumberText(v) == given
		}
		return natural, v.Type() == cty.String && v.AsString() == given
	case float64:
		return natural, v.Type() == cty.Number && d.round(values.NumberText(v)) == given
	}
	how := s.Info.Asset
	if how == nil || !output.IsAsset() && !output.IsArchive() {
		return natural, false
	}
	body := resource.PropertyMap{"kind": resource.NewProperty(float64(how.Kind))}
	if how.Format != 0 {
		body["archiveFormat"] = resource.NewProperty(float64(how.Format))
	}
	return tagged("asset", body), true
}

// round returns a number as a float64, and notes its digits if that loses any.
func (d *deltaWriter) round(digits string) float64 {
	rounded, _ := strconv.ParseFloat(digits, 64)
	rounded = max(-math.MaxFloat64, min(rounded, math.MaxFloat64))
	if floatText(rounded) != digits {
		if d.numbers == nil {
			d.numbers = map[string]string{}
		}
		var pointer strings.Builder
		for _, step := range d.pointer {
			pointer.WriteString("/" + escapePointer.Replace(step))
		}
		d.numbers[pointer.String()] = digits
	}
	return rounded
}

func floatText(f float64) string { return strconv.FormatFloat(f, 'f', -1, 64) }

func (d *deltaWriter) entries(s *shape.Shape, output resource.PropertyValue, v cty.Value) (resource.PropertyValue, bool) {
	if !output.IsObject() || len(output.ObjectValue()) != v.LengthInt() {
		return natural, false
	}
	nodes := resource.PropertyMap{}
	for key, entry := range v.AsValueMap() {
		given, present := output.ObjectValue()[resource.PropertyKey(key)]
		if !present {
			return natural, false
		}
		if node := d.child(key, s.Elem, given, entry); !node.IsNull() {
			nodes[resource.PropertyKey(key)] = node
		}
	}
	return collection("map", nodes), true
}

type objectNode struct {
	children, renamed resource.PropertyMap
	ignored           []string
}

func (o objectNode) node() resource.PropertyValue {
	body := resource.PropertyMap{}
	if len(o.children) > 0 {
		body["ps"] = resource.NewProperty(o.children)
	}
	if len(o.renamed) > 0 {
		body["renamed"] = resource.NewProperty(o.renamed)
	}
	if len(o.ignored) > 0 {
		body["ignored"] = resource.NewPropertyValue(slices.Sorted(slices.Values(o.ignored)))
	}
	return tagged("obj", body)
}

func (d *deltaWriter) object(s *shape.Shape, outputs resource.PropertyMap, v cty.Value) objectNode {
	o := objectNode{children: resource.PropertyMap{}, renamed: resource.PropertyMap{}}
	for i, member := range s.Members {
		d.pointer = append(d.pointer, member.TerraformName)
		var node resource.PropertyValue
		if output, present := outputs[member.Name]; present {
			node = d.node(member, output, values.Member(s, v, i))
		} else {
			node = d.replace(member, resource.NewNullProperty(), values.Member(s, v, i))
		}
		d.pointer = d.pointer[:len(d.pointer)-1]
		if !node.IsNull() {
			o.children[member.Name] = node
		}
		if shape.SnakeCase(string(member.Name)) != member.TerraformName {
			o.renamed[member.Name] = resource.NewProperty(member.TerraformName)
		}
	}
	for key := range outputs {
		if s.Member(key) == nil {
			o.ignored = append(o.ignored, string(key))
		}
	}
	return o
}

// replace returns the node that holds v itself. It is always secret, since v may be.
func (d *deltaWriter) replace(s *shape.Shape, output resource.PropertyValue, v cty.Value) resource.PropertyValue {
	var raw jsonValue
	if !v.IsNull() || s.Kind == tfshim.Dynamic {
		// Only infinity has no JSON form, and Terraform cannot store it either.
		if text, err := ctyjson.Marshal(v, s.Type); err == nil {
			decoder := json.NewDecoder(bytes.NewReader(text))
			decoder.UseNumber()
			_ = decoder.Decode(&raw)
		}
	}
	held := d.raw(raw)
	d.digests.add(output, held)
	return resource.MakeSecret(tagged("replace", resource.PropertyMap{"raw": held}))
}

func (d *deltaWriter) raw(v jsonValue) resource.PropertyValue {
	child := func(step string, v jsonValue) resource.PropertyValue {
		d.pointer = append(d.pointer, step)
		defer func() { d.pointer = d.pointer[:len(d.pointer)-1] }()
		return d.raw(v)
	}
	switch v := v.(type) {
	case json.Number:
		return resource.NewProperty(d.round(v.String()))
	case jsonArray:
		elems := make([]resource.PropertyValue, len(v))
		for i, elem := range v {
			elems[i] = child(strconv.Itoa(i), elem)
		}
		return resource.NewProperty(elems)
	case jsonObject:
		members := make(resource.PropertyMap, len(v))
		for key, member := range v {
			members[resource.PropertyKey(key)] = child(key, member)
		}
		return resource.NewProperty(members)
	}
	return resource.NewPropertyValue(v)
}
