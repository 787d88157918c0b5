package tfgen

import (
	"bytes"
	"encoding/json"
	"errors"
	"path/filepath"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/testprovider"
)

const distributionToken = "testprovider:index/distribution:Distribution"

var upstreamFiles = map[string][]byte{
	"LICENSE": []byte("Copyright (c) 2030 Acme\n\nMozilla Public License, version 2.0\n"),
	"docs/index.md": []byte(strings.ReplaceAll(`# The test provider

Manages testprovider_distribution.

´´´hcl
provider "testprovider" {
  directory = "/srv/my files"
}
resource "testprovider_distribution" "site" {}
´´´

## Terraform Cloud

Not for Pulumi.
`, "´", "`")),
	"docs/resources/distribution.md": []byte(strings.ReplaceAll(`# testprovider_distribution

Signs with ´signing_key´, and has ´cache_rule.0.path_pattern´.

## Example Usage

´´´hcl
resource "testprovider_distribution" "site" {
  signing_key = "k"
}
´´´

### Stamped

´´´hcl
resource "testprovider_distribution" "stamped" {
  comment = timestamp()
}
´´´

## Argument Reference

* ´comment´ - (Optional, Forces new resource) A remark.
`, "´", "`")),
}

// documented is the SDKv2 test provider, with a page for its resource and none for its data source.
func documented(t *testing.T) info.Provider {
	provider := testprovider.SDKInfo()
	provider.UpstreamRepoPath, provider.GitHubOrg = t.TempDir(), "acme"
	require.NoError(t, writeFiles(provider.UpstreamRepoPath, upstreamFiles))
	return provider
}

// runSchema returns the schema that the command writes, and all that it prints.
func runSchema(t *testing.T, provider info.Provider, flags ...string) (spec schema.PackageSpec, printed string) {
	t.Helper()
	folder := t.TempDir()
	var out bytes.Buffer
	require.NoError(t, run(provider.Name, provider.Version, &provider, append([]string{"schema", "--out", folder}, flags...), &out, &out))
	require.NoError(t, json.Unmarshal([]byte(readTree(t, folder)["schema.json"]), &spec))
	return spec, out.String()
}

func TestExamplesAreConvertedOrLeftOutWithAReason(t *testing.T) {
	spec, printed := runSchema(t, documented(t), "--debug")
	description := spec.Resources[distributionToken].Description
	for _, code := range []string{`{signingKey: "k"}`, `signing_key="k"`, `SigningKey: pulumi.String("k")`, "signingKey: k"} {
		assert.Contains(t, description, code)
	}
	assert.NotContains(t, strings.ToLower(description), "stamped")
	assert.Contains(t, printed, "Converted 1 of 2 examples, 50.0% (typescript: 1, python: 1, go: 1, yaml: 1)")
	assert.Regexp(t, distributionToken+`: the example .*stamped.* is left out: it calls a function .*: timestamp`, printed)

	spec, printed = runSchema(t, documented(t), "--skip-examples")
	assert.Regexp(t, `^Signs with [^\n]*$`, spec.Resources[distributionToken].Description)
	assert.NotContains(t, printed, "Converted ")

	spec, printed = runSchema(t, documented(t), "--skip-docs")
	assert.NotContains(t, spec.Resources[distributionToken].Description, "Signs")
	assert.NotContains(t, printed, "warning")
}

func TestEachSDKHasItsOwnNamesItsOwnExampleAndTheCredit(t *testing.T) {
	const credit = "derived from the [`testprovider` Terraform provider](https://github.com/acme/terraform-provider-testprovider), " +
		"which is distributed under [MPL 2.0](https://www.mozilla.org/en-US/MPL/2.0/). Copyright (c) 2030 Acme."
	for _, c := range []struct{ language, file, names, example, readme string }{
		{"nodejs", "distribution.ts", "`signingKey`, and has `cacheRules.0.pathPattern`", "new testprovider.Distribution(", "README.md"},
		{"python", "pulumi_testprovider/distribution.py", "`signing_key`, and has `cache_rules.0.path_pattern`", `signing_key="k"`, "pulumi_testprovider/README.md"},
		{"go", "testprovider/distribution.go", "`SigningKey`, and has `CacheRules.0.PathPattern`", "testprovider.NewDistribution(ctx", "testprovider/doc.go"},
	} {
		files := readTree(t, generated(t, documented(t), c.language))
		assert.Contains(t, files[c.file], c.names)
		assert.Contains(t, files[c.file], c.example)
		assert.NotContains(t, files[c.file], "```yaml")
		assert.Contains(t, files[c.readme], credit)
	}
}

func TestAnSDKMadeFromTheSchemaHasItsOwnNames(t *testing.T) {
	pkg, err := bind([]byte(readTree(t, generated(t, documented(t), "schema"))["schema.json"]))
	require.NoError(t, err)
	files, err := sdk{language: "python", pkg: pkg}.generate(nil)
	require.NoError(t, err)
	assert.Contains(t, string(files["pulumi_testprovider/distribution.py"]), "Signs with signing_key, and has DistributionCacheRuleArgs.path_pattern")
}

