package server_test

import (
	"context"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/testing/enginetest"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// noted returns the changes in the one note since the last call, or nil if there was none.
func noted(t *testing.T, r *enginetest.Resource) []string {
	t.Helper()
	notes := r.Take(diag.Info)
	if len(notes) == 0 {
		return nil
	}
	require.Len(t, notes, 1)
	lines := strings.Split(notes[0], "\n    ")
	require.Equal(t, thingToken+` "web" has changes that the diff cannot show:`, lines[0])
	return lines[1:]
}

// tagged has tags_all, which holds the provider's default tags and the resource's own.
func (c *cloud) tagged() *info.Provider {
	members := sdkThing()
	members["tags_all"] = with(collection(schema.TypeMap, schema.TypeString), computed)
	thing := c.sdkResource(members)
	var defaults map[string]any
	thing.CustomizeDiff = func(_ context.Context, d *schema.ResourceDiff, _ any) error {
		all := maps.Clone(d.Get("tags").(map[string]any))
		maps.Copy(all, defaults)
		return d.SetNew("tags_all", all)
	}
	p := c.sdkProvider(thing)
	p.PreConfigureCallback = func(settings resource.PropertyMap, _ tfshim.ResourceConfig) error {
		defaults, _ = settings.Mappable()["defaultTags"].(map[string]any)
		return nil
	}
	return p
}

func TestValuesThatOnlyTheProviderPlansAreNoted(t *testing.T) {
	const rules = "rules: [{name: z, port: 1}, {name: a}]"
	type retag struct {
		before, after, oldProgram, program string
		drawn                              changes
		note                               []string
	}
	each(t, map[string]retag{
		"a default tag changes": {
			"{env: dev, team: a}", "{env: prod, team: a}", "{" + rules + "}", "{" + rules + "}",
			changes{"~ tagsAll: <absent> => <absent>"}, []string{`~ tagsAll.env: "dev" => "prod" (chosen by the provider)`},
		},
		"the first default tag": {
			"{}", "{env: prod}", "{}", "{}", changes{"~ tagsAll: <absent> => <absent>"}, []string{`+ tagsAll.env: "prod" (chosen by the provider)`},
		},
		"beside the user's own change": {
			"{env: dev, team: a}", "{team: a}", "{tags: {k: a}}", "{tags: {k: b}}",
			changes{"~ tags.k: a => b", "~ tagsAll: <absent> => <absent>"}, []string{`- tagsAll.env: "dev" (chosen by the provider)`},
		},
		"a copy of the user's change is left out": {
			"{env: dev}", "{env: dev}", "{tags: {k: a}}", "{tags: {k: b}}", changes{"~ tags.k: a => b", "~ tagsAll: <absent> => <absent>"}, nil,
		},
	}, func(t *testing.T, tc retag) {
		p := newCloud(t).tagged()
		r := enginetest.Start(t, p, "{defaultTags: "+tc.before+"}").Declare(thingToken, "web").Up(tc.oldProgram)
		r.Engine = enginetest.Start(t, p, "{defaultTags: "+tc.after+"}")
		require.Equal(t, tc.drawn, r.Diff(tc.program))
		require.Equal(t, tc.note, noted(t, r))
	})
}

func TestANoteHasNoSecretAndIsGivenOnce(t *testing.T) {
	p := newCloud(t).tagged()
	r := enginetest.Start(t, p, "{defaultTags: !secret {hushkey: old-hush-value}}").Declare(thingToken, "web").Up("{}")
	r.Engine = enginetest.Start(t, p, "{defaultTags: !secret {hushkey: new-hush-value}}")
	news, response, err := r.Plan("{}")
	require.NoError(t, err)
	require.Equal(t, []string{"tagsAll"}, response.Diffs)
	_, err = r.Server.Diff(t.Context(), &pulumirpc.DiffRequest{
		Urn: string(r.URN), Id: r.ID, Olds: enginetest.Wire(t, r.Outputs), OldInputs: enginetest.Wire(t, r.Inputs), News: enginetest.Wire(t, news),
	})
	require.NoError(t, err)
	note := strings.Join(noted(t, r), "\n")
	require.Contains(t, note, "[secret] => [secret]")
	require.NotContains(t, note, "hush")
}

func TestANoteMasksALongValueBeforeItIsCut(t *testing.T) {
	c, token := newCloud(t), "t0ken-"+strings.Repeat("hush", 60)
	version := func(policy string) *info.Provider {
		return c.sdk(fields{"note": text(), "policy": with(text(), defaultTo(policy))})
	}
	r := under(t, declare(t, version("none")).Up("{}"), version("allow "+token))
	r.Declare(thingToken, "other").Up("{policy: none, note: !secret " + token + "}")
	r.Diff("{}")
	require.Equal(t, []string{`~ policy: "none" => "allow [secret]" (chosen by the provider)`}, noted(t, r))
}

func TestADefaultIsNeverDrawnAsARemoval(t *testing.T) {
	c := newCloud(t)
	version := func(tier string) *info.Provider {
		field := func() *schema.Schema { return with(text(), forceNew, defaultTo(tier)) }
		return c.sdk(fields{"tier": field(), "disk": oneBlock(fields{"tier": field(), "label": text()})})
	}
	r := under(t, declare(t, version("basic")).Up("{disk: {label: a}}"), version("standard"))
	require.Equal(t, changes{"~ tier: <absent> => <absent> (replace)"}, r.Diff("{disk: {label: a}}"))
	require.Equal(t, []string{
		`~ disk.tier: "basic" => "standard" (chosen by the provider; forces the replacement)`,
		`~ tier: "basic" => "standard" (chosen by the provider; forces the replacement)`,
	}, noted(t, r))
}

func TestUnrelatedElementsOfASetAreNotDrawnAsAnEdit(t *testing.T) {
	forBoth(t, func(t *testing.T, _ *cloud, p *info.Provider) {
		r := declare(t, p).Up("{rules: [{name: a, port: 1}, {name: b, port: 2}]}")
		require.Equal(t, changes{"- rules[0]: {name: a, port: 1}", "- rules[1]: {name: b, port: 2}"}, r.Diff("{rules: [{name: c, port: 3}, {name: d, port: 4}]}"))
		require.Equal(t, []string{`+ rules[0]: {name: "c", port: 3}`, `+ rules[1]: {name: "d", port: 4}`}, noted(t, r))
	})
}

func TestARetypedFieldIsNoDrift(t *testing.T) {
	c := newCloud(t)
	before := c.sdkResource(fields{"port": text(), "note": text()})
	after := c.sdkResource(fields{"port": oneBlock(fields{"number": text()}), "note": text()})
	after.SchemaVersion = 1
	after.StateUpgraders = []schema.StateUpgrader{{
		Type: before.CoreConfigSchema().ImpliedType(),
		Upgrade: func(_ context.Context, state map[string]any, _ any) (map[string]any, error) {
			state["port"] = []any{map[string]any{"number": state["port"]}}
			return state, nil
		},
	}}
	old := declare(t, c.sdkProvider(before)).Up(`{port: "80", note: a}`)
	require.Empty(t, under(t, old, c.sdkProvider(after)).Refresh())
	c.remote = "{note: b}"
	require.Equal(t, changes{"~ note: a => b"}, under(t, old, c.sdkProvider(after)).Refresh())
}

// isPromoted applies replaceOnChanges as the engine does.
func isPromoted(t *testing.T, response *pulumirpc.DiffResponse, option string) bool {
	named, err := resource.ParsePropertyPath(option)
	require.NoError(t, err)
	return slices.ContainsFunc(slices.AppendSeq(slices.Clone(response.Diffs), maps.Keys(response.DetailedDiff)), func(text string) bool {
		path, err := resource.ParsePropertyPath(text)
		return err == nil && named.Contains(path)
	})
}

func TestReplaceOnChangesMatchesWhatThePlanChanges(t *testing.T) {
	type promotion struct {
		option, before, after string
		replaces              bool
	}
	eachForBoth(t, map[string]promotion{
		"a map's first key":           {"tags.rev", "{}", "{tags: {rev: a}}", true},
		"another first key":           {"tags.rev", "{}", "{tags: {k: a}}", false},
		"a map's last key":            {"tags.rev", "{tags: {rev: a}}", "{}", true},
		"a secret map":                {"tags.rev", "{tags: !secret {rev: a}}", "{tags: !secret {rev: b}}", true},
		"another key of a secret map": {"tags.rev", "{tags: !secret {rev: a, k: a}}", "{tags: !secret {rev: a, k: b}}", false},
		"a new block":                 {"login.userName", "{}", "{login: {userName: a}}", true},
		"a new block without it":      {"login.userName", "{}", "{login: {token: a}}", false},
		"a new element":               {"rules[*].port", "{rules: [{name: a}]}", "{rules: [{name: a}, {name: b, port: 1}]}", true},
		"a new element without it":    {"rules[*].port", "{rules: [{name: a}]}", "{rules: [{name: a}, {name: b}]}", false},
		"a secret set, reordered": {
			"rules[*].name", "{rules: !secret [{name: a, port: 1}, {name: b, port: 2}]}", "{rules: !secret [{name: b, port: 3}, {name: a, port: 1}]}", false,
		},
		"only secret":      {"note", "{note: hush}", "{note: !secret hush}", false},
		"no longer secret": {"*", "{note: !secret hush}", "{note: hush}", false},
	}, func(t *testing.T, _ *cloud, p *info.Provider, tc promotion) {
		_, response, err := declare(t, p).Up(tc.before).Plan(tc.after)
		require.NoError(t, err)
		require.Equal(t, pulumirpc.DiffResponse_DIFF_SOME, response.Changes)
		require.Equal(t, tc.replaces, isPromoted(t, response, tc.option), "%v", response)
	})
}
