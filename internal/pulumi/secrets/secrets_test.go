package secrets_test

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/trestle-iac/trestle/internal/pulumi/secrets"
	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/testing/enginetest"
	"github.com/trestle-iac/trestle/internal/testing/seeded"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// testRoot has the strings a, b and url, the numbers min, max and n, the bool flag, the maps tags and all, the set of
// blocks rules, the sensitive password, and the list of blocks logins, each with a sensitive key.
func testRoot(t testing.TB) *shape.Shape {
	of := func(kind tfshim.Kind) *tfshim.Field { return &tfshim.Field{Kind: kind, Optional: true} }
	holding := func(kind tfshim.Kind, elem *tfshim.Field) *tfshim.Field {
		return &tfshim.Field{Kind: kind, Optional: true, Elem: elem}
	}
	rule := &tfshim.Field{Kind: tfshim.Object, Fields: map[string]*tfshim.Field{"host": of(tfshim.String), "port": of(tfshim.Number)}}
	rule.Fields["zone"] = &tfshim.Field{Kind: tfshim.String, Optional: true, Computed: true}
	login := &tfshim.Field{Kind: tfshim.Object, Fields: map[string]*tfshim.Field{"key": {Kind: tfshim.String, Optional: true, Sensitive: true}}}
	root, err := shape.Compile(&tfshim.Field{Kind: tfshim.Object, Fields: map[string]*tfshim.Field{
		"logins": holding(tfshim.List, login),
		"a":      of(tfshim.String), "b": of(tfshim.String), "url": of(tfshim.String), "flag": of(tfshim.Bool),
		"min": of(tfshim.Number), "max": of(tfshim.Number), "n": of(tfshim.Number),
		"tags": holding(tfshim.Map, of(tfshim.String)), "all": holding(tfshim.Map, of(tfshim.String)),
		"rules": holding(tfshim.Set, rule), "password": {Kind: tfshim.String, Optional: true, Sensitive: true},
	}}, nil)
	require.NoError(t, err)
	return root
}

// sources is secrets.Sources as YAML.
type sources struct{ inputs, oldInputs, oldOutputs, settings string }

func (s sources) read(t testing.TB) secrets.Sources {
	read := func(text string) resource.PropertyMap { return enginetest.Properties(t, "{"+text+"}") }
	return secrets.Sources{
		Inputs: read(s.inputs), OldInputs: read(s.oldInputs), OldOutputs: read(s.oldOutputs),
		Settings: secrets.NewSettings(testRoot(t), read(s.settings)),
	}
}

