package anyprovider

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	pschema "github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestArguments(t *testing.T) {
	for want, args := range map[string][]string{
		`{"local":{"path":"./terraform-provider-x"}}`:                        {"./terraform-provider-x"},
		`{"remote":{"url":"hashicorp/random","version":"1.0.0"}}`:            {"hashicorp/random", "1.0.0"},
		`{"remote":{"url":"x","version":""},"includes":["x_a","x_b","x_c"]}`: {"--include", "x_a, x_b,", "x", "--include=x_c"},
		`{"local":{"path":"/p"},"excludes":["x_a"],"providerName":"y","expandTypes":true}`: {
			"/p", "--exclude", "x_a", "--provider-name", "y", "--expand-types",
		},
	} {
		param, err := parseArgs(args)
		require.NoError(t, err, args)
		encoded, err := json.Marshal(param)
		require.NoError(t, err)
		assert.Equal(t, want, string(encoded))
	}
	for want, args := range map[string][]string{
		"no provider is given":                   {},
		"a path takes no version":                {"./p", "1.0.0"},
		"--docs is empty":                        {"./p", "--docs", ""},
		"put a version constraint in quotes":     {"x", "~>", "3.6"},
		"unknown flag: --includes":               {"x", "--includes", "a"},
		"x_a is in both --include and --exclude": {"x", "--include", "x_a", "--exclude", "x_b,x_a"},
		`"a:b" cannot name a package`:            {"x", "--provider-name", "a:b"},
	} {
		_, err := parseArgs(args)
		assert.ErrorContains(t, err, want)
	}
}

func TestBadStoredParameter(t *testing.T) {
	for value, want := range map[string]string{
		``:                         "unexpected end of JSON",
		`null`:                     "exactly one of",
		`{"local":{},"remote":{}}`: "exactly one of",
		`{"local":{}}`:             `must have a "path"`,
		`{"remote":{"url":"a/b"}}`: `must have a "url" and a "version"`,
	} {
		_, err := parseValue([]byte(value))
		assert.ErrorContains(t, err, want, value)
	}
}

func TestFileNames(t *testing.T) {
	for file, want := range map[string]string{
		"aws":                    "aws 0.0.0",
		"aws.exe":                "aws 0.0.0",
		"aws_v6.46.0":            "aws 6.46.0",
		"aws_v6.46.0_x5":         "aws 6.46.0",
		"aws_v6.46.0_x5.exe":     "aws 6.46.0",
		"aws_6.46.0":             "aws 6.46.0",
		"google-beta_v7.0.0-rc1": "google-beta 7.0.0-rc1",
		"my_vault_v1.2":          "my_vault 1.2.0",
	} {
		got, err := parseFileName("./terraform-provider-" + file)
		require.NoError(t, err, file)
		assert.Equal(t, want, got.name+" "+got.version)
	}
	for _, file := range []string{"aws", "terraform-provider-", "terraform-provider-aws.zip", "terraform-provider-aws_v1.x"} {
		_, err := parseFileName(file)
		assert.ErrorContains(t, err, file)
	}
}

func TestBasePluginFollowsItsPath(t *testing.T) {
	for path, want := range map[string]pschema.BaseProviderSpec{
		"bin/pulumi-resource-trestle":            {Name: "trestle", Version: "1.2.3"},
		"renamed":                                {Name: "trestle", Version: "1.2.3"},
		"pulumi-resource-terraform-provider.exe": {Name: "terraform-provider", Version: "1.2.3"},
		"resource-terraform-provider-v0.14.0/pulumi-resource-terraform-provider": {Name: "terraform-provider", Version: "0.14.0"},
	} {
		assert.Equal(t, want, New(path, "v1.2.3").base)
	}
}

func members(spec pschema.PackageSpec) []string {
	delete(spec.Functions, "pulumi:providers:"+spec.Name+"/terraformConfig")
	return append(slices.Sorted(maps.Keys(spec.Resources)), slices.Sorted(maps.Keys(spec.Functions))...)
}

func TestSchema(t *testing.T) {
	path := link(t, "acme_v2.1.0_x5")
	s := added(t, path)
	spec := s.schema()
	assert.Equal(t, "acme 2.1.0", spec.Name+" "+spec.Version)
	assert.Equal(t, []string{
		"acme:index/acmeProvider:AcmeProvider", "acme:index/securityPolicy:SecurityPolicy",
		"acme:index/securitypolicyV2:SecuritypolicyV2", "acme:index/thing:Thing",
		"acme:index/getStrayLookup:getStrayLookup", "acme:index/getThing:getThing",
	}, members(spec))
	assert.Contains(t, spec.Resources["acme:index/thing:Thing"].Properties, "thingId")
	assert.Empty(t, spec.Types["acme:index/ThingIngress:ThingIngress"].Required, "the protocol does not say which members are required")
	assert.Contains(t, spec.Types["acme:index/ThingIngress:ThingIngress"].Properties, "port")
	assert.Contains(t, string(spec.Language["go"]), `"github.com/pulumi/pulumi-terraform-provider/sdks/go/acme/v2/acme"`)
	assert.Equal(t, &pschema.ParameterizationSpec{
		BaseProvider: pschema.BaseProviderSpec{Name: "trestle", Version: "1.2.3"},
		Parameter:    fmt.Appendf(nil, `{"local":{"path":%q}}`, path),
	}, spec.Parameterization)

	_, err := s.add(path)
	assert.Error(t, err, "one process serves one provider")
}

