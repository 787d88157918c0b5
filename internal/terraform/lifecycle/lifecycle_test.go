package lifecycle_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"
	"pgregory.net/rapid"

	"github.com/trestle-iac/trestle/internal/pulumi/inputs"
	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/lifecycle"
	"github.com/trestle-iac/trestle/internal/terraform/values"
	"github.com/trestle-iac/trestle/internal/testing/seeded"
	st "github.com/trestle-iac/trestle/internal/testing/shapetest"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

func sample(t require.TestingT) *shape.Shape {
	rule := func() st.Fields {
		return st.Fields{"name": st.Optional(cty.String), "mode": st.Optional(cty.String), "arn": st.With(st.Optional(cty.String), st.Computed)}
	}
	form := func(form tfshim.Form) func(*tfshim.Field) { return func(f *tfshim.Field) { f.Form = form } }
	return st.Compile(t, st.Object(st.Fields{
		"note": st.Optional(cty.String), "zone": st.With(st.Optional(cty.String), st.Computed), "tags": st.Optional(cty.Map(cty.String)),
		"step": st.Blocks(tfshim.List, rule()), "rule": st.Blocks(tfshim.Set, rule()), "conf": st.With(st.Blocks(tfshim.List, rule()), st.One),
		"opaque":   st.With(st.Blocks(tfshim.List, rule()), form(tfshim.Attribute)),
		"nested":   st.With(st.With(st.Object(rule()), form(tfshim.NestedAttribute)), st.Computed),
		"password": st.With(st.Optional(cty.String), func(f *tfshim.Field) { f.WriteOnly = true }),
	}))
}

func requireValue(t *testing.T, s *shape.Shape, want string, got cty.Value) {
	t.Helper()
	require.Equal(t, values.Key(st.Parse(t, s, want)), values.Key(got))
}

func TestProposed(t *testing.T) {
	s := sample(t)
	for name, test := range map[string]struct{ prior, config, want string }{
		"a create is the config":      {`null`, `{"note":"n"}`, `{"note":"n"}`},
		"only computed values stay":   {`{"note":"n","zone":"z"}`, `{}`, `{"zone":"z"}`},
		"config wins":                 {`{"zone":"z"}`, `{"zone":"?"}`, `{"zone":"?"}`},
		"lists pair by index":         {`{"step":[{"name":"a","arn":"1"}]}`, `{"step":[{"name":"b"},{"name":"a"}]}`, `{"step":[{"name":"b","arn":"1"},{"name":"a"}]}`},
		"sets pair by what is given":  {`{"rule":[{"name":"a","arn":"2"},{"name":"b","arn":"1"}]}`, `{"rule":[{"name":"a"},{"name":"c"}]}`, `{"rule":[{"name":"a","arn":"2"},{"name":"c"}]}`},
		"a plain attribute is opaque": {`{"opaque":[{"name":"a","arn":"1"}]}`, `{"opaque":[{"name":"a"}]}`, `{"opaque":[{"name":"a"}]}`},
		"a computed nested value":     {`{"nested":{"arn":"1"}}`, `{}`, `{"nested":{"arn":"1"}}`},
		"a removed nested value":      {`{"nested":{"name":"a","arn":"1"}}`, `{}`, `{}`},
	} {
		t.Run(name, func(t *testing.T) {
			requireValue(t, s, test.want, lifecycle.Proposed(s, st.Parse(t, s, test.prior), st.Parse(t, s, test.config)))
		})
	}
}

func TestIgnoredConfig(t *testing.T) {
	s := sample(t)
	for name, test := range map[string]struct{ path, prior, config, want string }{
		"an attribute":            {"note", `{"note":"a"}`, `{"note":"b","zone":"z"}`, `{"note":"a","zone":"z"}`},
		"a key is put back":       {"tags.k", `{"tags":{"k":"a","l":"a"}}`, `{}`, `{"tags":{"k":"a"}}`},
		"a key is taken out":      {`tags["k.k"]`, `{}`, `{"tags":{"k.k":"b","l":"b"}}`, `{"tags":{"l":"b"}}`},
		"an index":                {"steps[1].name", `{"step":[{"name":"a"},{"name":"a"}]}`, `{"step":[{"name":"b"},{"name":"b"}]}`, `{"step":[{"name":"b"},{"name":"a"}]}`},
		"an index past the prior": {"steps[1]", `{"step":[{}]}`, `{"step":[{},{"name":"b"}]}`, `{"step":[{},{"name":"b"}]}`},
		"a flattened block":       {"conf.mode", `{"conf":[{"mode":"a"}]}`, `{"conf":[{"mode":"b","name":"n"}]}`, `{"conf":[{"mode":"a","name":"n"}]}`},
		"a whole set":             {"rules", `{"rule":[{"name":"a"}]}`, `{"rule":[]}`, `{"rule":[{"name":"a"}]}`},
		"inside a set": {
			"rules[*].mode", `{"rule":[{"name":"a","mode":"z"},{"name":"b","mode":"y"}]}`,
			`{"rule":[{"name":"a","mode":"1"},{"name":"b","mode":"2"},{"name":"c","mode":"3"}]}`,
			`{"rule":[{"name":"a","mode":"z"},{"name":"b","mode":"y"},{"name":"c","mode":"3"}]}`,
		},
		"a new element of a set": {"rules[*].mode", `{"rule":[{"name":"a","mode":"z"}]}`, `{"rule":[{"name":"b","mode":"1"}]}`, `{"rule":[{"name":"b","mode":"1"}]}`},
		"everything":             {"*", `{"note":"a","zone":"z"}`, `{"note":"b"}`, `{"note":"a","zone":"z"}`},
		"no such field":          {"nothing.here", `{"note":"a"}`, `{"note":"b"}`, `{"note":"b"}`},
		"a create":               {"tags.k", `null`, `{"tags":{"k":"b"}}`, `{"tags":{"k":"b"}}`},
	} {
		t.Run(name, func(t *testing.T) {
			ignored, err := inputs.ParseIgnored([]string{test.path})
			require.NoError(t, err)
			requireValue(t, s, test.want, ignored.Config(s, st.Parse(t, s, test.prior), st.Parse(t, s, test.config)))
		})
	}
}

