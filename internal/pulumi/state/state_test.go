package state_test

import (
	"encoding/json"
	"flag"
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/asset"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"google.golang.org/protobuf/types/known/structpb"
	"pgregory.net/rapid"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/pulumi/secrets"
	"github.com/trestle-iac/trestle/internal/pulumi/state"
	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/values"
	"github.com/trestle-iac/trestle/internal/testing/seeded"
	st "github.com/trestle-iac/trestle/internal/testing/shapetest"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

var wireOptions = plugin.MarshalOptions{KeepSecrets: true}

func resourceOf(t require.TestingT, root *tfshim.Field, linkedSDK bool, fields map[string]*info.Schema) *shape.Resource {
	compiled, err := shape.Compile(root, fields)
	require.NoError(t, err)
	schema := &tfshim.Schema{Root: root, Version: 2, LinkedSDK: linkedSDK}
	return &shape.Resource{
		Info: &info.Resource{}, Entity: shape.Entity{TerraformName: "acme_thing", Root: compiled, Schema: schema}, ID: compiled.TerraformMember("id"),
	}
}

func seal(r *shape.Resource, v cty.Value, record state.Record, assets *marshal.Assets) resource.PropertyMap {
	outputs := marshal.Decoder{KeepNulls: r.Schema.LinkedSDK, Assets: assets}.Value(r.Root, v).ObjectValue()
	return state.Seal(r, outputs, v, record, assets, &secrets.Texts{})
}

func toJSON(t require.TestingT, outputs resource.PropertyMap) []byte {
	onWire, err := plugin.MarshalProperties(outputs, wireOptions)
	require.NoError(t, err)
	text, err := json.MarshalIndent(onWire.AsMap(), "", "  ")
	require.NoError(t, err)
	return text
}

func fromJSON(t require.TestingT, text []byte) resource.PropertyMap {
	var onWire structpb.Struct
	require.NoError(t, onWire.UnmarshalJSON(text))
	outputs, err := plugin.UnmarshalProperties(&onWire, wireOptions)
	require.NoError(t, err)
	return outputs
}

func open(r *shape.Resource, outputs resource.PropertyMap) (*state.Stored, error) {
	version, err := state.Version(r, outputs, false)
	if err != nil {
		return nil, err
	}
	return state.Open(r, "one", outputs, version, marshal.NewAssets())
}

// requireSameJSON compares numbers by their digits, which require.JSONEq does not.
func requireSameJSON(t require.TestingT, want, got string) {
	parse := func(text string) (v any) {
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		require.NoError(t, decoder.Decode(&v), text)
		return v
	}
	require.Equal(t, parse(want), parse(got))
}

func TestAnyValueComesBackExactlyWithoutItsSchema(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		root := st.DrawRoot(t)
		root.Fields["id"] = st.Optional(cty.String)
		members := st.DrawValue(t, root).AsValueMap()
		members["id"] = cty.StringVal("one")
		root.Fields["body"], members["body"] = st.Optional(cty.DynamicPseudoType), st.DrawValue(t, st.DrawRoot(t))
		r := resourceOf(t, root, rapid.Bool().Draw(t, "linkedSDK"), nil)
		v := values.SetsToLists(r.Root, cty.ObjectVal(members))
		outputs := fromJSON(t, toJSON(t, seal(r, v, state.Record{Version: 1}, marshal.NewAssets())))

		stored, err := open(resourceOf(t, st.Object(nil), r.Schema.LinkedSDK, nil), outputs)
		require.NoError(t, err)
		require.Empty(t, stored.Misfits)
		want, err := ctyjson.Marshal(v, r.Root.Type)
		require.NoError(t, err)
		requireSameJSON(t, string(want), string(stored.JSON))
	})
}

