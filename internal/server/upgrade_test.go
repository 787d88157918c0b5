package server_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	fwresource "github.com/hashicorp/terraform-plugin-framework/resource"
	fwschema "github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/testing/enginetest"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
)

// under returns a copy of a resource that another provider now serves.
func under(t *testing.T, r *enginetest.Resource, p *info.Provider) *enginetest.Resource {
	moved := *r
	moved.Engine = enginetest.Start(t, p, "{}")
	return &moved
}

func TestUpgradeWithoutANewSchemaVersion(t *testing.T) {
	list := func() *schema.Schema { return collection(schema.TypeList, schema.TypeString) }
	one := func(s *schema.Schema) { s.MaxItems = 1 }
	disk := func(kind schema.ValueType) *schema.Schema {
		return blocks(kind, fields{"max_size": optional(schema.TypeInt)})
	}
	type upgrade struct {
		v1, v2 fields
		// before and after are the same program for each version, and state is part of what v2 gets back.
		before, after, state string
	}
	each(t, map[string]upgrade{
		"one value to many":  {fields{"zone": with(list(), one)}, fields{"zone": list()}, "{zone: a}", "{zones: [a]}", `"zone":["a"]`},
		"many values to one": {fields{"zone": list()}, fields{"zone": with(list(), one)}, "{zones: [a]}", "{zone: a}", `"zone":["a"]`},
		"one block to many": {
			fields{"disk": with(disk(schema.TypeList), one)}, fields{"disk": disk(schema.TypeList)},
			"{disk: {maxSize: 1}}", "{disks: [{maxSize: 1}]}", `"disk":[{"max_size":1}]`,
		},
		"many blocks to one": {
			fields{"disk": disk(schema.TypeSet)}, fields{"disk": with(disk(schema.TypeSet), one)},
			"{disks: [{maxSize: 1}]}", "{disk: {maxSize: 1}}", `"disk":[{"max_size":1}]`,
		},
		"no block to no blocks": {fields{"disk": with(disk(schema.TypeList), one)}, fields{"disk": disk(schema.TypeList)}, "{}", "{}", `"disk":[]`},
		"a flip inside a block": {
			fields{"net": oneBlock(fields{"zone": with(list(), one)})}, fields{"net": oneBlock(fields{"zone": list()})},
			"{net: {zone: a}}", "{net: {zones: [a]}}", `"net":[{"zone":["a"]}]`,
		},
		"a list to a set": {
			fields{"zone": list()}, fields{"zone": collection(schema.TypeSet, schema.TypeString)}, "{zones: [b, a]}", "{zones: [b, a]}", `"zone":["a","b"]`,
		},
		"fields added":       {fields{"a": text()}, fields{"a": text(), "b": text(), "disk": disk(schema.TypeSet)}, "{a: x}", "{a: x}", `"b":null,"disk":[]`},
		"fields dropped":     {fields{"a": text(), "b": text(), "disk": disk(schema.TypeSet)}, fields{"a": text()}, "{a: x, b: y, disks: [{}]}", "{a: x}", `{"a":"x","id":"id-1"}`},
		"a string to number": {fields{"a": text()}, fields{"a": optional(schema.TypeInt)}, `{a: "7"}`, "{a: 7}", `"a":7`},
		"a number to string": {fields{"a": optional(schema.TypeInt)}, fields{"a": text()}, "{a: 7}", `{a: "7"}`, `"a":"7"`},
	}, func(t *testing.T, tc upgrade) {
		c := newCloud(t)
		old := declare(t, c.sdk(tc.v1)).Up(tc.before)
		require.Empty(t, under(t, old, c.sdk(tc.v2)).Diff(tc.after))

		refreshed := under(t, old, c.sdk(tc.v2))
		require.Empty(t, refreshed.Refresh())
		require.Empty(t, refreshed.Diff(tc.after))

		require.NoError(t, under(t, old, c.sdk(tc.v2)).Destroy())
		require.Contains(t, c.prior, tc.state)
	})
}

func TestUpgradeOfPulumiNamesAndShapes(t *testing.T) {
	forBoth(t, func(t *testing.T, c *cloud, p *info.Provider) {
		old := declare(t, p).Up("{note: a, steps: [s], login: {userName: u}}")
		flat := true
		p.Resources[thingName].Fields = overrides{"note": {Name: "remark"}, "steps": {Name: "step", MaxItemsOne: &flat}}
		require.Empty(t, under(t, old, p).Diff("{remark: a, step: s, login: {userName: u}}"))
		require.Empty(t, under(t, old, p).Refresh())
		require.NoError(t, under(t, old, p).Destroy())
		require.Equal(t, `"a" ["s"]`, c.member(c.prior, "note")+" "+c.member(c.prior, "steps"))
	})
}

