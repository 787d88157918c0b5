package sdkv2

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/zclconf/go-cty/cty"
	"pgregory.net/rapid"

	"github.com/trestle-iac/trestle/pkg/tfshim"
)

type fields = map[string]*schema.Schema

func oneOf[T any](t *rapid.T, label string, choices ...T) T {
	return rapid.SampledFrom(choices).Draw(t, label)
}

func oneIn(t *rapid.T, n int, label string) bool { return rapid.IntRange(1, n).Draw(t, label) == n }

// genFields draws the members of a valid schema, with objects nested up to depth levels.
func genFields(t *rapid.T, depth int, inAttribute, inSet bool) fields {
	members := fields{}
	for i := range rapid.IntRange(1, 3).Draw(t, "members") {
		members[fmt.Sprintf("f%d", i)] = genField(t, depth, inAttribute, inSet)
	}
	return members
}

func genField(t *rapid.T, depth int, inAttribute, inSet bool) *schema.Schema {
	primitives := []schema.ValueType{schema.TypeString, schema.TypeInt, schema.TypeFloat, schema.TypeBool}
	s := &schema.Schema{Type: oneOf(t, "type", schema.TypeSet, schema.TypeList, schema.TypeMap, schema.TypeInvalid)}
	flags := oneOf(t, "flags", "optional", "optional", "required", "default", "both", "computed")
	s.Required, s.Computed = flags == "required", flags == "both" || flags == "computed"
	s.Optional = !s.Required && flags != "computed"
	s.ForceNew = flags != "computed" && oneIn(t, 6, "force new")
	inSet = inSet || s.Type == schema.TypeSet

	switch {
	case s.Type == schema.TypeInvalid:
		s.Type = oneOf(t, "primitive", primitives...)
		if flags == "default" {
			s.Default = map[schema.ValueType]any{
				schema.TypeString: "d", schema.TypeInt: 7, schema.TypeFloat: 0.5, schema.TypeBool: true,
			}[s.Type]
		}
	case s.Type == schema.TypeMap && inSet:
		// The SDK's hash panics on a map of bools.
		s.Elem = &schema.Schema{Type: oneOf(t, "element", primitives[:3]...)}
	case s.Type == schema.TypeMap || depth == 0 || oneIn(t, 3, "of primitives"):
		s.Elem = &schema.Schema{Type: oneOf(t, "element", primitives...)}
	case oneIn(t, 6, "of sets"):
		s.Elem = &schema.Schema{Type: schema.TypeSet, Elem: &schema.Schema{Type: schema.TypeString}}
	default:
		if inAttribute || oneIn(t, 4, "attribute mode") {
			s.ConfigMode = schema.SchemaConfigModeAttr
		}
		s.Elem = &schema.Resource{Schema: genFields(t, depth-1, s.ConfigMode == schema.SchemaConfigModeAttr, inSet)}
	}
	if (s.Type == schema.TypeList || s.Type == schema.TypeSet) && flags != "computed" && oneIn(t, 4, "at most one") {
		s.MaxItems = 1
	}
	if s.Type == schema.TypeSet && oneIn(t, 2, "negative hash") {
		standard := s.ZeroValue().(*schema.Set).F
		s.Set = func(element any) int { return -standard(element) - 1 }
	}
	return s
}

// valueGen draws values that fit a schema.
type valueGen struct {
	// unknowns allows unknown values, and outputs allows values for computed-only fields.
	unknowns, outputs bool
}

func (g valueGen) object(t *rapid.T, object *tfshim.Field) cty.Value {
	members := map[string]cty.Value{}
	for _, name := range slices.Sorted(maps.Keys(object.Fields)) {
		field := object.Fields[name]
		if name == "id" || (!field.IsConfigurable() && !g.outputs) || (!field.Required && oneIn(t, 3, "null")) {
			members[name] = cty.NullVal(field.Type())
		} else {
			members[name] = g.value(t, field)
		}
	}
	return cty.ObjectVal(members)
}

func (g valueGen) value(t *rapid.T, field *tfshim.Field) cty.Value {
	switch {
	case g.unknowns && oneIn(t, 10, "unknown"):
		return cty.UnknownVal(field.Type())
	case field.Kind == tfshim.String:
		return cty.StringVal(oneOf(t, "string", "a", "b", "", "x.y", "é"))
	case field.Kind == tfshim.Bool:
		return cty.BoolVal(rapid.Bool().Draw(t, "bool"))
	case field.Integer:
		return cty.NumberIntVal(oneOf[int64](t, "int", 1, 0, -3, 1<<40))
	case field.Kind == tfshim.Number:
		return cty.NumberFloatVal(oneOf(t, "float", 1, 0, -2.5, 3e6))
	case field.Kind == tfshim.Object:
		return g.object(t, field)
	case field.Kind == tfshim.Map:
		entries := map[string]cty.Value{}
		for range rapid.IntRange(0, 2).Draw(t, "entries") {
			entries[oneOf(t, "key", "k", "Other_key", "a.b/c")] = g.value(t, field.Elem)
		}
		if len(entries) == 0 {
			return cty.MapValEmpty(field.Elem.Type())
		}
		return cty.MapVal(entries)
	}
	least, most := field.MinItems, 3
	if field.MaxItems == 1 {
		// A flattened list that is empty has no property, so it would come back as null.
		least, most = 1, 1
	}
	elements := make([]cty.Value, rapid.IntRange(least, most).Draw(t, "elements"))
	for i := range elements {
		elements[i] = g.value(t, field.Elem)
	}
	switch {
	case field.Kind == tfshim.Set && len(elements) == 0:
		return cty.SetValEmpty(field.Elem.Type())
	case field.Kind == tfshim.Set:
		return cty.SetVal(elements)
	case len(elements) == 0:
		return cty.ListValEmpty(field.Elem.Type())
	default:
		return cty.ListVal(elements)
	}
}