func TestAnyOutputsGiveAStateOrAnError(t *testing.T) {
	keys := rapid.SampledFrom([]string{
		"obj", "ps", "renamed", "ignored", "arr", "map", "el", "plu", "i", "num", "asset", "kind", "replace", "raw", "0", "7", "-1",
		"name", "rules", "type", "value", "numbers", "assets", "identity", "tainted", "format", "", "/name", "/rule/0",
	})
	var draw func(t *rapid.T, depth int) resource.PropertyValue
	draw = func(t *rapid.T, depth int) resource.PropertyValue {
		switch rapid.IntRange(0, min(depth, 1)*5+3).Draw(t, "kind") {
		case 0:
			return resource.NewNullProperty()
		case 1:
			return resource.NewProperty(rapid.Float64().Draw(t, "number"))
		case 2:
			return resource.NewProperty(rapid.OneOf(keys, rapid.String(), rapid.Just(`{"schema_version":"1"}`)).Draw(t, "text"))
		case 3:
			return resource.NewProperty(&asset.Asset{Sig: asset.AssetSig, Hash: keys.Draw(t, "hash")})
		case 4:
			return resource.MakeSecret(draw(t, depth-1))
		case 5:
			return resource.NewProperty([]resource.PropertyValue{draw(t, depth-1), draw(t, depth-1)})
		}
		object := resource.PropertyMap{}
		for _, key := range rapid.SliceOfN(keys, 0, 2).Draw(t, "keys") {
			object[resource.PropertyKey(key)] = draw(t, depth-1)
		}
		return resource.NewProperty(object)
	}
	seeded.Check(t, func(t *rapid.T) {
		outputs := resource.PropertyMap{"name": draw(t, 3), "rules": draw(t, 3)}
		nodes := resource.NewProperty(resource.PropertyMap{"name": draw(t, 4), "rules": draw(t, 4)})
		for key, v := range map[resource.PropertyKey]resource.PropertyValue{
			marshal.MetaKey: draw(t, 0), marshal.ExtrasKey: draw(t, 2),
			marshal.DeltaKey: resource.NewPropertyValue(map[string]any{"obj": resource.PropertyMap{"ps": nodes, "renamed": draw(t, 1), "ignored": draw(t, 1)}}),
		} {
			if common := rapid.IntRange(0, 2).Draw(t, "common") > 0; common == (key == marshal.DeltaKey) {
				outputs[key] = v
			}
		}
		if stored, err := open(resourceOf(t, st.DrawRoot(t), rapid.Bool().Draw(t, "linkedSDK"), nil), outputs); err == nil {
			require.True(t, json.Valid(stored.JSON))
		}
	})
}

func FuzzOpen(f *testing.F) {
	for _, name := range []string{"testdata/v1-linked-sdkv2.json", "testdata/v1-protocol.json"} {
		text, err := os.ReadFile(name)
		require.NoError(f, err)
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		var onWire structpb.Struct
		if onWire.UnmarshalJSON(text) != nil {
			return
		}
		if stored, err := open(pinned(t, true), resource.NewPropertyMapFromMap(onWire.AsMap())); err == nil {
			require.True(t, json.Valid(stored.JSON))
		}
	})
}

var update = flag.Bool("update", false, "write the fixtures of a new format version")

const pinnedState = `{"id":"one","serial":9007199254740993,"exact":9007199254740995,"note":null,"token":"hush","source":"hello",
	"tags":{"team_name":"edge"},"rule":[{"hosts":["h"],"max_size":60}],"conf":[{"key":"k"}],"spare":[],
	"body":{"value":[1,"x"],"type":["tuple",["number","string"]]}}`

// pinned has a field for each kind of node.
func pinned(t require.TestingT, linkedSDK bool) *shape.Resource {
	key := func() st.Fields { return st.Fields{"key": st.Optional(cty.String)} }
	return resourceOf(t, st.Object(st.Fields{
		"id": st.Optional(cty.String), "serial": st.Optional(cty.Number), "exact": st.Optional(cty.Number), "note": st.Optional(cty.String),
		"token": st.With(st.Optional(cty.String), st.Sensitive), "source": st.Optional(cty.String), "tags": st.Optional(cty.Map(cty.String)),
		"rule": st.Blocks(tfshim.Set, st.Fields{"hosts": st.Optional(cty.List(cty.String)), "max_size": st.Optional(cty.Number)}),
		"conf": st.With(st.Blocks(tfshim.List, key()), st.One), "spare": st.With(st.Blocks(tfshim.List, key()), st.One), "body": st.Optional(cty.DynamicPseudoType),
	}), linkedSDK, map[string]*info.Schema{"exact": {Type: "string"}, "source": {Asset: &info.AssetTranslation{Kind: info.BytesAsset}}})
}

