package sdkv2

import (
	"context"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/require"
)

type (
	object = map[string]any
	list   = []any
)

var unknown = resource.MakeComputed(resource.NewProperty(""))

// firewall has hashes that are easy to read: a rule's is minus its port, and a code's is minus itself.
func firewall(t *testing.T) *Resource {
	r, err := NewResource(&schema.Resource{
		Timeouts: &schema.ResourceTimeout{Create: schema.DefaultTimeout(time.Minute)},
		Schema: fields{
			"size":  {Type: schema.TypeInt, Optional: true, Default: 5},
			"token": {Type: schema.TypeString, Optional: true, Sensitive: true},
			"rule": {
				Type: schema.TypeSet, Optional: true,
				Set: func(rule any) int { return -rule.(object)["port"].(int) },
				Elem: &schema.Resource{Schema: fields{
					"port": {Type: schema.TypeInt, Required: true},
					"tags": {Type: schema.TypeMap, Optional: true, Elem: &schema.Schema{Type: schema.TypeString}},
					"codes": {
						Type: schema.TypeSet, Optional: true, Elem: &schema.Schema{Type: schema.TypeInt},
						Set: func(code any) int { return -code.(int) },
					},
				}},
			},
		},
	}, nil)
	require.NoError(t, err)
	return r
}

func TestFlatmap(t *testing.T) {
	for name, c := range map[string]struct {
		inputs object
		want   map[string]string
	}{
		"absent":         {object{}, map[string]string{"size": "5", "rule.#": "0"}},
		"unknown values": {object{"size": unknown, "rules": unknown}, map[string]string{"size": Unknown, "rule.#": Unknown}},
		"an unknown element": {
			object{"rules": list{object{"port": 1}, unknown}}, map[string]string{"size": "5", "rule.#": Unknown},
		},
		"sets and maps in a set, under positive hashes": {
			object{"rules": list{object{"port": 80, "codes": list{2, -3}, "tags": object{"a.b": "c"}}}},
			map[string]string{
				"size": "5", "rule.#": "1", "rule.80.port": "80", "rule.80.tags.%": "1", "rule.80.tags.a.b": "c",
				"rule.80.codes.#": "2", "rule.80.codes.2": "2", "rule.80.codes.3": "-3",
			},
		},
		"unknown members": {
			object{"rules": list{object{"port": 8, "codes": list{unknown}}, object{"port": unknown, "tags": object{"k": unknown}}}},
			map[string]string{
				"size": "5", "rule.#": "2",
				"rule.~8.port": "8", "rule.~8.codes.#": Unknown, "rule.~8.tags.%": "0",
				"rule.~0.port": Unknown, "rule.~0.codes.#": "0", "rule.~0.tags.%": Unknown,
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			require.Equal(t, c.want, flatmapOf(t, firewall(t), resource.NewPropertyMapFromMap(c.inputs)))
		})
	}
}

func TestFlatmapErrorsNameTheFieldAndNotTheValue(t *testing.T) {
	r := firewall(t)
	_, err := r.Flatmap(r.Reader(r.Config(object{"size": "hunter2"})))
	require.EqualError(t, err, "size: a value does not fit its type: invalid syntax")

	_, err = r.Flatmap(r.Reader(r.Config(object{"rule": list{object{}}})))
	require.ErrorContains(t, err, "rule: the provider panicked")
}

func TestStateHasNoDefaultsAndComesBackWithItsSecrets(t *testing.T) {
	r := firewall(t)
	state, err := r.InstanceState("i", resource.NewPropertyMapFromMap(object{"token": "t"}))
	require.NoError(t, err)
	require.Equal(t, map[string]string{"id": "i", "token": "t", "rule.#": "0"}, state.Attributes)

	outputs, err := r.Properties(state)
	require.NoError(t, err)
	require.Equal(t, resource.NewPropertyMapFromMap(object{
		"id": "i", "token": resource.MakeSecret(resource.NewProperty("t")), "rules": list{},
	}), outputs)
}

func TestCustomizeDiffSeesAbsentBlocksAsEmpty(t *testing.T) {
	r := firewall(t)
	var lengths []int
	r.sdk.CustomizeDiff = func(_ context.Context, d *schema.ResourceDiff, _ any) error {
		lengths = []int{d.GetRawConfig().GetAttr("rule").LengthInt(), d.GetRawState().GetAttr("rule").LengthInt()}
		return nil
	}
	diff, err := r.Diff(context.Background(), "i", resource.NewPropertyMapFromMap(object{"size": 5}), nil, nil)
	require.NoError(t, err)
	require.Nil(t, diff)
	require.Equal(t, []int{0, 0}, lengths)
}

func TestDiffOfANewResource(t *testing.T) {
	diff, err := firewall(t).Diff(context.Background(), "", nil, nil, nil)
	require.NoError(t, err)
	require.Equal(t, "5", diff.Attributes["size"].New)
}

func TestDiffReportsOnlyWhatAPlanWould(t *testing.T) {
	computed := &schema.Schema{Type: schema.TypeString, Optional: true, Computed: true}
	r, err := NewResource(&schema.Resource{Schema: fields{
		"size": {Type: schema.TypeInt, Optional: true, ForceNew: true},
		"tag":  {Type: schema.TypeSet, Optional: true, Elem: &schema.Resource{Schema: fields{"name": text}}},
		"arn":  {Type: schema.TypeString, Computed: true},
		"rule": {Type: schema.TypeSet, Optional: true, Elem: &schema.Resource{Schema: fields{"name": text, "zone": computed}}},
	}}, nil)
	require.NoError(t, err)
	for name, c := range map[string]struct {
		outputs, inputs object
		want            []string
	}{
		"null to zero":            {object{}, object{"size": 0}, nil},
		"an empty block in a set": {object{"tags": list{object{}}}, object{"tags": list{object{}}}, nil},
		"a computed member of a set": {
			object{"rules": list{object{"name": "a", "zone": "z"}}}, object{"rules": list{object{"name": "a"}}}, nil,
		},
		"a replacement": {object{"size": 1, "arn": "a"}, object{"size": 2}, []string{"arn", "size"}},
	} {
		diff, err := r.Diff(context.Background(), "i", resource.NewPropertyMapFromMap(c.outputs), resource.NewPropertyMapFromMap(c.inputs), nil)
		require.NoError(t, err, name)
		if c.want == nil {
			require.Nil(t, diff, name)
		} else {
			require.Equal(t, c.want, slices.Sorted(maps.Keys(diff.Attributes)), name)
		}
	}
}

func TestDamagedStateIsAnError(t *testing.T) {
	r, err := NewResource(&schema.Resource{Schema: fields{"name": {Type: schema.TypeList, Optional: true, Elem: &schema.Schema{Type: schema.TypeInt}}}}, nil)
	require.NoError(t, err)
	for _, attributes := range []map[string]string{{"name.#": "-1"}, {"name.#": "x"}, {"name.#": "1", "name.0": "hunter2"}} {
		_, err := r.Properties(&terraform.InstanceState{ID: "a", Attributes: attributes})
		require.Error(t, err, attributes)
		require.NotContains(t, err.Error(), "hunter2")
	}
}
