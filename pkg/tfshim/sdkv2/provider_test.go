package sdkv2

import (
	"context"
	"maps"
	"testing"
	"time"

	sdkcty "github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/validation"
	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/pkg/tfshim"
)

var text = &schema.Schema{Type: schema.TypeString, Optional: true}

func providerOf(r *schema.Resource) tfshim.Provider {
	return NewProvider(&schema.Provider{ResourcesMap: map[string]*schema.Resource{"x_thing": r}})
}

func describe(t *testing.T, r *schema.Resource) *tfshim.Schema {
	described, err := providerOf(r).Schema(tfshim.Resources, "x_thing")
	require.NoError(t, err)
	return described
}

func TestFields(t *testing.T) {
	inner := &schema.Resource{Schema: fields{"port": {Type: schema.TypeInt, Required: true}}}
	object := func(form tfshim.Form) *tfshim.Field {
		return &tfshim.Field{Kind: tfshim.Object, Form: form, Fields: map[string]*tfshim.Field{
			"port": {Kind: tfshim.Number, Integer: true, Required: true},
		}}
	}
	for name, c := range map[string]struct {
		given schema.Schema
		want  tfshim.Field
	}{
		"flags": {
			schema.Schema{Type: schema.TypeFloat, Optional: true, ForceNew: true, Sensitive: true, WriteOnly: true, Description: "d", Deprecated: "no"},
			tfshim.Field{Kind: tfshim.Number, Optional: true, ForceNew: true, Sensitive: true, WriteOnly: true, Description: "d", Deprecation: "no"},
		},
		"required, with a default in the environment": {
			schema.Schema{Type: schema.TypeString, Required: true, DefaultFunc: schema.EnvDefaultFunc("PATH", nil)},
			tfshim.Field{Kind: tfshim.String, Required: true, HasDefault: true},
		},
		"conflicts": {
			schema.Schema{Type: schema.TypeBool, Optional: true, ConflictsWith: []string{"b"}, ExactlyOneOf: []string{"f", "c.0.d", "b"}},
			tfshim.Field{Kind: tfshim.Bool, Optional: true, ConflictsWith: []string{"b", "c.0.d"}},
		},
		"a map of resources holds strings": {
			schema.Schema{Type: schema.TypeMap, Optional: true, Elem: inner},
			tfshim.Field{Kind: tfshim.Map, Optional: true, Elem: &tfshim.Field{Kind: tfshim.String}},
		},
		"a bare type as Elem": {
			schema.Schema{Type: schema.TypeList, Optional: true, MinItems: 2, Elem: schema.TypeBool},
			tfshim.Field{Kind: tfshim.List, Optional: true, MinItems: 2, Elem: &tfshim.Field{Kind: tfshim.Bool}},
		},
		"a required block": {
			schema.Schema{Type: schema.TypeList, Required: true, Elem: inner},
			tfshim.Field{Kind: tfshim.List, Form: tfshim.Block, Required: true, MinItems: 1, Elem: object(tfshim.Block)},
		},
		"an optional block has no minimum": {
			schema.Schema{Type: schema.TypeSet, Optional: true, Computed: true, MinItems: 2, Elem: inner},
			tfshim.Field{Kind: tfshim.Set, Form: tfshim.Block, Optional: true, Computed: true, Elem: object(tfshim.Block)},
		},
		"attribute mode keeps the inner flags": {
			schema.Schema{Type: schema.TypeList, Optional: true, ConfigMode: schema.SchemaConfigModeAttr, Elem: inner},
			tfshim.Field{Kind: tfshim.List, Optional: true, Elem: object(tfshim.Attribute)},
		},
	} {
		t.Run(name, func(t *testing.T) {
			got := *describe(t, &schema.Resource{Schema: fields{"f": &c.given}}).Root.Fields["f"]
			require.Equal(t, got.Kind == tfshim.Set, got.Hash != nil)
			got.Hash = nil
			require.Equal(t, c.want, got)
		})
	}
}

func TestWhatTheSDKAddsToAResource(t *testing.T) {
	described := describe(t, &schema.Resource{
		SchemaVersion: 3, Schema: fields{"f": text},
		Timeouts: &schema.ResourceTimeout{Create: schema.DefaultTimeout(time.Minute)},
		Identity: &schema.ResourceIdentity{Version: 2, SchemaFunc: func() fields {
			return fields{"arn": {Type: schema.TypeString, RequiredForImport: true}}
		}},
	})
	require.Equal(t, &tfshim.Field{Kind: tfshim.String, Computed: true, Implied: true}, described.Root.Fields["id"])
	require.Equal(t, tfshim.Block, described.Root.Fields["timeouts"].Form)
	require.Equal(t, cty.Object(map[string]cty.Type{"create": cty.String}), described.Root.Fields["timeouts"].Type())
	require.Equal(t, &tfshim.Field{Kind: tfshim.String, Required: true}, described.Identity.Fields["arn"])
	require.Equal(t, []int64{3, 2}, []int64{described.Version, described.IdentityVersion})
}

