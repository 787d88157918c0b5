package anyprovider

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/anyprovider/registry"
)

func write(t *testing.T, path, text string) string {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o700))
	return path
}

// enterProject makes a project with those packages, and moves to a folder inside it, as if that held its program.
func enterProject(t *testing.T, packages string) (folder string) {
	folder = t.TempDir()
	write(t, filepath.Join(folder, "Pulumi.yaml"), "name: p\nruntime: yaml\n# Kept.\npackages:\n"+packages)
	t.Chdir(filepath.Dir(write(t, filepath.Join(folder, "program", "Main.yaml"), "")))
	return folder
}

// useMirror makes a filesystem mirror the only source, with a folder for each version of example.invalid/x/acme.
func useMirror(t *testing.T, versions ...string) {
	mirror := t.TempDir()
	for _, version := range versions {
		folder := filepath.Join(mirror, "example.invalid/x/acme", version, runtime.GOOS+"_"+runtime.GOARCH)
		write(t, filepath.Join(folder, "README"), version)
		require.NoError(t, os.Rename(link(t, "acme"), filepath.Join(folder, "terraform-provider-acme")))
	}
	t.Setenv("TF_CLI_CONFIG_FILE", write(t, filepath.Join(mirror, "rc"), fmt.Sprintf("provider_installation { filesystem_mirror { path = %q } }", mirror)))
}

func storedRemote(version string) []byte {
	return fmt.Appendf(nil, `{"remote":{"url":"example.invalid/x/acme","version":%q}}`, version)
}

func sdkJSON(plugin, pluginVersion, version string) string {
	return fmt.Sprintf(`{"name": %q, "version": %q, "parameterization": {"name": "acme", "value": %q}}`,
		plugin, pluginVersion, base64.StdEncoding.EncodeToString(storedRemote(version)))
}

func lock(t *testing.T, options registry.LockOptions) (locks registry.Locks, said string) {
	var lines []string
	say := func(line string) { lines = append(lines, line) }
	require.NoError(t, Lock(t.Context(), ".", options, say, say))
	locks, err := registry.ReadLocks(findProject(".").lockFile())
	require.NoError(t, err)
	return locks, strings.Join(lines, "\n")
}

func TestLockFixesWhatThePluginRuns(t *testing.T) {
	useMirror(t, "1.0.0", "1.1.0", "2.0.0")
	folder := enterProject(t, `
  acme: {source: trestle, version: 1.2.3, parameters: [example.invalid/x/acme, "~> 1.0", --include, acme_thing]}
  mine: {source: trestle, parameters: [./terraform-provider-mine]}
  other: {source: other, parameters: [--not-ours]}
`)
	write(t, filepath.Join(folder, "sdks/acme/acme-1.0.0.yaml"), sdkJSON("trestle", "1.2.3", "1.0.0"))
	foreign := registry.Lock{Version: "9.0.0", Constraints: ">= 9.0.0"}
	require.NoError(t, registry.Locks{"example.invalid/x/foreign": foreign}.Write(filepath.Join(folder, registry.LockFileName)))

	locks, said := lock(t, registry.LockOptions{})
	require.Equal(t, "1.0.0", locks["example.invalid/x/acme"].Version, "the version that the SDK has")
	require.Equal(t, foreign, locks["example.invalid/x/foreign"])
	require.Contains(t, said, "The package mine is given by a path")
	require.NotContains(t, said, "pulumi install")
	require.Equal(t, "1.0.0", added(t, "example.invalid/x/acme").schema().Version)
	_, err := start(t).add("example.invalid/x/acme", "2.0.0")
	require.ErrorContains(t, err, `to 1.0.0, which does not meet "2.0.0"`)

	locks, said = lock(t, registry.LockOptions{Upgrade: true})
	require.Equal(t, "1.1.0", locks["example.invalid/x/acme"].Version)
	require.Contains(t, said, "Run `pulumi install`")
	old := start(t)
	response, err := old.load("acme", "1.0.0", storedRemote("1.0.0"))
	require.NoError(t, err)
	require.Equal(t, "1.1.0", response.Version)
	require.Contains(t, warnings(old.Engine), "runs in place of 1.0.0")
}

func TestLockThatFailsWritesNothing(t *testing.T) {
	useMirror(t, "1.0.0", "2.0.0")
	for packages, want := range map[string]string{
		"  a: {source: trestle, parameters: [example.invalid/x/acme]}\n  b: {source: trestle, parameters: [example.invalid/x/typo]}": "no such provider",
		"  a: {source: trestle, parameters: [example.invalid/x/acme, '1']}\n" +
			"  b: {source: trestle, parameters: [example.invalid/x/acme, '2']}": `meets "1, 2"`,
		"  a: {source: trestle, parameters: [x, --typo]}": "package a: unknown flag: --typo",
	} {
		folder := enterProject(t, packages)
		require.ErrorContains(t, Lock(t.Context(), ".", registry.LockOptions{}, func(string) {}, func(string) {}), want)
		require.NoFileExists(t, filepath.Join(folder, registry.LockFileName))
	}
	require.ErrorContains(t, Lock(t.Context(), t.TempDir(), registry.LockOptions{}, nil, nil), "there is no Pulumi.yaml")
}

