package takeover

import (
	"context"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/testing/enginetest"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim/sdkv2"
	"github.com/trestle-iac/trestle/test/takeover/stacks"
)

// versionedThing is the resource that wrote the fixture "versioned", with a choice of defaults.
func versionedThing(mode string, maxSize int) *schema.Resource {
	type fields = map[string]*schema.Schema
	text, element := &schema.Schema{Type: schema.TypeString, Optional: true}, &schema.Schema{Type: schema.TypeString}
	blocks := func(kind schema.ValueType, maxItems int, members fields) *schema.Schema {
		return &schema.Schema{Type: kind, Optional: true, MaxItems: maxItems, Elem: &schema.Resource{Schema: members}}
	}
	nothing := func(context.Context, *schema.ResourceData, any) diag.Diagnostics { return nil }
	return &schema.Resource{
		SchemaVersion: 1,
		CreateContext: nothing, ReadContext: nothing, UpdateContext: nothing, DeleteContext: nothing,
		Schema: fields{
			"label": text, "note": text,
			"mode":   {Type: schema.TypeString, Optional: true, Default: mode},
			"zone":   {Type: schema.TypeString, Optional: true, Computed: true},
			"token":  {Type: schema.TypeString, Optional: true, Sensitive: true},
			"serial": {Type: schema.TypeInt, Computed: true},
			"tags":   {Type: schema.TypeMap, Optional: true, Elem: element},
			"rule": blocks(schema.TypeSet, 0, fields{
				"key":      text,
				"max_size": {Type: schema.TypeInt, Optional: true, Default: maxSize},
				"hosts":    {Type: schema.TypeList, Optional: true, Elem: element},
			}),
			"conf":  blocks(schema.TypeList, 1, fields{"key": text, "items": blocks(schema.TypeList, 0, fields{"key": text, "val": text})}),
			"spare": blocks(schema.TypeList, 1, fields{"key": text, "val": text}),
		},
	}
}

func versionedEngine(t *testing.T, thing *schema.Resource) *enginetest.Engine {
	return enginetest.Start(t, &info.Provider{
		P:         sdkv2.NewProvider(&schema.Provider{ResourcesMap: map[string]*schema.Resource{"sample_thing": thing}}),
		Name:      "sample",
		Resources: map[string]*info.Resource{"sample_thing": {Tok: "sample:index/thing:Thing"}},
	}, "{}")
}

func TestCopiedDefaultsDifferOnlyWhereTerraformPlansAChange(t *testing.T) {
	eachAge(t, "versioned", func(t *testing.T, recording stacks.Recording) {
		stored := recording.Resources[0]
		for _, test := range []struct {
			mode    string
			maxSize int
			want    []string
		}{
			{"fast", 60, nil},
			{"slow", 60, []string{"mode"}},
			{"fast", 90, []string{"rules", "rules[0].maxSize"}},
		} {
			checked, diff, err := adopt(versionedEngine(t, versionedThing(test.mode, test.maxSize)), stored).PlanInputs(written(t, stored))
			require.NoError(t, err)
			require.Equal(t, test.want, diff.GetDiffs())
			require.Subset(t, []string{defaultsKey, "conf", "label", "rules", "tags", "token"}, slices.Collect(maps.Keys(checked.Mappable())))
		}
	})
}

func TestStoredVersionAndTimeoutsReachTheProvider(t *testing.T) {
	eachAge(t, "versioned", func(t *testing.T, recording stacks.Recording) {
		thing := versionedThing("fast", 60)
		var upgraded properties
		thing.SchemaVersion, thing.StateUpgraders = 2, []schema.StateUpgrader{{
			Version: 1, Type: thing.CoreConfigSchema().ImpliedType(),
			Upgrade: func(_ context.Context, state properties, _ any) (properties, error) {
				upgraded = maps.Clone(state)
				return state, nil
			},
		}}
		var timeout time.Duration
		thing.DeleteContext = func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			timeout = d.Timeout(schema.TimeoutDelete)
			return nil
		}
		e, stored := versionedEngine(t, thing), recording.Resources[0]

		requireSame(adopt(e, stored), stored)
		require.Equal(t, []any{properties{"key": "k", "items": []any{}}}, upgraded["conf"])
		require.Equal(t, properties{"team_name": "edge"}, upgraded["tags"])
		require.Len(t, upgraded["rule"], 2)
		requireSame(refreshed(adopt(e, stored)), stored)
		require.NoError(t, adopt(e, stored).Destroy())
		require.Equal(t, 7*time.Minute, timeout)
	})
}