func TestUpgraderFromVersionZero(t *testing.T) {
	c := newCloud(t)
	v1 := fields{"old_name": text(), "disk": oneBlock(fields{"max_size": optional(schema.TypeInt)}), "tags": collection(schema.TypeMap, schema.TypeString)}
	old := declare(t, c.sdk(v1)).Up("{oldName: a, disk: {maxSize: 1}, tags: {camelKey: x}}")

	var given []byte
	v2 := c.sdkResource(fields{"label": with(text(), forceNew), "note": text()})
	v2.SchemaVersion, v2.StateUpgraders = 1, []schema.StateUpgrader{{
		Type: c.sdkResource(v1).CoreConfigSchema().ImpliedType(),
		Upgrade: func(_ context.Context, state map[string]any, _ any) (_ map[string]any, err error) {
			given, err = json.Marshal(state)
			return map[string]any{"id": state["id"], "label": strings.ToUpper(state["old_name"].(string))}, err
		},
	}}
	r := under(t, old, c.sdkProvider(v2))
	require.Empty(t, r.Diff("{label: A}"))
	require.JSONEq(t, `{"id": "id-1", "old_name": "a", "disk": [{"max_size": 1}], "tags": {"camelKey": "x"}}`, string(given))

	r.Up("{label: A, note: b}")
	given = nil
	require.Empty(t, r.Diff("{label: A, note: b}"))
	require.Nil(t, given, "the new version is stored")

	_, _, err := under(t, r, c.sdk(v1)).Plan("{}")
	require.EqualError(t, err, `acme:index/thing:Thing "web": the state has schema version 1, but this provider knows only up to 0; use the newer provider that wrote it`)

	refreshed := under(t, old, c.sdkProvider(v2))
	require.NoError(t, refreshed.Read())
	require.Equal(t, "A", refreshed.Output("label"))
	require.NoError(t, under(t, old, c.sdkProvider(v2)).Destroy())
	require.Equal(t, `"A"`, c.member(c.prior, "label"))
}

func TestStateThatRecordsNoVersion(t *testing.T) {
	for isZero, note := range map[bool]string{false: "a", true: "upgraded"} {
		c := newCloud(t)
		old := declare(t, c.sdk(fields{"note": text()})).Up("{note: a}")
		delete(old.Outputs, marshal.MetaKey)
		delete(old.Outputs, marshal.DeltaKey)
		delete(old.Outputs, marshal.ExtrasKey)

		v2 := c.sdkResource(fields{"note": text()})
		v2.SchemaVersion, v2.StateUpgraders = 1, []schema.StateUpgrader{{
			Type: v2.CoreConfigSchema().ImpliedType(),
			Upgrade: func(_ context.Context, state map[string]any, _ any) (map[string]any, error) {
				return map[string]any{"id": state["id"], "note": "upgraded"}, nil
			},
		}}
		p := c.sdkProvider(v2)
		p.EnableZeroDefaultSchemaVersion = isZero
		require.Empty(t, under(t, old, p).Diff("{note: "+note+"}"))
	}
}

func TestMigrateStateGetsTheFlatmap(t *testing.T) {
	c := newCloud(t)
	shared := fields{"note": text(), "steps": collection(schema.TypeList, schema.TypeString), "tags": collection(schema.TypeMap, schema.TypeString)}
	old := declare(t, c.sdk(shared)).Up("{note: a, steps: [s], tags: {k: v}}")

	v2 := c.sdkResource(shared)
	v2.SchemaVersion = 1
	v2.MigrateState = func(version int, state *terraform.InstanceState, _ any) (*terraform.InstanceState, error) { //nolint:staticcheck // old providers use it
		require.Zero(t, version)
		require.Equal(t, map[string]string{"id": "id-1", "note": "a", "steps.#": "1", "steps.0": "s", "tags.%": "1", "tags.k": "v"}, state.Attributes)
		state.Attributes["note"] = "migrated"
		return state, nil
	}
	require.Empty(t, under(t, old, c.sdkProvider(v2)).Diff("{note: migrated, steps: [s], tags: {k: v}}"))
}

// upgrading is a Framework resource with an upgrader from version 0.
type upgrading struct {
	thing
	upgrade func(old []byte) string
}

func (r upgrading) UpgradeState(context.Context) map[int64]fwresource.StateUpgrader {
	return map[int64]fwresource.StateUpgrader{0: {
		StateUpgrader: func(_ context.Context, req fwresource.UpgradeStateRequest, resp *fwresource.UpgradeStateResponse) {
			resp.DynamicValue = &tfprotov6.DynamicValue{JSON: []byte(r.upgrade(req.RawState.JSON))}
		},
	}}
}

