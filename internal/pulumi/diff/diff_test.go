package diff_test

import (
	"encoding/json"
	"maps"
	"slices"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"
	"pgregory.net/rapid"

	"github.com/trestle-iac/trestle/internal/pulumi/diff"
	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/values"
	"github.com/trestle-iac/trestle/internal/testing/seeded"
	st "github.com/trestle-iac/trestle/internal/testing/shapetest"
	"github.com/trestle-iac/trestle/pkg/normalize"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// planOf plans as a provider does that changes nothing of its own.
func planOf(t require.TestingT, s *shape.Shape, olds, news resource.PropertyMap) diff.Plan {
	config := func(inputs resource.PropertyMap) cty.Value {
		v, problems := marshal.ToTerraform(s, resource.NewProperty(inputs), marshal.TypesOnly, nil)
		require.Empty(t, problems)
		return normalize.Blocks(s.Field, v)
	}
	prior := config(olds)
	return diff.Plan{Prior: prior, Planned: config(news), OldInputs: olds, NewInputs: news, OldOutputs: marshal.Decoder{}.Value(s, prior).ObjectValue()}
}

func render(changes []diff.Change) (lines []string) {
	for _, c := range changes {
		line := [...]string{"~", "+", "-"}[c.Kind] + shape.PathText(c.Path)
		if c.Replace {
			line += " replace"
		}
		if c.InOldInputs {
			line += " input"
		}
		if c.Undrawn {
			line += " undrawn"
		}
		lines = append(lines, line)
	}
	return lines
}

func TestChanges(t *testing.T) {
	rule := func() st.Fields {
		return st.Fields{"name": st.Optional(cty.String), "ttl": st.Optional(cty.Number), "zone": st.With(st.Optional(cty.String), func(f *tfshim.Field) { f.ForceNew = true })}
	}
	s := st.Compile(t, st.Object(st.Fields{
		"note": st.Optional(cty.String), "tags": st.Optional(cty.Map(cty.String)), "host": st.Optional(cty.List(cty.String)),
		"member": st.Optional(cty.Set(cty.String)), "rule": st.Blocks(tfshim.Set, rule()), "step": st.Blocks(tfshim.List, rule()),
		"conf": st.With(st.Blocks(tfshim.List, rule()), st.One), "vault": st.With(st.Optional(cty.Map(cty.String)), st.Sensitive),
	}))
	tests := map[string]struct {
		olds, news string
		replacing  cty.Path
		want       []string
	}{
		"a scalar comes":     {`{}`, `{"note":"a"}`, nil, []string{"+note"}},
		"a scalar goes":      {`{"note":"a"}`, `{}`, nil, []string{"-note"}},
		"map keys":           {`{"tags":{"a":"1","b.c":"1","":"1"}}`, `{"tags":{"b.c":"2","":"2","d":"1"}}`, nil, []string{`~tags[""]`, "-tags.a", `~tags["b.c"]`, "+tags.d"}},
		"a key with no path": {`{"tags":{"a\\":"1"}}`, `{"tags":{"a\\":"2"}}`, nil, []string{"~tags"}},
		"a secret map":       {`{"vault":{"k":"1"}}`, `{"vault":{"k":"2"}}`, nil, []string{"~vault"}},
		"a flattened block":  {`{"conf":{"ttl":1}}`, `{"conf":{"ttl":2}}`, nil, []string{"~conf.ttl"}},

		"a list insert":          {`{"hosts":["a","b","c"]}`, `{"hosts":["x","a","b","c"]}`, nil, []string{"+hosts[0]"}},
		"an insert of a repeat":  {`{"hosts":["a","b","a"]}`, `{"hosts":["a","a","b","a"]}`, nil, []string{"+hosts[1]"}},
		"two inserts":            {`{"hosts":["a","b","c"]}`, `{"hosts":["x","a","b","y","c"]}`, nil, []string{"+hosts[0]", "+hosts[3]"}},
		"a list removal":         {`{"hosts":["a","b","c"]}`, `{"hosts":["a","c"]}`, nil, []string{"-hosts[1]"}},
		"a list edit":            {`{"steps":[{"ttl":1},{"ttl":1}]}`, `{"steps":[{"ttl":1},{"ttl":2}]}`, nil, []string{"~steps[1].ttl"}},
		"a set reordered":        {`{"members":["z","a"]}`, `{"members":["a","z","a"]}`, nil, nil},
		"a set gains and loses":  {`{"members":["z","a","m"]}`, `{"members":["m","a","b","c"]}`, nil, []string{"-members[0] input", "+members[2] input", "+members[3] input"}},
		"a set edit in place":    {`{"rules":[{"name":"a","ttl":1},{"name":"b"}]}`, `{"rules":[{"name":"a","ttl":2},{"name":"b"}]}`, nil, []string{"~rules[0].ttl input"}},
		"in the user's order":    {`{"rules":[{"name":"z","ttl":1},{"name":"b"}]}`, `{"rules":[{"name":"z","ttl":2},{"name":"b"}]}`, nil, []string{"~rules[0].ttl input"}},
		"edited and moved":       {`{"rules":[{"name":"a","ttl":1},{"name":"b"}]}`, `{"rules":[{"name":"b"},{"name":"a","ttl":2}]}`, nil, []string{"-rules[0] input", "+rules[1] input"}},
		"the cause in a set":     {`{"rules":[{"name":"a","ttl":1,"zone":"x"}]}`, `{"rules":[{"name":"a","ttl":2,"zone":"y"}]}`, cty.GetAttrPath("rule"), []string{"~rules[0].ttl input", "~rules[0].zone replace input"}},
		"the cause in a flat":    {`{"conf":{"zone":"x"}}`, `{"conf":{"zone":"y"},"note":"n"}`, cty.GetAttrPath("conf").IndexInt(0).GetAttr("zone"), []string{"~conf.zone replace", "+note"}},
		"no field is the cause":  {`{}`, `{"note":"n"}`, cty.Path{}, []string{"+note replace"}},
		"the cause is a removal": {`{"conf":{"zone":"x"}}`, `{}`, cty.GetAttrPath("conf").IndexInt(0).GetAttr("zone"), []string{"-conf replace"}},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			var olds, news map[string]any
			require.NoError(t, json.Unmarshal([]byte(test.olds), &olds))
			require.NoError(t, json.Unmarshal([]byte(test.news), &news))
			plan := planOf(t, s, resource.NewPropertyMapFromMap(olds), resource.NewPropertyMapFromMap(news))
			if test.replacing != nil {
				plan.Replacing = []cty.Path{test.replacing}
			}
			require.Equal(t, test.want, render(diff.Changes(s, plan)))
		})
	}
}