func TestAnyIgnoredPathGivesAConfigOrAnError(t *testing.T) {
	steps := rapid.SampledFrom([]string{"name", ".name", ".rules", "rules", "rule", ".value", "[0]", "[-1]", "[*]", "*", ".*", `["a"]`, "[", `["`, "."})
	seeded.Check(t, func(t *rapid.T) {
		text := rapid.OneOf(rapid.String(), rapid.Map(rapid.SliceOfN(steps, 1, 4), func(parts []string) string { return strings.Join(parts, "") })).Draw(t, "path")
		ignored, err := inputs.ParseIgnored([]string{text})
		if err != nil {
			return
		}
		root := st.DrawRoot(t)
		s := st.Compile(t, root)
		prior, config := values.SetsToLists(s, st.DrawValue(t, root)), values.SetsToLists(s, st.DrawValue(t, root))
		require.True(t, ignored.Config(s, prior, config).Type().Equals(s.Type))
		require.True(t, values.Equal(prior, ignored.Config(s, prior, prior)))
	})
}

func TestOnlyRealChangesForceAReplacement(t *testing.T) {
	s := sample(t)
	mode := cty.GetAttrPath("step").IndexInt(0).GetAttr("mode")
	for name, test := range map[string]struct {
		path              cty.Path
		prior, planned    string
		replaces, invalid bool
	}{
		"unchanged":           {path: cty.GetAttrPath("note"), prior: `{"note":"a"}`, planned: `{"note":"a"}`},
		"unknown":             {path: cty.GetAttrPath("zone"), prior: `{"zone":"z"}`, planned: `{"zone":"?"}`, replaces: true},
		"write-only":          {path: cty.GetAttrPath("password"), prior: `{}`, planned: `{}`, replaces: true},
		"changed in a block":  {path: mode, prior: `{"step":[{"mode":"a"}]}`, planned: `{"step":[{"mode":"b"}]}`, replaces: true},
		"its sibling changed": {path: mode, prior: `{"step":[{"name":"a"}]}`, planned: `{"step":[{"name":"b"}]}`},
		"comes as null":       {path: mode, prior: `{"step":[]}`, planned: `{"step":[{}]}`, replaces: true},
		"goes as null":        {path: mode, prior: `{"step":[{}]}`, planned: `{"step":[]}`, replaces: true},
		"in neither":          {path: mode, prior: `{"step":[]}`, planned: `{"step":[]}`, invalid: true},
		"not in the schema":   {path: cty.GetAttrPath("other"), prior: `{}`, planned: `{}`, invalid: true},
		"a create":            {path: mode, prior: `null`, planned: `{"step":[]}`},
	} {
		replacing, breaches := lifecycle.Replacing(s, st.Parse(t, s, test.prior), st.Parse(t, s, test.planned), []cty.Path{test.path})
		require.Equal(t, test.replaces, len(replacing) == 1, name)
		require.Equal(t, test.invalid, len(breaches) == 1, name)
	}
}

func TestCheckPlan(t *testing.T) {
	s := sample(t)
	for name, test := range map[string]struct{ prior, config, planned, want string }{
		"computed":             {`null`, `{}`, `{"zone":"?"}`, ""},
		"the prior stands in":  {`{"note":"A"}`, `{"note":"a"}`, `{"note":"A"}`, ""},
		"another value":        {`null`, `{"step":[{"name":"a"}]}`, `{"step":[{"name":"b"}]}`, "is not the configured one"},
		"a value from nowhere": {`null`, `{}`, `{"note":"a"}`, "neither configured nor computed"},
		"a block is lost":      {`null`, `{"step":[{}]}`, `{"step":[]}`, "another number of elements"},
		"write-only is kept":   {`null`, `{"password":"p"}`, `{"password":"p"}`, "write-only"},
	} {
		t.Run(name, func(t *testing.T) {
			requireBreach(t, test.want, lifecycle.CheckPlan(s, st.Parse(t, s, test.prior), st.Parse(t, s, test.config), st.Parse(t, s, test.planned)))
		})
	}
}

func TestCheckResult(t *testing.T) {
	s := sample(t)
	for name, test := range map[string]struct{ planned, result, want string }{
		"unknowns are filled in": {`{"zone":"?","rule":[{"arn":"?"},{"arn":"?"}]}`, `{"zone":"z","rule":[{"arn":"1"}]}`, ""},
		"a known value changes":  {`{"note":"a"}`, `{"note":"b"}`, "not the planned value"},
		"null becomes empty":     {`{}`, `{"tags":{}}`, "not the planned value"},
		"a set element is lost":  {`{"rule":[{"name":"a"},{"arn":"?"}]}`, `{"rule":[{"name":"b"},{"arn":"1"}]}`, "other elements"},
	} {
		t.Run(name, func(t *testing.T) {
			requireBreach(t, test.want, lifecycle.CheckResult(s, st.Parse(t, s, test.planned), st.Parse(t, s, test.result)))
		})
	}
}

func requireBreach(t *testing.T, cause string, breaches []lifecycle.Breach) {
	t.Helper()
	if cause == "" {
		require.Empty(t, breaches)
		return
	}
	require.Len(t, breaches, 1)
	require.Contains(t, breaches[0].Cause, cause)
}
