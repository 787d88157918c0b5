package jsonpatch_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	rfc6902 "github.com/evanphx/json-patch/v5"
	"github.com/santhosh-tekuri/jsonschema/v5"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/trestle-iac/trestle/internal/testing/seeded"
	"github.com/trestle-iac/trestle/pkg/tfshim"
	"github.com/trestle-iac/trestle/unstable/jsonpatch"
)

type object = map[string]any

// api reads, patches and validates, with none of the package's code.
type api struct {
	schema    *jsonpatch.Schema
	validator *jsonschema.Schema
	writeOnly [][]string
}

func newAPI(t *testing.T, name string) api {
	text, err := os.ReadFile("testdata/" + name + ".json")
	require.NoError(t, err)
	var a api
	a.schema, err = jsonpatch.FromCloudFormation(text)
	require.NoError(t, err)
	a.validator, err = jsonschema.CompileString(name+".json", string(text))
	require.NoError(t, err)
	var lists struct{ WriteOnlyProperties []string }
	require.NoError(t, json.Unmarshal(text, &lists))
	for _, pointer := range lists.WriteOnlyProperties {
		a.writeOnly = append(a.writeOnly, strings.Split(pointer, "/")[2:])
	}
	return a
}

// read drops write-only properties. A terse read also drops the objects that this leaves empty.
func (a api) read(t require.TestingT, document []byte, terse bool) []byte {
	var v any
	require.NoError(t, json.Unmarshal(document, &v))
	for _, path := range a.writeOnly {
		drop(v, path, terse)
	}
	return marshal(t, v)
}

func drop(v any, path []string, terse bool) {
	switch v := v.(type) {
	case []any:
		for _, element := range v {
			drop(element, path[1:], terse)
		}
	case object:
		for name, member := range v {
			if name != path[0] && path[0] != "*" {
				continue
			}
			if len(path) > 1 {
				drop(member, path[1:], terse)
			}
			if members, ok := member.(object); len(path) == 1 || (terse && ok && len(members) == 0) {
				delete(v, name)
			}
		}
	}
}

func (a api) update(t require.TestingT, prior, patch []byte, terse bool) ([]byte, error) {
	operations, err := rfc6902.DecodePatch(patch)
	require.NoError(t, err)
	result, err := operations.Apply(a.read(t, prior, terse))
	if err != nil {
		return nil, err
	}
	var v any
	require.NoError(t, json.Unmarshal(result, &v))
	return result, a.validator.Validate(v)
}

func marshal(t require.TestingT, v any) []byte {
	data, err := json.Marshal(v)
	require.NoError(t, err)
	return data
}

func summary(patch []jsonpatch.Operation) string {
	var lines []string
	for _, operation := range patch {
		lines = append(lines, strings.TrimSpace(operation.Op+" "+operation.Path+" "+string(operation.Value)))
	}
	return strings.Join(lines, "; ")
}