func shuffleSets(t *rapid.T, s *shape.Shape, v resource.PropertyValue) resource.PropertyValue {
	switch {
	case s.Flat:
		return shuffleSets(t, s.Elem, v)
	case s.IsSequence() && v.IsArray():
		elems := marshal.Rewrite(v, func(elem resource.PropertyValue) resource.PropertyValue { return shuffleSets(t, s.Elem, elem) }).ArrayValue()
		if s.Kind == tfshim.Set {
			elems = rapid.Permutation(elems).Draw(t, "order")
		}
		return resource.NewProperty(elems)
	case s.Kind == tfshim.Object && v.IsObject():
		for _, key := range slices.Sorted(maps.Keys(v.ObjectValue())) {
			v.ObjectValue()[key] = shuffleSets(t, s.Member(key), v.ObjectValue()[key])
		}
	}
	return v
}

func TestEveryChangeIsReportedAtPathsThatResolve(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		root := st.DrawRoot(t)
		s := st.Compile(t, root)
		draw := func() resource.PropertyMap {
			return shuffleSets(t, s, marshal.Plain(marshal.Decoder{}.Value(s, st.DrawValue(t, root)))).ObjectValue()
		}
		plan := planOf(t, s, draw(), draw())
		changes := diff.Changes(s, plan)
		require.Equal(t, values.Equal(plan.Prior, plan.Planned), len(changes) == 0)

		seen := map[string]bool{}
		for _, c := range slices.DeleteFunc(changes, func(c diff.Change) bool { return c.Undrawn }) {
			text := shape.PathText(c.Path)
			require.False(t, seen[text], text)
			seen[text] = true
			parsed, err := resource.ParsePropertyPathStrict(text)
			require.NoError(t, err)
			require.Equal(t, c.Path, parsed)

			olds := marshal.PlainMap(plan.OldOutputs)
			if c.InOldInputs {
				olds = plan.OldInputs
			}
			_, inOld := c.Path.Get(resource.NewProperty(olds))
			_, inNew := c.Path.Get(resource.NewProperty(plan.NewInputs))
			require.True(t, c.Kind != diff.Delete || inOld, "%s is not in the old properties", text)
			require.True(t, c.Kind != diff.Add || inNew, "%s is not in the new inputs", text)
		}
	})
}
