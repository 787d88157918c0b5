//go:build live

package live

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"text/template"

	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"

	"github.com/trestle-iac/trestle/internal/anyprovider/registry/registrytest"
	"github.com/trestle-iac/trestle/internal/testing/livetest"
)

const releaseVersion = "1.2.3"

// serveRelease serves the plugin's archive for this platform, with the name and the linker's flags that
// .goreleaser.yaml gives it, and returns the download URL.
func serveRelease(t *testing.T) string {
	var config struct {
		Builds []struct {
			Main, Binary string
			Ldflags      []string
		}
		Archives []struct {
			Name    string `yaml:"name_template"`
			Formats []string
		}
	}
	text, err := os.ReadFile(filepath.Join(livetest.Root(), ".goreleaser.yaml"))
	require.NoError(t, err)
	require.NoError(t, yaml.Unmarshal(text, &config))
	build, archive := config.Builds[0], config.Archives[0]

	served := t.TempDir()
	server := httptest.NewServer(http.FileServer(http.Dir(served)))
	t.Cleanup(server.Close)
	fill := func(text string) string {
		var filled strings.Builder
		require.NoError(t, template.Must(template.New("").Parse(text)).Execute(&filled, map[string]any{
			"Version": releaseVersion, "Os": runtime.GOOS, "Arch": runtime.GOARCH, "Env": map[string]string{"DOWNLOAD_URL": server.URL},
		}))
		return filled.String()
	}
	contents := t.TempDir()
	livetest.Run(t, exec.Command("go", "build", "-C", livetest.Root(), "-ldflags", fill(strings.Join(build.Ldflags, " ")),
		"-o", filepath.Join(contents, build.Binary), build.Main))

	file, err := os.Create(filepath.Join(served, fill(archive.Name)+"."+archive.Formats[0]))
	require.NoError(t, err)
	compressed, err := gzip.NewWriterLevel(file, gzip.NoCompression)
	require.NoError(t, err)
	packed := tar.NewWriter(compressed)
	require.NoError(t, errors.Join(packed.AddFS(os.DirFS(contents)), packed.Close(), compressed.Close(), file.Close()))
	return server.URL
}

// handOver moves to a copy of the project on a machine that has nothing but the backend. It returns Trestle's cache.
func handOver(t *testing.T, p *livetest.Project) (cache string) {
	clone, cache := t.TempDir(), t.TempDir()
	require.NoError(t, os.CopyFS(clone, os.DirFS(p.Dir)))
	require.NoError(t, errors.Join(os.RemoveAll(p.Dir), os.RemoveAll(filepath.Join(clone, "sdks"))))
	p.Dir, p.Env = clone, append(p.Env, "PULUMI_HOME="+t.TempDir(), "HOME="+t.TempDir(), "TRESTLE_CACHE_DIR="+cache, "PULUMI_STACK=test")
	return cache
}

