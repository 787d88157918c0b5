package server_test

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/trestle-iac/trestle/internal/pulumi/inputs"
	"github.com/trestle-iac/trestle/internal/testing/enginetest"
	"github.com/trestle-iac/trestle/internal/testing/seeded"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
)

// drawFields draws an SDKv2 schema, and a function that draws an object of it as a read would find it.
func drawFields(t *rapid.T, depth int, inAttribute bool) (fields, func() map[string]any) {
	members, draws := fields{}, map[string]func() any{}
	for i := range rapid.IntRange(1, 4).Draw(t, "fields") {
		name := fmt.Sprint("f", i)
		if depth > 0 && rapid.IntRange(0, 2).Draw(t, "nested") == 0 {
			asAttribute := inAttribute || rapid.Bool().Draw(t, "as an attribute")
			inner, drawInner := drawFields(t, depth-1, asAttribute)
			members[name] = blocks(rapid.SampledFrom([]schema.ValueType{schema.TypeList, schema.TypeSet}).Draw(t, "kind"), inner)
			members[name].Computed = rapid.Bool().Draw(t, "computed")
			if asAttribute {
				members[name].ConfigMode = schema.SchemaConfigModeAttr
			}
			draws[name] = func() any {
				elems := []any{}
				for range rapid.IntRange(0, 2).Draw(t, "elements") {
					elems = append(elems, drawInner())
				}
				return elems
			}
			continue
		}
		kind := rapid.SampledFrom([]schema.ValueType{schema.TypeString, schema.TypeInt, schema.TypeBool}).Draw(t, "type")
		values := map[schema.ValueType][]any{schema.TypeString: {"", "a", "b"}, schema.TypeInt: {0, 1, 2}, schema.TypeBool: {false, true}}[kind]
		members[name] = optional(kind)
		switch rapid.IntRange(0, 3).Draw(t, "flags") {
		case 0:
			members[name].Optional, members[name].Required = false, true
		case 1:
			members[name].Default = values[1]
		case 2:
			// The SDK cannot hash a set by a field that it computes, and so plans such a set for ever.
			members[name].Computed = depth == 2
		}
		draws[name] = func() any { return rapid.SampledFrom(values).Draw(t, "value") }
	}
	// The SDK plans a change for ever to a set with an element that has only zeros, so every object has one value.
	last := fmt.Sprint("f", len(members))
	members[last], draws[last] = requiredText(), func() any { return rapid.SampledFrom([]string{"x", "y"}).Draw(t, "key") }
	return members, func() map[string]any {
		object := map[string]any{}
		for i := range len(members) {
			object[fmt.Sprint("f", i)] = draws[fmt.Sprint("f", i)]()
		}
		return object
	}
}

func TestImportedInputsOfAnySchemaPlanCleanAndCreateTheSame(t *testing.T) {
	seeded.Check(t, func(r *rapid.T) {
		members, draw := drawFields(r, 2, false)
		remote, err := json.Marshal(draw())
		require.NoError(r, err)
		c := newCloud(t)
		c.remote = string(remote)
		thing := c.sdkResource(members)
		var seen string
		look := func(d *schema.ResourceData) {
			seen = ""
			for i := range len(members) {
				seen += fmt.Sprintln(canonical(d.Get(fmt.Sprint("f", i))))
			}
		}
		thing.ReadContext, thing.CreateContext = thenLook(thing.ReadContext, look), thenLook(thing.CreateContext, look)

		for _, p := range []*info.Provider{c.sdkProvider(thing), overProtocol(thing)} {
			trials := countTrials(p)
			imported := declare(t, p).Import("id-1")
			want := seen
			require.LessOrEqual(r, trials.plans, inputs.MaxPlans)
			program := enginetest.Text(resource.NewProperty(imported.Inputs))
			_, diff, err := imported.Plan(program)
			require.NoError(r, err, "%s as %s", remote, program)
			require.Empty(r, diff.GetDetailedDiff(), "%s as %s", remote, program)

			// The SDK's create loses parts of some nested sets, even from a config that has every value.
			everything := imported.Outputs.Copy()
			maps.DeleteFunc(everything, func(key resource.PropertyKey, _ resource.PropertyValue) bool { return key[0] != 'f' })
			imported.Declare(thingToken, "control").Up(enginetest.Text(resource.NewProperty(everything)))
			control := seen
			imported.Declare(thingToken, "copy").Up(program)
			require.Contains(r, []string{want, control}, seen, "%s as %s", remote, program)
		}
	})
}

func thenLook(operation func(context.Context, *schema.ResourceData, any) diag.Diagnostics, look func(*schema.ResourceData)) func(context.Context, *schema.ResourceData, any) diag.Diagnostics {
	return func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
		defer look(d)
		return operation(ctx, d, meta)
	}
}

// canonical returns a value of the SDK's with lists for its sets, and nil for a block that has only zeros, as the SDK may.
func canonical(v any) any {
	switch v := v.(type) {
	case *schema.Set:
		return canonical(v.List())
	case []any:
		elems := make([]any, len(v))
		for i, elem := range v {
			elems[i] = canonical(elem)
		}
		return elems
	case map[string]any:
		members := map[string]any{}
		for name, member := range v {
			if member = canonical(member); !slices.Contains([]string{"", "0", "false", "[]"}, fmt.Sprint(member)) {
				members[name] = member
			}
		}
		if len(members) == 0 {
			return nil
		}
		return members
	}
	return v
}
