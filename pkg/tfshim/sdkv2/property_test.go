package sdkv2

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/msgpack"
	"pgregory.net/rapid"

	"github.com/trestle-iac/trestle/internal/terraform/lifecycle"
	"github.com/trestle-iac/trestle/internal/terraform/values"
	"github.com/trestle-iac/trestle/internal/testing/seeded"
	"github.com/trestle-iac/trestle/pkg/normalize"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

func genResource(t *rapid.T) *Resource {
	members := genFields(t, 3, false, false)
	require.NoError(t, schema.InternalMap(members).InternalValidate(nil))
	r, err := NewResource(&schema.Resource{Schema: members}, nil)
	require.NoError(t, err)
	return r
}

// draw gives a normalised value of a resource, and its properties.
func (g valueGen) draw(t *rapid.T, r *Resource) (cty.Value, resource.PropertyMap) {
	properties := r.properties(g.object(t, r.root))
	value, err := r.normalized(properties)
	require.NoError(t, err)
	return value, properties
}

func flatmapOf(t require.TestingT, r *Resource, properties resource.PropertyMap) map[string]string {
	inputs, err := r.Inputs(properties)
	require.NoError(t, err)
	flat, err := r.Flatmap(r.Reader(r.Config(inputs)))
	require.NoError(t, err)
	return flat
}

// sdkConfig is the configuration that the SDK's server derives from a value.
func sdkConfig(t *rapid.T, r *Resource, value cty.Value) *terraform.ResourceConfig {
	converted, err := r.toSDK(value)
	require.NoError(t, err)
	return terraform.NewResourceConfigShimmed(converted, r.sdk.CoreConfigSchema())
}

func TestSchemaAgreesWithTheSDK(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		r := genResource(t)
		delete(r.root.Fields, "id")
		block := r.sdk.ProtoSchema(context.Background())().Block
		block.Attributes = slices.DeleteFunc(block.Attributes, func(a *tfprotov5.SchemaAttribute) bool { return a.Name == "id" })
		requireSameBlock(t, block, r.root)
	})
}

func requireSameBlock(t require.TestingT, block *tfprotov5.SchemaBlock, object *tfshim.Field) {
	require.Len(t, object.Fields, len(block.Attributes)+len(block.BlockTypes))
	for _, attribute := range block.Attributes {
		field := object.Fields[attribute.Name]
		want, err := attribute.Type.MarshalJSON() //nolint:staticcheck // It is the type's wire form.
		require.NoError(t, err)
		got, err := field.Type().MarshalJSON()
		require.NoError(t, err)
		require.JSONEq(t, string(want), string(got))
		require.Equal(t,
			[]bool{attribute.Required, attribute.Optional, attribute.Computed},
			[]bool{field.Required, field.Optional, field.Computed})
		requireNoBlocks(t, field)
	}
	for _, nested := range block.BlockTypes {
		field := object.Fields[nested.TypeName]
		require.Equal(t, tfshim.Block, field.Form)
		require.Equal(t, nested.Nesting == tfprotov5.SchemaNestedBlockNestingModeSet, field.Kind == tfshim.Set)
		require.Equal(t, []int{int(nested.MinItems), int(nested.MaxItems)}, []int{field.MinItems, field.MaxItems})
		requireSameBlock(t, nested.Block, field.Elem)
	}
}

func requireNoBlocks(t require.TestingT, field *tfshim.Field) {
	require.Equal(t, tfshim.Attribute, field.Form)
	if field.Elem != nil {
		requireNoBlocks(t, field.Elem)
	}
	for _, member := range field.Fields {
		requireNoBlocks(t, member)
	}
}

func TestFlatmapIsWhatTheSDKWrites(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		r := genResource(t)
		value, properties := valueGen{}.draw(t, r)

		reader, writer := r.Reader(sdkConfig(t, r, value)), &schema.MapFieldWriter{Schema: r.sdk.Schema}
		for name := range r.sdk.Schema {
			read, err := reader.ReadField([]string{name})
			require.NoError(t, err)
			if read.Exists || r.root.Fields[name].Form == tfshim.Block {
				require.NoError(t, writer.WriteField([]string{name}, read.Value))
			}
		}
		require.Equal(t, writer.Map(), flatmapOf(t, r, properties))
	})
}

func TestInstanceStateIsWhatTheSDKWrites(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		r := genResource(t)
		value, properties := valueGen{outputs: true}.draw(t, r)
		state, err := r.InstanceState("id1", properties)
		require.NoError(t, err)

		want, err := r.sdk.ShimInstanceStateFromValue(state.RawState)
		require.NoError(t, err)
		skipIfHashesCollide(t, toInputs(r.root, value, asState), want.Attributes)
		require.Equal(t, want.Attributes, state.Attributes)
	})
}

// skipIfHashesCollide discards a value of which the SDK kept only some elements, since it picks them at random.
func skipIfHashesCollide(t *rapid.T, inputs any, written map[string]string) {
	byIndex := flatmap{}
	byIndex.writeUntyped("", inputs, anyObject)
	if countElements(byIndex) > countElements(written) {
		t.SkipNow()
	}
}