func TestAnAuthorsOwnExampleIsKept(t *testing.T) {
	const page = "Mine.\n\n## Example Usage\n\n```typescript\nconst signing_key = new testprovider.Distribution(\"mine\");\n```"
	provider := documented(t)
	provider.Resources["testprovider_distribution"].Docs = &info.Doc{Markdown: []byte(page)}
	spec, _ := runSchema(t, provider)
	assert.Equal(t, page, spec.Resources[distributionToken].Description)
}

func TestInputsSayWhenTheyReplaceOrAreWriteOnly(t *testing.T) {
	provider := testprovider.Info()
	provider.UpstreamRepoPath = documented(t).UpstreamRepoPath
	spec, _ := runSchema(t, provider, "--skip-examples")
	comment := spec.Resources[distributionToken].InputProperties["comment"]
	assert.True(t, comment.WillReplaceOnChanges)
	assert.Equal(t, "A remark.\n\nChanging this replaces the resource.", comment.Description)
	assert.Contains(t, spec.Resources["testprovider:index/worker:Worker"].InputProperties["deployKey"].Description, "write-only")
}

func TestMissingPagesAreCounted(t *testing.T) {
	_, printed := runSchema(t, documented(t), "--skip-examples")
	assert.Contains(t, printed, "warning: 1 of 2 resources and functions have no docs page: data source testprovider_distribution.")
	_, printed = runSchema(t, testprovider.SDKInfo())
	assert.Contains(t, printed, "warning: 2 resources and functions have no docs page, since no docs were found in the Go module")

	t.Setenv(missingDocsVariable, "true")
	provider := documented(t)
	assert.ErrorContains(t, generateInto(t.TempDir(), provider, "schema"), "This is an error because PULUMI_MISSING_DOCS_ERROR is set")
	provider.DataSources["testprovider_distribution"].Docs = &info.Doc{AllowMissing: true}
	_, printed = runSchema(t, provider, "--skip-examples")
	assert.NotContains(t, printed, "warning")
}

func TestTheDocsAreFoundInTheModuleThatWasBuiltIn(t *testing.T) {
	cache := t.TempDir()
	t.Setenv("GOMODCACHE", cache)
	folder := filepath.Join(cache, "github.com/!acme/terraform-provider-x/v3@v3.1.0")
	require.NoError(t, writeFiles(folder, upstreamFiles))
	built := &debug.Module{Path: "github.com/Acme/terraform-provider-x/v3", Version: "v3.1.0"}
	fork := &debug.Module{Path: "github.com/first/terraform-provider-x", Version: "v1.0.0", Replace: built}
	for name, c := range map[string]struct {
		provider info.Provider
		module   *debug.Module
		url      string
	}{
		"named":     {info.Provider{Name: "x", GitHubOrg: "Acme", TFProviderModuleVersion: "v3"}, built, "https://github.com/Acme/terraform-provider-x"},
		"not named": {info.Provider{Name: "x"}, built, "https://github.com/Acme/terraform-provider-x"},
		"replaced":  {info.Provider{Name: "x", GitHubOrg: "first"}, fork, "https://github.com/first/terraform-provider-x"},
	} {
		upstream := findUpstream(&c.provider, []*debug.Module{{Path: "github.com/Acme/terraform-provider-xy", Version: "v1.0.0"}, c.module})
		assert.Equal(t, folder, upstream.Folder, name)
		assert.Equal(t, c.url, upstream.URL, name)
	}
}

func withEdit(provider info.Provider, path string, edit func(string, []byte) ([]byte, error)) info.Provider {
	provider.DocRules = &info.DocRule{EditRules: func(defaults []info.DocsEdit) []info.DocsEdit {
		return append(defaults, info.DocsEdit{Path: path, Edit: edit})
	}}
	return provider
}

func TestAnEditAppliesToThePagesThatItNames(t *testing.T) {
	fail := func(string, []byte) ([]byte, error) { return nil, errors.New("the text has moved") }
	assert.NoError(t, generateInto(t.TempDir(), withEdit(documented(t), "worker.*", fail), "schema"))
	assert.ErrorContains(t, generateInto(t.TempDir(), withEdit(documented(t), "dist*", fail), "schema"), "editing distribution.md: the text has moved")
}

func TestRegistryDocs(t *testing.T) {
	provider := withEdit(documented(t), "index.md", func(_ string, page []byte) ([]byte, error) {
		return SkipSectionByHeaderContent(page, func(heading string) bool { return heading == "Terraform Cloud" })
	})
	provider.JavaScript = &info.JavaScript{PackageName: "@acme/test"}
	page := readTree(t, generated(t, provider, "registry-docs"))["_index.md"]
	for _, want := range []string{
		"\ntitle: Testprovider Provider\n", "`npm install @acme/test`", "## Overview\n\nManages testprovider.Distribution.",
		"$ pulumi config set testprovider:directory '/srv/my files'", `{{< chooser language "typescript,python,go,yaml" >}}`,
		"{{% choosable language yaml %}}\n```yaml\nresources:", "MPL 2.0",
	} {
		assert.Contains(t, page, want)
	}
	assert.NotContains(t, page, "Not for Pulumi")
	assert.ErrorContains(t, generateInto(t.TempDir(), testprovider.SDKInfo(), "registry-docs"), "no index page")
}
