package program_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	pschema "github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"
	"pgregory.net/rapid"

	"github.com/trestle-iac/trestle/internal/gen/program"
	"github.com/trestle-iac/trestle/internal/gen/schemagen"
	"github.com/trestle-iac/trestle/internal/testing/seeded"
	"github.com/trestle-iac/trestle/testprovider"
)

var (
	provider = testprovider.Info()
	spec     = sync.OnceValues(func() (pschema.PackageSpec, error) {
		return schemagen.Generate(provider.Name, provider.Version, &provider, nil)
	})
)

func newConverter(t *testing.T) *program.Converter {
	generated, err := spec()
	require.NoError(t, err)
	converter, err := program.NewConverter(&provider, generated)
	require.NoError(t, err)
	return converter
}

// distribution returns a resource with a body. A semicolon stands for the end of a line.
func distribution(name, body string) string {
	return fmt.Sprintf("resource \"testprovider_distribution\" %q {\n%s\n}\n", name, strings.ReplaceAll(body, ";", "\n"))
}

func TestHCLBecomesYAML(t *testing.T) {
	converter := newConverter(t)
	const first = "resources: {a: {type: 'testprovider:Distribution', "
	for name, c := range map[string]struct{ hcl, want string }{
		"blocks are renamed, pluralised and flattened, and map keys are not": {
			distribution("a", `tags = {a_b = 1}; origin {; host = "h"; port = "80"; custom_header {; name = "n"; value = true; }; }`),
			first + "properties: {tags: {a_b: '1'}, origin: {host: h, port: 80, customHeaders: [{name: 'n', value: 'true'}]}}}}",
		},
		"a dynamic block over a literal is unrolled in key order, after a plain block": {
			distribution("a", `cache_rule { path_pattern = "/" }; dynamic "cache_rule" {; for_each = {z = 1, b = 2}; `+
				`content {; path_pattern = cache_rule.key; ttl = cache_rule.value * 10; }; }`),
			first + "properties: {cacheRules: [{pathPattern: /}, {pathPattern: b, ttl: 20}, {pathPattern: z, ttl: 10}]}}}",
		},
		"a local object takes the names of where it is used": {
			"locals { rule = { path_pattern = \"/\" } }\n" + distribution("a", `cache_rule = [local.rule]; tags = local.rule`),
			first + "properties: {cacheRules: [{pathPattern: /}], tags: {path_pattern: /}}}}",
		},
		"functions of constants are worked out": {
			distribution("a", `aliases = [format("%s-%02d", upper("a"), 3), cidrsubnet("10.1.0.0/16", 8, 7), replace("abc", "/[ac]/", "x"), lookup({}, "k", "d")]`),
			first + "properties: {aliases: [A-03, 10.1.7.0/24, xbx, d]}}}",
		},
		"element wraps round, and addresses are counted": {
			distribution("a", `aliases = [element([var.v, "b"], 2), cidrhost("10.1.0.0/16", 258), basename("a/b.txt")]`),
			"configuration: {v: {type: string}}\n" + first + `properties: {aliases: ["${v}", 10.1.1.2, b.txt]}}}`,
		},
		"a file in the home folder becomes a setting": {
			distribution("a", `comment = file("~/.ssh/id_rsa.pub")`),
			"configuration: {idRsaPub: {type: string}}\n" + first + `properties: {comment: "${idRsaPub}"}}}`,
		},
		"meta-arguments become options": {
			distribution("a", `lifecycle {; prevent_destroy = true; ignore_changes = [origin[0].custom_header, signing_key]; }`),
			first + "options: {protect: true, ignoreChanges: [origin.customHeaders, signingKey]}}}",
		},
		"count is unrolled, with its references": {
			distribution("a", `count = 2; name = "n${count.index + 1}"`) + "output \"last\" { value = testprovider_distribution.a[1].origin.0.host }",
			`{outputs: {last: "${a1.origin.host}"}, resources: {
			  a0: {type: "testprovider:Distribution", name: a-0, properties: {name: n1}},
			  a1: {type: "testprovider:Distribution", name: a-1, properties: {name: n2}}}}`,
		},
		"what is not declared or given becomes a setting of the type that its use needs": {
			distribution("a", `enabled = var.is_on; origin { port = acme_server.web.port }`),
			"configuration: {isOn: {type: bool}, webPort: {type: int}, host: {type: string}}\n" +
				first + `properties: {enabled: "${isOn}", origin: {port: "${webPort}", host: "${host}"}}}}`,
		},
		"another provider's resource gives way to outputs": {
			distribution("a", ``) + `resource "acme_record" "r" { target = testprovider_distribution.a.domain_name }`,
			"outputs: {aDomainName: '${a.domainName}'}\nresources: {a: {type: 'testprovider:Distribution'}}",
		},
		"a splat of null is empty": {
			"variable \"v\" { default = null }\n" + distribution("a", `aliases = var.v[*]`), first + "properties: {aliases: []}}}",
		},
		"creating first is asked for, since a package may delete first": {
			distribution("a", `lifecycle { create_before_destroy = true }`), first + "options: {deleteBeforeReplace: false}}}",
		},
		"a secret stays one": {distribution("a", `comment = sensitive("s")`), first + "properties: {comment: {'fn::secret': s}}}}"},
	} {
		t.Run(name, func(t *testing.T) {
			example, refused := converter.Convert(c.hcl)
			require.Nil(t, refused)
			assert.Empty(t, example.Refused)
			assert.YAMLEq(t, strings.ReplaceAll(c.want, "\t", " "), example.Programs[program.YAML])
		})
	}
}

