package explain_test

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/trestle-iac/trestle/internal/server/explain"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim/protocol"
	"github.com/trestle-iac/trestle/pkg/tfshim/sdkv2"
	"github.com/trestle-iac/trestle/testprovider"
)

const token = "acme:index/thing:Thing"

func terraformProvider() *schema.Provider {
	type fields = map[string]*schema.Schema
	return &schema.Provider{
		Schema: fields{"zone": {Type: schema.TypeString, Required: true}, "key": {Type: schema.TypeString, Optional: true, Sensitive: true}},
		ResourcesMap: map[string]*schema.Resource{"acme_thing": {Schema: fields{
			"name":     {Type: schema.TypeString, Optional: true},
			"max_size": {Type: schema.TypeInt, Optional: true},
			"password": {Type: schema.TypeString, Optional: true, Sensitive: true, DefaultFunc: schema.EnvDefaultFunc("ACME_PASSWORD", nil)},
			"tags":     {Type: schema.TypeMap, Optional: true, Elem: &schema.Schema{Type: schema.TypeString}},
			"rule": {
				Type: schema.TypeSet, Optional: true, Set: func(v any) int { return -v.(map[string]any)["port"].(int) },
				Elem: &schema.Resource{Schema: fields{
					"port":  {Type: schema.TypeInt, Required: true},
					"note":  {Type: schema.TypeString, Optional: true},
					"token": {Type: schema.TypeString, Optional: true, Sensitive: true},
				}},
			},
		}}},
		DataSourcesMap: map[string]*schema.Resource{"acme_thing": {Schema: fields{"by_name": {Type: schema.TypeString, Required: true}}}},
	}
}

func provider() *info.Provider {
	return &info.Provider{
		P: sdkv2.NewProvider(terraformProvider()), Name: "acme",
		Resources:   map[string]*info.Resource{"acme_thing": {Tok: token}},
		DataSources: map[string]*info.DataSource{"acme_thing": {Tok: "acme:index/getThing:getThing"}},
	}
}

// run explains a file of inputs, whose path is added to the arguments.
func run(t *testing.T, p *info.Provider, inputs string, args ...string) (string, error) {
	path := filepath.Join(t.TempDir(), "inputs.json")
	require.NoError(t, os.WriteFile(path, []byte(inputs), 0o600))
	var out strings.Builder
	err := explain.Command(append(args, path), p, &out)
	return out.String(), err
}

func report(t *testing.T, p *info.Provider, subject, inputs string) (parts map[string]json.RawMessage) {
	out, err := run(t, p, inputs, "--json", subject)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal([]byte(out), &parts))
	return parts
}

func secret(value string) string {
	return `{"4dabf18193072939515e22adb298388d": "1b47061264138c4ac30d75fd1eb44270", "value": ` + value + `}`
}

func TestText(t *testing.T) {
	out, err := run(t, provider(), `{"name": "a<b\n", "maxSize": 3}`, token)
	require.NoError(t, err)
	require.Equal(t, `Terraform inputs:
{
  "max_size": 3,
  "name": "a<b\n"
}

Config, normalised:
{
  "id": null,
  "max_size": 3,
  "name": "a<b\n",
  "password": null,
  "rule": [],
  "tags": null
}

Flatmap:
  max_size = "3"
  name = "a<b\n"
  rule.# = "0"
`, out)
}

func TestJSON(t *testing.T) {
	out, err := run(t, provider(), `{"rules": [{"port": 80}], "tags": {"camelKey": "x"}}`, "--json", token)
	require.NoError(t, err)
	require.JSONEq(t, `{
		"inputs": {"rule": [{"port": 80}], "tags": {"camelKey": "x"}},
		"config": {"id": null, "max_size": null, "name": null, "password": null, "tags": {"camelKey": "x"},
			"rule": [{"port": 80, "note": null, "token": null}]},
		"flatmap": {"rule.#": "1", "rule.80.port": "80", "rule.80.note": "", "rule.80.token": "[secret]", "tags.%": "1", "tags.camelKey": "x"}
	}`, out)
}

