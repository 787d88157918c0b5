package server_test

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/testing/enginetest"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
)

type drift struct {
	program, remote string
	// inputs are those that the refresh returns.
	inputs string
	want   changes
}

func requireDrift(t *testing.T, c *cloud, p *info.Provider, tc drift) {
	t.Helper()
	r := declare(t, p).Up(tc.program)
	c.remote = tc.remote
	shown := r.Refresh()
	enginetest.RequireProperties(t, tc.inputs, r.Inputs)
	require.Equal(t, tc.want, shown)
	require.Empty(t, r.Refresh(), "a second refresh")
	require.Equal(t, tc.want == nil, r.Diff(tc.program) == nil, "the next update undoes the drift")
}

func TestRefresh(t *testing.T) {
	const z, a = "{name: z, port: 1}", "{name: a, port: 2}"
	const rules = "{rules: [" + z + ", " + a + "]}"
	eachForBoth(t, map[string]drift{
		"nothing":                    {"{note: a, tags: {a.b/c: x, Name: y}}", "{}", "{note: a, tags: {a.b/c: x, Name: y}}", nil},
		"a value changed":            {"{note: a, size: 1}", "{note: b}", "{note: b, size: 1}", changes{"~ note: a => b"}},
		"a value appeared":           {"{}", "{note: b}", "{note: b}", changes{"+ note: b"}},
		"a computed output":          {"{note: a}", "{arn: new}", "{note: a}", nil},
		"a value that would replace": {"{name: a}", "{name: b}", "{name: b}", changes{"~ name: a => b (replace)"}},
		"map entries": {
			"{tags: {a: x, b: x, c: x}}", "{tags: {a: x, b: y, d: x}}", "{tags: {a: x, b: y, d: x}}", changes{"~ tags.b: x => y", "- tags.c: x", "+ tags.d: x"},
		},
		"a list insert":   {"{steps: [a, b]}", "{steps: [x, a, b]}", "{steps: [x, a, b]}", changes{"+ steps[0]: x"}},
		"a block's field": {"{login: {userName: a}}", "{login: {user_name: b}}", "{login: {userName: b}}", changes{"~ login.userName: a => b"}},

		"a set in another order":  {"{members: [z, a, m]}", "{members: [m, z, a]}", "{members: [z, a, m]}", nil},
		"a member appeared":       {"{members: [z, a]}", "{members: [a, m, z]}", "{members: [z, a, m]}", changes{"+ members[1]: m"}},
		"a member vanished":       {"{members: [z, a, m]}", "{members: [m, a]}", "{members: [a, m]}", changes{"- members[0]: z"}},
		"blocks in another order": {rules, "{rule: [" + a + ", " + z + "]}", rules, nil},
		"a block changed":         {rules, "{rule: [" + a + ", {name: z, port: 9}]}", "{rules: [{name: z, port: 9}, " + a + "]}", changes{"~ rules[0].port: 1 => 9"}},
		"a block vanished":        {rules, "{rule: [" + a + "]}", "{rules: [" + a + "]}", changes{"- rules[0]: " + z}},

		"a secret changed":           {"{note: !secret a}", "{note: b}", "{note: !secret b}", changes{"~ note: !secret a => !secret b"}},
		"a sensitive value appeared": {"{}", "{password: b}", "{password: !secret b}", changes{"+ password: !secret b"}},
		"a write-only input stays":   {"{keyWo: k, note: a}", "{note: b}", "{keyWo: !secret k, note: b}", changes{"~ note: a => b"}},
	}, requireDrift)
}

