package convert_test

import (
	"archive/zip"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/archive"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/asset"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"pgregory.net/rapid"

	"github.com/trestle-iac/trestle/internal/testing/seeded"
	st "github.com/trestle-iac/trestle/internal/testing/shapetest"
	"github.com/trestle-iac/trestle/pkg/convert"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

func Example() {
	rule := &tfshim.Field{Kind: tfshim.Object, Fields: map[string]*tfshim.Field{"max_age": {Kind: tfshim.Number}}}
	root := &tfshim.Field{Kind: tfshim.Object, Fields: map[string]*tfshim.Field{
		"cache_rule": {Kind: tfshim.Set, Elem: rule},
		"note":       {Kind: tfshim.String},
	}}
	converter, _ := convert.New(root, nil)

	value, _ := converter.ToTerraform(resource.NewPropertyMapFromMap(map[string]any{"cacheRules": []any{map[string]any{"maxAge": 60}}}))
	text, _ := ctyjson.Marshal(value, root.Type())
	fmt.Println(string(text))

	_, err := converter.ToTerraform(resource.NewPropertyMapFromMap(map[string]any{"cacheRules": []any{map[string]any{"max_age": 60}}}))
	fmt.Println(err)
	// Output:
	// {"cache_rule":[{"max_age":60}],"note":null}
	// cacheRules[0].max_age: unknown property; did you mean "maxAge"?
}

func sample() *tfshim.Field {
	return st.Object(st.Fields{
		"name": st.Optional(cty.String), "size": st.Optional(cty.Number), "on": st.Optional(cty.Bool),
		"tags": st.Optional(cty.Map(cty.String)), "host": st.Optional(cty.List(cty.String)), "body": st.Optional(cty.DynamicPseudoType),
		"pair":  st.Optional(cty.Tuple([]cty.Type{cty.String, cty.Number})),
		"conf":  st.With(st.Blocks(tfshim.List, st.Fields{"max_size": st.Optional(cty.Number)}), st.One),
		"rule":  st.Blocks(tfshim.Set, st.Fields{"key": st.Optional(cty.String)}),
		"token": st.With(st.Optional(cty.String), st.Sensitive),
	})
}

func converter(t require.TestingT, root *tfshim.Field, fields map[string]*info.Schema) *convert.Converter {
	c, err := convert.New(root, fields)
	require.NoError(t, err)
	return c
}

func properties(t *testing.T, text string) resource.PropertyMap {
	var parsed map[string]any
	require.NoError(t, json.Unmarshal([]byte(text), &parsed))
	return resource.NewPropertyMapFromMap(parsed)
}

func TestToTerraform(t *testing.T) {
	for inputs, want := range map[string]string{
		`{}`:                              `{}`,
		`{"hosts":[],"tags":{}}`:          `{"host":[],"tags":{}}`,
		`{"hosts":[null,"x"]}`:            `{"host":[null,"x"]}`,
		`{"conf":{"maxSize":1}}`:          `{"conf":[{"max_size":1}]}`,
		`{"conf":{}}`:                     `{"conf":[{}]}`,
		`{"conf":[]}`:                     `{"conf":[]}`,
		`{"name":1.5,"on":"true"}`:        `{"name":"1.5","on":true}`,
		`{"size":123.456}`:                `{"size":123.456}`,
		`{"size":"9007199254740993"}`:     `{"size":9007199254740993}`,
		`{"pair":{"t0":"a","t1":2}}`:      `{"pair":["a",2]}`,
		`{"tags":{"Name":"a","b_c":"d"}}`: `{"tags":{"Name":"a","b_c":"d"}}`,
		`{"rules":[{"key":"z"},{"key":"a"},{"key":"z"}]}`: `{"rule":[{"key":"a"},{"key":"z"}]}`,
		`{"body":{"camelKey":[1,"x"]}}`:                   `{"body":{"value":{"camelKey":[1,"x"]},"type":["object",{"camelKey":["tuple",["number","string"]]}]}}`,
	} {
		got, err := converter(t, sample(), nil).ToTerraform(properties(t, inputs))
		require.NoError(t, err, inputs)
		expected, err := ctyjson.Unmarshal([]byte(want), sample().Type())
		require.NoError(t, err)
		require.True(t, expected.RawEquals(got), "%s gave %#v", inputs, got)
	}
}

func TestToTerraformNamesThePathAndTheCause(t *testing.T) {
	for inputs, want := range map[string]string{
		`{"namee":"x"}`:                  `namee: unknown property; did you mean "name"?`,
		`{"rule":[]}`:                    `rule: unknown property; did you mean "rules"?`,
		`{"zzzzzz":1}`:                   `zzzzzz: unknown property; remove it, or use one of {body: <any>, conf: {...}, hosts: [<string>], name: <string>, on: <bool>, pair: {...}, ...}`,
		`{"size":"many"}`:                `size: expected a number, got a string`,
		`{"size":"1e999999999"}`:         `size: expected a number, got a string`,
		`{"hosts":"a"}`:                  `hosts: expected an array, got a string; write it as [<string>]`,
		`{"conf":[{"maxSize":1}]}`:       `conf: expected an object, got an array; write it without the brackets, as {maxSize: <number>}`,
		`{"conf":{"maxSize":true}}`:      `conf.maxSize: expected a number, got a boolean`,
		`{"tags":{"a.b":[],"":{}}}`:      "tags[\"\"]: expected a string, got an object\ntags[\"a.b\"]: expected a string, got an array",
		`{"rules":[{},{"key":{"a":1}}]}`: `rules[1].key: expected a string, got an object`,
	} {
		_, err := converter(t, sample(), nil).ToTerraform(properties(t, inputs))
		require.EqualError(t, err, want, inputs)
	}
}

func TestToTerraformRefusesWhatTerraformCannotHold(t *testing.T) {
	c := converter(t, sample(), nil)
	_, err := c.ToTerraform(resource.PropertyMap{"size": resource.NewProperty(math.NaN())})
	require.ErrorContains(t, err, "size: expected a number")

	deep := resource.NewProperty("x")
	for range 5000 {
		deep = resource.NewProperty([]resource.PropertyValue{deep})
	}
	_, err = c.ToTerraform(resource.PropertyMap{"body": deep})
	require.ErrorContains(t, err, "nested more than 200 levels deep")

	_, err = c.ToTerraform(resource.PropertyMap{"tags": resource.MakeSecret(resource.NewProperty(properties(t, `{"hunter2":[]}`)))})
	require.EqualError(t, err, "tags: expected a string, got an array")
}

func TestSecretsAndUnknownsGoBothWays(t *testing.T) {
	c, unknown := converter(t, sample(), nil), resource.MakeComputed(resource.NewProperty(""))
	secret := resource.MakeSecret(resource.NewProperty("s"))
	given := resource.PropertyMap{
		"name": secret, "size": unknown, "conf": unknown, "token": resource.NewProperty("t"),
		"hosts": resource.NewProperty([]resource.PropertyValue{unknown, secret}),
		"rules": resource.NewProperty([]resource.PropertyValue{resource.NewProperty(resource.PropertyMap{"key": secret})}),
	}
	v, err := c.ToTerraform(given)
	require.NoError(t, err)
	require.True(t, v.GetAttr("name").HasMark(convert.Secret))
	require.False(t, v.GetAttr("conf").IsKnown())

	back, err := c.FromTerraform(v)
	require.NoError(t, err)
	given["token"] = resource.MakeSecret(given["token"])
	given["rules"] = resource.MakeSecret(properties(t, `{"rules":[{"key":"s"}]}`)["rules"])
	require.Equal(t, given, back)
}

func TestAssetsAndArchives(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	text, err := asset.FromText("hello")
	require.NoError(t, err)
	bundle, err := archive.FromAssets(map[string]any{"a.txt": text})
	require.NoError(t, err)
	translate := func(kind info.AssetTranslationKind, v resource.PropertyValue) cty.Value {
		c := converter(t, sample(), map[string]*info.Schema{"name": {Asset: &info.AssetTranslation{Kind: kind}}})
		converted, err := c.ToTerraform(resource.PropertyMap{"name": v})
		require.NoError(t, err)
		return converted.GetAttr("name")
	}

	require.Equal(t, "hello", translate(info.BytesAsset, resource.NewProperty(text)).AsString())
	path := translate(info.FileAsset, resource.NewProperty(text)).AsString()
	contents, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, "hello", string(contents))

	zipped, err := zip.OpenReader(translate(info.FileArchive, resource.NewProperty(bundle)).AsString())
	require.NoError(t, err)
	require.Equal(t, "a.txt", zipped.File[0].Name)
	require.NoError(t, zipped.Close())

	hashOnly := resource.NewProperty(&asset.Asset{Sig: asset.AssetSig, Hash: text.Hash})
	require.Equal(t, path, translate(info.FileAsset, hashOnly).AsString())
	require.False(t, translate(info.BytesAsset, hashOnly).IsKnown())
}

func TestFromTerraformRefusesAnotherType(t *testing.T) {
	_, err := converter(t, sample(), nil).FromTerraform(cty.StringVal("x"))
	require.ErrorContains(t, err, "does not have the schema's type")
}

// Whatever Pulumi's shape can hold goes to Terraform and back unchanged.
func TestPropertiesSurviveARoundTrip(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		root := st.DrawRoot(t)
		c := converter(t, root, nil)
		trip := func(v cty.Value) (resource.PropertyMap, cty.Value) {
			converted, err := c.FromTerraform(v)
			require.NoError(t, err)
			back, err := c.ToTerraform(converted)
			require.NoError(t, err)
			return converted, back
		}
		// The first trips lose what Pulumi's shape cannot hold: digits, and all but one element of a flattened list.
		_, v := trip(st.DrawValue(t, root))
		_, v = trip(v)
		first, v := trip(v)
		second, back := trip(v)
		require.Equal(t, first, second)
		require.True(t, v.RawEquals(back))
	})
}