func TestPatchAppliesAndValidates(t *testing.T) {
	const (
		function = `{"Arn":"a","Role":"r","Handler":"old","Code":{"ZipFile":"1"},"SnapStart":{"On":1}}`
		canary   = `{"Code":{"Handler":"h","Script":"1"},"Schedule":"daily","StartCanaryAfterCreation":true}`
	)
	for name, c := range map[string]struct{ schema, prior, desired, want string }{
		"handler changes and code does not": {
			"function", function, `{"Role":"r","Handler":"new","Code":{"ZipFile":"1"},"SnapStart":{"On":1.0}}`,
			`add /Code {"ZipFile":"1"}; replace /Handler "new"`,
		},
		"code changes": {
			"function", function, `{"Arn":"b","Role":"r","Handler":"old","Code":{"S3Key":"2"},"SnapStart":{"On":1}}`,
			`add /Code {"S3Key":"2"}`,
		},
		"optional write-only changes": {
			"function", function, `{"Role":"r","Code":{"ZipFile":"1"},"SnapStart":{}}`,
			`remove /Handler; add /Code {"ZipFile":"1"}; add /SnapStart {}`,
		},
		"optional write-only is dropped": {
			"function", function, `{"Role":"r","Handler":"old","Code":{"ZipFile":"1"}}`, `add /Code {"ZipFile":"1"}`,
		},
		"odd keys, nulls and exact digits": {
			"function", `{"Role":"r","Environment":{"a/b":9007199254740992,"~":1}}`,
			`{"Role":"r","Code":{},"Environment":{"a/b":9007199254740993,"~":null}}`,
			`add /Code {}; replace /Environment/a~1b 9007199254740993; replace /Environment/~0 null`,
		},
		"canary's schedule changes": {
			"canary", canary, strings.Replace(canary, "daily", "hourly", 1),
			`add /Code/Script "1"; replace /Schedule "hourly"; add /StartCanaryAfterCreation true`,
		},
		"canary no longer starts": {
			"canary", canary, `{"Code":{"Handler":"h","S3Key":"k"},"Schedule":"daily","StartCanaryAfterCreation":false}`,
			`add /Code/S3Key "k"; add /StartCanaryAfterCreation false`,
		},
		"required in an array and a map": {
			"broker", `{"Users":[{"Name":"a","Password":"p"}],"Peers":{"x":{"Name":"b","Password":"q"}}}`,
			`{"Users":[{"Name":"a","Password":"p"}],"Peers":{"x":{"Name":"b","Password":"q"}}}`,
			`add /Peers/x/Password "q"; add /Users [{"Name":"a","Password":"p"}]`,
		},
		"parent that a read may omit": {
			"broker", `{"Admin":{"Password":"p"}}`, `{"Admin":{"Password":"p"},"Size":1}`,
			`add /Admin {"Password":"p"}; add /Size 1`,
		},
		"such a parent is removed": {"broker", `{"Admin":{"Password":"p"}}`, `{}`, `add /Admin {}; remove /Admin`},
		"nothing to do":            {"broker", `{"Size":1}`, "\ufeff{\"Size\":1}\r\n", ``},
	} {
		t.Run(name, func(t *testing.T) {
			a := newAPI(t, c.schema)
			patch, err := a.schema.Diff([]byte(c.prior), []byte(c.desired))
			require.NoError(t, err)
			require.Equal(t, c.want, summary(patch))
			for _, terse := range []bool{false, true} {
				_, err = a.update(t, []byte(c.prior), marshal(t, patch), terse)
				require.NoError(t, err)
			}
		})
	}
}

func TestTheAPIRejectsAPlainDiff(t *testing.T) {
	a, prior := newAPI(t, "function"), []byte(`{"Role":"r","Handler":"old","Code":{"ZipFile":"1"}}`)
	_, err := a.update(t, prior, []byte(`[{"op":"replace","path":"/Handler","value":"new"}]`), false)
	require.ErrorContains(t, err, "missing properties: 'Code'")
	_, err = a.update(t, prior, []byte(`[{"op":"replace","path":"/Code/ZipFile","value":"2"}]`), false)
	require.ErrorIs(t, err, rfc6902.ErrMissing)
}

// brokerFields is testdata/broker.json as a Trestle schema, as deep as drawBroker goes.
func brokerFields() *tfshim.Field {
	login := func(more map[string]*tfshim.Field) *tfshim.Field {
		more["Name"] = &tfshim.Field{Optional: true}
		more["Password"] = &tfshim.Field{Required: true, WriteOnly: true}
		return &tfshim.Field{Kind: tfshim.Object, Optional: true, Fields: more}
	}
	plain := login(map[string]*tfshim.Field{})
	return &tfshim.Field{Kind: tfshim.Object, Fields: map[string]*tfshim.Field{
		"Size":  {Kind: tfshim.Number, Optional: true},
		"Admin": login(map[string]*tfshim.Field{"Hint": {Optional: true, WriteOnly: true}, "Fallback": plain}),
		"Users": {Kind: tfshim.Set, Optional: true, Elem: plain},
		"Peers": {Kind: tfshim.Map, Optional: true, Elem: plain},
	}}
}

func drawBroker(t *rapid.T) object {
	word := rapid.SampledFrom([]string{"a", "b/~c"})
	some := func(t *rapid.T, members object) object {
		for _, name := range []string{"Size", "Admin", "Users", "Peers", "Name", "Hint", "Fallback"} {
			if rapid.IntRange(0, 2).Draw(t, name) == 0 {
				delete(members, name)
			}
		}
		return members
	}
	login := rapid.Custom(func(t *rapid.T) object {
		return some(t, object{"Name": word.Draw(t, "name"), "Password": word.Draw(t, "password")})
	})
	admin := login.Draw(t, "admin")
	admin["Hint"], admin["Fallback"] = word.Draw(t, "hint"), login.Draw(t, "fallback")
	return some(t, object{
		"Size":  rapid.IntRange(0, 1).Draw(t, "size"),
		"Admin": some(t, admin),
		"Users": rapid.SliceOfN(login, 0, 2).Draw(t, "users"),
		"Peers": rapid.MapOfN(word, login, 0, 2).Draw(t, "peers"),
	})
}