func TestStoredParameterGivesTheSamePackage(t *testing.T) {
	first := added(t, link(t, "acme"), "--provider-name", "other", "--include", "acme_thing,acme_typo")
	spec := first.schema()
	assert.Contains(t, warnings(first.Engine), `--include or --exclude names "acme_typo"`)

	t.Setenv("TRESTLE_CACHE_DIR", t.TempDir())
	second := start(t)
	response, err := second.load(spec.Name, spec.Version, spec.Parameterization.Parameter)
	require.NoError(t, err)
	assert.Equal(t, "other 0.0.0", response.Name+" "+response.Version)
	assert.Equal(t, spec, second.schema())
	assert.Contains(t, warnings(second.Engine), "acme_typo")
	assert.Equal(t, []string{"other:index/thing:Thing", "other:index/getThing:getThing"}, members(spec))
}

func TestLocalPackageKeepsTheVersionThatAStackKnows(t *testing.T) {
	stored := added(t, link(t, "acme_v2.1.0")).schema().Parameterization.Parameter
	s := start(t)
	response, err := s.load("acme", "0.0.0", stored)
	require.NoError(t, err)
	assert.Equal(t, "0.0.0", response.Version)
	assert.Equal(t, "0.0.0", s.schema().Version)
}

func TestCachedSchemaFollowsTheArguments(t *testing.T) {
	path := link(t, "acme")
	whole := added(t, path).schema()
	assert.Len(t, added(t, path, "--include", "acme_thing").schema().Resources, 1)
	assert.Equal(t, whole, added(t, path).schema())
}

func TestASchemaIsNotCachedForTheBuildThatReplacesItsBinary(t *testing.T) {
	path := link(t, "acme")
	first := added(t, path)
	other := filepath.Join(t.TempDir(), "other")
	require.NoError(t, os.WriteFile(other, []byte("another build"), 0o700))
	build, err := os.Readlink(path)
	require.NoError(t, err)
	point := func(target string) {
		require.NoError(t, os.Remove(path))
		require.NoError(t, os.Symlink(target, path))
	}
	cached := func() []os.FileInfo {
		paths, err := filepath.Glob(filepath.Join(os.Getenv("TRESTLE_CACHE_DIR"), "schemas", "*"))
		require.NoError(t, err)
		require.Len(t, paths, 2)
		stats := make([]os.FileInfo, len(paths))
		for i, path := range paths {
			stats[i], err = os.Stat(path)
			require.NoError(t, err)
		}
		return stats
	}

	point(other)
	first.schema()
	before := cached()
	point(build)
	added(t, path).schema()
	assert.True(t, slices.EqualFunc(before, cached(), os.SameFile), "the entry belongs to the build that was opened")
}

func TestEveryKindOfMemberHasAToken(t *testing.T) {
	assert.Equal(t, []string{
		"testprovider:index/purgeAction:PurgeAction", "testprovider:index/worker:Worker",
		"testprovider:index/cacheKey:cacheKey", "testprovider:index/openToken:openToken",
	}, members(added(t, link(t, "testprovider"), "--exclude", "testprovider_variable").schema()))
}

func TestExplain(t *testing.T) {
	inputs := filepath.Join(t.TempDir(), "inputs.json")
	require.NoError(t, os.WriteFile(inputs, []byte(`{"namePrefix": "p-", "passwordWo": "hush-hush"}`), 0o600))
	plugin := New("", "1.2.3")
	defer plugin.Close()
	var out bytes.Buffer
	assert.ErrorContains(t, plugin.Explain(t.Context(), []string{"acme:index/thing:Thing", inputs}, &out, &out), "usage: explain --provider PATH")
	require.NoError(t, plugin.Explain(t.Context(), []string{"--provider", link(t, "acme"), "--json", "acme:index/thing:Thing", inputs}, &out, &out))
	var explained struct{ Config map[string]any }
	require.NoError(t, json.Unmarshal(out.Bytes(), &explained))
	assert.Equal(t, "p-", explained.Config["name_prefix"])
	assert.NotContains(t, out.String(), "hush-hush")
}

func TestRegistryWarningsAreWarnings(t *testing.T) {
	// A provider in this folder comes only from there, so no host is asked.
	home := t.TempDir()
	folder := filepath.Join(home, ".terraform.d", "plugins", "example.invalid", "x", "acme", "1.0.0", runtime.GOOS+"_"+runtime.GOARCH)
	require.NoError(t, os.MkdirAll(folder, 0o700))
	require.NoError(t, os.Rename(link(t, "acme"), filepath.Join(folder, "terraform-provider-acme")))
	t.Setenv("HOME", home)
	t.Setenv("TF_CLI_CONFIG_FILE", filepath.Join(home, "typo"))
	assert.Contains(t, warnings(added(t, "example.invalid/x/acme").Engine), "The CLI config file")
}
