package tfgen

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	sdkschema "github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim/sdkv2"
	"github.com/trestle-iac/trestle/testprovider"
)

func generateInto(folder string, provider info.Provider, args ...string) error {
	return run(provider.Name, provider.Version, &provider, append(args, "--out", folder), io.Discard, io.Discard)
}

// generated runs the command in a new folder, and returns that.
func generated(t *testing.T, provider info.Provider, args ...string) string {
	t.Helper()
	folder := t.TempDir()
	require.NoError(t, generateInto(folder, provider, args...))
	return folder
}

func readTree(t *testing.T, folder string) map[string]string {
	t.Helper()
	files := map[string]string{}
	require.NoError(t, fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(folder, name))
		files[name] = string(data)
		return err
	}))
	return files
}

func TestOutputIsTheSameOnEveryRun(t *testing.T) {
	for target, file := range map[string]string{
		"schema": "schema.json", "nodejs": "worker.ts", "python": "pulumi_testprovider/worker.py", "go": "testprovider/worker.go",
	} {
		first := readTree(t, generated(t, testprovider.Info(), target))
		assert.Contains(t, first[file], "Worker", target)
		for range 3 {
			assert.Equal(t, first, readTree(t, generated(t, testprovider.Info(), target, "--skip-examples", "-v", "3")), target)
		}
	}
}