func TestMark(t *testing.T) {
	// The result that is marked is want, without its marks.
	for name, test := range map[string]struct {
		from sources
		want string
	}{
		"a sensitive field, and its copy": {sources{}, "password: !secret hunter2, url: !secret u/hunter2@h, a: x"},
		"the same place":                  {sources{inputs: "flag: !secret true, a: !secret X"}, "flag: !secret true, a: !secret x, b: y"},
		"a null stays null":               {sources{inputs: "a: !secret X"}, "a: null"},
		"a map's entry":                   {sources{inputs: "tags: {k: !secret x, l: y}"}, "tags: {k: !secret x, l: y}, all: {k: !secret x, l: y}"},
		"an entry named like bookkeeping": {sources{inputs: "tags: {__meta: !secret hunter2}"}, "tags: {__meta: !secret hunter2}, a: !secret hunter2"},
		"a secret map's keys":             {sources{inputs: "tags: !secret {hushkey: x}"}, "all: !secret {hushkey: x, env: y}, url: !secret h/hushkey"},
		"not a secret block's names":      {sources{inputs: "rules: !secret [{host: x}]"}, "tags: {host: y}"},
		"a reordered set":                 {sources{inputs: "rules: [{host: !secret z}, {host: c}]"}, "rules: [{host: c}, {host: !secret z}]"},
		"an altered element":              {sources{inputs: "rules: [{host: !secret Z}, {host: c}]"}, "rules: [{host: !secret c}, {host: !secret z}]"},
		"a changed shape":                 {sources{inputs: "rules: {host: !secret X}"}, "rules: !secret [{host: x}]"},
		"a short secret only as a whole":  {sources{inputs: "a: !secret '42'"}, "b: !secret '42', n: !secret 42, url: h/42"},
		"a pin as a word":                 {sources{inputs: "min: !secret 4711"}, "url: !secret h/4711, b: '147110'"},
		"a number between bounds":         {sources{inputs: "min: !secret 100, max: !secret '200'"}, "n: !secret 150"},
		"a number outside them":           {sources{inputs: "min: !secret 100, max: !secret 200"}, "n: 201"},
		"what is also written in plain":   {sources{inputs: "password: postgres, a: postgres-db"}, "password: !secret postgres, url: postgres-db.h"},
		"what is a plain setting":         {sources{inputs: "a: !secret eu-west-1", settings: "a: eu-west-1"}, "url: arn/eu-west-1"},
		"a secret setting":                {sources{settings: "a: !secret eu-west-1, n: !secret 3"}, "url: !secret arn/eu-west-1, n: 3"},
		"an input that is left out":       {sources{oldOutputs: "a: !secret x, flag: !secret true", inputs: "b: x"}, "a: !secret x, b: x, flag: !secret true"},
		"a map that is left out":          {sources{oldOutputs: "tags: !secret {k: x, l: y}"}, "tags: !secret {k: x, l: z}"},
		"an output under its old name":    {sources{oldOutputs: "as: [!secret x]"}, "a: !secret x"},
		"until its value goes":            {sources{oldOutputs: "a: !secret x"}, "a: y"},
		"a copy of a former secret":       {sources{oldOutputs: "url: !secret h/hunter2"}, "url: !secret h/hunter2/v2"},
		"an input that is made plain": {
			sources{oldInputs: "a: !secret Hunter2", oldOutputs: "a: !secret hunter2, url: !secret h/Hunter2", inputs: "a: Hunter2"},
			"a: hunter2, url: h/Hunter2",
		},
		"a block that is made plain, with a field that the provider has kept": {
			sources{oldInputs: "rules: !secret [{host: x}]", oldOutputs: "rules: !secret [{host: x, port: 80, zone: hunter2}]", inputs: "rules: [{host: x}]"},
			"rules: [{host: x, port: 80, zone: !secret hunter2}]",
		},
		"a map that is made plain": {
			sources{oldInputs: "tags: !secret {k: x}", oldOutputs: "all: !secret {k: x, env: y}", inputs: "tags: {k: x}", settings: "tags: {env: y}"},
			"all: {k: x, env: y}",
		},
	} {
		t.Run(name, func(t *testing.T) {
			plain := "{" + strings.ReplaceAll(test.want, "!secret ", "") + "}"
			result := enginetest.Properties(t, plain)
			marked, _ := secrets.Mark(testRoot(t), result, test.from.read(t))
			require.Equal(t, enginetest.Properties(t, "{"+test.want+"}"), marked)
			require.Equal(t, enginetest.Properties(t, plain), result, "the argument was changed")
		})
	}
}

