package tfstate

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	_ "github.com/trestle-iac/trestle/internal/testing/seeded"
)

const whole = `{
  "version": 4, "terraform_version": "1.11.5", "serial": 7, "lineage": "abc",
  "outputs": {"key": {"value": "hush", "type": "string", "sensitive": true}},
  "resources": [
    {"mode": "managed", "type": "acme_disk", "name": "each", "instances": [
      {"index_key": "eu", "provider": "provider[\"example.com/acme/acme\"].by_region[\"eu\"]", "schema_version": 0,
       "attributes": {"size": 12345678901234567890}, "sensitive_attributes": []}
    ]},
    {"module": "module.a[\"x.y\"].module.b[2]", "mode": "managed", "type": "acme_box", "name": "main",
     "provider": "module.a.provider[\"example.com/acme/acme\"].west", "instances": [
      {"index_key": 0, "status": "tainted", "schema_version": 3, "attributes": {"id": "1"},
       "sensitive_attributes": [[{"type": "get_attr", "value": "tags"}, {"type": "index", "value": {"value": "k", "type": "string"}}]],
       "identity_schema_version": 0, "identity": {"id": "1"}, "private": "bnVsbA==",
       "dependencies": ["acme_disk.each"], "create_before_destroy": true}
    ]}
  ]
}`

func TestAStateIsWrittenAsItWasRead(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(whole, "\n", "\r\n"))
	require.NoError(t, err)
	for name, text := range map[string]string{"plain": whole, "with a byte order mark": "\ufeff" + whole, "as PowerShell saves it": utf16} {
		t.Run(name, func(t *testing.T) {
			state, err := Read("state", strings.NewReader(text))
			require.NoError(t, err)
			objects := state.Objects()
			assert.Equal(t, `module.a["x.y"].module.b[2].acme_box.main[0]`, objects[1].Address.String())
			assert.Equal(t, "module.a.module.b.acme_box.main", objects[1].Address.Block())
			state.SetObjects([]Object{objects[1], objects[0]})
			written, err := state.Bytes()
			require.NoError(t, err)
			assert.JSONEq(t, whole, string(written))
			assert.Contains(t, string(written), "12345678901234567890")
		})
	}
}

func TestWhatCannotBeAdoptedIsRefused(t *testing.T) {
	edited := func(old, edit string) string { return strings.Replace(whole, old, edit, 1) }
	for want, text := range map[string]string{
		"the state is empty":                       " \n",
		"line 3: the state is not valid JSON":      edited(`"outputs": {`, `"outputs": {,`),
		"line 2: a state cannot have a JSON":       edited(`"serial": 7`, `"serial": "hush"`),
		"format version 3":                         `{"version": 3, "modules": []}`,
		"format version 5":                         edited(`"version": 4`, `"version": 5`),
		"the state is encrypted":                   `{"serial": 1, "meta": {}, "encrypted_data": "aHVzaA==", "encryption_version": "v0"}`,
		"the output of `show -json`":               `{"format_version": "1.0", "values": {}}`,
		"a backend's settings":                     `{"version": 3, "backend": {"type": "s3"}}`,
		"not a Terraform state":                    `{}`,
		`deposed objects of module.a["x.y"]`:       edited(`"status": "tainted"`, `"deposed": "00000001"`),
		"flat form":                                edited(`"attributes": {"id": "1"}`, `"attributes_flat": {"id": "hush"}`),
		"named as Terraform 0.12 did":              edited(`module.a.provider[\"example.com/acme/acme\"].west`, "provider.acme"),
		"is not the address of a module":           edited(`module.a[\"x.y\"].module.b[2]`, "a.b"),
		"neither a whole number nor a string":      edited(`"index_key": 0`, `"index_key": 0.5`),
		"which make no address":                    edited(`"name": "main"`, `"name": "a b"`),
		`acme_disk.each["eu"] is in the state twi`: edited(`{"index_key": "eu",`, `{"index_key": "eu", "provider": "provider[\"a/b/c\"]", "attributes": {}}, {"index_key": "eu",`),
		"nested more than 200 levels":              edited(`"hush"`, strings.Repeat("[", 1_000_000)),
	} {
		t.Run(want, func(t *testing.T) {
			_, err := Read("the.tfstate", strings.NewReader(text))
			require.ErrorContains(t, err, want)
			assert.ErrorContains(t, err, "the.tfstate")
			assert.NotContains(t, err.Error(), "hush")
		})
	}
}

func TestAnAddressWithAnyKeyIsReadBack(t *testing.T) {
	awkward := rapid.StringOf(rapid.RuneFrom([]rune("a.[]\"\\${}%\n\t é\u2028😀")))
	keys := rapid.OneOf(rapid.Just(Key{}), rapid.Map(rapid.IntRange(0, 9999), Index), rapid.Map(awkward, Name))
	rapid.Check(t, func(t *rapid.T) {
		address := Address{Module: Module{{"module", keys.Draw(t, "call")}}, Type: "acme_box", Name: "data", Key: keys.Draw(t, "key")}
		var read Address
		require.NoError(t, read.UnmarshalText([]byte(address.String())))
		require.Equal(t, address, read)
	})
}

func TestMark(t *testing.T) {
	plain, hush := cty.StringVal("plain"), cty.StringVal("hush")
	object := func(secret cty.Value, set cty.Value) cty.Value {
		return cty.ObjectVal(map[string]cty.Value{
			"list": cty.ListVal([]cty.Value{plain, secret}), "map": cty.MapVal(map[string]cty.Value{"a": plain, "b": secret}), "set": set,
		})
	}
	set := cty.SetVal([]cty.Value{hush})
	marked := Mark(object(hush, set), []Path{
		Path(cty.GetAttrPath("list").IndexInt(1)), Path(cty.GetAttrPath("map").IndexString("b")),
		Path(cty.GetAttrPath("set").Index(hush)), Path(cty.GetAttrPath("gone").IndexInt(3)),
	})
	assert.True(t, object(hush.Mark(Sensitive), set.Mark(Sensitive)).RawEquals(marked), "%#v", marked)
}