func TestTheGeneratorsFaultsAreMadeUpFor(t *testing.T) {
	converter := newConverter(t)
	source := distribution("a", "") + "data \"testprovider_distribution\" \"d\" { name = \"x\" }\nvariable \"v\" { default = 1 }\n"
	for _, c := range []struct {
		language   program.Language
		body, want string
	}{
		{program.TypeScript, `comment = "$5\n\n6"`, "`$5\n\n6`"},
		{program.TypeScript, "comment = \"${var.v}`\\\\$${x}?.\"", "`${v}\\`\\\\\\${x}?.`"},
		{program.TypeScript, `comment = var.v`, `config.getNumber("v") ?? 1`},
		{program.TypeScript, `origin { host = testprovider_distribution.a.origin[0].host }`, "origin => origin!.host"},
		{program.TypeScript, `origin { host = testprovider_distribution.a.comment }`, "pulumi.interpolate`${a.comment}`"},
		{program.Python, `comment = "a\\n\n\n\""`, "\"\"\"a\\\\n\n\n\\\"\"\"\""},
		{program.TypeScript, `comment = element(var.names, 3)`, "names[3 % names.length]"},
		{program.TypeScript, `comment = "a.map(${join(",", testprovider_distribution.a.aliases)}"`, `a.map(${a.aliases.apply(aliases => aliases!.join(","))}`},
		{program.Python, `comment = "float(1)"`, `comment="float(1)"`},
		{program.Python, `comment = filebase64("f")`, `open(path, "rb").read()`},
		{program.Go, `comment = file("f")`, `pulumi.String(readFileOrPanic("f"))`},
		{program.Go, `origin { host = testprovider_distribution.a.origin[0].host }`, "a.Origin.Host().Elem()"},
		{program.Go, `comment = "${testprovider_distribution.a.comment}!"`, `fmt.Sprintf("%v!", *comment)`},
		{program.Go, `comment = testprovider_distribution.a.tags.ami_id`, `tags["ami_id"]`},
		{program.TypeScript, `comment = testprovider_distribution.a.tags.ami_id`, `tags!.ami_id`},
		{program.Python, `comment = testprovider_distribution.a.tags.amiId`, `a.tags["amiId"]`},
		{program.Go, `tags = data.testprovider_distribution.d.tags`, "pulumi.ToStringMap(d.Tags)"},
		{program.Go, `origin {; host = "h"; port = data.testprovider_distribution.d.cache_rule[0].ttl; }`, "pulumi.IntPtrFromPtr(d.CacheRules[0].Ttl)"},
		{program.YAML, `comment = "P@$$ $${x}"`, "P@$$$ $${x}"},
	} {
		example, refused := converter.Convert(source + distribution("b", c.body))
		require.Nil(t, refused, c.body)
		assert.Contains(t, example.Programs[c.language], c.want, "%s: %v", c.body, example.Refused[c.language])
	}
}

func TestWhatWouldBeWrongIsRefused(t *testing.T) {
	converter := newConverter(t)
	doubling := "locals {\nl0 = [1, 2]\n"
	for i := range 60 {
		doubling += fmt.Sprintf("l%d = [local.l%d, local.l%[2]d]\n", i+1, i)
	}
	for hcl, want := range map[string]string{
		`resource "x" {`:                         "it is not valid HCL",
		`name = "x"`:                             "it is only part of a block",
		distribution("a", `colour = "red"`):      "it sets an argument that does not exist: testprovider_distribution.a: colour",
		distribution("a", `domain_name = "x"`):   "it sets an argument that does not exist",
		distribution("a", `enabled = "perhaps"`): "it gives a value of the wrong type: testprovider_distribution.a: enabled",
		distribution("a", `origin { host = "a" }; origin { host = "b" }`):                                     "it repeats a block that may appear once",
		distribution("a", `comment = timestamp()`):                                                            "it calls a function that Pulumi's languages lack",
		distribution("a", `comment = testprovider_distribution.a.id`):                                         "its references form a cycle",
		distribution("a", `provisioner "local-exec" {}`):                                                      "it has a block that Pulumi programs lack",
		distribution("a", `lifecycle { replace_triggered_by = [] }`):                                          "it has a setting that Pulumi's options lack",
		distribution("a", "") + distribution("a", ""):                                                         "it declares one name twice",
		`resource "testprovider_gone" "a" {}`:                                                                 "it uses a type that the package does not have",
		`resource "acme_thing" "a" {}`:                                                                        "it uses nothing of this package",
		doubling + "}\n" + distribution("a", `comment = jsonencode(local.l60)`):                               "it is too large",
		distribution("a", "comment = "+strings.Repeat("(", 5000)+"1"+strings.Repeat(")", 5000)):               "it is too large",
		distribution("a", "") + distribution("b", `comment = jsonencode(testprovider_distribution.a.origin)`): "it passes on a whole block",
	} {
		_, refused := converter.Convert(hcl)
		require.NotNil(t, refused, hcl)
		assert.Contains(t, refused.Error(), want)
	}
}