func TestSecrecyChanged(t *testing.T) {
	for name, test := range map[string]struct {
		from sources
		want string
	}{
		"made secret, with a copy": {sources{oldInputs: "a: hunter2", inputs: "a: !secret hunter2", oldOutputs: "a: hunter2, url: h/hunter2"}, "[a url]"},
		"made plain":               {sources{oldInputs: "a: !secret x", inputs: "a: x", oldOutputs: "a: !secret x"}, "[a]"},
		"given, as a secret":       {sources{inputs: "a: !secret x", oldOutputs: "a: x"}, "[a]"},
		"left out":                 {sources{oldInputs: "a: !secret x", oldOutputs: "a: !secret x"}, "[]"},
		"swapped": {
			sources{oldInputs: "tags: {k: !secret x, l: y}", inputs: "tags: {k: x, l: !secret y}", oldOutputs: "tags: {k: !secret x, l: y}"}, "[tags]",
		},
		"a setting made secret":                      {sources{settings: "a: !secret eu-west-1", oldOutputs: "url: arn/eu-west-1, b: x"}, "[url]"},
		"beside another secret":                      {sources{settings: "a: !secret eu-west-1", oldOutputs: "all: {k: arn/eu-west-1, l: !secret x}"}, "[all]"},
		"in an output that the provider has dropped": {sources{settings: "a: !secret eu-west-1", oldOutputs: "gone: [arn/eu-west-1]"}, "[gone]"},
		"a copy under former rules":                  {sources{oldInputs: "a: !secret hunter2", inputs: "a: !secret hunter2", oldOutputs: "a: !secret hunter2, b: hunter2"}, "[]"},
		"a block with a sensitive field, renamed by the provider": {
			sources{oldInputs: "users: [{key: !secret hunter2}]", inputs: "logins: [{key: !secret hunter2}]", oldOutputs: "users: [{key: !secret hunter2}], url: hunter2"},
			"[]",
		},
		"an array under Pulumi's bridge": {
			sources{oldInputs: "rules: !secret [{host: x}, {host: y}]", inputs: "rules: [{host: !secret x}, {host: y}]", oldOutputs: "rules: !secret [{host: x}, {host: y}]"},
			"[]",
		},
	} {
		assert.Equal(t, test.want, fmt.Sprint(secrets.SecrecyChanged(testRoot(t), test.from.read(t))), name)
	}
}

func TestIDs(t *testing.T) {
	for _, test := range []struct {
		id        string
		from      sources
		sensitive bool
		shown     string
	}{
		{"things/hunter2", sources{inputs: "password: hunter2"}, true, "[]"},
		{"things/hunter2", sources{settings: "password: hunter2"}, true, "[]"},
		{"dXNlcjpodW50ZXIy", sources{inputs: "password: hunter2"}, true, "[]"},
		{"postgres", sources{inputs: "password: postgres"}, true, "[]"},
		{"postgres-db-17", sources{inputs: "password: !secret postgres"}, false, "[]"},
		{"db-17-a", sources{inputs: "password: db-17-a, a: !secret db-17-a"}, false, "[a]"},
		{"app-production", sources{inputs: "tags: !secret {env: production}"}, false, "[tags]"},
		{"arn/eu-west-1/x", sources{settings: "a: !secret eu-west-1"}, false, "[]"},
		{"arn/eu-west-1/x", sources{inputs: "url: !secret arn/eu-west-1/x"}, false, "[url]"},
	} {
		root, from := testRoot(t), test.from.read(t)
		assert.Equal(t, test.sensitive, secrets.IDIsSensitive(root, test.id, from.Inputs, from), test)
		assert.Equal(t, test.shown, fmt.Sprint(secrets.ShownByID(root, test.id, from.Inputs, from)), test)
	}
}

func asJSON(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

var rewritings = map[string]func(string) string{
	"as it is":           func(s string) string { return s },
	"trimmed":            strings.TrimSpace,
	"with CRLF":          func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
	"quoted":             strconv.Quote,
	"in JSON":            asJSON,
	"in JSON twice":      func(s string) string { return asJSON(asJSON(s)) },
	"in a query":         url.QueryEscape,
	"in a path":          url.PathEscape,
	"in JSON in a query": func(s string) string { return url.QueryEscape(asJSON(s)) },
	"in hex":             func(s string) string { return hex.EncodeToString([]byte(s)) },
	"in base64":          func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) },
	"in JSON in base64":  func(s string) string { return base64.RawURLEncoding.EncodeToString([]byte(asJSON(s))) },
}