func TestRefreshOfSDKShapes(t *testing.T) {
	each(t, map[string]drift{
		"null read as empty":       {"{}", `{tags: {}, steps: [], members: [], note: "", size: 0}`, "{}", nil},
		"empty read as empty":      {"{tags: {}, steps: [], members: []}", "{tags: {}, steps: [], members: []}", "{tags: {}, steps: [], members: []}", nil},
		"empty read as null":       {"{tags: {}, steps: []}", "{tags: null, steps: null}", "{tags: {}, steps: []}", nil},
		"left to the provider":     {"{}", "{tier: gold}", "{}", nil},
		"computed, but was chosen": {"{tier: a}", "{tier: b}", "{tier: b}", changes{"~ tier: a => b"}},
		"away from a default":      {"{}", "{enabled: false}", "{enabled: false}", changes{"~ enabled: true => false"}},
	}, func(t *testing.T, tc drift) {
		c, thing := newCloud(t), sdkThing()
		thing["tier"], thing["enabled"] = with(text(), computed), with(optional(schema.TypeBool), defaultTo(true))
		requireDrift(t, c, c.sdk(thing), tc)
	})
}

func TestRefreshDropsAVanishedObject(t *testing.T) {
	forBoth(t, func(t *testing.T, c *cloud, p *info.Provider) {
		r := declare(t, p).Up("{note: a}")
		c.gone = true
		require.NoError(t, r.Read())
		require.Empty(t, r.ID)
		require.Empty(t, r.Outputs)
	})
}

func TestRefreshFollowsANewID(t *testing.T) {
	forBoth(t, func(t *testing.T, c *cloud, p *info.Provider) {
		r := declare(t, p).Up("{}")
		c.remote = "{id: id-2}"
		require.Empty(t, r.Refresh())
		require.Equal(t, "id-2", r.ID)
	})
}

func TestRefreshBeforeUpdate(t *testing.T) {
	eachForBoth(t, map[string]func(*info.Provider){
		"for the provider": func(p *info.Provider) { p.RefreshBeforeUpdate = true },
		"for the resource": func(p *info.Provider) { p.Resources[thingName].RefreshBeforeUpdate = true },
	}, func(t *testing.T, c *cloud, p *info.Provider, enable func(*info.Provider)) {
		enable(p)
		r := declare(t, p).Up("{name: a, note: a}")
		require.True(t, r.RefreshBeforeUpdate)
		require.True(t, r.Up("{name: a, note: b}").RefreshBeforeUpdate)
		require.Empty(t, r.Refresh())
		require.True(t, r.RefreshBeforeUpdate)

		c.remote = "{name: renamed}"
		require.Empty(t, r.Diff("{name: renamed, note: b}"), "the object already has that name")
		c.gone = true
		require.Equal(t, changes{"~ id: id-1 => <absent> (replace)"}, r.Diff("{name: a, note: c}"))
	})
	forBoth(t, func(t *testing.T, c *cloud, p *info.Provider) {
		require.False(t, declare(t, p).Up("{note: a}").Up("{note: b}").RefreshBeforeUpdate)
		require.Equal(t, []string{"create", "update"}, c.calls)
	})
}

func TestADefaultUndoesDrift(t *testing.T) {
	forBoth(t, func(t *testing.T, c *cloud, p *info.Provider) {
		p.Resources[thingName].Fields = overrides{"note": {Default: &info.Default{Value: "private"}}}
		r := declare(t, p).Up("{}")
		c.remote = "{note: public}"
		require.NotEmpty(t, r.Refresh())
		require.Equal(t, "private", r.Up("{}").Output("note"))
	})
}

func TestARefreshFollowsAnIDThatAnUpdateChanged(t *testing.T) {
	c := newCloud(t)
	r := declare(t, c.sdk(sdkThing())).Up("{}")
	c.assigned = "{id: id-2}"
	require.NoError(t, r.Up("{note: a}").Read())
	require.Equal(t, "id-2", r.ID)
}

func TestAnObjectThatAReadFindsGoneIsNotDeleted(t *testing.T) {
	forBoth(t, func(t *testing.T, c *cloud, p *info.Provider) {
		p.RefreshBeforeUpdate = true
		r := declare(t, p).Up("{}")
		c.gone = true
		require.NoError(t, r.Destroy())
		require.Equal(t, []string{"create", "read"}, c.calls)
	})
}