func TestALanguageThatCannotSayItIsLeftOut(t *testing.T) {
	converter := newConverter(t)
	example, refused := converter.Convert(distribution("a", `count = var.n`))
	require.Nil(t, refused)
	assert.Contains(t, example.Programs[program.TypeScript], "range < n")
	assert.Equal(t, "YAML has no loops", example.Refused[program.YAML].Reason)
	assert.NotContains(t, example.Programs, program.YAML)

	const found = "data \"testprovider_distribution\" \"d\" { name = \"x\" }\nlocals { parts = split(\"/\", data.testprovider_distribution.d.id) }\n"
	for body, language := range map[string]program.Language{
		`comment = nonsensitive(data.testprovider_distribution.d.id)`: program.TypeScript,
		`comment = local.parts[length(local.parts) - 1]`:              program.Python,
	} {
		example, refused = converter.Convert(found + distribution("a", body))
		require.Nil(t, refused, body)
		assert.Contains(t, example.Refused, language, body)
	}

	example, refused = converter.Convert(distribution("a", `comment = base64decode("YQ==")`))
	require.Nil(t, refused)
	assert.Contains(t, example.Refused[program.Go].Reason, "does not compile")
}

func TestAProviderBlockBecomesSettings(t *testing.T) {
	example, refused := newConverter(t).Convert(`provider "testprovider" { directory = "/srv" }`)
	require.Nil(t, refused)
	assert.Equal(t, []program.ProviderSetting{{Key: "testprovider:directory", Value: "/srv"}}, example.Settings)
	assert.Empty(t, example.Programs)
}

func TestAProgramIsBuiltFromValues(t *testing.T) {
	generated, err := spec()
	require.NoError(t, err)
	writer, err := program.NewWriter(generated)
	require.NoError(t, err)
	domain := program.Access("origin", resource.PropertyPath{"domainName"})
	pieces := []string{"$", "{", "}", "%", "\"", "`", "\\", "\n", "\r", "'", "é", "⠂", "*/", "?.", " ", "a"}

	seeded.Check(t, func(t *rapid.T) {
		text := "a" + strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 6).Draw(t, "text"), "")
		inputs := []program.Property{
			{Name: "comment", Value: program.Literal(resource.NewProperty(text))},
			{Name: "origin", Value: program.Object([]program.Property{{Name: "host", Value: domain}})},
		}
		var builder program.Builder
		token := string(provider.Resources["testprovider_distribution"].Tok)
		builder.AddResource(program.Resource{Identifier: builder.Identifier("origin"), Name: "origin", Token: token, Comment: text})
		builder.AddResource(program.Resource{Identifier: builder.Identifier("origin", "2 edge!"), Name: "edge", Token: token, Inputs: inputs})

		_, err := writer.Write(builder.Source(), program.Go)
		require.NoError(t, err)
		written, err := writer.Write(builder.Source(), program.YAML)
		require.NoError(t, err)
		var parsed struct {
			Resources map[string]struct{ Properties map[string]any }
		}
		require.NoError(t, yaml.Unmarshal([]byte(written), &parsed))
		properties := parsed.Resources["n2Edge"].Properties
		require.Len(t, properties, 2)
		assert.Equal(t, map[string]any{"host": "${origin.domainName}"}, properties["origin"])
		assert.Equal(t, text, strings.ReplaceAll(properties["comment"].(string), "$$", "$"))
	})
}

func TestALoopWhoseLengthIsUsedIsUnrolled(t *testing.T) {
	example, refused := newConverter(t).Convert(distribution("a", `count = 2`) +
		distribution("b", `count = 3; comment = element(testprovider_distribution.a[*].id, count.index)`))
	require.Nil(t, refused)
	assert.Contains(t, example.Programs[program.TypeScript], `const b2 = new testprovider.Distribution("b-2", {comment: a0.id});`)
}