func TestACopyIsFoundInEveryForm(t *testing.T) {
	root := testRoot(t)
	seeded.Check(t, func(t *rapid.T) {
		secret := rapid.StringMatching(`\n?[A-Z0-9]{3}[a-z0-9 "\\&<é/+\n]{0,600}[A-Z0-9]{3}-\n?`).Draw(t, "secret")
		before, after := rapid.StringMatching(`[#~]{0,4}`).Draw(t, "before"), rapid.StringMatching(`[#~]{0,4}`).Draw(t, "after")
		inputs := resource.PropertyMap{"a": resource.MakeSecret(resource.NewProperty(secret))}
		masker := secrets.NewMasker().ForCall()
		masker.Learn(root, inputs)
		for name, rewrite := range rewritings {
			copied, other := rewrite(before+secret+after), rewrite(before+"something else"+after)
			result := resource.PropertyMap{"url": resource.NewProperty(copied), "b": resource.NewProperty(other)}
			marked, _ := secrets.Mark(root, result, secrets.Sources{Inputs: inputs})
			require.True(t, marked["url"].IsSecret(), name)
			require.False(t, marked["b"].IsSecret(), name)
			require.Equal(t, other, masker.Mask(other), name)
			// What is left is no longer than the same form of the surroundings and of the secret's outer line ends.
			left := strings.ReplaceAll(masker.Mask(copied), secrets.Mask, "")
			require.LessOrEqual(t, len(left), len(rewrite(before+"\n\n"+after))+4, "%s: %s", name, left)
		}
	})
}

func TestWhatOnlyTheRawStateHoldsIsMasked(t *testing.T) {
	masker := secrets.NewMasker().ForCall()
	masker.Learn(testRoot(t), enginetest.Properties(t, `{rules: {host: first.example}, __pulumi_raw_state_delta: {obj: {
		renamed: {url: base_url}, ps: {rules: !secret {replace: {raw: [{host: first.example}, {host: second.example, type: string}]}}}}}}`))
	assert.Equal(t, "first.example [secret] string base_url", masker.Mask("first.example second.example string base_url"))
}

func TestMasker(t *testing.T) {
	const key = "-----BEGIN KEY-----\nMIIEvQIBADANBg\nkqhk\n-----END KEY-----\n"
	root := testRoot(t)
	process := secrets.NewMasker()
	process.LearnSettings(secrets.NewSettings(root, enginetest.Properties(t, "{a: !secret zone, n: !secret 0}")))
	own, other := process.ForCall(), process.ForCall()
	own.Learn(root, enginetest.Properties(t, `{a: !secret `+strconv.Quote(key)+`, b: !secret "not\n", n: !secret 1, min: !secret 86753090,
		password: hunter2, tags: !secret {subnet: hunter22}, url: public}`))
	for _, test := range []struct{ message, own, other, unowned string }{
		{"bad xhunter2x and hunter22", "bad x#x and #", "bad x#x and #", "bad x#x and #"},
		{"subnet 10.0.1.0 is not in knot", "# 10.0.#.0 is # in knot", "subnet 10.0.1.0 is not in knot", "# 10.0.1.0 is not in knot"},
		{"no zone is public", "no # is public", "no # is public", "no # is public"},
		{"got " + strings.TrimSpace(key), "got #", "got #", "got #"},
		{"\tMIIEvQIBADANBg\n\tkqhk", "\t#\n\t#", "\t#\n\tkqhk", "\t#\n\t#"},
		{"86753090, 8.675309e+07", "#, #", "#, #", "#, #"},
	} {
		got := []string{own.Mask(test.message), other.Mask(test.message), process.Mask(test.message)}
		for i := range got {
			got[i] = strings.ReplaceAll(got[i], secrets.Mask, "#")
		}
		assert.Equal(t, []string{test.own, test.other, test.unowned}, got)
	}
}

func TestALargeSecretIsFoundAfterATextThatOnlyResemblesIt(t *testing.T) {
	lines := func(word string) (text string) {
		for i := range 500 {
			text += fmt.Sprintf(`{"service":"café <a&b>","state":%q,"request":%d}`+"\n", word, i)
		}
		return text
	}
	secret := lines("hidden")
	for name, copied := range map[string]string{
		"whole": secret, "with other line ends": strings.ReplaceAll(secret, "\n", "\r\n"), "quoted twice": fmt.Sprintf("%q", fmt.Sprintf("%q", secret)),
		"in base64": base64.StdEncoding.EncodeToString([]byte("x" + secret)), "in a URL": url.QueryEscape(secret),
	} {
		_, texts := secrets.Mark(testRoot(t), nil, secrets.Sources{Inputs: resource.PropertyMap{"a": resource.MakeSecret(resource.NewProperty(secret))}})
		assert.False(t, texts.Reveals(lines("public")), name)
		assert.True(t, texts.Reveals("body="+copied), name)
	}
}