func TestLiveHandOver(t *testing.T) {
	t.Parallel()
	url := serveRelease(t)
	add := []string{"package", "add", "trestle@" + releaseVersion, "--server", url, "--"}
	binary := livetest.ProviderBinary(t, "random")
	program, err := os.ReadFile(binary)
	require.NoError(t, err)
	quiet := func(t *testing.T, result livetest.Result) livetest.Result {
		t.Helper()
		require.NotContains(t, result.Stdout+result.Stderr, "warning")
		return result
	}

	t.Run("from a mirror", func(t *testing.T) {
		mirror := registrytest.New(t)
		publish := func(version string, program []byte) {
			mirror.Publish("hashicorp/random", version, registrytest.Zip(t, map[string]string{"terraform-provider-random": string(program)}))
		}
		publish("3.1.0", program)
		config := filepath.Join(t.TempDir(), "tofurc")
		require.NoError(t, os.WriteFile(config, fmt.Appendf(nil, "provider_installation { network_mirror { url = %q } }", mirror.MirrorURL), 0o600))
		p := livetest.NewProject(t, "SSL_CERT_FILE="+mirror.CertFile, "TF_CLI_CONFIG_FILE="+config)
		lock := func(flags ...string) {
			cmd := exec.Command(livetest.Build(t, "cmd/trestle"), append([]string{"lock"}, flags...)...)
			cmd.Dir, cmd.Env = p.Dir, p.Env
			require.Contains(t, livetest.Run(t, cmd), "Wrote ")
		}
		quiet(t, p.Run(append(add, "hashicorp/random", "~> 3.1")...))
		lock()
		p.Program(`resources: {pet: {type: "random:Pet"}}`)
		p.Up().Require(t, livetest.Changes{"pet": "create"})

		// The mirror vouches for a package with one changed byte, so only the lock can refuse it.
		changed := slices.Clone(program)
		changed[len(changed)-1] ^= 1
		publish("3.1.0", changed)
		publish("3.2.0", program)
		cache := handOver(t, p)
		_, err := p.Try("install")
		require.ErrorContains(t, err, ".terraform.lock.hcl does not list")

		publish("3.1.0", program)
		quiet(t, p.Run("install"))
		require.FileExists(t, filepath.Join(p.Dir, "sdks/random/random-3.1.0.yaml"))
		quiet(t, p.Preview()).Require(t, nil)
		quiet(t, p.Refresh()).Require(t, nil)

		cached := filepath.Join(cache, "providers/registry.opentofu.org/hashicorp/random/3.1.0", registrytest.Platform, "terraform-provider-random")
		require.NoError(t, os.WriteFile(cached, changed, 0))
		_, err = p.Try("refresh", "--yes")
		require.ErrorContains(t, err, "has changed since it was installed: its checksum")

		lock("--upgrade")
		p.Run("install")
		p.Up().Require(t, nil)
		quiet(t, p.Destroy()).Require(t, livetest.Changes{"pet": "delete"})
	})

	t.Run("by path", func(t *testing.T) {
		first := filepath.Join(t.TempDir(), filepath.Base(binary))
		require.NoError(t, os.Symlink(binary, first))
		p := livetest.NewProject(t)
		p.Run(append(add, first)...)
		p.Program(`resources: {pet: {type: "random:Pet"}}`)
		p.Up().Require(t, livetest.Changes{"pet": "create"})

		require.NoError(t, os.Remove(first))
		handOver(t, p)
		_, err := p.Try("install")
		require.ErrorContains(t, err, "Set TRESTLE_PROVIDER_PATH")
		p.Env = append(p.Env, "TRESTLE_PROVIDER_PATH="+filepath.Dir(binary))
		quiet(t, p.Run("install"))
		quiet(t, p.Preview()).Require(t, nil)
		quiet(t, p.Refresh()).Require(t, nil)

		// The other way is to correct the path in Pulumi.yaml. The stack still has the old one.
		p.Env = append(p.Env, "TRESTLE_PROVIDER_PATH=")
		project := filepath.Join(p.Dir, "Pulumi.yaml")
		require.NoError(t, os.WriteFile(project, bytes.ReplaceAll(readFile(t, project), []byte(first), []byte(binary)), 0o600))
		quiet(t, p.Run("install"))
		require.NotContains(t, p.Preview().Changes, "pet")
		quiet(t, p.Destroy()).Require(t, livetest.Changes{"pet": "delete"})
	})
}

// Pulumi's YAML host does not find the default provider of a parameterised package for a look-up.
func TestLiveLookUpWithAnExplicitProvider(t *testing.T) {
	t.Parallel()
	p := livetest.NewProject(t)
	p.AddPackage(livetest.Build(t, "cmd/pulumi-resource-trestle"), livetest.ProviderBinary(t, "random"))
	const id = "6b0f1a52-1111-2222-3333-444455556666"
	p.Program(`resources:
  random: {type: "pulumi:providers:random"}
  found: {type: "random:Uuid", get: {id: ` + id + `}, options: {provider: "${random}"}}`)
	p.Up()
	require.Equal(t, id, p.Resources()["found"].Outputs["result"])
	refreshed := p.Refresh("--run-program")
	require.NotContains(t, refreshed.Stdout+refreshed.Stderr, "warning")
}