func TestSubjects(t *testing.T) {
	for _, subject := range []string{"acme_thing", "acme:index:Thing"} {
		require.JSONEq(t, `{"name": "a"}`, string(report(t, provider(), subject, `{"name": "a"}`)["inputs"]))
	}
	require.JSONEq(t, `{"by_name": "a"}`, string(report(t, provider(), "acme:index/getThing:getThing", `{"byName": "a"}`)["inputs"]))

	require.JSONEq(t, `{}`, string(report(t, new(testprovider.Info()), "testprovider:index/openToken:openToken", `{}`)["inputs"]))

	named := provider()
	named.SetAutonaming(63, "-")
	first := report(t, named, token, "{}")
	require.Regexp(t, `"name": "example-[0-9a-f]{7}"`, string(first["inputs"]))
	require.Equal(t, first, report(t, named, token, "{}"))

	unlinked := provider()
	unlinked.P = protocol.NewProvider5(terraformProvider().GRPCProvider())
	require.JSONEq(t, "{}", string(report(t, unlinked, token, `{"name": "a"}`)["flatmap"]))
}

func TestSettingsAndThePreCheckCallback(t *testing.T) {
	p := provider()
	p.Resources["acme_thing"].Fields = map[string]*info.Schema{"name": {Default: &info.Default{Config: "zone"}}}
	p.Resources["acme_thing"].PreCheckCallback = func(_ context.Context, inputs, settings resource.PropertyMap) (resource.PropertyMap, error) {
		if inputs.HasValue("maxSize") {
			return nil, errors.New("refused for " + settings["key"].StringValue())
		}
		inputs["tags"] = resource.NewProperty(settings)
		return inputs, nil
	}
	settings := func(text string) string {
		path := filepath.Join(t.TempDir(), "settings.json")
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		return "--config=" + path
	}
	north := settings(`{"zone": "north", "key": "hunter2-hush"}`)
	for want, flags := range map[string][]string{
		`{}`:                nil,
		`{"tags": {}}`:      {"--pre-check"},
		`{"name": "north"}`: {north},
		`{"name": "north", "tags": {"zone": "north", "key": "[secret]"}}`: {north, "--pre-check"},
	} {
		out, err := run(t, p, "{}", append(flags, "--json", "acme_thing")...)
		require.NoError(t, err)
		var parts map[string]json.RawMessage
		require.NoError(t, json.Unmarshal([]byte(out), &parts))
		require.JSONEq(t, want, string(parts["inputs"]))
		require.NotContains(t, out, "hunter2")
	}
	for want, flags := range map[string][]string{
		"refused for [secret]":  {north, "--pre-check"},
		"panic in":              {"--pre-check"},
		`did you mean "zone"?`:  {settings(`{"zones": "north"}`)},
		"settings.json: line 1": {settings(`{,}`)},
	} {
		_, err := run(t, p, `{"maxSize": 1}`, append(flags, token)...)
		require.ErrorContains(t, err, want)
	}
}

func TestUnknownsAndLargeIntegers(t *testing.T) {
	parts := report(t, provider(), token, `{"name": "04da6b54-80e4-46f7-96ec-b56ff0331ba9", "maxSize": 9007199254740993}`)
	require.Contains(t, string(parts["inputs"]), `"name": "[unknown]"`)
	require.Contains(t, string(parts["inputs"]), `"max_size": 9007199254740993`)
	require.Contains(t, string(parts["flatmap"]), `"max_size": "9007199254740993"`)
}

