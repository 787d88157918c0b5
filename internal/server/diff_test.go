package server_test

import (
	"strings"
	"testing"

	fwschema "github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/testing/enginetest"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
)

type edit struct {
	before, after string
	want          changes
}

// requireEdit requires that each program settles, and that going from one to the other shows the wanted changes.
func requireEdit(t *testing.T, p *info.Provider, tc edit) {
	t.Helper()
	r := declare(t, p).Up(tc.before)
	require.Empty(t, r.Diff(tc.before))
	require.Equal(t, tc.want, r.Diff(tc.after))
	if strings.Contains(tc.after, "UNKNOWN") {
		r.Preview(tc.after)
	} else {
		require.Empty(t, r.Up(tc.after).Diff(tc.after))
	}
}

func TestDiff(t *testing.T) {
	const z, a, m = "{name: z, port: 1}", "{name: a, port: 2}", "{name: m, port: 3}"
	rules := func(elems ...string) string { return "{rules: [" + strings.Join(elems, ", ") + "]}" }
	eachForBoth(t, map[string]edit{
		"a value added":      {"{}", "{note: a}", changes{"+ note: a"}},
		"a value changed":    {"{note: a, size: 1}", "{note: a, size: 2}", changes{"~ size: 1 => 2"}},
		"a value removed":    {"{note: a}", "{}", changes{"- note: a"}},
		"a null for nothing": {"{}", "{note: null, tags: null, rules: null, login: null}", nil},
		"no blocks for none": {"{}", "{rules: [], routes: []}", nil},

		"only the cause of a replacement is marked": {
			"{name: a, note: a, rules: [{name: r}]}", "{name: b, note: b, rules: [{name: r}]}", changes{"~ name: a => b (replace)", "~ note: a => b"},
		},
		"a replacement from within a block": {
			"{login: {zone: a, userName: a}}", "{login: {zone: b, userName: b}}", changes{"~ login.userName: a => b", "~ login.zone: a => b (replace)"},
		},
		"a block added that replaces": {"{}", "{login: {zone: a}}", changes{"+ login: {zone: a} (replace)"}},
		"a block added":               {"{}", "{login: {userName: a}}", changes{"+ login: {userName: a}"}},
		"an empty block added":        {"{}", "{login: {}}", changes{"+ login: {}"}},

		"map entries": {"{tags: {a: x, b: x, c: x}}", "{tags: {a: x, b: y, d: x}}", changes{"~ tags.b: x => y", "- tags.c: x", "+ tags.d: x"}},
		"map keys are not renamed": {
			`{tags: {Name: x, service_name: x, camelKey: x}}`, `{tags: {Name: y, service_name: y, camelKey: y}}`,
			changes{"~ tags.Name: x => y", "~ tags.camelKey: x => y", "~ tags.service_name: x => y"},
		},
		"odd map keys": {
			`{tags: {a.b/c: x, 'say "hi"': x, "[0]": x, "1": x, "é ü": x}}`, `{tags: {a.b/c: y, 'say "hi"': y, "[0]": y, "1": y, "é ü": y}}`,
			changes{`~ tags.1: x => y`, `~ tags["[0]"]: x => y`, `~ tags["a.b/c"]: x => y`, `~ tags["say \"hi\""]: x => y`, `~ tags["é ü"]: x => y`},
		},
		"a key that no path can hold": {`{tags: {'a\': x}}`, `{tags: {'a\': y}}`, changes{`~ tags: {"a\\": x} => {"a\\": y}`}},

		"a list edited":            {"{steps: [a, b, c]}", "{steps: [a, x, c]}", changes{"~ steps[1]: b => x"}},
		"an insert into a list":    {"{steps: [a, b, c]}", "{steps: [x, a, b, c]}", changes{"+ steps[0]: x"}},
		"a removal from a list":    {"{steps: [a, b, c]}", "{steps: [a, c]}", changes{"- steps[1]: b"}},
		"an insert among repeats":  {"{steps: [a, a, b, a]}", "{steps: [a, a, x, b, a]}", changes{"+ steps[2]: x"}},
		"a list reordered":         {"{steps: [a, b]}", "{steps: [b, a]}", changes{"~ steps[0]: a => b", "~ steps[1]: b => a"}},
		"a list emptied":           {"{steps: [a]}", "{}", changes{"- steps: [a]"}},
		"a block edited in a list": {"{routes: [{path: a}, {path: b}]}", "{routes: [{path: a}, {path: c}]}", changes{"~ routes[1].path: b => c"}},
		"a block inserted": {
			"{routes: [{path: a, target: x}, {path: b}]}", "{routes: [{path: n}, {path: a, target: x}, {path: b}]}", changes{"+ routes[0]: {path: n}"},
		},

		"a set reordered":            {"{members: [z, a, m]}", "{members: [m, z, a]}", nil},
		"a set with duplicates":      {"{members: [z, a]}", "{members: [z, a, z]}", nil},
		"a member added":             {"{members: [z, a]}", "{members: [m, z, a]}", changes{"+ members[0]: m"}},
		"a member removed":           {"{members: [z, a, m]}", "{members: [a, m]}", changes{"- members[2]: z"}},
		"a set of blocks reordered":  {rules(z, a, m), rules(m, z, a), nil},
		"a set of blocks duplicated": {rules(z, a), rules(z, a, z), nil},
		"a block added to a set":     {rules(z, a), rules(m, z, a), changes{"+ rules[0]: " + m}},
		"a block removed from a set": {rules(z, a, m), rules(a, m), changes{"- rules[2]: " + z}},
		"a block edited in a set":    {rules(z, a, m), rules("{name: z, port: 9}", a, m), changes{"~ rules[0].port: 1 => 9"}},

		"an unknown value":             {"{note: a}", "{note: UNKNOWN}", changes{"~ note: a => UNKNOWN"}},
		"an unknown that replaces":     {"{name: a}", "{name: UNKNOWN}", changes{"~ name: a => UNKNOWN (replace)"}},
		"an unknown in a new set":      {"{}", "{members: [UNKNOWN]}", changes{"+ members: [UNKNOWN]"}},
		"an unknown added to a set":    {"{members: [b, c]}", "{members: [UNKNOWN, b, c]}", changes{"+ members[0]: UNKNOWN"}},
		"an unknown in a set's block":  {rules(z, a), rules("{name: z, port: UNKNOWN}", a), changes{"~ rules[0].port: 1 => UNKNOWN"}},
		"new unknown blocks":           {"{}", "{routes: UNKNOWN, rules: UNKNOWN}", changes{"+ routes: UNKNOWN", "+ rules: UNKNOWN"}},
		"blocks turn unknown":          {"{routes: [{path: a, target: b}]}", "{routes: UNKNOWN}", changes{"~ routes: [{path: a, target: b}] => UNKNOWN"}},
		"a set of blocks turn unknown": {rules(z), "{rules: UNKNOWN}", changes{"~ rules: [" + z + "] => UNKNOWN"}},

		"a sensitive value": {"{password: a}", "{password: b}", changes{"~ password: !secret a => !secret b"}},
		"a secret entry":    {"{tags: {a: !secret x, b: c}}", "{tags: {a: !secret y, b: c}}", changes{"~ tags.a: !secret x => !secret y"}},
		"the keys of a secret map are not shown": {
			"{tags: !secret {a: x}}", "{tags: !secret {b: x}}", changes{"~ tags: !secret {a: x} => !secret {b: x}"},
		},
	}, func(t *testing.T, _ *cloud, p *info.Provider, tc edit) { requireEdit(t, p, tc) })
}

