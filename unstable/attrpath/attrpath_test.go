package attrpath_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"pgregory.net/rapid"

	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/values"
	"github.com/trestle-iac/trestle/internal/testing/seeded"
	"github.com/trestle-iac/trestle/pkg/normalize"
	"github.com/trestle-iac/trestle/pkg/tfshim"
	"github.com/trestle-iac/trestle/unstable/attrpath"
)

type (
	fields = map[string]*tfshim.Field
	attrs  = map[string]cty.Value
)

var (
	text    = &tfshim.Field{Kind: tfshim.String}
	integer = &tfshim.Field{Kind: tfshim.Number, Integer: true}
	entry   = &tfshim.Field{Kind: tfshim.Object, Fields: fields{
		"name":  text,
		"ports": {Kind: tfshim.Set, Elem: integer},
		"sub":   {Kind: tfshim.List, Form: tfshim.Block, Elem: &tfshim.Field{Kind: tfshim.Object, Fields: fields{"x": text}}},
	}}
	schema = &tfshim.Field{Kind: tfshim.Object, Fields: fields{
		"name":   text,
		"tags":   {Kind: tfshim.Map, Elem: text},
		"vault":  {Kind: tfshim.Map, Elem: text, Sensitive: true},
		"list":   {Kind: tfshim.List, Elem: text},
		"ports":  {Kind: tfshim.Set, Elem: integer},
		"pair":   {Kind: tfshim.Tuple, Items: []*tfshim.Field{text, integer}},
		"any":    {Kind: tfshim.Dynamic},
		"rule":   {Kind: tfshim.List, Form: tfshim.Block, Elem: entry},
		"acl":    {Kind: tfshim.Set, Form: tfshim.Block, Elem: entry},
		"byname": {Kind: tfshim.Map, Form: tfshim.Block, Elem: entry},
		"single": {Kind: tfshim.Object, Form: tfshim.Block, Fields: entry.Fields},
		"group":  {Kind: tfshim.Object, Form: tfshim.GroupBlock, Fields: entry.Fields},
	}}

	str     = cty.StringVal
	num     = cty.NumberIntVal
	untyped = cty.NullVal(cty.DynamicPseudoType)
)

func tuple(items ...cty.Value) cty.Value { return cty.TupleVal(items) }

func resource(t require.TestingT, document string) cty.Value {
	v, err := ctyjson.Unmarshal([]byte(document), schema.Type())
	require.NoError(t, err)
	return v
}

func parse(t require.TestingT, text string) cty.Path {
	path, err := attrpath.Parse(schema, text)
	require.NoError(t, err)
	return path
}

func same(t require.TestingT, want, got cty.Value) {
	require.True(t, want.RawEquals(got), "want %#v\ngot  %#v", want, got)
}

