package server_test

import (
	"testing"

	fwschema "github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/testing/enginetest"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
)

type imported struct{ remote, inputs string }

func requireImport(t *testing.T, c *cloud, p *info.Provider, tc imported) {
	t.Helper()
	c.remote = tc.remote
	r := declare(t, p).Import("id-7")
	require.Equal(t, "id-7", r.ID)
	enginetest.RequireProperties(t, tc.inputs, r.Inputs)
	require.Empty(t, r.Diff(tc.inputs))
	require.Equal(t, []string{"read"}, c.calls)
	r.RequireHidden("hunter2")
}

func TestImport(t *testing.T) {
	eachForBoth(t, map[string]imported{
		"nothing set":     {"{arn: x}", "{}"},
		"plain values":    {"{name: a, size: 3, tags: {Name: x, a_b: y}, steps: [b, a]}", "{name: a, size: 3, tags: {Name: x, a_b: y}, steps: [b, a]}"},
		"blocks":          {"{rule: [{name: a}, {name: b, port: 1}], login: {user_name: u}}", "{rules: [{name: a}, {name: b, port: 1}], login: {userName: u}}"},
		"sensitive":       {"{password: hunter2}", "{password: !secret hunter2}"},
		"sensitive, deep": {"{login: {user_name: u, token: hunter2}}", "{login: {userName: u, token: !secret hunter2}}"},
		"a copy of one":   {"{password: hunter2, note: is-hunter2, arn: x/hunter2}", "{password: !secret hunter2, note: !secret is-hunter2}"},
	}, requireImport)
}

func TestImportOfSDKShapes(t *testing.T) {
	shapes := func() fields {
		return fields{
			"note": text(), "tags": collection(schema.TypeMap, schema.TypeString), "tier": with(text(), computed),
			"enabled": with(optional(schema.TypeBool), defaultTo(true)), "mode": with(text(), defaultTo("auto")),
			"policy": with(oneBlock(fields{
				"regex":     with(text(), computed, conflictsWith("policy.0.regex_old")),
				"regex_old": with(text(), computed, conflictsWith("policy.0.regex")),
			}), computed),
			"conn": with(oneBlock(fields{"password": with(text(), sensitive)}), computed),
			"rule": blocks(schema.TypeSet, fields{"name": requiredText(), "weight": with(optional(schema.TypeInt), defaultTo(1))}),
		}
	}
	const defaults = "enabled: true, mode: auto"
	each(t, map[string]imported{
		"zeros and defaults are left out":     {`{note: "", tags: {}, ` + defaults + "}", "{}"},
		"a zero that is not the default":      {"{enabled: false, mode: auto}", "{enabled: false}"},
		"what the cloud may not choose again": {"{tier: gold, " + defaults + "}", "{tier: gold}"},
		"computed fields that conflict":       {"{policy: [{regex: a, regex_old: a}], " + defaults + "}", "{policy: {regex: a}}"},
		"a sensitive computed block":          {"{conn: [{password: hunter2}], " + defaults + "}", "{}"},
		"defaults in a set":                   {"{rule: [{name: a, weight: 1}, {name: b, weight: 0}], " + defaults + "}", "{rules: [{name: a}, {name: b, weight: 0}]}"},
	}, func(t *testing.T, tc imported) {
		c := newCloud(t)
		requireImport(t, c, c.sdk(shapes()), tc)
	})
}

func TestImportLeavesOutAFrameworkDefault(t *testing.T) {
	each(t, map[string]imported{"at": {"{mode: auto}", "{}"}, "away from": {"{mode: manual}", "{mode: manual}"}}, func(t *testing.T, tc imported) {
		c := newCloud(t)
		mode := fwschema.StringAttribute{Optional: true, Computed: true, Default: stringdefault.StaticString("auto")}
		requireImport(t, c, c.framework(withID(attributes{"mode": mode})), tc)
	})
}

func TestImportFollowsTerraformForADefaultThatIsNeverRead(t *testing.T) {
	// The SDK takes null and false to be the same.
	for value, want := range map[bool]changes{false: nil, true: {"~ forceDelete: <absent> => <absent>"}} {
		r := declare(t, newCloud(t).sdk(fields{"force_delete": with(optional(schema.TypeBool), defaultTo(value))})).Import("x")
		enginetest.RequireProperties(t, "{}", r.Inputs)
		require.Equal(t, want, r.Diff("{}"))
		require.Empty(t, r.Up("{}").Diff("{}"))
	}
}

func TestImportKeepsANameThatWouldBeGenerated(t *testing.T) {
	forBoth(t, func(t *testing.T, c *cloud, p *info.Provider) {
		p.SetAutonaming(63, "-")
		requireImport(t, c, p, imported{"{name: theirs}", "{name: theirs}"})
	})
}

func TestImportWarnsOfARequiredValueThatIsNeverRead(t *testing.T) {
	r := declare(t, newCloud(t).sdk(fields{"seed": requiredText()})).Import("x")
	require.Empty(t, r.Take(diag.Warning), "a look-up makes the same read")
	_, err := r.Check("{}")
	require.ErrorContains(t, err, "missing required property")
	requireWarning(t, r.Engine, "the provider cannot read seed back")
}

func TestImportOfNothing(t *testing.T) {
	forBoth(t, func(t *testing.T, c *cloud, p *info.Provider) {
		r := declare(t, p)
		r.ID, c.gone = "x", true
		require.NoError(t, r.Read())
		require.Empty(t, r.ID)
	})
}

func TestImportWritesAZeroThatADefaultWouldOverride(t *testing.T) {
	c := newCloud(t)
	c.remote = `{note: "", encrypted: false}`
	p := c.sdk(fields{"note": with(text(), forceNew), "encrypted": with(optional(schema.TypeBool), forceNew), "size": optional(schema.TypeInt)})
	p.Resources[thingName].Fields = overrides{"note": {Default: &info.Default{Value: "managed"}}, "encrypted": {Default: &info.Default{Value: true}}}
	r := declare(t, p).Import("id-1")
	enginetest.RequireProperties(t, c.remote, r.Inputs)
	require.Empty(t, r.Diff(c.remote))
}

func TestAnImportedCopyOfASensitiveValueMayBeWrittenPlain(t *testing.T) {
	c := newCloud(t)
	c.remote = "{note: hunter2, password: hunter2}"
	r := declare(t, c.sdk(sdkThing())).Import("id-1")
	r.RequireHidden("hunter2")
	require.Empty(t, r.Diff(c.remote))
}
