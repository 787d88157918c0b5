package server_test

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
)

// The engine has already put back the old inputs, so each case is of drift that the stored inputs do not have.
func TestIgnoreChanges(t *testing.T) {
	type ignored struct {
		path, inputs, remote string
		// output has the value kept after an update of something else.
		output, kept string
	}
	eachForBoth(t, map[string]ignored{
		"a value":            {"note", "note: a", "{note: b}", "note", "b"},
		"an unset value":     {"note", "note: null", "{note: b}", "note", "b"},
		"one that replaces":  {"name", "name: a", "{name: b}", "name", "b"},
		"a map key":          {"tags.k", "tags: {k: a, j: a}", "{tags: {k: b, j: a}}", "tags", "{j: a, k: b}"},
		"a new odd map key":  {`tags["a.b/c"]`, "tags: {j: a}", "{tags: {a.b/c: b, j: a}}", "tags", "{a.b/c: b, j: a}"},
		"a key of no map":    {"tags.k", "tags: null", "{tags: {k: b}}", "tags", "{k: b}"},
		"a vanished map key": {"tags.k", "tags: {k: a, j: a}", "{tags: {j: a}}", "tags", "{j: a}"},
		"every map key":      {"tags.*", "tags: {k: a}", "{tags: {j: b}}", "tags", "{j: b}"},
		"a list index":       {"steps[1]", "steps: [a, b]", "{steps: [a, x]}", "steps", "[a, x]"},
		"a field of a list":  {"routes[*].target", "routes: [{path: p, target: a}]", "{route: [{path: p, target: b}]}", "routes", "[{path: p, target: b}]"},
		"a flattened block":  {"login.userName", "login: {userName: a}", "{login: {user_name: b}}", "login.userName", "b"},
		"a whole set":        {"members", "members: [a]", "{members: [b, c]}", "members", "[b, c]"},
		"a set of blocks":    {"rules", "rules: [{name: a, port: 1}]", "{rule: [{name: b, port: 2}]}", "rules", "[{name: b, port: 2}]"},
		"a field in a set": {
			"rules[*].port", "rules: [{name: z, port: 1}, {name: a, port: 2}]", "{rule: [{name: a, port: 8}, {name: z, port: 9}]}",
			"rules", "[{name: a, port: 8}, {name: z, port: 9}]",
		},
	}, func(t *testing.T, c *cloud, p *info.Provider, tc ignored) {
		r := declare(t, p).Up("{size: 1, " + tc.inputs + "}")
		inputs := r.Inputs
		c.remote = tc.remote
		require.NoError(t, r.Read())
		r.Inputs = inputs
		require.NotEmpty(t, r.Diff("{size: 1, "+tc.inputs+"}"))

		r.IgnoreChanges = []string{tc.path}
		require.Empty(t, r.Diff("{size: 1, "+tc.inputs+"}"))
		require.Equal(t, changes{"~ size: 1 => 2"}, r.Diff("{size: 2, "+tc.inputs+"}"))
		require.Equal(t, tc.kept, r.Up("{size: 2, "+tc.inputs+"}").Output(tc.output))
	})
}

func TestIgnoreChangesLeavesTheRest(t *testing.T) {
	type edited struct {
		path string
		edit
	}
	eachForBoth(t, map[string]edited{
		"another key":   {"tags.k", edit{"{tags: {k: a, j: a}}", "{tags: {k: b, j: b}}", changes{"~ tags.j: a => b"}}},
		"another index": {"steps[0]", edit{"{steps: [a, a]}", "{steps: [b, b]}", changes{"~ steps[1]: a => b"}}},
		"a new element of a set": {"rules[*].port", edit{
			"{rules: [{name: z, port: 1}]}", "{rules: [{name: z, port: 5}, {name: a, port: 2}]}", changes{"+ rules[1]: {name: a, port: 2}"},
		}},
		"a set reordered": {"rules[*].port", edit{
			"{rules: [{name: z, port: 1}, {name: a, port: 2}]}", "{rules: [{name: a, port: 2}, {name: z, port: 1}]}", nil,
		}},
		"everything":    {"*", edit{"{name: a, note: a, tags: {k: a}}", "{name: b, size: 1}", nil}},
		"no such field": {"nothing.here", edit{"{note: a}", "{note: b}", changes{"~ note: a => b"}}},
	}, func(t *testing.T, _ *cloud, p *info.Provider, tc edited) {
		r := declare(t, p)
		r.IgnoreChanges = []string{tc.path}
		require.Equal(t, tc.want, r.Up(tc.before).Diff(tc.after))
	})
}

func TestIgnoreChangesSettlesAFieldThatIsAlwaysReadOtherwise(t *testing.T) {
	each(t, map[string]schema.SchemaSetFunc{
		"in the hash":     nil,
		"not in the hash": func(v any) int { return schema.HashString(v.(map[string]any)["name"]) },
	}, func(t *testing.T, hash schema.SchemaSetFunc) {
		c := newCloud(t)
		c.remote = "{parameter: [{name: a, value: x, apply: later}, {name: z, value: x, apply: later}]}"
		parameter := blocks(schema.TypeSet, fields{"name": requiredText(), "value": requiredText(), "apply": with(text(), defaultTo("now"))})
		parameter.Set = hash
		const program = "{parameters: [{name: z, value: x, apply: now}, {name: a, value: x}]}"
		r := declare(t, c.sdk(fields{"parameter": parameter})).Up(program)
		inputs := r.Inputs
		require.NoError(t, r.Read())
		r.Inputs = inputs
		require.Equal(t, hash == nil, r.Diff(program) != nil, "the SDK compares sets by hash")
		r.IgnoreChanges = []string{"parameters[*].apply"}
		require.Empty(t, r.Diff(program))
	})
}

func TestIgnoreChangesRefusesWhatIsNoPath(t *testing.T) {
	r := declare(t, newCloud(t).sdk(sdkThing())).Up("{}")
	r.IgnoreChanges = []string{`tags["open`}
	require.ErrorContains(t, r.TryUp("{}"), `ignoreChanges: "tags[\"open" is not a property path`)
}
