package program_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/gen/program"
)

// withSources returns a resource b with a body, after what it may read: a resource a, two instances of many, a data
// source d, and some variables. A name that starts with "R." or "D." is that of a resource or a data source.
func withSources(body string) string {
	const sources = `
data "testprovider_distribution" "d" { name = "x" }
variable "paths" { type = list(string) }
variable "sizes" { type = map(number) }
variable "user" { type = object({ first_name = string }) }
variable "on" { type = bool }
variable "ratio" { type = number }
variable "n" { default = 1 }
variable "token" {
  default   = "x"
  sensitive = true
}
locals { url = "https://${testprovider_distribution.a.id}" }
`
	body = strings.NewReplacer("R.", "testprovider_distribution.", "D.", "data.testprovider_distribution.").Replace(body)
	return distribution("a", "") + distribution("many", "count = 2") + sources + distribution("b", body)
}

func TestOutputsAndSettingsKeepTheirMeaning(t *testing.T) {
	converter := newConverter(t)
	for _, c := range []struct {
		language   program.Language
		body, want string
	}{
		{program.Python, `comment = "${var.name}-${R.a.name}"`, `a.name.apply(lambda name: f"{var_name}-{name}")`},
		{program.TypeScript, `comment = base64encode("${var.name}${R.a.name}")`, "name => Buffer.from(`${varName}${name}`)"},
		{program.TypeScript, `comment = base64encode(local.url)`, "a.id.apply(id => Buffer.from(`https://${id}`)"},
		{program.Python, `comment = "${local.url}/"`, `a.id.apply(lambda id: f"https://{id}/")`},
		{program.TypeScript, `comment = "${"${var.n}$"}{x}"`, "`${n}\\${x}`"},
		{program.TypeScript, `comment = join(",", R.many[*].id)`, "pulumi.interpolate`${many0.id},${many1.id}`"},
		{program.Python, `comment = join(",", [for m in R.many : m.id])`, `f"{resolved_outputs['many0Id']},{resolved_outputs['many1Id']}"`},
		{program.TypeScript, `comment = jsonencode([for m in R.many : "${m.id}/*"])`, "pulumi.interpolate`${many1.id}/*`"},
		{program.TypeScript, `aliases = R.many[*].id`, "many.map(__item => __item.id)"},
		{program.TypeScript, `comment = jsonencode([D.d.id])`, "pulumi.jsonStringify([d.id])"},
		{program.TypeScript, `count = length(D.d.cache_rule)`, "range < d.cacheRules.length;"},
		{program.Python, `count = length(D.d.cache_rule)`, "range(0, len(d.cache_rules))"},
		{program.Python, `count = var.env == "prod" ? 1 : 0`, `b_count = 1 if env == "prod" else 0`},
		{program.Python, `count = var.sizes.big > 1 ? 1 : 0`, `sizes["big"] > 1`},
		{program.Python, `comment = R.a.enabled && R.a.name == "true" ? "a" : "b"`, `['enabled'] and resolved_outputs['name'] == "true" else`},
		{program.Python, `comment = "${var.token}!"`, `token = pulumi.Output.secret("x")`},
		{program.Python, `comment = file(var.open)`, `open(path).read())(var_open)`},
		{program.TypeScript, `comment = var.on ? "a : null" : null`, `on ? "a : null" : undefined`},
		{program.TypeScript, `comment = jsonencode({a = var.on ? "a" : null})`, `on ? "a" : null`},
		{program.TypeScript, `origin { host = var.user.first_name }`, "<{first_name: string}>"},
		{program.TypeScript, `for_each = {for p in var.paths : p => p}`, "{} as Record<string, any>)"},
		{program.TypeScript, `comment = - -var.n`, "${0 - -n}"},
		{program.Go, `count = var.n`, `if param := cfg.GetInt("n"); cfg.Get("n") != "" {`},
	} {
		source := withSources(c.body)
		if c.language == program.Go {
			source = "variable \"n\" { default = 1 }\n" + distribution("b", c.body)
		}
		example, refused := converter.Convert(source)
		require.Nil(t, refused, c.body)
		assert.Contains(t, example.Programs[c.language], c.want, "%s: %v", c.body, example.Refused[c.language])
	}
}

func TestADataSourceWaitsForWhatItDependsOn(t *testing.T) {
	example, refused := newConverter(t).Convert(distribution("a", "") +
		"data \"testprovider_distribution\" \"d\" {\nname = \"x\"\ndepends_on = [testprovider_distribution.a]\n}\n")
	require.Nil(t, refused)
	assert.Contains(t, example.Programs[program.TypeScript], "getDistributionOutput(")
	assert.Contains(t, example.Programs[program.Python], "get_distribution_output(")
	assert.Contains(t, example.Programs[program.Go], "LookupDistributionOutput(")
	assert.Contains(t, example.Refused, program.YAML)
}

func TestWhatAGeneratorWouldWriteWrongIsLeftOut(t *testing.T) {
	converter := newConverter(t)
	for _, c := range []struct {
		language   program.Language
		body, want string
	}{
		{program.TypeScript, `aliases = [for p in var.paths : "${p}${R.a.id}"]`, "an output in a loop"},
		{program.TypeScript, `aliases = [for r in R.a.cache_rule : r.path_pattern]`, "an optional output"},
		{program.TypeScript, `aliases = [for m in R.many : m.id if m.enabled]`, "a computed condition"},
		{program.TypeScript, `count = length(R.a.aliases)`, "repeated by an output"},
		{program.TypeScript, `for_each = toset(["a\"b"])`, `the name "b-a\"b"`},
		{program.TypeScript, `comment = length(R.a.origin)`, "may be absent"},
		{program.TypeScript, `dynamic "origin" {; for_each = R.a.origin; content { host = "h" }; }`, "may be absent"},
		{program.TypeScript, `comment = length(toset(var.paths))`, "toset"},
		{program.TypeScript, `enabled = var.n == "1"`, "wrong type"},
		{program.Python, `for_each = D.d.tags`, "a function's map"},
		{program.Python, `count = D.d.name == "x" ? 1 : 0`, "a text or a key"},
		{program.Python, `dynamic "cache_rule" {; for_each = var.paths; content { path_pattern = "${R.a.id}${cache_rule.value}" }; }`, "last element"},
		{program.Python, `comment = "${var.on ? R.a.id : "x"}!"`, "a choice of outputs"},
		{program.Python, `comment = sha1(var.on ? "a" : "b")`, "the digest of a choice"},
		{program.Python, `enabled = (var.n > 1) == var.on`, "a comparison of a comparison"},
		{program.Python, `comment = "-${join("\n", var.paths)}"`, "inside an interpolation"},
		{program.Python, `count = var.n; comment = "-${var.on ? "a${count.index}" : "b"}"`, "inside an interpolation"},
		{program.Python, `comment = var.ratio`, "a decimal point"},
		{program.YAML, `tags = { "Fn::Sub" = "x" }`, "for a call"},
	} {
		source := withSources(c.body)
		if c.language == program.YAML {
			source = distribution("b", c.body)
		}
		example, refused := converter.Convert(source)
		if refused == nil {
			refused = example.Refused[c.language]
		}
		if assert.NotNil(t, refused, "%s\n%s", c.body, example.Programs[c.language]) {
			assert.Contains(t, refused.Error(), c.want, c.body)
		}
	}
}