func TestDiffOfSDKShapes(t *testing.T) {
	settings := func(hash schema.SchemaSetFunc) fields {
		set := blocks(schema.TypeSet, fields{"ns": requiredText(), "name": requiredText(), "value": requiredText()})
		set.Set = hash
		return fields{"setting": set}
	}
	// The SDK plans no change to a set whose hashes all stay the same.
	hashOf := func(member string) schema.SchemaSetFunc {
		return func(v any) int { return -schema.HashString(v.(map[string]any)[member]) }
	}
	byNameAndValue := func(v any) int { return hashOf("name")(v) + hashOf("value")(v) }
	const six = "{settings: [{ns: n, name: f, value: v}, {ns: n, name: b, value: v}, {ns: n, name: e, value: old}, " +
		"{ns: n, name: a, value: v}, {ns: n, name: d, value: v}, {ns: n, name: c, value: v}]}"
	oneEdited := edit{six, strings.Replace(six, "old", "new", 1), changes{"~ settings[2].value: old => new"}}

	firewall := fields{"rule": blocks(schema.TypeSet, fields{
		"name":      requiredText(),
		"action":    oneBlock(fields{"allow": oneBlock(fields{"header": text()}), "block": oneBlock(fields{"body": text()})}),
		"statement": oneBlock(fields{"geo": oneBlock(fields{"codes": collection(schema.TypeList, schema.TypeString)})}),
	})}
	const blockUS = "{rules: [{name: r, action: {block: {}}, statement: {geo: {codes: [US]}}}]}"

	nested := fields{"rule": blocks(schema.TypeSet, fields{"name": requiredText(), "match": oneBlock(fields{
		"transform": blocks(schema.TypeSet, fields{"priority": optional(schema.TypeInt), "type": text()}),
	})})}
	twoRules := func(first string) string {
		return "{rules: [{name: z, match: {transforms: [" + first + "]}}, {name: a, match: {transforms: [{priority: 4, type: d}, {priority: 3, type: c}]}}]}"
	}
	inner := twoRules("{priority: 2, type: b}, {priority: 1, type: a}")

	disks := fields{"disk": blocks(schema.TypeSet, fields{"device": requiredText(), "kind": with(text(), forceNew), "label": text()})}

	each(t, map[string]struct {
		schema fields
		edit
	}{
		"one of six, by the default hash": {settings(nil), oneEdited},
		"one of six, by a custom hash":    {settings(byNameAndValue), oneEdited},
		"the hash says which is which": {settings(hashOf("name")), edit{
			"{settings: [{ns: p, name: b, value: p}]}", "{settings: [{ns: q, name: b, value: q}, {ns: p, name: a, value: p}]}",
			changes{"~ settings[0].ns: p => q", "~ settings[0].value: p => q", "+ settings[1]: {name: a, ns: p, value: p}"},
		}},
		"an unknown element makes its list unknown": {sdkThing(), edit{
			"{steps: [a, b], routes: [{path: a, target: b}]}", "{steps: [a, UNKNOWN], routes: [UNKNOWN]}",
			changes{"~ routes[0]: {path: a, target: b} => UNKNOWN", "~ steps[1]: b => UNKNOWN"},
		}},
		"empty blocks deep in a set settle": {firewall, edit{blockUS, blockUS, nil}},
		"an edit deep in a set": {firewall, edit{
			blockUS, strings.Replace(blockUS, "US", "US, CA", 1), changes{"+ rules[0].statement.geo.codes[1]: CA"},
		}},
		"an inner set reordered": {nested, edit{inner, twoRules("{priority: 1, type: a}, {priority: 2, type: b}"), nil}},
		"an inner set edited": {nested, edit{
			inner, twoRules("{priority: 2, type: x}, {priority: 1, type: a}"), changes{"~ rules[0].match.transforms[0].type: b => x"},
		}},
		"a replacement from within a set": {disks, edit{
			"{disks: [{device: z, kind: a, label: l}, {device: a, kind: a, label: m}]}", "{disks: [{device: z, kind: b, label: l}, {device: a, kind: a, label: m}]}",
			changes{"~ disks[0].kind: a => b (replace)"},
		}},
		"the SDK plans no replacement for an unknown parent": {fields{"route": blocks(schema.TypeList, fields{"port": with(text(), forceNew)})}, edit{
			"{routes: [{port: a}]}", "{routes: UNKNOWN}", changes{"~ routes: [{port: a}] => UNKNOWN"},
		}},
		"an unknown in a set of numbers": {fields{"ids": collection(schema.TypeSet, schema.TypeInt)}, edit{
			"{ids: [2, 1]}", "{ids: [UNKNOWN, 2, 1]}", changes{"+ ids[0]: UNKNOWN"},
		}},
		"a suppressed change": {fields{"note": with(text(), func(s *schema.Schema) {
			s.DiffSuppressFunc = func(_, before, after string, _ *schema.ResourceData) bool { return strings.EqualFold(before, after) }
		})}, edit{"{note: a}", "{note: A}", nil}},
		"back to a default":                     {fields{"mode": with(text(), defaultTo("auto"))}, edit{"{mode: manual}", "{}", changes{enginetest.NothingDrawn}}},
		"a default spelt out":                   {fields{"mode": with(text(), defaultTo("auto"))}, edit{"{}", "{mode: auto}", nil}},
		"a computed value left to the provider": {fields{"tier": with(text(), computed)}, edit{"{tier: a}", "{}", nil}},
	}, func(t *testing.T, tc struct {
		schema fields
		edit
	}) {
		requireEdit(t, newCloud(t).sdk(tc.schema), tc.edit)
	})
}

