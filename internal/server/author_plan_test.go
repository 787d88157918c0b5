package server_test

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/testing/enginetest"
	"github.com/trestle-iac/trestle/pkg/tfbridge"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
)

func TestAnAuthorsForceNew(t *testing.T) {
	forced := &info.Schema{ForceNew: tfbridge.True()}
	inside := func(block, field string) overrides {
		return overrides{block: {Elem: &info.Schema{Fields: overrides{field: forced}}}}
	}
	type edit struct {
		fields        overrides
		before, after string
		replaces      []string
	}
	eachForBoth(t, map[string]edit{
		"changed":             {overrides{"note": forced}, "{note: a}", "{note: b}", []string{"note"}},
		"removed":             {overrides{"note": forced}, "{note: a}", "{}", []string{"note"}},
		"unknown":             {overrides{"note": forced}, "{note: a}", "{note: UNKNOWN}", []string{"note"}},
		"another field":       {overrides{"note": forced}, "{note: a, size: 1}", "{note: a, size: 2}", nil},
		"never set":           {overrides{"note": forced, "tags": forced}, "{size: 1}", "{size: 2}", nil},
		"computed":            {overrides{"arn": forced}, "{size: 1}", "{size: 2}", nil},
		"a map":               {overrides{"tags": forced}, "{tags: {a: x}}", "{tags: {a: x, b: z}}", []string{"tags"}},
		"a map's elements":    {overrides{"tags": {Elem: forced}}, "{tags: {a: x}}", "{tags: {b: x}}", []string{"tags"}},
		"in a list":           {inside("route", "path"), "{routes: [{path: a}]}", "{routes: [{path: b}]}", []string{"routes"}},
		"beside it in a list": {inside("route", "path"), "{routes: [{path: a}]}", "{routes: [{path: a, target: b}, {target: c}]}", nil},
		"in a set":            {inside("rule", "name"), "{rules: [{name: a}]}", "{rules: [{name: b}]}", []string{"rules"}},
		"beside it in a set": {
			inside("rule", "name"), "{rules: [{name: a, port: 1}, {name: b}]}", "{rules: [{name: b}, {name: a, port: 2}]}", nil,
		},
	}, func(t *testing.T, _ *cloud, p *info.Provider, tc edit) {
		r := declare(t, override(p, info.Resource{Fields: tc.fields})).Up(tc.before)
		require.Empty(t, r.Diff(tc.before))
		_, diff, err := r.Plan(tc.after)
		require.NoError(t, err)
		require.NotEmpty(t, diff.GetDiffs())
		require.Equal(t, tc.replaces, diff.GetReplaces())
	})
}

func TestTransformPlan(t *testing.T) {
	forBoth(t, func(t *testing.T, c *cloud, p *info.Provider) {
		p.TransformPlan = func(_ context.Context, args info.PlanTransformArgs) (cty.Value, error) {
			require.Equal(t, thingName, args.TerraformName)
			require.True(t, args.Planned.GetAttr("members").Type().IsSetType())
			require.NotContains(t, args.Inputs.Mappable(), "size")
			switch note := args.Inputs["note"].StringValue(); note {
			case "fail":
				return cty.NilVal, errors.New("refused")
			case "misfit":
				return cty.EmptyObjectVal, nil
			default:
				planned := args.Planned.AsValueMap()
				planned["arn"] = cty.StringVal(args.ProviderConfig["region"].StringValue() + ":" + note)
				return cty.ObjectVal(planned), nil
			}
		}
		c.assigned = "{arn: 'north:a'}"
		r := enginetest.Start(t, p, "{region: north}").Declare(thingToken, "web")
		require.Equal(t, "north:a", r.Preview("{note: a, members: [z, b]}")["arn"].StringValue())
		require.Empty(t, r.Up("{note: a, members: [z, b]}").Diff("{note: a, members: [b, z]}"))
		require.ErrorContains(t, r.TryUp("{note: fail}"), "the package's edit of the plan failed: refused")
		require.ErrorContains(t, r.TryUp("{note: misfit}"), "no object of the resource's type")
	})
}

func TestAComputedOnlyFieldIsSetByACallbackAndNotImported(t *testing.T) {
	forBoth(t, func(t *testing.T, c *cloud, p *info.Provider) {
		author := info.Resource{
			Fields: overrides{"note": {MarkAsComputedOnly: tfbridge.True()}},
			PreCheckCallback: func(_ context.Context, inputs, _ properties) (properties, error) {
				inputs["note"] = enginetest.Value(t, "derived")
				return inputs, nil
			},
		}
		require.Equal(t, "derived", declare(t, override(p, author)).Up("{}").Output("note"))

		c.remote = "{note: derived, size: 2}"
		imported := declare(t, p).Import("id-1")
		require.Equal(t, []string{"<absent>", "2", "derived"}, []string{imported.Input("note"), imported.Input("size"), imported.Output("note")})
	})
}