func TestSet(t *testing.T) {
	compiled, err := shape.Compile(schema, nil)
	require.NoError(t, err)
	for name, c := range map[string]struct {
		before, path string
		leaf         cty.Value
		after        string
	}{
		"null root":         {`null`, "name", str("a"), `{"name":"a"}`},
		"null at any depth": {`null`, "rule[0].sub[0].x", str("a"), `{"rule":[{"sub":[{"x":"a"}]}]}`},
		"single block":      {`null`, "single.name", str("a"), `{"single":{"name":"a"}}`},
		"map of blocks":     {`null`, "byname.k.name", str("a"), `{"byname":{"k":{"name":"a"}}}`},
		"odd key":           {`{"tags":{"k":"v"}}`, `tags["a.b[\"]"]`, str("a"), `{"tags":{"k":"v","a.b[\"]":"a"}}`},
		"empty key":         {`{}`, `tags[""]`, str("a"), `{"tags":{"":"a"}}`},
		"numeric key":       {`{}`, `tags.0`, str("a"), `{"tags":{"0":"a"}}`},
		"overwrite":         {`{"list":["a","b"]}`, "list.0", str("c"), `{"list":["c","b"]}`},
		"append":            {`{"list":["a"]}`, "list[1]", str("c"), `{"list":["a","c"]}`},
		"null leaf":         {`{"list":["a"]}`, "list", untyped, `{}`},
		"null tuple":        {`{}`, "pair[1]", num(1), `{"pair":[null,1]}`},
		"add to set":        {`{"ports":[9]}`, "ports[1]", num(1), `{"ports":[1,9]}`},
		"replace in set":    {`{"ports":[1,5]}`, "ports[1]", num(9), `{"ports":[5,9]}`},
		"merge in set":      {`{"ports":[1,5]}`, "ports[1]", num(5), `{"ports":[5]}`},
		"whole set":         {`{}`, "ports", tuple(num(2), num(1), num(2)), `{"ports":[1,2]}`},
		"inside set element": {
			`{"acl":[{"name":"a","ports":[1,2]},{"name":"b"}]}`, `acl[{"name":"a","ports":[2,1]}].name`, str("z"),
			`{"acl":[{"name":"z","ports":[1,2]},{"name":"b"}]}`,
		},
		"inside new set element": {`{}`, `acl[{"name":"a"}].ports[1]`, num(1), `{"acl":[{"name":"a","ports":[1]}]}`},
		"partial object":         {`{}`, "rule[0]", cty.ObjectVal(attrs{"name": str("a")}), `{"rule":[{"name":"a"}]}`},
		"object for map":         {`{}`, "tags", cty.ObjectVal(attrs{"k": str("a")}), `{"tags":{"k":"a"}}`},
		"new dynamic": {
			`{}`, `any.a[0]`, num(1), `{"any":{"value":{"a":[1]},"type":["object",{"a":["tuple",["number"]]}]}}`,
		},
		"dynamic list": {
			`{"any":{"value":["a"],"type":["list","string"]}}`, `any[1]`, str("b"),
			`{"any":{"value":["a","b"],"type":["list","string"]}}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			before, want := resource(t, c.before), normalize.Blocks(schema, resource(t, c.after))
			if !before.IsNull() {
				before = normalize.Blocks(schema, before)
			}
			got, err := attrpath.Set(schema, before, parse(t, c.path), c.leaf)
			require.NoError(t, err)
			same(t, want, got)

			got, err = attrpath.Set(schema, values.SetsToLists(compiled, before), parse(t, c.path), c.leaf)
			require.NoError(t, err)
			same(t, values.SetsToLists(compiled, want), got)
		})
	}
}

func TestAbsentBlocksWithDynamicMembersAreNormalised(t *testing.T) {
	root := &tfshim.Field{Kind: tfshim.Object, Fields: fields{"name": text, "step": {Kind: tfshim.Dynamic, Form: tfshim.Block}}}
	got, err := attrpath.Set(root, cty.NullVal(root.Type()), cty.GetAttrPath("name"), str("a"))
	require.NoError(t, err)
	same(t, normalize.Blocks(root, cty.ObjectVal(attrs{"name": str("a"), "step": untyped})), got)
}

func TestSetRefusesWhatDoesNotFit(t *testing.T) {
	at, secret := cty.GetAttrPath, str("hunter2")
	deep, long := secret, at("any")
	for range values.MaxDepth {
		deep, long = tuple(deep), long.IndexInt(0)
	}
	v := cty.ObjectVal(attrs{
		"list":   cty.ListVal([]cty.Value{secret}),
		"any":    cty.ListVal([]cty.Value{secret}),
		"tags":   cty.MapValEmpty(cty.String).Mark("secret"),
		"single": cty.UnknownVal(entry.Type()),
		"group":  secret,
	})
	for _, c := range []struct {
		path cty.Path
		leaf cty.Value
		want string
	}{
		{at("nope"), secret, `["nope"]: the schema has no such field`},
		{at("name").GetAttr("x"), secret, "name: the path goes on, but a string has no parts"},
		{at("name"), num(1), "name: the schema has a string, but the value is a number"},
		{at("name"), cty.NilVal, "name: no value was given"},
		{at("list"), cty.NullVal(cty.List(cty.Bool)), "list[...]: the schema has a string, but the value is a bool"},
		{at("list"), cty.SetVal([]cty.Value{secret}), "list: the schema has a list, but the value is a set"},
		{at("list").IndexInt(2), secret, "list[2]: the index is past the end; the next element is 1"},
		{at("rule").IndexInt(1), untyped, "rule[1]: the index is past the end; the next element is 0"},
		{at("list").IndexInt(-1), secret, "list: an index must be a whole number"},
		{at("list").Index(cty.NumberFloatVal(0.5)), secret, "list: an index must be a whole number"},
		{at("list").Index(cty.UnknownVal(cty.Number)), secret, "list: the path's next step is missing or unknown"},
		{cty.Path{nil}, secret, "the root: the path's next step is missing or unknown"},
		{at("byname").IndexInt(0), secret, "byname: the key of a map must be a string"},
		{at("pair").IndexInt(2), secret, "pair[2]: the tuple has only 2 elements"},
		{at("pair"), tuple(secret), "pair: the tuple has 2 elements, not 1"},
		{at("ports").IndexInt(1), cty.NumberFloatVal(1.5), "ports[...]: the schema has a whole number"},
		{at("ports").Index(secret), num(1), "ports[...]: a set's element is addressed by its value"},
		{at("acl").IndexInt(0), untyped, "which is an object here, not a number"},
		{at("single").GetAttr("name"), secret, "single.name: cannot write inside an unknown value"},
		{at("group").GetAttr("name"), secret, "group: the schema has an object, but the value is a string"},
		{at("rule").IndexInt(0), cty.ObjectVal(attrs{"nope": secret}), `rule[0]["nope"]: the schema has no such field`},
		{at("any").IndexInt(1), num(1), "any: the elements of a list must all have one type"},
		{at("vault").Index(secret), num(1), "vault[...]: the schema has a string"},
		{at("tags").Index(secret), num(1), "tags[...]: the schema has a string"},
		{at("byname").Index(secret.Mark("secret")), num(1), "byname[...]: the schema has an object"},
		{at("any"), deep, "nested past the limit"},
		{long, secret, "past the nesting limit"},
	} {
		_, err := attrpath.Set(schema, v, c.path, c.leaf)
		require.ErrorContains(t, err, c.want)
		require.NotContains(t, err.Error(), "hunter2")
	}
}

func TestGet(t *testing.T) {
	v := cty.ObjectVal(attrs{
		"tags":  cty.MapVal(attrs{"k": str("v")}).Mark("secret"),
		"ports": cty.SetVal([]cty.Value{num(80)}),
		"rule":  cty.UnknownVal(cty.List(entry.Type())),
		"any":   cty.ObjectVal(attrs{"a": tuple(cty.True)}),
	})
	for path, want := range map[string]cty.Value{
		"tags.k":       str("v").Mark("secret"),
		"ports[80]":    num(80),
		"rule[3].name": cty.UnknownVal(cty.String),
		"single.sub":   cty.NullVal(entry.Fields["sub"].Type()),
		"pair[0]":      cty.NullVal(cty.String),
		"any.a.0":      cty.True,
	} {
		got, err := attrpath.Get(schema, v, parse(t, path))
		require.NoError(t, err, path)
		same(t, want, got)
	}
	for _, path := range []string{"tags.x", "ports[0]", "list[0]", "byname.k.name", "any.b", "any.a[1]"} {
		_, err := attrpath.Get(schema, v, parse(t, path))
		require.ErrorIs(t, err, attrpath.ErrNotFound, path)
	}
	_, err := attrpath.Get(schema, v, cty.GetAttrPath("byname").IndexString("k").GetAttr("nope"))
	require.ErrorContains(t, err, "the schema has no such field")
}

func TestSetKeepsMarks(t *testing.T) {
	v := cty.ObjectVal(attrs{"tags": cty.MapVal(attrs{"a": str("1").Mark("element")}).Mark("map")})
	v, err := attrpath.Set(schema, v, parse(t, "tags.b"), str("2").Mark("leaf"))
	require.NoError(t, err)
	same(t, cty.MapVal(attrs{"a": str("1").Mark("element"), "b": str("2").Mark("leaf")}).Mark("map"), v.GetAttr("tags"))

	v, err = attrpath.Set(schema, v, parse(t, "ports[1]"), num(1).Mark("leaf"))
	require.NoError(t, err)
	same(t, cty.SetVal([]cty.Value{num(1)}).Mark("leaf"), v.GetAttr("ports"))
}

func TestParseRefuses(t *testing.T) {
	for path, want := range map[string]string{
		"":                                   "the root: expected a name",
		"name.":                              "name: expected a name",
		"tags.a b":                           `tags["a"]: expected a name`,
		"list[":                              "list: expected an index",
		"list[*]":                            "list: expected an index",
		"list[0":                             `list: expected "]"`,
		"list.x":                             "list: an index must be",
		"ports.0":                            "ports: a set has no attributes",
		"ports[1e999999]":                    "ports: the number is out of range",
		"ports[1e-999999]":                   "ports: the number is out of range",
		"vault[hunter2]":                     "vault: expected an index",
		"\xff":                               "not valid UTF-8",
		strings.Repeat("a", 1<<17):           "longer than the limit",
		"any" + strings.Repeat(".a", 10_000): "nesting limit",
		"any[" + strings.Repeat("[", 5000) + strings.Repeat("]", 5001): "nested past the limit",
	} {
		_, err := attrpath.Parse(schema, path)
		require.ErrorContains(t, err, want)
		require.NotContains(t, err.Error(), "hunter2")
	}
}

func TestAnyBytesGiveAPathOrAnError(t *testing.T) {
	piece := rapid.OneOf(
		rapid.SampledFrom([]string{
			".", "[", "]", `"`, "[0]", "[1]", "[null]", `["k"]`, `[{"name":"a"}]`, "[[]]", ".0", ".name", ".sub", ".ports",
		}),
		rapid.Map(rapid.SliceOfN(rapid.Byte(), 0, 4), func(b []byte) string { return string(b) }),
	)
	seeded.Check(t, func(t *rapid.T) {
		text := rapid.SampledFrom([]string{"", "tags", "list", "ports", "pair", "any", "rule", "acl"}).Draw(t, "head") +
			strings.Join(rapid.SliceOfN(piece, 0, 4).Draw(t, "tail"), "")
		path, err := attrpath.Parse(schema, text)
		if err != nil {
			require.Nil(t, path)
			return
		}
		_, err = attrpath.Get(schema, cty.UnknownVal(schema.Type()), path)
		require.NoError(t, err, "a parsed path fits the schema")
	})
}

