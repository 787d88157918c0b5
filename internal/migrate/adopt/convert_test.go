package adopt

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/anyprovider/builtin"
	"github.com/trestle-iac/trestle/internal/gen/program"
	"github.com/trestle-iac/trestle/internal/migrate/tfconfig"
	"github.com/trestle-iac/trestle/internal/migrate/tfstate"
)

// data is a terraform_data in the state. Its name may have a key, and its input is a string.
type data struct {
	name, id, input string
	needs           []string
	isSensitive     bool
}

func stateOf(t *testing.T, all []data) *tfstate.State {
	var objects []tfstate.Object
	for _, d := range all {
		input := "null"
		if d.input != "" {
			input = fmt.Sprintf(`{"type": "string", "value": %s}`, strconv.Quote(d.input))
		}
		object := tfstate.Object{Instance: tfstate.Instance{
			Provider:   tfstate.Provider{Source: builtin.Source},
			Attributes: fmt.Appendf(nil, `{"id": %q, "input": %s, "output": %[2]s, "triggers_replace": null}`, d.id, input),
		}}
		require.NoError(t, object.Address.UnmarshalText([]byte("terraform_data."+d.name)))
		for _, name := range d.needs {
			object.Dependencies = append(object.Dependencies, "terraform_data."+name)
		}
		if d.isSensitive {
			object.Sensitive = make([]tfstate.Path, 1)
			require.NoError(t, object.Sensitive[0].UnmarshalJSON([]byte(`[{"type": "get_attr", "value": "input"}]`)))
		}
		objects = append(objects, object)
	}
	state := &tfstate.State{}
	state.SetObjects(objects)
	return state
}

// generated returns the project for some blocks of terraform_data, each written as "NAME { BODY }".
func generated(t *testing.T, blocks []string, objects []data) *project {
	hcl := `resource "terraform_data" ` + strings.Join(blocks, "\nresource \"terraform_data\" ")
	return generatedFrom(t, program.YAML, hcl, stateOf(t, objects))
}

func generatedFrom(t *testing.T, language program.Language, hcl string, state *tfstate.State) *project {
	p := &project{Options: Options{Folder: t.TempDir(), Project: "p", Stack: "s", Language: language, Progress: &strings.Builder{}}}
	require.NoError(t, os.WriteFile(filepath.Join(p.Folder, "main.tf"), []byte(hcl), 0o600))
	config, err := tfconfig.Load(p.Folder, tfconfig.Variables{})
	require.NoError(t, err)
	require.NoError(t, p.generate(t.Context(), config, state))
	return p
}