// withAwkwardText is the test provider, with text that would end a comment or string wherever text can be given.
func withAwkwardText() info.Provider {
	const text = "a */ ESCAPED \"\"\" ESCAPED \\\"\"\"\" ESCAPED\rESCAPED \\N \x00 \uFEFF {{% ref ESCAPED %}}\nESCAPED \""
	field := func() *sdkschema.Schema {
		return &sdkschema.Schema{Type: sdkschema.TypeString, Optional: true, Description: text, Deprecated: text + `\`}
	}
	resource := func() *sdkschema.Resource {
		block := &sdkschema.Schema{Type: sdkschema.TypeList, Optional: true, Elem: &sdkschema.Resource{Schema: map[string]*sdkschema.Schema{"b": field()}}}
		return &sdkschema.Resource{Description: text, DeprecationMessage: text, Schema: map[string]*sdkschema.Schema{"a": field(), "block": block}}
	}
	provider := testprovider.SDKInfo()
	provider.P = sdkv2.NewProvider(&sdkschema.Provider{
		Schema:         map[string]*sdkschema.Schema{"a": field()},
		ResourcesMap:   map[string]*sdkschema.Resource{"testprovider_distribution": resource()},
		DataSourcesMap: map[string]*sdkschema.Resource{"testprovider_distribution": resource()},
	})
	return provider
}

func TestTextStaysTextInEverySDK(t *testing.T) {
	const quoted = `"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'`
	for _, c := range []struct{ language, extension, text string }{
		{"nodejs", ".ts", `(?s:/\*.*?\*/)|//.*|` + quoted},
		{"python", ".py", `(?s:"""(?:[^\\]|\\.)*?""")|#.*|` + quoted},
		{"go", ".go", `//[^\r\n]*|` + quoted},
	} {
		seen := 0
		for name, source := range readTree(t, generated(t, withAwkwardText(), c.language)) {
			if filepath.Ext(name) == c.extension {
				seen += strings.Count(source, "ESCAPED")
				assert.NotContains(t, regexp.MustCompile(c.text).ReplaceAllString(source, ""), "ESCAPED", name)
			}
		}
		assert.Positive(t, seen, c.language)
	}
}

func TestOverlaysAreKeptAndStaleFilesRemoved(t *testing.T) {
	for _, c := range []struct{ language, overlay, index, stale string }{
		{"nodejs", "extra.ts", "index.ts", "worker.ts"},
		{"python", "pulumi_testprovider/extra.py", "pulumi_testprovider/__init__.py", "pulumi_testprovider/worker.py"},
		{"go", "extra.go", "", "testprovider/worker.go"},
	} {
		folder := generated(t, testprovider.Info(), c.language)
		provider := testprovider.SDKInfo()
		overlay := &info.Overlay{DestFiles: []string{filepath.Base(c.overlay)}}
		provider.JavaScript, provider.Python, provider.Golang = &info.JavaScript{Overlay: overlay}, &info.Python{Overlay: overlay}, &info.Golang{Overlay: overlay}
		require.ErrorContains(t, generateInto(folder, provider, c.language), "the overlay extra.")
		require.FileExists(t, filepath.Join(folder, c.stale))

		require.NoError(t, writeFiles(folder, map[string][]byte{c.overlay: []byte("by hand"), "NOTES.md": []byte("mine")}))
		require.NoError(t, generateInto(folder, provider, c.language))
		files := readTree(t, folder)
		assert.Equal(t, "by hand", files[c.overlay])
		assert.Equal(t, "mine", files["NOTES.md"])
		assert.NotContains(t, files, c.stale)
		if c.index != "" {
			assert.Contains(t, files[c.index], "extra")
		}
	}
}

func TestOverlayMayNotReplaceAGeneratedFile(t *testing.T) {
	provider := testprovider.SDKInfo()
	folder := generated(t, provider, "nodejs")
	provider.JavaScript = &info.JavaScript{Overlay: &info.Overlay{DestFiles: []string{"provider.ts"}}}
	assert.ErrorContains(t, generateInto(folder, provider, "nodejs"), "provider.ts")
}

func TestSchemaWritesTheMetadataFile(t *testing.T) {
	provider := testprovider.SDKInfo()
	provider.MetadataInfo = info.NewProviderMetadata(nil)
	provider.MustApplyAutoAliases()
	assert.Contains(t, readTree(t, generated(t, provider, "schema"))["bridge-metadata.json"], "testprovider:index/distribution:Distribution")
}

func TestOtherLanguagesGoThroughTheCLI(t *testing.T) {
	bin := t.TempDir()
	t.Setenv("PATH", bin)
	assert.ErrorContains(t, generateInto(t.TempDir(), testprovider.SDKInfo(), "dotnet"), "needs the Pulumi CLI and pulumi-language-dotnet")
	if runtime.GOOS == "windows" {
		return
	}

	const script = "#!/bin/sh\nPATH=/usr/bin:/bin\n[ $5 = java ] || { echo no such language; exit 1; }\nmkdir -p $7/$5 && cp \"$3\" $7/$5/\n"
	require.NoError(t, os.WriteFile(filepath.Join(bin, "pulumi"), []byte(script), 0o700))
	assert.ErrorContains(t, generateInto(t.TempDir(), testprovider.SDKInfo(), "dotnet"), "no such language")
	assert.Equal(t, readTree(t, generated(t, testprovider.SDKInfo(), "schema")), readTree(t, generated(t, testprovider.SDKInfo(), "java")))
}

func TestBadCommandsAndSchemasWriteNothing(t *testing.T) {
	unbindable, invalid := testprovider.SDKInfo(), testprovider.SDKInfo()
	unbindable.ExtraTypes = map[string]schema.ComplexTypeSpec{
		"testprovider:index/A:A": {ObjectTypeSpec: schema.ObjectTypeSpec{Type: "object", Required: []string{"gone"}}},
	}
	invalid.P = sdkv2.NewProvider(&sdkschema.Provider{Schema: map[string]*sdkschema.Schema{"region": {Type: sdkschema.TypeString}}})
	for _, c := range []struct {
		provider info.Provider
		args     []string
		want     string
	}{
		{testprovider.SDKInfo(), nil, "usage: pulumi-tfgen-testprovider"},
		{testprovider.SDKInfo(), []string{"cobol"}, "cobol"},
		{testprovider.SDKInfo(), []string{"go", "--fast"}, "--fast"},
		{unbindable, []string{"schema"}, `unknown required property "gone"`},
		{invalid, []string{"schema"}, "own schema is invalid: region"},
	} {
		folder := t.TempDir()
		assert.ErrorContains(t, generateInto(folder, c.provider, c.args...), c.want)
		assert.Empty(t, readTree(t, folder))
	}
}

func TestSchemaMayReferToAnotherPackage(t *testing.T) {
	const ref = "/other/v1.0.0/schema.json#/types/other:index:Comment"
	provider := testprovider.SDKInfo()
	provider.Resources["testprovider_distribution"].Fields = map[string]*info.Schema{"comment": {Type: ref}}
	assert.Contains(t, readTree(t, generated(t, provider, "schema"))["schema.json"], ref)
}