// fixtures says of each file whether it has the linked SDKv2 form. They are what released providers have stored, and are
// never rewritten: a change to what is written adds files.
var fixtures = map[string]bool{
	"testdata/v1-linked-sdkv2.json": true, "testdata/v1-protocol.json": false,
	"testdata/v1-typed-linked-sdkv2.json": true, "testdata/v1-typed-protocol.json": false,
}

func pinnedRecord() state.Record {
	return state.Record{
		Status: state.Status{Tainted: true, Stale: true}, Version: 2, Private: []byte(`{"k":"dg==","schema_version":"2"}`),
		Identity: &state.Identity{Version: 1, JSON: []byte(`{"name":"one"}`)},
	}
}

func readFixture(t *testing.T, name string) resource.PropertyMap {
	text, err := os.ReadFile(name)
	require.NoError(t, err)
	return fromJSON(t, text)
}

func TestEveryFixtureOpensWhole(t *testing.T) {
	for name, linkedSDK := range fixtures {
		outputs := readFixture(t, name)
		outputs["source"].AssetValue().Text = "" // as the engine sends it
		stored, err := open(pinned(t, linkedSDK), outputs)
		require.NoError(t, err)
		require.Equal(t, pinnedRecord(), state.Record{Status: stored.Status, Version: stored.Version, Private: stored.Private, Identity: stored.Identity})
		require.Empty(t, stored.Misfits)
		requireSameJSON(t, pinnedState, string(stored.JSON))
	}
}

func TestWhatIsWrittenToday(t *testing.T) {
	for _, name := range []string{"testdata/v1-typed-linked-sdkv2.json", "testdata/v1-typed-protocol.json"} {
		r, assets := pinned(t, fixtures[name]), marshal.NewAssets()
		source, err := asset.FromText("hello")
		require.NoError(t, err)
		_, _, err = assets.Translate(info.AssetTranslation{Kind: info.BytesAsset}, resource.NewProperty(source))
		require.NoError(t, err)
		sealed := seal(r, st.Parse(t, r.Root, pinnedState), pinnedRecord(), assets)
		state.BindID(r, sealed, "one")
		written := toJSON(t, sealed)
		if _, err := os.Stat(name); *update && err != nil {
			require.NoError(t, os.WriteFile(name, append(written, '\n'), 0o644))
		}
		fixture, err := os.ReadFile(name)
		require.NoError(t, err)
		require.JSONEq(t, string(fixture), string(written))
	}
}

func TestEditedOutputsWin(t *testing.T) {
	tests := map[string]struct {
		edit, attribute, want string
		warns                 bool
	}{
		"a value":                     {`{"token":"new"}`, "token", `"new"`, false},
		"a rounded number":            {`{"serial":5}`, "serial", `5`, false},
		"a value where null is held":  {`{"note":"n"}`, "note", `"n"`, true},
		"a block where none is held":  {`{"spare":{"key":"k"}}`, "spare", `[{"key":"k"}]`, true},
		"a removed element":           {`{"rules":[]}`, "rule", `[]`, true},
		"an added element":            {`{"rules":[{"hosts":[]},{"maxSize":1}]}`, "rule", `[{"hosts":[]},{"max_size":1}]`, true},
		"a map that is no longer one": {`{"tags":null}`, "tags", `null`, true},
		"a dynamic value":             {`{"body":"y"}`, "body", `{"value":"y","type":"string"}`, true},
		"a part of a dynamic value":   {`{"body":[2,"x"]}`, "body", `{"value":[2,"x"],"type":["tuple",["number","string"]]}`, true},
		"a delta that is not a delta": {`{"__pulumi_raw_state_delta":"x"}`, "conf", `[{"key":"k"}]`, true},
	}
	for _, fixture := range []string{"testdata/v1-protocol.json", "testdata/v1-typed-protocol.json"} {
		for name, test := range tests {
			t.Run(fixture+"/"+name, func(t *testing.T) {
				outputs := readFixture(t, fixture)
				maps.Copy(outputs, fromJSON(t, []byte(test.edit)))
				stored, err := open(pinned(t, false), outputs)
				require.NoError(t, err)
				require.Equal(t, test.warns, len(stored.Misfits) > 0)
				var attributes map[string]json.RawMessage
				require.NoError(t, json.Unmarshal(stored.JSON, &attributes))
				requireSameJSON(t, test.want, string(attributes[test.attribute]))
			})
		}
	}
}

