// Package shapetest builds and generates schemas and values for tests.
package shapetest

import (
	"maps"
	"slices"

	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"pgregory.net/rapid"

	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/values"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// Fields is the members of an object.
type Fields = map[string]*tfshim.Field

// Optional returns an optional field of a type.
func Optional(t cty.Type) *tfshim.Field {
	field := FieldOfType(t)
	field.Optional = true
	return field
}

// With returns the field after an edit.
func With(field *tfshim.Field, edit func(*tfshim.Field)) *tfshim.Field {
	edit(field)
	return field
}

// Computed makes a field computed, for With.
func Computed(f *tfshim.Field) { f.Computed = true }

// Sensitive makes a field sensitive, for With.
func Sensitive(f *tfshim.Field) { f.Sensitive = true }

// One limits a field to one element, for With.
func One(f *tfshim.Field) { f.MaxItems = 1 }

// Object returns a single block, or a root.
func Object(fields Fields) *tfshim.Field {
	return &tfshim.Field{Kind: tfshim.Object, Form: tfshim.Block, Optional: true, Fields: fields}
}

// Blocks returns a list, set or map of blocks.
func Blocks(kind tfshim.Kind, fields Fields) *tfshim.Field {
	return &tfshim.Field{Kind: kind, Form: tfshim.Block, Optional: true, Elem: Object(fields)}
}

// Compile compiles a root that has no overrides.
func Compile(t require.TestingT, root *tfshim.Field) *shape.Shape {
	compiled, err := shape.Compile(root, nil)
	require.NoError(t, err)
	return compiled
}

// Parse reads a held value from Terraform's JSON. Members that are left out are null, and "?" is an unknown string.
func Parse(t require.TestingT, s *shape.Shape, text string) cty.Value {
	v, err := ctyjson.Unmarshal([]byte(text), s.Type)
	require.NoError(t, err)
	v, err = cty.Transform(v, func(_ cty.Path, v cty.Value) (cty.Value, error) {
		if v.RawEquals(cty.StringVal("?")) {
			return cty.UnknownVal(cty.String), nil
		}
		return v, nil
	})
	require.NoError(t, err)
	return values.SetsToLists(s, v)
}

var names = []string{"name", "max_size", "rule", "policy", "ip_6addr", "replace", "a_1", "status", "type", "value"}

// DrawRoot draws a schema with every kind of field, up to three collections deep.
func DrawRoot(t *rapid.T) *tfshim.Field { return drawObject(t, 3) }

func drawObject(t *rapid.T, depth int) *tfshim.Field {
	fields := Fields{}
	for _, name := range rapid.SliceOfNDistinct(rapid.SampledFrom(names), 1, 4, rapid.ID).Draw(t, "names") {
		fields[name] = drawField(t, depth)
		fields[name].Sensitive = fields[name].Form == tfshim.Attribute && rapid.IntRange(0, 7).Draw(t, "sensitive") == 0
	}
	return Object(fields)
}

func drawField(t *rapid.T, depth int) *tfshim.Field {
	primitive := rapid.SampledFrom([]cty.Type{cty.String, cty.Number, cty.Bool}).Draw(t, "primitive")
	kind := rapid.SampledFrom([]tfshim.Kind{tfshim.List, tfshim.Set, tfshim.Map}).Draw(t, "kind")
	var field *tfshim.Field
	switch choice := rapid.IntRange(0, min(depth, 1)*4+1).Draw(t, "form"); choice {
	case 0, 1:
		return Optional(primitive)
	case 2:
		field = &tfshim.Field{Kind: kind, Optional: true, Elem: FieldOfType(drawField(t, depth-1).Type())}
	case 3:
		return drawObject(t, depth-1)
	case 4:
		field = Blocks(kind, drawObject(t, depth-1).Fields)
	default:
		return Optional(cty.Tuple([]cty.Type{primitive, cty.Set(cty.String)}))
	}
	if kind != tfshim.Map && rapid.Bool().Draw(t, "one") {
		field.MaxItems = 1
	}
	return field
}

var (
	texts   = rapid.SampledFrom([]string{"", "a", "B", "a b", `"q"`, "a.b/c~", "é", "true", "10", "9", "__meta", `x\`})
	numbers = rapid.SampledFrom([]string{
		"0", "1", "-1", "10", "9", "0.1", "123.456", "0.00001", "12345678901", "12345678902", "9007199254740993", "-9223372036854775808",
		"123456789012345678901234567890.5",
	})
)

// DrawValue draws a value that is not null, with real cty sets. Its parts may be null, and lists may exceed MaxItems.
func DrawValue(t *rapid.T, field *tfshim.Field) cty.Value {
	child := func(field *tfshim.Field, nullable bool) cty.Value {
		if nullable && rapid.IntRange(0, 4).Draw(t, "null") == 0 {
			return cty.NullVal(field.Type())
		}
		return DrawValue(t, field)
	}
	switch field.Kind {
	case tfshim.String:
		return cty.StringVal(texts.Draw(t, "text"))
	case tfshim.Number:
		return cty.MustParseNumberVal(numbers.Draw(t, "number"))
	case tfshim.Bool:
		return cty.BoolVal(rapid.Bool().Draw(t, "bool"))
	case tfshim.Tuple:
		return cty.TupleVal([]cty.Value{child(field.Items[0], true), child(field.Items[1], true)})
	case tfshim.Object:
		members := map[string]cty.Value{}
		for _, name := range slices.Sorted(maps.Keys(field.Fields)) {
			members[name] = child(field.Fields[name], true)
		}
		return cty.ObjectVal(members)
	}
	entries, elems := map[string]cty.Value{}, []cty.Value{}
	for _, key := range rapid.SliceOfNDistinct(texts, 0, 3, rapid.ID).Draw(t, "keys") {
		entries[key] = child(field.Elem, field.Form != tfshim.Block)
		elems = append(elems, entries[key])
	}
	switch {
	case len(elems) == 0:
		return values.Empty(field.Type())
	case field.Kind == tfshim.Map:
		return cty.MapVal(entries)
	case field.Kind == tfshim.Set:
		return cty.SetVal(elems)
	}
	return cty.ListVal(elems)
}
