//go:build live

package registry_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/anyprovider/registry"
	"github.com/trestle-iac/trestle/internal/anyprovider/registry/registrytest"
	"github.com/trestle-iac/trestle/internal/testing/livetest"
)

var installedByTofu = regexp.MustCompile(`- Installed \S+ v(\S+) `)

// tofu runs a command in a new module that needs the fixture's provider. It returns the version installed, if any.
func (f *fixture) tofu(constraint string, args ...string) (version, output string) {
	cmd := exec.CommandContext(f.t.Context(), livetest.Tool(f.t, "tofu"), args...)
	cmd.Dir = f.t.TempDir()
	f.module = cmd.Dir
	if lock, err := os.ReadFile(filepath.Join(f.home, registry.LockFileName)); err == nil {
		require.NoError(f.t, os.WriteFile(filepath.Join(cmd.Dir, registry.LockFileName), lock, 0o600))
	}
	cmd.Env = append(livetest.Environ(f.t), "HOME="+f.home, "SSL_CERT_FILE="+f.CertFile, "TF_CLI_ARGS=-no-color")
	for _, name := range []string{"TF_CLI_CONFIG_FILE", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_DATA_DIRS"} {
		cmd.Env = append(cmd.Env, name+"="+os.Getenv(name))
	}
	module := fmt.Sprintf("terraform {\nrequired_providers {\ntoy = { source = %q, version = %q }\n}\n}\n", f.source, constraint)
	require.NoError(f.t, os.WriteFile(filepath.Join(cmd.Dir, "main.tf"), []byte(module), 0o600))
	printed, err := cmd.CombinedOutput()
	if match := installedByTofu.FindSubmatch(printed); err == nil && match != nil {
		version = string(match[1])
	}
	return version, string(printed)
}

// agrees checks that tofu and Trestle install the same version, or both none, and returns what tofu printed.
func (f *fixture) agrees(constraint, want string) string {
	f.t.Helper()
	version, output := f.tofu(constraint, "init")
	require.Equal(f.t, want, version, "%q: %s", constraint, output)
	f.cache = f.t.TempDir()
	if want == "" {
		f.fails(constraint, "")
	} else {
		f.installs(constraint, want)
	}
	return output
}

func TestLiveConstraintsSelectWhatTofuSelects(t *testing.T) {
	f := newFixture(t)
	f.publish(published...)
	for constraint, want := range selections {
		switch want {
		case invalid:
			require.Contains(t, f.agrees(constraint, ""), "Invalid version constraint")
		case none:
			require.Contains(t, f.agrees(constraint, ""), "Failed to resolve provider packages")
		default:
			require.Contains(t, f.agrees(constraint, want), f.Key.PrimaryKey.KeyIdString())
		}
	}
}

func TestLiveTofuTrustsTheSameReleases(t *testing.T) {
	f := newFixture(t)
	f.publishWithExpiredKey()
	f.agrees("1.0.0", "1.0.0")
	f.Edit(f.publish("1.1.0").Archive, to(string(toy(t, "6.6.6"))))
	require.Contains(t, f.agrees("1.1.0", ""), "checksum")
	f.Edit(f.publish("1.2.0").Checksums, func(list []byte) []byte { return append(list, '\n') })
	require.Contains(t, f.agrees("1.2.0", ""), "signature")
	f.describe(f.publish("1.3.0"), "signing_keys", nil)
	f.agrees("1.3.0", "")
}

func TestLiveTofuSendsTheSameCredentials(t *testing.T) {
	f := newFixture(t)
	f.publish("1.0.0")
	f.requireToken("right")
	f.agrees("1.0.0", "")
	f.write(".terraform.d/credentials.tfrc.json", fmt.Sprintf(`{"credentials": {%q: {"token": "right"}}}`, f.Host))
	f.agrees("1.0.0", "1.0.0")
	t.Setenv("TF_CLI_CONFIG_FILE", f.write("only.conf", ""))
	f.agrees("1.0.0", "")
}