// drawWrite picks a path to a primitive that may be written in v, and a value for it.
func drawWrite(t *rapid.T, v cty.Value) (cty.Path, cty.Value) {
	path, field := cty.Path{}, schema
	for field.Kind != tfshim.String {
		switch field.Kind {
		case tfshim.Object:
			name := rapid.SampledFrom([]string{"name", "tags", "list", "ports", "rule", "byname", "single", "group", "sub", "x"}).
				Filter(func(name string) bool { return field.Fields[name] != nil }).Draw(t, "member")
			path, field = path.GetAttr(name), field.Fields[name]
		case tfshim.Map:
			path, field = path.IndexString(rapid.StringN(0, 2, -1).Draw(t, "key")), field.Elem
		case tfshim.List:
			length := 0
			if list, err := attrpath.Get(schema, v, path); err == nil && !list.IsNull() {
				length = list.LengthInt()
			}
			path, field = path.IndexInt(rapid.IntRange(0, length).Draw(t, "index")), field.Elem
		default:
			element := num(rapid.Int64Range(0, 20).Draw(t, "element"))
			return path.Index(element), element
		}
	}
	return path, str(rapid.String().Draw(t, "leaf"))
}

func TestGetReturnsEveryWrite(t *testing.T) {
	compiled, err := shape.Compile(schema, nil)
	require.NoError(t, err)
	seeded.Check(t, func(t *rapid.T) {
		type write struct {
			path cty.Path
			leaf cty.Value
		}
		var writes []write
		v, held := untyped, cty.NullVal(compiled.Type)
		for range rapid.IntRange(1, 12).Draw(t, "writes") {
			path, leaf := drawWrite(t, v)
			v, err = attrpath.Set(schema, v, path, leaf)
			require.NoError(t, err)
			held, err = attrpath.Set(schema, held, path, leaf)
			require.NoError(t, err)
			for i := range writes {
				if writes[i].path.Equals(path) {
					writes[i].leaf = leaf
				}
			}
			writes = append(writes, write{path, leaf})
		}
		for _, w := range writes {
			got, err := attrpath.Get(schema, v, w.path)
			require.NoError(t, err)
			same(t, w.leaf, got)
		}
		require.True(t, v.Type().Equals(schema.Type()))
		same(t, normalize.Blocks(schema, v), v)
		same(t, values.SetsToLists(compiled, v), held)
	})
}