func TestSecretsAreMasked(t *testing.T) {
	t.Setenv("ACME_PASSWORD", "hunter2")
	for name, tc := range map[string]struct{ inputs, want string }{
		"sensitive":            {`{"password": "hunter2"}`, `{"password": "[secret]"}`},
		"from the environment": {`{}`, `{}`},
		"sensitive in a set":   {`{"rules": [{"port": 1, "token": "hunter2"}]}`, `{"rule": [{"port": 1, "token": "[secret]"}]}`},
		"a secret":             {`{"name": ` + secret(`"hunter2"`) + `}`, `{"name": "[secret]"}`},
		"an exported secret": {
			`{"name": {"4dabf18193072939515e22adb298388d": "1b47061264138c4ac30d75fd1eb44270", "plaintext": "\"hunter2\""}}`, `{"name": "[secret]"}`,
		},
		"a map entry":       {`{"tags": {"a.b": ` + secret(`"hunter2"`) + `, "c": "d"}}`, `{"tags": {"a.b": "[secret]", "c": "d"}}`},
		"a map's keys":      {`{"tags": ` + secret(`{"hunter2": "x"}`) + `}`, `{"tags": "[secret]"}`},
		"a secret in a set": {`{"rules": [{"port": 1, "note": ` + secret(`"hunter2"`) + `}]}`, `{"rule": [{"port": 1, "note": "[secret]"}]}`},
		"a whole set":       {`{"rules": ` + secret(`[{"port": 73519, "note": "hunter2"}]`) + `}`, `{"rule": "[secret]"}`},
		"a set's hash":      {`{"rules": [{"port": ` + secret("73519") + `}]}`, `{"rule": [{"port": "[secret]"}]}`},
	} {
		t.Run(name, func(t *testing.T) {
			require.JSONEq(t, tc.want, string(report(t, provider(), token, tc.inputs)["inputs"]))
			for _, args := range [][]string{{token}, {"--json", token}} {
				out, err := run(t, provider(), tc.inputs, args...)
				require.NoError(t, err)
				require.NotRegexp(t, "hunter2|73519", out)
			}
		})
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "{\n  \"name\": \"é\"\n}\n"
	utf16 := func(order unicode.Endianness) string {
		text, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(clean)
		require.NoError(t, err)
		return text
	}
	for _, saved := range []string{"\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), utf16(unicode.LittleEndian), utf16(unicode.BigEndian)} {
		require.Equal(t, report(t, provider(), token, clean), report(t, provider(), token, saved))
	}
}

func TestBadFiles(t *testing.T) {
	for name, tc := range map[string]struct{ inputs, want string }{
		"empty":            {" \n", "inputs.json: the file is empty"},
		"a trailing comma": {"{\n\"name\": \"a\",\n}", "inputs.json: line 3 is not valid JSON"},
		"cut short":        {`{"name": `, "inputs.json: not valid JSON"},
		"two values":       {"{} {}", "inputs.json: there is more text after the JSON value"},
		"not an object":    {"[]", "inputs.json: expected a JSON object of inputs"},
		"not UTF-8":        {"{\"name\": \"caf\xe9\"}", "UTF-8"},
		"nested too deep":  {`{"tags": ` + strings.Repeat("[", 100_000), "exceeded max depth"},
		"a misspelt name":  {`{"maxsize": 1}`, token + `: maxsize: unknown property; did you mean "maxSize"?`},
		"a wrong type":     {`{"rules": [{"port": ` + secret(`"hunter2"`) + `}]}`, token + ": rules[0].port: expected a number, got a string"},
		"an encrypted secret": {
			`{"name": {"4dabf18193072939515e22adb298388d": "1b47061264138c4ac30d75fd1eb44270", "ciphertext": "v1:abc"}}`, "--show-secrets",
		},
	} {
		t.Run(name, func(t *testing.T) {
			out, err := run(t, provider(), tc.inputs, token)
			require.ErrorContains(t, err, tc.want)
			require.Empty(t, out)
		})
	}
}

func TestBadArguments(t *testing.T) {
	const usage = "usage: explain [--json] [--pre-check] [--config SETTINGS.json] TOKEN INPUTS.json"
	for want, args := range map[string][]string{
		usage:                                {token},
		"unknown flag: --yaml\n" + usage:     {"--yaml", token, "a.json"},
		`did you mean "` + token + `"?`:      {"acme:index/thing:Thng", "a.json"},
		"absent.json: no such file or direc": {token, filepath.Join(t.TempDir(), "absent.json")},
	} {
		require.ErrorContains(t, explain.Command(args, provider(), &strings.Builder{}), want)
	}
	var out strings.Builder
	require.NoError(t, explain.Command([]string{"--help"}, provider(), &out))
	require.Equal(t, usage+"\n", out.String())
}
