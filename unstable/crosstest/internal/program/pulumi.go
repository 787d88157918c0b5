package program

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// Inputs returns what a Pulumi program would write for the HCL body.
func Inputs(root *shape.Shape, body string) (resource.PropertyMap, error) {
	value, err := Parse(body)
	if err != nil {
		return nil, err
	}
	return Properties(root, value), nil
}

// Properties gives an object the names and shapes that it has in Pulumi.
func Properties(root *shape.Shape, object cty.Value) resource.PropertyMap {
	return property(root, object).ObjectValue()
}

// property passes on a value that does not fit its shape, for Trestle to refuse. A nil shape renames nothing.
func property(s *shape.Shape, v cty.Value) resource.PropertyValue {
	switch {
	case !v.IsKnown():
		return resource.MakeComputed(resource.NewProperty(""))
	case v.IsNull():
		return resource.NewNullProperty()
	case v.Type() == cty.String:
		return resource.NewProperty(v.AsString())
	case v.Type() == cty.Bool:
		return resource.NewProperty(v.True())
	case v.Type() == cty.Number:
		return number(v)
	case v.Type().IsTupleType() || v.Type().IsListType() || v.Type().IsSetType():
		return sequence(s, v.AsValueSlice())
	}
	object := resource.PropertyMap{}
	for key, member := range v.AsValueMap() {
		name, memberShape := child(s, key)
		object[name] = property(memberShape, member)
	}
	return resource.NewProperty(object)
}

// number gives an integer that a float64 may not hold as a string of digits.
func number(v cty.Value) resource.PropertyValue {
	exact := v.AsBigFloat()
	rounded, _ := exact.Float64()
	if exact.IsInt() && math.Abs(rounded) >= 1<<53 {
		return resource.NewProperty(exact.Text('f', 0))
	}
	return resource.NewProperty(rounded)
}

func sequence(s *shape.Shape, items []cty.Value) resource.PropertyValue {
	var elem *shape.Shape
	if s != nil {
		elem = s.Elem
		switch {
		case s.Kind == tfshim.Tuple && len(items) == len(s.Members):
			object := resource.PropertyMap{}
			for i, member := range s.Members {
				object[member.Name] = property(member, items[i])
			}
			return resource.NewProperty(object)
		case s.Kind == tfshim.Object && len(items) == 1: // a single block
			return property(s, items[0])
		case s.Flat && len(items) == 1:
			return property(elem, items[0])
		}
	}
	array := make([]resource.PropertyValue, len(items))
	for i, item := range items {
		array[i] = property(elem, item)
	}
	return resource.NewProperty(array)
}

func child(s *shape.Shape, key string) (resource.PropertyKey, *shape.Shape) {
	if s == nil {
		return resource.PropertyKey(key), nil
	}
	if member := s.TerraformMember(key); member != nil {
		return member.Name, member
	}
	return resource.PropertyKey(key), s.Elem
}

// IgnoreChanges turns entries of ignore_changes into entries of Pulumi's ignoreChanges.
func IgnoreChanges(root *shape.Shape, entries []string) ([]string, error) {
	var paths []string
	for _, entry := range entries {
		if entry == Everything {
			return []string{Everything}, nil
		}
		path, err := ParsePath(entry)
		if err != nil {
			return nil, err
		}
		var translated strings.Builder
		s := root
		for _, step := range path {
			if s == nil || !s.IsSequence() {
				isKey := s == nil || s.Members == nil
				var name resource.PropertyKey
				if name, s = child(s, step); isKey {
					translated.WriteString(`["` + strings.ReplaceAll(step, `"`, `\"`) + `"]`)
				} else {
					translated.WriteString("." + string(name))
				}
				continue
			}
			index, err := strconv.Atoi(step)
			if err != nil {
				return nil, fmt.Errorf("ignore_changes: %s: %q is not an index", entry, step)
			}
			if !s.Flat {
				fmt.Fprintf(&translated, "[%d]", index)
			}
			s = s.Elem
		}
		paths = append(paths, strings.TrimPrefix(translated.String(), "."))
	}
	return paths, nil
}