func TestLiveTofuFindsTheSameFiles(t *testing.T) {
	for _, file := range []string{".tofurc", ".terraformrc", ".terraform.d/a.tfrc", "config/opentofu/tofurc", "config/opentofu/a.tfrc"} {
		f := newFixture(t)
		t.Setenv("XDG_CONFIG_HOME", filepath.Join(f.home, "config"))
		f.write(file, installation("filesystem_mirror { path = %q }", f.fillMirror("mirror")))
		f.agrees("~> 1.0", "1.1.0")
	}
	for _, dir := range []string{".terraform.d/plugins", "data/opentofu/plugins", "data/terraform/plugins"} {
		f := newFixture(t)
		t.Setenv("XDG_DATA_HOME", filepath.Join(f.home, "data"))
		f.publish("1.2.0")
		f.fillMirror(dir)
		f.agrees("~> 1.0", "1.1.0")
	}
}

func TestLiveTofuUsesTheSameMirrors(t *testing.T) {
	f := newFixture(t)
	f.source = mirrored
	f.publish("1.0.0", "1.2.0", "2.0.0")
	f.write(".terraformrc", f.mirrorConfig())
	require.Contains(t, f.agrees("~> 1.0", "1.2.0"), "verified checksum")

	dir := f.fillMirror("mirror")
	f.write(".tofurc", installation("filesystem_mirror { path = %q }\nnetwork_mirror { url = %q }", dir, f.MirrorURL))
	for constraint, want := range map[string]string{"1.0.0": "1.0.0", "< 1.2": "1.1.0", "~> 1.0": "1.2.0"} {
		f.agrees(constraint, want)
	}
	for filter, served := range filters {
		f.write(".tofurc", installation("filesystem_mirror {\npath = %q\n%s\n}", dir, filter))
		f.agrees("~> 1.0", map[bool]string{true: "1.1.0"}[served])
	}
}

func TestLiveTofuFindsTheSameLooseNames(t *testing.T) {
	for _, name := range looseNames {
		f := newFixture(t)
		f.fillLooseMirror(name)
		f.agrees("0.2.0", "0.2.0")
	}
}

func TestLiveTofuDownloadsTheSameWay(t *testing.T) {
	for name, serve := range awkwardMirrors {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.source = mirrored
			f.write(".tofurc", f.mirrorConfig())
			serve(f)
			f.agrees("1.0.0", "1.0.0")
		})
	}
}

func TestLiveTofuAcceptsOurLocks(t *testing.T) {
	for name, use := range lockedSources {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			use(f, "1.0.0", withFolders(t))
			f.relock("~> 1.0")
			use(f, "1.1.0", toy(t, "1.1.0"))
			version, output := f.tofu("~> 1.0", "init", "-lockfile=readonly")
			require.Equal(t, "1.0.0", version, output)

			use(f, "1.0.0", toy(t, "6.6.6"))
			require.Contains(t, f.agrees("~> 1.0", ""), "checksums")
		})
	}
}

func TestLiveTofusLocksAreHonoured(t *testing.T) {
	for name, use := range lockedSources {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			use(f, "1.0.0", withFolders(t))
			_, output := f.tofu("~> 1.0", "init")
			lock, err := os.ReadFile(filepath.Join(f.module, registry.LockFileName))
			require.NoError(t, err, output)
			locks, err := registry.ReadLocks(f.write(registry.LockFileName, string(lock)))
			require.NoError(t, err)
			_, theirs, _ := strings.Cut(string(lock), "\n")
			_, ours, _ := strings.Cut(string(locks.Bytes()), "\n")
			require.Equal(t, theirs, ours)

			use(f, "1.1.0", toy(t, "1.1.0"))
			f.installs("~> 1.0", "1.0.0")
			use(f, "1.0.0", toy(t, "6.6.6"))
			f.cache = t.TempDir()
			f.fails("~> 1.0", "does not list")
		})
	}
}