func TestDownloadURLReachesTheSchemaAndTheProject(t *testing.T) {
	defer func(usual string) { DownloadURL = usual }(DownloadURL)
	DownloadURL = "https://example.invalid/v${VERSION}"
	useMirror(t, "1.0.0")
	folder := enterProject(t, "  acme: {source: trestle, version: 1.2.3, parameters: [example.invalid/x/acme]}")
	require.Equal(t, DownloadURL, added(t, "example.invalid/x/acme").schema().PluginDownloadURL)
	require.Contains(t, New("pulumi-resource-trestle", "1.2.3").Help(), "trestle@1.2.3 --server '"+DownloadURL+"'")
	require.NotContains(t, New("pulumi-resource-terraform-provider", "1.2.3").Help(), DownloadURL)

	lock(t, registry.LockOptions{})
	text, err := os.ReadFile(filepath.Join(folder, "Pulumi.yaml"))
	require.NoError(t, err)
	require.Contains(t, string(text), DownloadURL)
	require.Contains(t, string(text), "# Kept.")
}

func TestUnderAnotherNameThePluginHasTheProjectsVersion(t *testing.T) {
	const path = "bin/pulumi-resource-terraform-provider"
	enterProject(t, "  a: {source: terraform-provider, version: 0.14.0, parameters: [a]}\n  b: {source: pulumi/terraform-provider, version: 0.9.0, parameters: [b]}")
	require.Equal(t, "0.14.0", New(path, "0.1.0").base.Version)
	require.Equal(t, "0.1.0", New("bin/pulumi-resource-trestle", "0.1.0").base.Version)

	metadata := sdkJSON("terraform-provider", "1.0.2", "3.0.0")
	for file, text := range map[string]string{
		"sdks/acme/acme-3.0.0.yaml":                metadata,
		"sdks/acme/package.json":                   `{"name": "@pulumi/acme", "version": "3.0.0", "pulumi": ` + metadata + "}",
		"sdks/acme/pulumi_acme/pulumi-plugin.json": metadata,
	} {
		write(t, filepath.Join(enterProject(t, "  {}"), file), text)
		require.Equal(t, "1.0.2", New(path, "0.1.0").base.Version, file)
	}
}

func TestProviderGivenByPathIsFoundElsewhere(t *testing.T) {
	stored := []byte(`{"local":{"path":"/gone/terraform-provider-acme_v2.1.0"}}`)
	same, newer, bare := link(t, "acme_v2.1.0_x5"), link(t, "acme_v3.0.0"), link(t, "acme")
	declared := func(parameters string) string { return "  acme: {source: trestle, parameters: [" + parameters + "]}" }
	folders := func(paths ...string) string {
		for i, path := range paths {
			paths[i] = filepath.Dir(path)
		}
		return strings.Join(paths, string(filepath.ListSeparator))
	}
	for name, c := range map[string]struct{ packages, variable, want, err string }{
		"nowhere":                  {err: "Set TRESTLE_PROVIDER_PATH to the folder"},
		"the same version is best": {variable: folders(newer, bare, same), want: same},
		"a file":                   {variable: bare, want: bare},
		"another version":          {variable: folders(newer), err: "These are of other versions"},
		"another provider":         {variable: folders(link(t, "testprovider_v2.1.0")), err: "there is no Terraform provider at /gone/"},
		"Pulumi.yaml":              {packages: declared(same), want: same},
		"upgraded in Pulumi.yaml":  {packages: declared(newer), want: newer},
		"another package's":        {packages: declared(newer + ", --provider-name, next"), err: "there is no Terraform provider"},
	} {
		t.Run(name, func(t *testing.T) {
			enterProject(t, c.packages+"\n  other: other")
			t.Setenv(searchVariable, c.variable)
			param, err := parseValue(stored)
			require.NoError(t, err)
			file, err := param.locate(t.Context(), nil, nil)
			if c.err != "" {
				require.ErrorContains(t, err, c.err)
				return
			}
			require.NoError(t, err)
			require.Equal(t, executable{path: c.want, name: "acme", version: "2.1.0"}, file)
			require.Equal(t, "/gone/terraform-provider-acme_v2.1.0", param.Local.Path, "SDKs and stacks stay alike on every machine")
		})
	}
}