func TestTheProgramFollowsTheConfiguration(t *testing.T) {
	a := data{name: "a", id: "id-a"}
	for name, c := range map[string]struct {
		blocks  []string
		objects []data
		// want is the last resource of the program, less its type and name.
		want, note string
	}{
		"a reference": {
			blocks: []string{"a {}", "b { input = terraform_data.a.id }"}, objects: []data{a, {name: "b", id: "b", input: "id-a", needs: []string{"a"}}},
			want: "properties: {input: '${aData.id}'}",
		},
		"a reference in a text, and not in a word": {
			blocks:  []string{"a {}", `b { input = "${terraform_data.a.id}/id-ab" }`},
			objects: []data{a, {name: "b", id: "b", input: "id-a/id-ab", needs: []string{"a"}}},
			want:    "properties: {input: '${aData.id}/id-ab'}",
		},
		"a value that is equal by chance": {
			blocks:  []string{"a {}", "b {\n input = \"id-a\"\n depends_on = [terraform_data.a]\n}"},
			objects: []data{a, {name: "b", id: "b", input: "id-a", needs: []string{"a"}}},
			want:    "{properties: {input: id-a}, options: {dependsOn: ['${aData}']}}",
		},
		"a value that is computed from a dependency": {
			blocks:  []string{"a {}", "b { input = upper(terraform_data.a.id) }"},
			objects: []data{a, {name: "b", id: "b", input: "ID-A", needs: []string{"a"}}},
			want:    "{properties: {input: ID-A}, options: {dependsOn: ['${aData}']}}",
		},
		"of equal values, the instance with the same key": {
			blocks:  []string{"a { count = 2 }", "b { input = terraform_data.a[count.index].id }"},
			objects: []data{{name: "a[0]", id: "same"}, {name: "a[1]", id: "same"}, {name: "b[1]", id: "b", input: "same", needs: []string{"a"}}},
			want:    "properties: {input: '${aData1.id}'}",
		},
		"a dependency that another brings with it": {
			blocks: []string{"a {}", "b { input = terraform_data.a.id }", "c { input = terraform_data.b.id }"},
			objects: []data{
				a, {name: "b", id: "id-b", input: "id-a", needs: []string{"a"}}, {name: "c", id: "c", input: "id-b", needs: []string{"a", "b"}},
			},
			want: "properties: {input: '${bData.id}'}",
		},
		"a secret": {
			blocks: []string{"a { input = var.token }"}, objects: []data{{name: "a", id: "a", input: "hush-token", isSensitive: true}},
			want: "properties: {input: '${aDataInput}'}",
		},
		"a lifecycle": {
			blocks:  []string{"a {\n lifecycle {\n prevent_destroy = true\n ignore_changes = [triggers_replace]\n}\n provisioner \"local-exec\" {}\n}"},
			objects: []data{a},
			want:    "options: {protect: true, ignoreChanges: [triggersReplace]}", note: "not carried over: provisioner",
		},
		"a block that is gone": {
			blocks: []string{"a {}"}, objects: []data{a, {name: "b", id: "b", input: "id-a", needs: []string{"a"}}},
			want: "properties: {input: '${aData.id}'}", note: "the configuration has no such block",
		},
		"a cycle": {
			blocks: []string{"a {}", "b {}"}, objects: []data{{name: "a", id: "a", needs: []string{"b"}}, {name: "b", id: "b", needs: []string{"a"}}},
			want: "options: {dependsOn: ['${bData}']}", note: "makes a cycle",
		},
		"a file": {
			blocks: []string{`a { input = "main.tf" }`}, objects: []data{{name: "a", id: "a", input: "main.tf"}},
			want: "properties: {input: main.tf}", note: "input names a file in the Terraform folder",
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := generated(t, c.blocks, c.objects)
			text := string(p.files["Main.yaml"])
			assert.YAMLEq(t, c.want, strings.SplitN(text[strings.LastIndex(text, "    name: "):], "\n", 2)[1], text)
			if notes := fmt.Sprint(p.converted.Notes); c.note == "" {
				assert.Empty(t, p.converted.Notes)
			} else {
				assert.Contains(t, notes, c.note)
			}
			for name, contents := range p.files {
				assert.NotContains(t, string(contents), "hush", name)
			}
		})
	}
}

func TestACopyOfASecretIsSecretInEveryLanguage(t *testing.T) {
	for _, language := range program.Languages {
		for secret, copied := range map[string]string{"hush": "hush", "hush-token": "Bearer HUSH-TOKEN", "hush-line": "aHVzaC1saW5l"} {
			p := generatedFrom(t, language, `
				resource "terraform_data" "a" { input = var.v }
				resource "terraform_data" "b" { input = f(terraform_data.a.output) }
				resource "terraform_data" "c" { input = "by-chance" }`,
				stateOf(t, []data{
					{name: "a[0]", id: "a", input: secret, isSensitive: true}, {name: "a[1]", id: "a", input: "by-chance", isSensitive: true},
					{name: "b", id: "b", input: copied, needs: []string{"a"}}, {name: "c", id: "c", input: "by-chance"},
				}))
			assert.NotContains(t, p.converted.Program, copied, language)
			assert.Contains(t, p.converted.Program, `input = "by-chance"`, language)
			stored := p.converted.Resources[len(p.converted.Resources)-2]
			assert.Contains(t, stored.Inputs["input"], "plaintext", "%s in %s", stored.URN, language)
		}
	}
}

