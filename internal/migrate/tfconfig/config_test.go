package tfconfig

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/trestle-iac/trestle/internal/migrate/tfstate"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

type files = map[string]string

func folder(t *testing.T, contents files) string {
	dir := t.TempDir()
	for name, text := range contents {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return dir
}

var (
	text     = &tfshim.Field{Kind: tfshim.String}
	settings = &tfshim.Field{Kind: tfshim.Object, Fields: map[string]*tfshim.Field{
		"region": text,
		"roles": {Kind: tfshim.List, Form: tfshim.Block, Elem: &tfshim.Field{Kind: tfshim.Object, Fields: map[string]*tfshim.Field{
			"arn": text, "seconds": {Kind: tfshim.Number},
		}}},
	}}
	acme = tfstate.Provider{Source: "example.com/corp/acme"}
)

const stored = `{"version": 4, "resources": [{"mode": "data", "type": "acme_login", "name": "me", "provider": "provider[\"a/b/c\"]",
	"instances": [{"attributes": {"token": "t0", "zone": "z"}, "sensitive_attributes": [[{"type": "get_attr", "value": "token"}]]}]}]}`

func TestSettings(t *testing.T) {
	region := func(expression string) string { return "provider \"acme\" {\n region = " + expression + "\n}\n" }
	variable := region("var.r") + "variable \"r\" {\n default = \"default\"\n}\n"
	for name, c := range map[string]struct {
		files     files
		variables Variables
		env       string
		address   tfstate.Provider
		// want is the setting's JSON, after "secret " if it is sensitive, or else a part of its error.
		want string
	}{
		"a default":            {files: files{"main.tf": variable}, want: `"default"`},
		"the environment":      {files: files{"main.tf": variable}, env: "env", want: `"env"`},
		"terraform.tfvars":     {files: files{"main.tf": variable, "terraform.tfvars": `r = "file"`}, env: "env", want: `"file"`},
		"the last auto file":   {files: files{"main.tf": variable, "terraform.tfvars": `r = 1`, "a.auto.tfvars": `r = 2`, "b.auto.tfvars.json": `{"r": "${3}"}`}, want: `"${3}"`},
		"--var":                {files: files{"main.tf": variable, "a.auto.tfvars": `r = 2`}, variables: Variables{Values: []string{"r=a=b"}}, want: `"a=b"`},
		"CRLF and a BOM":       {files: files{"main.tf": "\ufeff" + strings.ReplaceAll(variable, "\n", "\r\n")}, want: `"default"`},
		"an override":          {files: files{"z.tf": variable, "a_override.tf": region(`"over"`)}, want: `"over"`},
		"a .tofu file":         {files: files{"main.tf": variable, "main.tofu": region(`"tofu"`), ".#main.tf": "{"}, want: `"tofu"`},
		"JSON":                 {files: files{"main.tf.json": `{"provider": {"acme": {"roles": [{"arn": "${local.a}"}]}}, "locals": {"a": "x"}}`}, want: `[{"arn":"x","seconds":null}]`},
		"locals, unused fault": {files: files{"main.tf": region("local.a") + "locals {\n a = upper(coalesce(\"\", terraform.workspace))\n b = nope()\n}"}, want: `"DEFAULT"`},
		"a typed object": {
			files: files{"main.tf": region("var.r.b") + "variable \"r\" {\n type = object({a = string, b = optional(string, \"opt\")})\n sensitive = true\n}"},
			env:   `{a = "x"}`, want: `secret "opt"`,
		},
		"a module's output": {want: `"in-m"`, files: files{
			"main.tf":   region("module.m.out") + "module \"m\" {\n source = \"./m\"\n v = \"in\"\n}",
			"m/main.tf": "variable \"v\" {}\noutput \"out\" { value = \"${var.v}-m\" }",
		}},
		"a data source":    {files: files{"main.tf": region("data.acme_login.me.token") + `data "acme_login" "me" {}`}, want: `secret "t0"`},
		"a file":           {files: files{"main.tf": region(`file("${path.module}/key")`), "key": "k"}, want: `secret "k"`},
		"another name":     {files: files{"main.tf": "terraform {\n required_providers {\n mine = {source = \"Corp/acme\"}\n}\n}\nprovider \"mine\" { region = 1 }"}, want: `"1"`},
		"dynamic blocks":   {files: files{"main.tf": "provider \"acme\" {\n roles { arn = \"a\" }\n dynamic \"roles\" {\n for_each = [\"5\"]\n content { seconds = roles.value }\n}\n}"}, want: `[{"arn":"a","seconds":null},{"arn":null,"seconds":5}]`},
		"for_each":         {files: files{"main.tf": "provider \"acme\" {\n alias = \"by\"\n for_each = {eu = \"west\"}\n region = each.value\n}"}, address: tfstate.Provider{Alias: "by", Key: tfstate.Name("eu")}, want: `"west"`},
		"an unread file":   {files: files{"main.tf": variable, "env/prod.tfvars": `r = "prod"`}, want: "var.r has another value in "},
		"one that agrees":  {files: files{"main.tf": variable, "dev.tfvars": `r = "default"`, "a.tfvars.example": `r = 1`, "m/terraform.tfvars": `r = 1`}, want: `"default"`},
		"--var settles it": {files: files{"main.tf": variable, "prod.tfvars": `r = "prod"`}, variables: Variables{Values: []string{"r=dev"}}, want: `"dev"`},
		"no value":         {files: files{"main.tf": region("var.r") + `variable "r" {}`}, want: "var.r has no value"},
		"a cycle":          {files: files{"main.tf": region("local.a") + "locals {\n a = local.b\n b = local.a\n}"}, want: "refers to itself"},
		"a path":           {files: files{"main.tf": region(`"${path.module}/key"`)}, want: "a path in the Terraform folder"},
		"try of unknowns":  {files: files{"main.tf": region(`try(cidrhost("10.0.0.0/8", 1), "wrong")`)}, want: "does not evaluate the function cidrhost"},
	} {
		t.Run(name, func(t *testing.T) {
			if c.env != "" {
				t.Setenv("TF_VAR_r", c.env)
			}
			config, err := Load(folder(t, c.files), c.variables)
			require.NoError(t, err)
			state, err := tfstate.Read("state", strings.NewReader(stored))
			require.NoError(t, err)
			config.UseState(state)
			c.address.Source = acme.Source
			provider, err := config.Provider(c.address, settings)
			require.NoError(t, err)
			require.Len(t, provider.Settings, 1)
			for _, setting := range provider.Settings {
				if setting.Err != nil {
					require.ErrorContains(t, setting.Err, c.want)
					return
				}
				v, marks := setting.Value.UnmarkDeep()
				got, err := ctyjson.Marshal(v, v.Type())
				require.NoError(t, err)
				assert.Equal(t, c.want, strings.Repeat("secret ", len(marks))+string(got))
			}
		})
	}
}

func TestAMistypedVariableIsRefused(t *testing.T) {
	_, err := Load(folder(t, files{"main.tf": `variable "region" {}`}), Variables{Values: []string{"regoin=hush"}})
	require.ErrorContains(t, err, "--var: var.regoin is not declared")
	assert.NotContains(t, err.Error(), "hush")
}

func TestResource(t *testing.T) {
	config, err := Load(folder(t, files{
		".terraform/modules/modules.json": `{"Modules": [{"Key": "app", "Dir": ".terraform/modules/app"}]}`,
		"main.tf": `
			resource "acme_net" "a" { count = 2 }
			resource "acme_key" "k" {}
			locals { nets = acme_net.a[*].id }
			module "app" {
				source   = "corp/app/acme"
				for_each = toset(local.nets)
				net      = each.value
				key      = acme_key.k
			}`,
		".terraform/modules/app/main.tf": `
			variable "net" {}
			variable "key" {}
			data "acme_policy" "p" { key = var.key.arn }
			resource "acme_log" "l" {}
			resource "acme_box" "b" {
				policy     = data.acme_policy.p.json
				depends_on = [acme_log.l]
				empty {}
				dynamic "nic" {
					for_each = [var.net]
					content { net = nic.value }
				}
				provisioner "local-exec" { command = "true" }
				lifecycle {
					prevent_destroy = true
					ignore_changes  = [tags["a.b"], "nic[0].net"]
				}
			}`,
	}), Variables{})
	require.NoError(t, err)
	r, err := config.Resource(tfstate.Address{Module: tfstate.Module{{Name: "app", Key: tfstate.Name("x")}}, Type: "acme_box", Name: "b"})
	require.NoError(t, err)
	assert.Equal(t, []string{"empty", "nic", "policy"}, slices.Sorted(maps.Keys(r.Arguments)))
	assert.Equal(t, map[string]bool{"acme_net.a": true}, r.Arguments["nic"].Blocks)
	assert.Equal(t, map[string]bool{"acme_key.k": true}, r.Arguments["policy"].Blocks)
	assert.True(t, r.Arguments["nic"].Names["id"] && r.Arguments["policy"].Names["arn"] && !r.Arguments["policy"].Names["id"])
	assert.Equal(t, map[string]bool{"module.app.acme_log.l": true}, r.DependsOn)
	assert.True(t, r.PreventDestroy)
	require.Len(t, r.IgnoreChanges, 2)
	assert.Len(t, r.IgnoreChanges[1], 3)
	assert.Equal(t, []string{"provisioner"}, r.Unsupported)

	r, err = config.Resource(tfstate.Address{Module: tfstate.Module{{Name: "gone"}}, Type: "acme_box", Name: "b"})
	require.NoError(t, err)
	assert.Nil(t, r)
}

func TestStatePath(t *testing.T) {
	for want, contents := range map[string]files{
		"terraform.tfstate":                          {},
		"terraform.tfstate.d/prod/terraform.tfstate": {".terraform/environment": "prod\n"},
		"old/s.json":                                 {"b.tf": "terraform {\n backend \"local\" { path = \"old/s.json\" }\n}"},
		`the state is in the backend "s3"`:           {"b.tf": "terraform {\n backend \"s3\" {}\n}"},
	} {
		contents["main.tf"] = `resource "a_b" "c" {}`
		dir := folder(t, contents)
		config, err := Load(dir, Variables{})
		require.NoError(t, err)
		if path, err := config.StatePath(); err != nil {
			assert.ErrorContains(t, err, want)
		} else {
			assert.Equal(t, filepath.Join(dir, want), path)
		}
	}
}

func TestAFaultyFolderIsRefused(t *testing.T) {
	const n = 100_000
	local := func(expression string) files { return files{"main.tf": "locals {\n a = " + expression + "\n}"} }
	for name, c := range map[string]struct {
		files files
		want  string
	}{
		"empty":        {files{"README": ""}, "holds no Terraform configuration"},
		"not HCL":      {files{"main.tf": "\n\nresource {{"}, "main.tf, line 3"},
		"twice":        {files{"a.tf": `variable "v" {}`, "b.tf": `variable "v" {}`}, "b.tf, line 1: var.v is declared twice"},
		"Latin-1":      {files{"main.tf": "# caf\xe9"}, "save it as UTF-8"},
		"old Mac":      {files{"main.tf": `variable "v" {}`, "terraform.tfvars": "# values\rv = 1\r"}, "carriage return alone"},
		"brackets":     {local(strings.Repeat("[", n)), "nested more than 200"},
		"negations":    {local(strings.Repeat("!", n) + "true"), "nested more than 200"},
		"conditionals": {local(strings.Repeat("a ? b : ", n) + "c"), "nested more than 200"},
		"JSON":         {files{"main.tf.json": strings.Repeat(`{"a":`, n)}, "nested more than 200"},
		"large":        {files{"main.tf": strings.Repeat(" ", MaxFileBytes+1)}, "larger than the limit"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := Load(folder(t, c.files), Variables{})
			require.ErrorContains(t, err, c.want)
		})
	}
}