func TestDiffOfFrameworkShapes(t *testing.T) {
	loose := fwschema.StringAttribute{Optional: true, Computed: true}
	vlan := fwschema.NestedAttributeObject{Attributes: attributes{"name": loose, "tag": loose}}
	shapes := withID(attributes{
		"vlans":   fwschema.SetNestedAttribute{Optional: true, NestedObject: vlan},
		"subnets": fwschema.SetNestedAttribute{Optional: true, Computed: true, NestedObject: vlan},
		"by_name": fwschema.MapNestedAttribute{Optional: true, NestedObject: fwschema.NestedAttributeObject{Attributes: attributes{
			"max_size": fwschema.Int64Attribute{Optional: true}, "zone": replacingString,
		}}},
		"body":  fwschema.DynamicAttribute{Optional: true},
		"outer": fwschema.SingleNestedAttribute{Optional: true, Attributes: attributes{"body": fwschema.DynamicAttribute{Optional: true}}},
	})
	const a, b = "{name: a, tag: x}", "{name: b, tag: y}"
	each(t, map[string]edit{
		"an element of computed members added":   {"{vlans: [" + a + "]}", "{vlans: [" + a + ", " + b + "]}", changes{"+ vlans[1]: " + b}},
		"an element of a computed set removed":   {"{subnets: [" + a + ", " + b + "]}", "{subnets: [" + a + "]}", changes{"- subnets[1]: " + b}},
		"fields under map keys are renamed":      {"{byName: {a_b.c: {maxSize: 1}}}", "{byName: {a_b.c: {maxSize: 2}}}", changes{`~ byName["a_b.c"].maxSize: 1 => 2`}},
		"a replacing member of a map is removed": {"{byName: {k: {zone: a}}}", "{byName: {k: {zone: null}}}", changes{"- byName.k.zone: a (replace)"}},
		"a dynamic value added":                  {"{}", "{body: x}", changes{"+ body: x"}},
		"a dynamic value retyped":                {"{body: x}", "{body: 1}", changes{"~ body: x => 1"}},
		"a dynamic value retyped, same text":     {`{body: "1"}`, "{body: 1}", changes{`~ body: "1" => 1`}},
		"a dynamic value of mixed types":         {"{body: [1, a, {snake_key: true}]}", "{body: [1, a]}", changes{"~ body: [1, a, {snake_key: true}] => [1, a]"}},
		"a dynamic value in an object":           {"{outer: {body: x}}", "{outer: {body: {a: []}}}", changes{"~ outer.body: x => {a: []}"}},
		"a dynamic value removed":                {"{outer: {body: x}}", "{outer: {}}", changes{"- outer.body: x"}},
		"a dynamic value turns unknown":          {"{body: {a: x}}", "{body: {a: UNKNOWN}}", changes{"~ body: {a: x} => {a: UNKNOWN}"}},
	}, func(t *testing.T, tc edit) { requireEdit(t, newCloud(t).framework(shapes), tc) })
}