func TestDescriptionsGoThroughTheBuilders(t *testing.T) {
	field, resource := schema.SchemaDescriptionBuilder, schema.ResourceDescriptionBuilder
	t.Cleanup(func() { schema.SchemaDescriptionBuilder, schema.ResourceDescriptionBuilder = field, resource })
	schema.SchemaDescriptionBuilder = func(*schema.Schema) string { return "a field" }
	schema.ResourceDescriptionBuilder = func(*schema.Resource) string { return "a resource" }

	root := describe(t, &schema.Resource{Schema: fields{"f": text}}).Root
	require.Equal(t, []string{"a resource", "a field"}, []string{root.Description, root.Fields["f"].Description})
}

func TestRepeatedBlocksShareOneField(t *testing.T) {
	// Unshared, this schema has 2^40 fields.
	level := &schema.Resource{Schema: fields{"leaf": text}}
	for range 40 {
		block := &schema.Schema{Type: schema.TypeList, Optional: true, Elem: level}
		level = &schema.Resource{Schema: fields{"and": block, "or": block}}
	}
	root := describe(t, level).Root
	require.Same(t, root.Fields["and"].Elem, root.Fields["or"].Elem)
}

func TestMalformedSchemasAreErrors(t *testing.T) {
	endless := &schema.Resource{}
	endless.Schema = fields{"again": {Type: schema.TypeList, Optional: true, Elem: endless}}
	for want, s := range map[string]*schema.Schema{
		"f: the schema is nil":                      nil,
		"f: TypeInvalid is not the type of a field": {},
		"f: Elem must be a non-nil":                 {Type: schema.TypeList, Elem: "string"},
		"not this *schema.Resource":                 {Type: schema.TypeList, Elem: (*schema.Resource)(nil)},
		"f: a block must be a list or set":          {Type: schema.TypeString, Elem: &schema.Resource{}},
		"f.0.g: the schema is nil":                  {Type: schema.TypeSet, Elem: &schema.Resource{Schema: fields{"g": nil}}},
		"f: the schema contains itself":             {Type: schema.TypeList, Elem: endless},
		"the provider panicked: no":                 {Type: schema.TypeList, Elem: &schema.Resource{SchemaFunc: func() fields { panic("no") }}},
	} {
		_, err := providerOf(&schema.Resource{Schema: fields{"f": s}}).Schema(tfshim.Resources, "x_thing")
		require.ErrorContains(t, err, "x_thing")
		require.ErrorContains(t, err, want)
	}
	_, err := providerOf(nil).Schema(tfshim.DataSources, "x_thing")
	require.ErrorContains(t, err, `named "x_thing"`)
}

func TestOnlyTheSchemasInUseAreBuilt(t *testing.T) {
	builds := map[string]int{}
	counted := func(name string) *schema.Resource {
		return &schema.Resource{SchemaFunc: func() fields { builds[name]++; return fields{"f": {}} }}
	}
	p := NewProvider(&schema.Provider{
		Schema:       fields{"port": {Type: schema.TypeInt, Optional: true, ValidateFunc: validation.IsPortNumber}},
		ResourcesMap: map[string]*schema.Resource{"x_b": counted("x_b"), "x_a": counted("x_a")},
	})
	names, err := p.Names(tfshim.Resources)
	require.NoError(t, err)
	require.Equal(t, []string{"x_a", "x_b"}, names)

	config, err := p.ConfigSchema()
	require.NoError(t, err)
	for port, faults := range map[int64]int{80: 0, -1: 1} {
		resp, err := p.ValidateProviderConfig(context.Background(), &tfprotov6.ValidateProviderConfigRequest{
			Config: encode(t, config.Root, cty.ObjectVal(map[string]cty.Value{"port": cty.NumberIntVal(port)})),
		})
		require.NoError(t, err)
		require.Len(t, resp.Diagnostics, faults)
	}
	for range 2 {
		_, err = p.Schema(tfshim.Resources, "x_a")
		require.Error(t, err)
	}
	require.Equal(t, map[string]int{"x_a": 1}, builds)
	require.ErrorContains(t, p.(tfshim.SelfValidator).InternalValidate(), "resource x_b")
}

