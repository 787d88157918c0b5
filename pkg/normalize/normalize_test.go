package normalize_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"pgregory.net/rapid"

	"github.com/trestle-iac/trestle/internal/terraform/values"
	"github.com/trestle-iac/trestle/internal/testing/seeded"
	st "github.com/trestle-iac/trestle/internal/testing/shapetest"
	"github.com/trestle-iac/trestle/pkg/normalize"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

func ExampleBlocks() {
	port := &tfshim.Field{Kind: tfshim.Object, Fields: map[string]*tfshim.Field{"port": {Kind: tfshim.Number, Optional: true}}}
	root := &tfshim.Field{Kind: tfshim.Object, Fields: map[string]*tfshim.Field{
		"block":     {Kind: tfshim.Set, Form: tfshim.Block, Elem: port},
		"attribute": {Kind: tfshim.Set, Form: tfshim.Attribute, Elem: port},
	}}
	config, _ := ctyjson.Unmarshal([]byte(`{}`), root.Type())

	text, _ := ctyjson.Marshal(normalize.Blocks(root, config), root.Type())
	fmt.Println(string(text))
	// Output: {"attribute":null,"block":[]}
}

func TestBlocks(t *testing.T) {
	leaf := func() st.Fields { return st.Fields{"s": st.Optional(cty.String)} }
	nested := func() st.Fields { return st.Fields{"inner": st.Blocks(tfshim.List, leaf())} }
	form := func(form tfshim.Form) func(*tfshim.Field) { return func(f *tfshim.Field) { f.Form = form } }
	tests := map[string]struct {
		field       *tfshim.Field
		given, want string
	}{
		"absent list":                       {st.Blocks(tfshim.List, leaf()), `null`, `[]`},
		"absent set":                        {st.Blocks(tfshim.Set, leaf()), `null`, `[]`},
		"absent map":                        {st.Blocks(tfshim.Map, leaf()), `null`, `{}`},
		"absent single block":               {st.Object(nested()), `null`, `null`},
		"absent group":                      {st.With(st.Object(nested()), form(tfshim.GroupBlock)), `null`, `{"inner":[]}`},
		"one empty block is not none":       {st.Blocks(tfshim.List, leaf()), `[{}]`, `[{"s":null}]`},
		"inside a list":                     {st.Blocks(tfshim.List, nested()), `[{}]`, `[{"inner":[]}]`},
		"inside a map":                      {st.Blocks(tfshim.Map, nested()), `{"k":{}}`, `{"k":{"inner":[]}}`},
		"set elements that become the same": {st.Blocks(tfshim.Set, nested()), `[{},{"inner":[]}]`, `[{"inner":[]}]`},
		"attribute mode":                    {st.With(st.Blocks(tfshim.Set, leaf()), form(tfshim.Attribute)), `null`, `null`},
		"inside an attribute":               {st.With(st.Blocks(tfshim.List, nested()), form(tfshim.Attribute)), `[{}]`, `[{"inner":null}]`},
		"nested attribute":                  {st.With(st.Blocks(tfshim.List, leaf()), form(tfshim.NestedAttribute)), `null`, `null`},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			root := st.Object(st.Fields{"f": test.field})
			given, err := ctyjson.Unmarshal([]byte(`{"f":`+test.given+`}`), root.Type())
			require.NoError(t, err)
			got, err := ctyjson.Marshal(normalize.Blocks(root, given), root.Type())
			require.NoError(t, err)
			require.JSONEq(t, `{"f":`+test.want+`}`, string(got))
		})
	}
}

func TestBlocksKeepsUnknownsMarksAndANullRoot(t *testing.T) {
	root := st.Object(st.Fields{"a": st.Blocks(tfshim.List, nil), "b": st.Blocks(tfshim.List, nil)})
	list := cty.List(cty.EmptyObject)
	got := normalize.Blocks(root, cty.ObjectVal(map[string]cty.Value{"a": cty.UnknownVal(list), "b": cty.NullVal(list).Mark("m")}).Mark("root"))
	want := cty.ObjectVal(map[string]cty.Value{"a": cty.UnknownVal(list), "b": cty.ListValEmpty(cty.EmptyObject).Mark("m")}).Mark("root")
	require.True(t, want.RawEquals(got), got.GoString())
	require.True(t, normalize.Blocks(root, cty.NullVal(root.Type())).IsNull())
}

func TestBlocksIsIdempotentAndTheSameOnHeldSets(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		root := st.DrawRoot(t)
		s, v := st.Compile(t, root), st.DrawValue(t, root)
		once := normalize.Blocks(root, v)
		require.True(t, once.Type().Equals(root.Type()))
		require.True(t, once.RawEquals(normalize.Blocks(root, once)))
		require.True(t, values.Equal(values.SetsToLists(s, once), normalize.Blocks(root, values.SetsToLists(s, v))))
	})
}
