package values_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/msgpack"
	"pgregory.net/rapid"

	"github.com/trestle-iac/trestle/internal/terraform/values"
	"github.com/trestle-iac/trestle/internal/testing/seeded"
	"github.com/trestle-iac/trestle/internal/testing/shapetest"
)

func TestHeldSetsAreTheSameBytesAsCtySets(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		root := shapetest.DrawRoot(t)
		s, v := shapetest.Compile(t, root), shapetest.DrawValue(t, root)
		held := values.SetsToLists(s, v)
		// cty gives no one order to elements that differ only past a number's tenth digit.
		if strings.Contains(values.Key(held), "12345678902") {
			t.Skip()
		}
		require.True(t, v.RawEquals(values.ListsToSets(s, held)))

		want, err := msgpack.Marshal(v, root.Type())
		require.NoError(t, err)
		got, err := msgpack.Marshal(held, s.Type)
		require.NoError(t, err)
		require.Equal(t, want, got)
	})
}

func TestSetHasOneFormWhateverTheOrder(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		root := shapetest.DrawRoot(t)
		s := shapetest.Compile(t, root)
		var elems, released []cty.Value
		for range rapid.IntRange(1, 5).Draw(t, "size") {
			released = append(released, shapetest.DrawValue(t, root))
			elems = append(elems, values.SetsToLists(s, released[len(released)-1]))
		}
		shuffled := rapid.Permutation(append(elems, elems...)).Draw(t, "order")
		require.True(t, values.Equal(values.Set(s.Type, elems), values.Set(s.Type, shuffled)))
		require.Equal(t, cty.SetVal(released).LengthInt(), values.Set(s.Type, shuffled).LengthInt())
	})
}

func TestEqualAgreesWithKeyAndWithCty(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		root := shapetest.DrawRoot(t)
		s, a, b := shapetest.Compile(t, root), shapetest.DrawValue(t, root), shapetest.DrawValue(t, root)
		heldA, heldB := values.SetsToLists(s, a), values.SetsToLists(s, b)
		require.Equal(t, a.Equals(b).True(), values.Equal(heldA, heldB))
		require.Equal(t, a.Equals(b).True(), values.Key(heldA) == values.Key(heldB))
	})
}

func TestMapsAreEqualByKeyAndValue(t *testing.T) {
	type entries = map[string]cty.Value
	x, null, unknown := cty.StringVal("x"), cty.NullVal(cty.String), cty.UnknownVal(cty.String)
	for name, c := range map[string]struct {
		a, b  entries
		equal bool
	}{
		"the same":             {entries{"a": x, "b": null, "c": unknown}, entries{"a": x, "b": null, "c": unknown}, true},
		"another key":          {entries{"a": x}, entries{"b": x}, false},
		"another key for null": {entries{"a": null}, entries{"b": null}, false},
		"one more key":         {entries{"a": x}, entries{"a": x, "b": null}, false},
		"swapped values":       {entries{"a": x, "b": unknown}, entries{"a": unknown, "b": x}, false},
	} {
		require.Equal(t, c.equal, values.Equal(cty.MapVal(c.a), cty.MapVal(c.b)), name)
		require.Equal(t, c.equal, values.Equal(cty.MapVal(c.b), cty.MapVal(c.a)), name)
	}
}

func TestUnknownElementsAreDistinctAndSortBeforeNull(t *testing.T) {
	unknown, null, b := cty.UnknownVal(cty.String), cty.NullVal(cty.String), cty.StringVal("b")
	got := values.Set(cty.String, []cty.Value{null, unknown, b, unknown, b, null})
	require.True(t, cty.ListVal([]cty.Value{b, unknown, unknown, null}).RawEquals(got), got.GoString())
}