func TestLiveMirrorMadeByTofu(t *testing.T) {
	f := newFixture(t)
	f.publish("1.0.0")
	dir := filepath.Join(f.home, "mirror")
	_, output := f.tofu("1.0.0", "providers", "mirror", dir)
	require.DirExists(t, dir, output)
	f.Close()
	f.write(".tofurc", installation("filesystem_mirror { path = %q }", dir))
	f.installs("~> 1.0", "1.0.0")
}

func TestLivePulumiPinsAndRunsOffline(t *testing.T) {
	plugin := livetest.Build(t, "cmd/pulumi-resource-trestle")
	binary := livetest.ProviderBinary(t, "random")
	program, err := os.ReadFile(binary)
	require.NoError(t, err)
	_, version, _ := strings.Cut(filepath.Base(binary), "_v")

	server := registrytest.New(t)
	source := server.Host + "/hashicorp/random"
	server.Publish("hashicorp/random", version, registrytest.Zip(t, map[string]string{filepath.Base(binary): string(program)}))
	server.Publish("hashicorp/random", "4.0.0", []byte("outside the constraint"))

	p := livetest.NewProject(t, "SSL_CERT_FILE="+server.CertFile, "TRESTLE_CACHE_DIR="+t.TempDir())
	result := p.Run("package", "get-schema", plugin, source, "~> 3.6")
	require.Contains(t, result.Stderr, "signed by key")
	require.NotContains(t, result.Stderr, "[DEBUG]")
	var schema struct {
		Name, Version    string
		Parameterization struct{ Parameter []byte }
	}
	require.NoError(t, json.Unmarshal([]byte(result.Stdout), &schema))
	require.Equal(t, "random@"+version, schema.Name+"@"+schema.Version)
	require.JSONEq(t, fmt.Sprintf(`{"remote":{"url":%q,"version":%q}}`, source, version), string(schema.Parameterization.Parameter))

	p.Plugin("trestle", plugin)
	p.AddPackage(plugin, source, "~> 3.6")
	server.Publish("hashicorp/random", "3.99.0", []byte("published after the pin"))
	p.Program(`{resources: {pet: {type: "random:index/pet:Pet", properties: {length: 3}}}, outputs: {name: "${pet.id}"}}`)
	asked := server.Requests()
	p.Up().Require(t, livetest.Changes{"pet": "create"})
	require.Equal(t, asked, server.Requests())
	require.Len(t, strings.Split(p.Outputs()["name"].(string), "-"), 3)

	server.Close()
	p.Preview().Require(t, nil)
	p.Destroy().Require(t, livetest.Changes{"pet": "delete"})
}

func TestLivePulumiShowsThatAProviderIsNotVerified(t *testing.T) {
	plugin, binary := livetest.Build(t, "cmd/pulumi-resource-trestle"), livetest.ProviderBinary(t, "random")
	program, err := os.ReadFile(binary)
	require.NoError(t, err)
	server := registrytest.New(t)
	r := server.Publish("hashicorp/random", "1.0.0", registrytest.Zip(t, map[string]string{filepath.Base(binary): string(program)}))
	server.Edit(r.MirrorEntry, to(fmt.Sprintf(`{"archives":{%q:{"url":%q}}}`, registrytest.Platform, r.Archive)))
	config := filepath.Join(t.TempDir(), "tofurc")
	require.NoError(t, os.WriteFile(config, []byte(installation("network_mirror { url = %q }", server.MirrorURL)), 0o600))

	p := livetest.NewProject(t, "SSL_CERT_FILE="+server.CertFile, "TRESTLE_CACHE_DIR="+t.TempDir(), "TF_CLI_CONFIG_FILE="+config)
	require.Regexp(t, "warning: .*random is not verified", p.Run("package", "get-schema", plugin, server.Host+"/hashicorp/random").Stderr)
}