func TestAnyEditOfADynamicValueIsFollowed(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		r := resourceOf(t, st.Object(st.Fields{"body": st.Optional(cty.DynamicPseudoType)}), false, nil)
		sealed := func() resource.PropertyMap {
			body := cty.ObjectVal(map[string]cty.Value{"type": cty.StringVal("object"), "value": st.DrawValue(t, st.DrawRoot(t))})
			return fromJSON(t, toJSON(t, seal(r, cty.ObjectVal(map[string]cty.Value{"body": body}), state.Record{}, marshal.NewAssets())))
		}
		outputs, edit := sealed(), sealed()["body"]
		if rapid.Bool().Draw(t, "removed") {
			edit = resource.NewNullProperty()
		}
		isEdited := !edit.DeepEquals(outputs["body"])
		if isEdited {
			outputs["body"] = edit
		}
		stored, err := open(r, outputs)
		require.NoError(t, err)
		require.True(t, !isEdited || len(stored.Misfits) > 0)
	})
}

func TestAnEditedMemberOfADynamicValueIsFollowedWithoutDigests(t *testing.T) {
	r := resourceOf(t, st.Object(st.Fields{"body": st.Optional(cty.DynamicPseudoType)}), false, nil)
	body := cty.ObjectVal(map[string]cty.Value{"type": cty.StringVal("object"), "n": cty.NumberIntVal(1)})
	outputs := seal(r, cty.ObjectVal(map[string]cty.Value{"body": body}), state.Record{}, marshal.NewAssets())
	delete(outputs, marshal.ExtrasKey)
	outputs["body"].ObjectValue()["n"] = resource.NewProperty(2.0)
	stored, err := open(r, outputs)
	require.NoError(t, err)
	require.Contains(t, string(stored.JSON), `"n":2`)
}

func TestStateThatCannotBeReadIsRefused(t *testing.T) {
	for outputs, want := range map[string]string{
		`{"__meta":"{\"schema_version\":\"3\"}"}`: "schema version 3, but this provider knows only up to 2",
		`{"__meta":"{\"schema_version\":1}"}`:     "not a whole number in a string",
		`{"__meta":"{\"private_state\":\"*\"}"}`:  "not base64",
		`{"__meta":7}`:                            "not a string that holds a JSON object",
		`{"__trestle":{"format":2}}`:              "format version 2, but this provider reads only up to 1",
		`{"__trestle":{"tainted":"yes"}}`:         "__trestle in the state is damaged",
	} {
		_, err := open(pinned(t, true), fromJSON(t, []byte(outputs)))
		require.ErrorContains(t, err, want)
	}
}

func TestUnrecordedVersion(t *testing.T) {
	for _, test := range []struct {
		outputs         string
		linkedSDK, zero bool
		want            int64
	}{
		{`{}`, true, false, 2},
		{`{}`, true, true, 0},
		{`{}`, false, false, 0},
		{`{"__meta":"{}"}`, true, false, 0},
		{`{"__pulumi_raw_state_delta":{"obj":{}}}`, true, false, 0},
	} {
		got, err := state.Version(pinned(t, test.linkedSDK), fromJSON(t, []byte(test.outputs)), test.zero)
		require.NoError(t, err)
		require.Equal(t, test.want, got, "%+v", test)
	}
}

func TestADynamicValueThatLooksLikeItsOwnWrapperOpens(t *testing.T) {
	r, body := resourceOf(t, st.Object(st.Fields{"body": st.Optional(cty.DynamicPseudoType)}), false, nil), cty.StringVal("leaf")
	for range 60 {
		body = cty.ObjectVal(map[string]cty.Value{"type": cty.StringVal("t"), "value": body})
	}
	stored, err := open(r, seal(r, cty.ObjectVal(map[string]cty.Value{"body": body}), state.Record{}, marshal.NewAssets()))
	require.NoError(t, err)
	require.Empty(t, stored.Misfits)
}