func TestEveryPatchReachesTheDesiredObject(t *testing.T) {
	a, fromFields := newAPI(t, "broker"), jsonpatch.FromField(brokerFields())
	hint := func(broker object) any {
		admin, _ := broker["Admin"].(object)
		return admin["Hint"]
	}
	seeded.Check(t, func(t *rapid.T) {
		before, after := drawBroker(t), drawBroker(t)
		prior, desired := marshal(t, before), marshal(t, after)
		patch, err := a.schema.Diff(prior, desired)
		require.NoError(t, err)
		for _, operation := range patch {
			if strings.HasSuffix(operation.Path, "/Password") || strings.HasSuffix(operation.Path, "/Hint") {
				require.Equal(t, "add", operation.Op)
			}
		}
		other, err := fromFields.Diff(prior, desired)
		require.NoError(t, err)
		require.Equal(t, summary(patch), summary(other))

		terse := rapid.Bool().Draw(t, "terse")
		result, err := a.update(t, prior, marshal(t, patch), terse)
		require.NoError(t, err)
		var got object
		require.NoError(t, json.Unmarshal(result, &got))
		// The one optional write-only property need not be sent again, and a terse read hides an empty map.
		if hint(got) == nil && hint(after) != nil && hint(before) == hint(after) {
			got["Admin"].(object)["Hint"] = hint(after)
		}
		if peers, ok := after["Peers"].(map[string]object); terse && ok && len(peers) == 0 && got["Peers"] == nil {
			got["Peers"] = object{}
		}
		require.JSONEq(t, string(desired), string(marshal(t, got)))
	})
}

func TestComputedFieldsAreKept(t *testing.T) {
	item := &tfshim.Field{Kind: tfshim.Object, Fields: map[string]*tfshim.Field{
		"id": {Computed: true}, "zone": {Optional: true, Computed: true}, "name": {Optional: true},
	}}
	schema := jsonpatch.FromField(&tfshim.Field{Kind: tfshim.Object, Fields: map[string]*tfshim.Field{
		"items": {Kind: tfshim.List, Optional: true, Elem: item},
	}})
	patch, err := schema.Diff([]byte(`{"items":[{"id":"1","zone":"z","name":null}]}`), []byte(`{"items":[{"zone":null}]}`))
	require.NoError(t, err)
	require.Equal(t, "[]", string(marshal(t, patch)))
}

func TestPointerMayOmitAnArraysStar(t *testing.T) {
	schema, err := jsonpatch.FromCloudFormation([]byte(`{
		"properties": {"A": {"items": {"dependencies": {"Name": ["Key"]}}}}, "writeOnlyProperties": ["/properties/A/Key"]}`))
	require.NoError(t, err)
	document := []byte(`{"A":[{"Key":1,"Name":2}]}`)
	patch, err := schema.Diff(document, document)
	require.NoError(t, err)
	require.Equal(t, `add /A [{"Key":1,"Name":2}]`, summary(patch))
}

func TestBadInputIsRefused(t *testing.T) {
	schema := newAPI(t, "broker").schema
	for desired, want := range map[string]string{
		``:                          "ends too soon",
		`{"Admin": hunter2}`:        "not valid JSON at byte",
		`{} {}`:                     "text follows",
		`["hunter2"]`:               "not a JSON object",
		"{\"a\":\"\xff\"}":          "not valid UTF-8",
		`{"Users":[{"Name":"a"}]}`:  "/Users/0/Password is required and write-only",
		`{"Peers":{"hunter2": {}}}`: "/Peers/*/Password is required and write-only",
		strings.Repeat(`{"a":`, 5000) + "1" + strings.Repeat("}", 5000): "nested past the limit",
	} {
		_, err := schema.Diff([]byte(`{}`), []byte(desired))
		require.ErrorContains(t, err, want)
		require.NotContains(t, err.Error(), "hunter2")
	}
	const pointer = `, "writeOnlyProperties": ["/properties/A/B"]}`
	for document, want := range map[string]string{
		`{}`: `no "properties"`,
		`{"properties": {}, "writeOnlyProperties": "A"}`:                        "is not a list",
		`{"properties": {}, "writeOnlyProperties": ["A"]}`:                      "must start with /properties/",
		`{"properties": {"A": {"$ref": "#/definitions/A"}}` + pointer:           "is not in this document",
		`{"properties": {"A": {"items": {"$ref": "#/properties/A"}}}` + pointer: "nesting limit",
	} {
		_, err := jsonpatch.FromCloudFormation([]byte(document))
		require.ErrorContains(t, err, want)
	}
}