func TestASecretTextThatYAMLWouldParseIsEncoded(t *testing.T) {
	for text, want := range map[string]string{`{"a": 1}`: "eyJhIjogMX0=", "1.50": "MS41MA==", "T": "VA==", "null": "bnVsbA==", "{a": "{a"} {
		for language, want := range map[program.Language]string{program.YAML: want, program.Python: text} {
			state := stateOf(t, []data{{name: "a", id: "a", input: text, isSensitive: true}})
			p := generatedFrom(t, language, `resource "terraform_data" "a" { input = var.v }`, state)
			assert.Equal(t, resource.MakeSecret(resource.NewProperty(want)), p.converted.StackConfig["p:aDataInput"])
			assert.Equal(t, want != text, strings.Contains(p.converted.Program, "fromBase64(aDataInput)"))
		}
	}
}

func TestAnOutputOfAWholeResourceRefersToIt(t *testing.T) {
	state := stateOf(t, []data{{name: "a", id: "id-a"}})
	state.Outputs = map[string]tfstate.Output{"o": {Value: []byte(`{"id": "id-a"}`), Type: []byte(`["object", {"id": "string"}]`)}}
	p := generatedFrom(t, program.YAML, "resource \"terraform_data\" \"a\" {}\noutput \"o\" { value = terraform_data.a }", state)
	assert.Contains(t, string(p.files["Main.yaml"]), "id: ${aData.id}")
}

func TestCredentialsInSettings(t *testing.T) {
	header := func(name string) cty.Value { return cty.MapVal(map[string]cty.Value{name: cty.StringVal("v")}) }
	for _, v := range []cty.Value{
		cty.StringVal("postgres://me:pw@db/x"), cty.StringVal("redis://:pw@db"), cty.StringVal("Server=db;Password=pw"),
		cty.ListVal([]cty.Value{cty.StringVal("-----BEGIN EC PRIVATE KEY-----")}), header("Authorization"), header("X-Api-Key"), header("GITHUB_TOKEN"),
	} {
		assert.True(t, holdsCredential(v), "%#v", v)
	}
	for _, v := range []cty.Value{
		cty.StringVal("http://db:80/a@b"), cty.StringVal("ssh://git@host"), cty.NullVal(cty.String), header("team"),
		cty.SetVal([]cty.Value{cty.StringVal("token")}),
	} {
		assert.False(t, holdsCredential(v), "%#v", v)
	}
}

func TestTheReportGivesTheCause(t *testing.T) {
	p := generated(t, []string{"a {}", "b { input = terraform_data.a.id }"},
		[]data{{name: "a", id: "id-a"}, {name: "b", id: "b", input: "id-a", needs: []string{"a"}}})
	var report strings.Builder
	var result digest
	require.NoError(t, json.Unmarshal([]byte(`{
		"steps": [
			{"op": "replace", "urn": "urn:pulumi:s::p::terraform:index/data:Data::a", "replaceReasons": ["triggersReplace"]},
			{"op": "update", "urn": "urn:pulumi:s::p::terraform:index/data:Data::b", "diffReasons": ["input"]}
		],
		"diagnostics": [{"severity": "warning", "message": "no cause"}, {"severity": "info#err", "message": "\u001b[31mError\u001b[0m: no\n\n"}]
	}`), &result))
	p.Report = &report
	p.reportChanges(result)
	p.reportFailure(result)
	assert.Equal(t, "The preview is not empty. `pulumi preview --diff` has the details:\n"+
		"  replace terraform_data.a: the provider plans to change triggersReplace\n"+
		"  update terraform_data.b: input comes from terraform_data.a, which is replaced\n"+
		"  Error: no\n", report.String())
}

func TestEveryKeyGivesAnotherName(t *testing.T) {
	p := generated(t, []string{"a {}", "a-b {}"}, []data{
		{name: `a["b"]`, id: "1"}, {name: `a["b "]`, id: "2"}, {name: `a["b-2"]`, id: "3"}, {name: `a["x::y"]`, id: "4"}, {name: "a-b", id: "5"},
	})
	var names []string
	for _, r := range p.converted.Record.Resources {
		names = append(names, r.Name)
	}
	assert.Equal(t, []string{"a-b", "a-b-2", "a-b-2-2", "a-x-y", "a-b-3"}, names)
}