func TestAnUnknownElementOfAFrameworkList(t *testing.T) {
	const program = "{steps: [a, UNKNOWN], routes: [UNKNOWN]}"
	r := declare(t, newCloud(t).framework(frameworkThing()))
	require.Equal(t, "[a, UNKNOWN]", enginetest.Text(r.Preview(program)["steps"]))
	require.Equal(t, "[UNKNOWN]", enginetest.Text(r.Preview(program)["routes"]))
	r.Up("{steps: [a, b], routes: [{path: a, target: b}]}")
	require.Equal(t, changes{"~ routes[0]: {path: a, target: b} => UNKNOWN", "~ steps[1]: b => UNKNOWN"}, r.Diff(program))
}

func TestPreviewCallsNoOperationAndKeepsUnknowns(t *testing.T) {
	eachForBoth(t, map[string]struct{ program, path, want string }{
		"a known input":       {"{note: a}", "note", "a"},
		"a computed output":   {"{}", "arn", "UNKNOWN"},
		"an unknown input":    {"{note: UNKNOWN}", "note", "UNKNOWN"},
		"a secret input":      {"{note: !secret a}", "note", "!secret a"},
		"a sensitive unknown": {"{password: UNKNOWN}", "password", "!secret UNKNOWN"},
		"a set element":       {"{members: [a, UNKNOWN]}", "members", "UNKNOWN"},
		"a list of blocks":    {"{routes: UNKNOWN}", "routes", "UNKNOWN"},
		"a set of blocks":     {"{rules: UNKNOWN}", "rules", "UNKNOWN"},
		"a flattened block":   {"{login: UNKNOWN}", "login", "UNKNOWN"},
	}, func(t *testing.T, c *cloud, p *info.Provider, tc struct{ program, path, want string }) {
		r := declare(t, p)
		r.Outputs = r.Preview(tc.program)
		require.Equal(t, tc.want, r.Output(tc.path))
		require.Empty(t, c.calls)
	})
	forBoth(t, func(t *testing.T, c *cloud, p *info.Provider) {
		outputs := declare(t, p).Up("{note: a, size: 1}").Preview("{note: b, size: UNKNOWN}")
		require.Equal(t, "b UNKNOWN", enginetest.Text(outputs["note"])+" "+enginetest.Text(outputs["size"]))
		require.Equal(t, []string{"create"}, c.calls)
	})
}