func TestHash(t *testing.T) {
	rule := &schema.Resource{Schema: fields{
		"port":  {Type: schema.TypeInt, Optional: true, Default: 80},
		"hosts": {Type: schema.TypeSet, Optional: true, Elem: &schema.Schema{Type: schema.TypeString}},
	}}
	root := describe(t, &schema.Resource{Schema: fields{
		"plain": {Type: schema.TypeSet, Optional: true, Elem: rule},
		"custom": {Type: schema.TypeSet, Optional: true, Elem: rule, Set: func(element any) int {
			members := element.(map[string]any)
			return -members["port"].(int) / members["hosts"].(*schema.Set).Len()
		}},
	}}).Root

	element := func(port cty.Value, hosts cty.Value) cty.Value {
		return cty.ObjectVal(map[string]cty.Value{"port": port, "hosts": hosts})
	}
	two := []cty.Value{cty.StringVal("a"), cty.StringVal("b")}
	plain, _ := root.Fields["plain"].Hash(element(cty.NumberIntVal(6), cty.NullVal(cty.Set(cty.String))))
	require.Equal(t, schema.HashResource(rule)(object{"port": 6, "hosts": schema.NewSet(schema.HashString, nil)}), plain)

	for name, c := range map[string]struct {
		element cty.Value
		hash    int
		ok      bool
	}{
		"negated":            {element(cty.NumberIntVal(6), cty.SetVal(two)), 3, true},
		"a set as a list":    {element(cty.NumberIntVal(6), cty.ListVal(two)), 3, true},
		"with the default":   {element(cty.NullVal(cty.Number), cty.SetVal(two)), 40, true},
		"a hash that panics": {element(cty.NumberIntVal(6), cty.SetValEmpty(cty.String)), 0, false},
		"unknown":            {cty.UnknownVal(root.Fields["custom"].Elem.Type()), 0, false},
	} {
		hash, ok := root.Fields["custom"].Hash(c.element)
		require.Equal(t, []any{c.hash, c.ok}, []any{hash, ok}, name)
	}
}

func TestUpgradeGivesMigrateStateTheFlatmap(t *testing.T) {
	var migrated map[string]string
	r := &schema.Resource{
		SchemaVersion: 2, UseJSONNumber: true,
		Schema: fields{"name": text, "ports": {Type: schema.TypeSet, Optional: true, Elem: &schema.Schema{Type: schema.TypeInt}}},
		MigrateState: func(_ int, state *terraform.InstanceState, _ any) (*terraform.InstanceState, error) { //nolint:staticcheck // It is under test.
			migrated = maps.Clone(state.Attributes)
			state.Attributes["label"] = state.Attributes["old.0.tags.a.b"]
			return state, nil
		},
		StateUpgraders: []schema.StateUpgrader{{
			Version: 1,
			Type: sdkcty.Object(map[string]sdkcty.Type{
				"id": sdkcty.String, "label": sdkcty.String, "ports": sdkcty.Set(sdkcty.Number),
				"maps": sdkcty.List(sdkcty.Map(sdkcty.Bool)),
			}),
			Upgrade: func(_ context.Context, state map[string]any, _ any) (map[string]any, error) {
				state["name"] = state["label"]
				return state, nil
			},
		}},
	}
	upgrade := func(version int64, stored string) {
		resp, err := providerOf(r).UpgradeResourceState(context.Background(), &tfprotov6.UpgradeResourceStateRequest{
			TypeName: "x_thing", Version: version, RawState: &tfprotov6.RawState{JSON: []byte(stored)},
		})
		require.NoError(t, err)
		require.Empty(t, resp.Diagnostics)
		state := decode(t, describe(t, r).Root, resp.UpgradedState)
		require.Equal(t, cty.StringVal("n"), state.GetAttr("name"))
		require.True(t, state.GetAttr("ports").RawEquals(cty.SetVal([]cty.Value{cty.NumberIntVal(1), cty.NumberIntVal(1<<53 + 1)})))
	}

	upgrade(1, `{"id":"i","label":"n","ports":[1,9007199254740993]}`)
	require.Nil(t, migrated)

	upgrade(0, `{"id":"i","gone":null,"ports":[1,9007199254740993],"maps":[{"k":true}],"old":[{"tags":{"a.b":"n"},"none":[]}]}`)
	require.Equal(t, map[string]string{
		"id":      "i",
		"ports.#": "2", "ports.0": "1", "ports.1": "9007199254740993",
		"maps.#": "1", "maps.0.%": "1", "maps.0.k": "true",
		"old.#": "1", "old.0.tags.%": "1", "old.0.tags.a.b": "n", "old.0.none.#": "0",
	}, migrated)
}