func countElements(flat map[string]string) (total int) {
	for key, text := range flat {
		if count, err := strconv.Atoi(text); err == nil && strings.HasSuffix(key, ".#") {
			total += count
		}
	}
	return total
}

// flattenOnlyBlocks lifts the bound from attributes: an empty one that is flattened has no property, so it reads as null.
func flattenOnlyBlocks(members fields) fields {
	for _, member := range members {
		if !isBlock(member) {
			member.MaxItems = 0
		}
		if object, ok := member.Elem.(*schema.Resource); ok {
			flattenOnlyBlocks(object.Schema)
		}
	}
	return members
}

func TestStateSurvivesTheWayBack(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		r, err := NewResource(&schema.Resource{Schema: flattenOnlyBlocks(genFields(t, 3, false, false))}, nil)
		require.NoError(t, err)
		_, properties := valueGen{outputs: true}.draw(t, r)
		state, err := r.InstanceState("id1", properties)
		require.NoError(t, err)

		back, err := r.Properties(state)
		require.NoError(t, err)
		again, err := r.InstanceState("id1", back)
		require.NoError(t, err)
		require.Equal(t, state.Attributes, again.Attributes)
	})
}

// The SDK writes no state that has unknowns, but its readers answer to the keys of a configuration that has.
func TestUnknownsAreUnderTheSDKsKeys(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		r := genResource(t)
		value, properties := valueGen{unknowns: true}.draw(t, r)
		flat, config := flatmapOf(t, r, properties), sdkConfig(t, r, value)

		for key, text := range flat {
			if text != Unknown {
				continue
			}
			address := strings.Split(strings.TrimSuffix(strings.TrimSuffix(key, ".#"), ".%"), ".")
			read, err := r.Reader(config).ReadField(address)
			require.NoError(t, err)
			require.True(t, read.Computed, "%s is not unknown to the SDK", key)
		}
		require.Equal(t, len(config.ComputedKeys) > 0, slices.Contains(slices.Collect(maps.Values(flat)), Unknown))
	})
}

func TestClassicDiffAgreesWithThePlan(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		ctx, r := context.Background(), genResource(t)
		r.sdk.CreateContext = func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			d.SetId("id1")
			return nil
		}
		p := NewProvider(&schema.Provider{ResourcesMap: map[string]*schema.Resource{"r": r.sdk}})
		encode := func(v cty.Value) *tfprotov6.DynamicValue { return encode(t, r.root, v) }
		plan := func(prior, config cty.Value) *tfprotov6.PlanResourceChangeResponse {
			proposed := lifecycle.Proposed(r.shape, values.SetsToLists(r.shape, prior), values.SetsToLists(r.shape, config))
			resp, err := p.PlanResourceChange(ctx, &tfprotov6.PlanResourceChangeRequest{
				TypeName: "r", PriorState: encode(prior), Config: encode(config),
				ProposedNewState: encode(values.ListsToSets(r.shape, proposed)),
			})
			require.NoError(t, err)
			require.Empty(t, resp.Diagnostics)
			return resp
		}

		config, inputs := valueGen{}.draw(t, r)
		none := cty.NullVal(r.root.Type())
		planned := plan(none, config)
		created, err := unlessTheSDKPanics(t, p.ApplyResourceChange, &tfprotov6.ApplyResourceChangeRequest{
			TypeName: "r", PriorState: encode(none), Config: encode(config),
			PlannedState: planned.PlannedState, PlannedPrivate: planned.PlannedPrivate,
		})
		require.NoError(t, err)
		require.Empty(t, created.Diagnostics)
		// Both sides start from the outputs, in which a flattened list that is empty has become null.
		outputs := r.properties(decode(t, r.root, created.NewState))
		prior, err := r.normalized(outputs)
		require.NoError(t, err)

		if !oneIn(t, 3, "same inputs") {
			config, inputs = valueGen{unknowns: oneIn(t, 4, "preview")}.draw(t, r)
		}
		diff, err := r.Diff(ctx, "id1", outputs, inputs, nil)
		require.NoError(t, err)

		next := normalize.Blocks(r.root, decode(t, r.root, plan(prior, config).PlannedState))
		require.Equal(t, !next.RawEquals(prior), diff != nil, "prior %#v\nconfig %#v\nplanned %#v\ndiff %#v", prior, config, next, diff)
	})
}

func encode(t require.TestingT, root *tfshim.Field, v cty.Value) *tfprotov6.DynamicValue {
	wire, err := msgpack.Marshal(v, root.Type())
	require.NoError(t, err)
	return &tfprotov6.DynamicValue{MsgPack: wire}
}

func decode(t require.TestingT, root *tfshim.Field, wire *tfprotov6.DynamicValue) cty.Value {
	v, err := msgpack.Unmarshal(wire.MsgPack, root.Type())
	require.NoError(t, err)
	return v
}

// unlessTheSDKPanics discards a case that the SDK cannot apply at all, such as an empty computed map in a set.
func unlessTheSDKPanics[Req, Resp any](t *rapid.T, call func(context.Context, Req) (Resp, error), req Req) (Resp, error) {
	defer func() {
		if recover() != nil {
			t.SkipNow()
		}
	}()
	return call(context.Background(), req)
}
