package shape_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/shape"
	st "github.com/trestle-iac/trestle/internal/testing/shapetest"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

func TestCamelCase(t *testing.T) {
	for name, want := range map[string]string{
		"max_size": "maxSize", "_a_b": "_aB", "a__b": "aB", "ip_6addr": "ip6addr", "s3_key": "s3Key", "a__": "a_",
		"a-b_C": "a-bC", "__": "__", "": "",
	} {
		require.Equal(t, want, shape.CamelCase(name), name)
	}
}

func TestPropertyNames(t *testing.T) {
	list, no := cty.List(cty.String), false
	tests := map[string]struct {
		fields    st.Fields
		overrides map[string]*info.Schema
		want      map[string]string
	}{
		"lists and sets are plural, maps and objects are not": {
			fields: st.Fields{"cache_rule": st.Optional(list), "policy": st.Optional(cty.Set(cty.String)), "tag": st.Optional(cty.Map(cty.String)), "limit": st.Object(nil)},
			want:   map[string]string{"cache_rule": "cacheRules", "policy": "policies", "tag": "tag", "limit": "limit"},
		},
		"a flattened list is singular, unless an override unflattens it": {
			fields:    st.Fields{"zone": st.With(st.Optional(list), st.One), "host": st.With(st.Optional(list), st.One)},
			overrides: map[string]*info.Schema{"host": {MaxItemsOne: &no}},
			want:      map[string]string{"zone": "zone", "host": "hosts"},
		},
		"a sibling keeps its plural": {
			fields: st.Fields{"rule": st.Optional(list), "rules": st.Optional(list)},
			want:   map[string]string{"rule": "rule", "rules": "rules"},
		},
		"a renamed sibling gives its plural up": {
			fields:    st.Fields{"rule": st.Optional(list), "rules": st.Optional(list)},
			overrides: map[string]*info.Schema{"rules": {Name: "ruleNames"}},
			want:      map[string]string{"rule": "rules", "rules": "ruleNames"},
		},
		"names that would collide stay apart": {
			fields: st.Fields{"a1": st.Optional(cty.String), "a_1": st.Optional(cty.String), "pulumi": st.Optional(cty.String)},
			want:   map[string]string{"a1": "a1", "a_1": "a_1", "pulumi": "pulumiInfo"},
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			compiled, err := shape.Compile(st.Object(test.fields), test.overrides)
			require.NoError(t, err)
			got := map[string]string{}
			for _, member := range compiled.Members {
				got[member.TerraformName] = string(member.Name)
			}
			require.Equal(t, test.want, got)
		})
	}
}

func TestOverridesThatCanHaveNoEffectAreErrors(t *testing.T) {
	yes := true
	root := st.Object(st.Fields{"name": st.Optional(cty.String), "note": st.Optional(cty.Number), "rule": st.Blocks(tfshim.Set, st.Fields{"max_size": st.Optional(cty.Number)})})
	for want, overrides := range map[string]map[string]*info.Schema{
		`the override "namee" names no field; did you mean "name"?`:             {"namee": {}},
		`rule: the override "maxSize" names no field; did you mean "max_size"?`: {"rule": {Elem: &info.Schema{Fields: map[string]*info.Schema{"maxSize": {}}}}},
		"rule: it has Fields, but is not an object":                             {"rule": {Fields: map[string]*info.Schema{"max_size": {}}}},
		"name: MaxItemsOne is set":                                              {"name": {MaxItemsOne: &yes}},
		"note: an Asset is set":                                                 {"note": {Asset: &info.AssetTranslation{}}},
		`"name" and "note" are both named "name"`:                               {"note": {Name: "name"}},
	} {
		_, err := shape.Compile(root, overrides)
		require.ErrorContains(t, err, want)
	}
}