func TestFrameworkUpgraderGetsWhatTheOldProviderWrote(t *testing.T) {
	assets := func(first fwschema.Attribute) fwschema.Attribute {
		return fwschema.SingleNestedAttribute{Optional: true, Attributes: attributes{
			"config": fwschema.SingleNestedAttribute{Optional: true, Attributes: attributes{"run_first": first}},
		}}
	}
	c := newCloud(t)
	old := declare(t, c.framework(withID(attributes{
		"assets": assets(fwschema.BoolAttribute{Optional: true}), "old_port": optionalString, "body": fwschema.DynamicAttribute{Optional: true},
	}))).Up(`{assets: {config: {runFirst: true}}, oldPort: "80", body: [1]}`)

	v2 := withID(attributes{"assets": assets(fwschema.DynamicAttribute{Optional: true}), "port": fwschema.Int64Attribute{Optional: true}})
	v2.Version = 1
	p := c.frameworkProvider(upgrading{c.frameworkResource(v2), func(given []byte) string {
		require.JSONEq(t, `{"id": "id-1", "assets": {"config": {"run_first": true}}, "old_port": "80",
			"body": {"type": ["tuple", ["number"]], "value": [1]}}`, string(given))
		return `{"id": "id-1", "assets": {"config": {"run_first": {"type": "bool", "value": true}}}, "port": 80}`
	}})
	require.Empty(t, under(t, old, p).Diff("{assets: {config: {runFirst: true}}, port: 80}"))
	require.NoError(t, under(t, old, p).Destroy())
	require.Equal(t, "80", c.member(c.prior, "port"))
}

func TestFrameworkUpgradeDropsAndAddsFields(t *testing.T) {
	c := newCloud(t)
	old := declare(t, c.framework(frameworkThing())).Up("{note: a, size: 1, login: {userName: u}}")
	r := under(t, old, c.framework(withID(attributes{"note": optionalString, "extra": optionalString})))
	require.Empty(t, r.Diff("{note: a}"))
	require.Empty(t, r.Refresh())
	require.NoError(t, r.Destroy())
}

func TestUpgradeAppliesAChangedDefault(t *testing.T) {
	c := newCloud(t)
	old := declare(t, c.sdk(fields{"s": with(text(), defaultTo("one"))})).Up("{}")
	enginetest.RequireProperties(t, "{}", old.Inputs)
	r := under(t, old, c.sdk(fields{"s": with(text(), defaultTo("two"))}))
	require.Equal(t, changes{"~ s: <absent> => <absent>"}, r.Diff("{}"))
	require.Equal(t, []string{`~ s: "one" => "two" (chosen by the provider)`}, noted(t, r))
	require.Equal(t, "two", r.Up("{}").Output("s"))
}

func TestUpgradeThatWouldReplaceReadsFirstIfAsked(t *testing.T) {
	c := newCloud(t)
	old := declare(t, c.sdk(fields{"name": text()})).Up("{name: a}")
	c.remote = "{tier: basic}"
	v2 := c.sdk(fields{"name": text(), "tier": with(text(), forceNew, defaultTo("basic"))})
	require.Len(t, under(t, old, v2).Diff("{name: a}"), 1)
	require.Contains(t, under(t, old, v2).Diff("{name: a}")[0], "(replace)")

	v2.RefreshBeforeUpdate = true
	r := under(t, old, v2)
	require.Empty(t, r.Diff("{name: a}"))
	require.Equal(t, changes{"~ name: a => b"}, r.Diff("{name: b}"))
	require.Equal(t, "basic", r.Up("{name: b}").Output("tier"))
}

func TestOutputsEditedByHandWin(t *testing.T) {
	const program = "{note: a, steps: [s], login: {userName: u}}"
	type handEdit struct{ outputs, attribute, want, warning string }
	eachForBoth(t, map[string]handEdit{
		"a value":           {"{note: edited}", "note", `"edited"`, ""},
		"a longer list":     {"{steps: [s, t]}", "steps", `["s","t"]`, ""},
		"a broken delta":    {"{" + marshal.DeltaKey + ": {obj: {ps: {steps: {map: {}}}}}}", "steps", `["s"]`, "steps] do not fit"},
		"nonsense as delta": {"{" + marshal.DeltaKey + ": 7}", "steps", `["s"]`, "do not fit"},
	}, func(t *testing.T, c *cloud, p *info.Provider, tc handEdit) {
		r := declare(t, p).Up(program)
		for key, v := range enginetest.Properties(t, tc.outputs) {
			r.Outputs[key] = v
		}
		require.NoError(t, r.Destroy())
		require.Equal(t, tc.want, c.member(c.prior, tc.attribute))
		if tc.warning != "" {
			requireWarning(t, r.Engine, tc.warning)
		}
	})
}
