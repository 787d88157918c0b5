package registry_test

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ProtonMail/go-crypto/openpgp/packet"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/anyprovider/registry"
	"github.com/trestle-iac/trestle/internal/anyprovider/registry/registrytest"
)

// fixture is a user with an empty home, and a registry that has acme/toy.
type fixture struct {
	*registrytest.Server
	t           *testing.T
	home, cache string
	source      string
	maxBytes    int64
	stored      bool
	// module is the folder in which a live test last ran tofu.
	module   string //nolint:unused // Only with the tag live.
	progress []string
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{Server: registrytest.New(t), t: t, home: t.TempDir(), cache: t.TempDir()}
	f.source = f.Host + "/acme/toy"
	t.Setenv("HOME", f.home)
	t.Setenv("XDG_DATA_DIRS", filepath.Join(f.home, "share"))
	for _, name := range []string{
		"TF_CLI_CONFIG_FILE", "TERRAFORM_CONFIG", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "APPDATA", "NETRC",
		"PULUMI_DYNAMIC_TF_PLUGIN_CACHE_DIR", "TRESTLE_CACHE_DIR",
		"OPENTOFU_ENFORCE_GPG_VALIDATION", "OPENTOFU_ENFORCE_GPG_EXPIRATION",
	} {
		t.Setenv(name, "")
	}
	return f
}

func toy(t *testing.T, version string) []byte {
	return registrytest.Zip(t, map[string]string{"terraform-provider-toy_v" + version: "toy " + version, "docs/README": "hi"})
}

func (f *fixture) publish(versions ...string) (last registrytest.Release) {
	for _, version := range versions {
		last = f.Publish("acme/toy", version, toy(f.t, version))
	}
	return last
}

func (f *fixture) install(constraint string) (registry.Installed, error) {
	return registry.Install(f.t.Context(), f.request(constraint))
}

func (f *fixture) request(constraint string) registry.Request {
	return registry.Request{
		LockFile: filepath.Join(f.home, registry.LockFileName), Stored: f.stored,
		Source: f.source, Constraint: constraint, CacheDir: f.cache, Transport: f.Transport, MaxBytes: f.maxBytes,
		Progress: func(line string) { f.progress = append(f.progress, line) },
		Warn:     func(line string) { f.progress = append(f.progress, "warning: "+line) },
	}
}

func (f *fixture) installs(constraint, version string) registry.Installed {
	f.t.Helper()
	installed, err := f.install(constraint)
	require.NoError(f.t, err)
	require.Equal(f.t, version, installed.Version)
	content, err := os.ReadFile(installed.Path)
	require.NoError(f.t, err)
	require.Equal(f.t, "toy "+version, string(content))
	return installed
}

// fails also checks that the cache is still empty.
func (f *fixture) fails(constraint, want string) {
	f.t.Helper()
	_, err := f.install(constraint)
	require.ErrorContains(f.t, err, want)
	require.NotContains(f.t, err.Error(), "hunter2")
	require.Empty(f.t, names(f.t, f.cache))
}

func (f *fixture) said() string { return strings.Join(f.progress, "\n") }

// write makes a file in the home folder.
func (f *fixture) write(name, content string) string {
	path := filepath.Join(f.home, name)
	require.NoError(f.t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(f.t, os.WriteFile(path, []byte(content), 0o755))
	return path
}

// describe sets one member of a release's description.
func (f *fixture) describe(r registrytest.Release, name string, value any) {
	f.Edit(r.Description, func(data []byte) []byte {
		var description map[string]any
		require.NoError(f.t, json.Unmarshal(data, &description))
		description[name] = value
		data, err := json.Marshal(description)
		require.NoError(f.t, err)
		return data
	})
}

func names(t *testing.T, dir string) []string {
	found, err := fs.Glob(os.DirFS(dir), "*")
	require.NoError(t, err)
	return found
}

func to(content string) func([]byte) []byte { return func([]byte) []byte { return []byte(content) } }

func gone([]byte) []byte { return nil }

var (
	published = []string{"0.1.0", "0.2.0", "1.0.0", "1.2.0", "1.2.3", "1.3.0-beta.1", "1.3.0-beta.2", "1.10.0", "2.0.0", "2.1.0-rc1"}

	// selections is checked against tofu by TestLiveConstraintsSelectWhatTofuSelects.
	selections = map[string]string{
		"1": "1.0.0", "= 1.2": "1.2.0", " 1.2.3 ": "1.2.3", "9.9.9": none, "1.2.3+x": none, "1.0.0, 1.2.0": none,
		"~> 1": "1.10.0", "~> 0.1": "0.2.0", "~>1.2": "1.10.0", "~> 1.2.0": "1.2.3",
		"> 2": none, "> 1.10": "2.0.0", "<= 1": "1.0.0", ">= 1, < 2": "1.10.0", "!= 2": "1.10.0", "!= 2.1.0-rc1": "2.0.0",
		"1.3.0-beta.1": "1.3.0-beta.1", ">= 1.3.0-beta.1": "2.0.0", ">= 2.1.0-rc1": none, "~> 1.3.0-beta.1": none,
		"< 1.3.0-beta.2": "1.2.3", "1.3.0-beta.1, >= 1.0": "1.3.0-beta.1", "1.3.0-beta.1, ~> 1.2.0": "1.3.0-beta.1",
		"1.3.0-beta.1, ~> 1.3.0": none,
		"v1.2.3":                 invalid, "1.2.3.4": invalid, "^1.2": invalid, "1.x": invalid, "1.2.3,": invalid, ">= 1 < 2": invalid,
		"latest": invalid, ">=": invalid, "99999999999999999999": invalid,
	}
)

const none, invalid = "no version in", "is not a version constraint"

func TestConstraints(t *testing.T) {
	f := newFixture(t)
	f.publish(published...)
	f.installs("", "2.0.0")
	for constraint, want := range selections {
		if want == none || want == invalid {
			_, err := f.install(constraint)
			require.ErrorContains(t, err, want, constraint)
		} else {
			f.installs(constraint, want)
		}
	}
}

func TestVersionZeroAndLooseSpaces(t *testing.T) {
	f := newFixture(t)
	f.publish("0.0.0")
	f.installs("", "0.0.0")
	f.installs("0.0.0", "0.0.0")
	f.publish("1.0.0", "99999999999999999999.0.0")
	f.installs(">=\t 0.5 ,<  2", "1.0.0")
}

func TestInstallPinsAndThenNeedsNoNetwork(t *testing.T) {
	f := newFixture(t)
	f.publish("1.0.0", "1.1.0")
	first := f.installs("~> 1.0", "1.1.0")
	require.Equal(t, registry.Installed{
		Address: f.source, Type: "toy", Version: "1.1.0",
		Path: filepath.Join(f.cache, f.source, "1.1.0", registrytest.Platform, "terraform-provider-toy_v1.1.0"),
	}, first)
	require.Contains(t, f.said(), "(100%)")
	require.NotContains(t, f.said(), "warning")
	require.Contains(t, f.said(), "signed by key "+f.Key.PrimaryKey.KeyIdString())

	before := f.Requests()
	require.Equal(t, first, f.installs("1.1.0", "1.1.0"))
	require.Equal(t, before, f.Requests())

	require.NoError(t, os.Remove(first.Path))
	f.installs("1.1.0", "1.1.0")
	f.publish("1.2.0")
	f.installs("~> 1.0", "1.2.0")

	f.Close()
	f.installs("< 1.2", "1.1.0")
	require.Contains(t, f.said(), "warning: Using "+f.source+" 1.1.0 from the cache")
	_, err := f.install("1.0.0")
	require.ErrorContains(t, err, "connection refused")
}

func TestOnlyAnOutageFallsBackOnTheCache(t *testing.T) {
	f := newFixture(t)
	f.publish("1.0.0")
	f.installs("", "1.0.0")
	for _, path := range []string{"terraform.json", "versions"} {
		for status, served := range map[int]bool{http.StatusBadGateway: true, http.StatusForbidden: false} {
			f.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
				if !strings.HasSuffix(r.URL.Path, path) {
					return false
				}
				w.WriteHeader(status)
				return true
			})
			_, err := f.install("")
			require.Equal(t, served, err == nil, "%d from %s: %v", status, path, err)
		}
	}
}

func TestCacheFolder(t *testing.T) {
	f := newFixture(t)
	f.publish("1.0.0")
	f.cache = ""
	user, err := os.UserCacheDir()
	require.NoError(t, err)
	inside := func(dir string) {
		require.Equal(t, filepath.Join(dir, f.source, "1.0.0", registrytest.Platform), filepath.Dir(f.installs("", "1.0.0").Path))
	}
	inside(filepath.Join(user, "trestle", "providers"))
	t.Setenv("TRESTLE_CACHE_DIR", filepath.Join(f.home, "a"))
	inside(filepath.Join(f.home, "a", "providers"))
	t.Setenv("PULUMI_DYNAMIC_TF_PLUGIN_CACHE_DIR", filepath.Join(f.home, "b"))
	inside(filepath.Join(f.home, "b"))
}

func TestBadSources(t *testing.T) {
	f := newFixture(t)
	for _, source := range []string{"", "a/b/c/d", "../a/b", f.Host + "/../toy", "-/toy", "acme/terraform-provider-toy", "a b"} {
		f.source = source
		f.fails("", "is not a provider source")
	}
	f.source = f.Host + "/acme/typo"
	f.fails("", "there is no such provider in the registry "+f.Host)
}

func TestFaultyReleaseLeavesNothing(t *testing.T) {
	other := toy(t, "6.6.6")
	type release = registrytest.Release
	for name, c := range map[string]struct {
		spoil func(*fixture, release)
		want  string
	}{
		"other archive": {func(f *fixture, r release) { f.Edit(r.Archive, to(string(other))) }, "the download has the checksum"},
		"other archive and checksum": {func(f *fixture, r release) {
			f.Edit(r.Archive, to(string(other)))
			f.describe(r, "shasum", fmt.Sprintf("%x", sha256.Sum256(other)))
		}, "the list of checksums does not have"},
		"edited checksums": {func(f *fixture, r release) {
			f.Edit(r.Checksums, func(list []byte) []byte { return append(list, '\n') })
		}, "signature of the checksums is not valid"},
		"other signer": {func(f *fixture, r release) {
			var signature []byte
			f.Edit(r.Signature, func(first []byte) []byte { signature = first; return nil })
			f.UseNewKey(packet.Config{})
			f.Edit(f.publish("1.0.0").Signature, to(string(signature)))
		}, "signature of the checksums is not valid"},
		"revoked key": {func(f *fixture, r release) {
			require.NoError(f.t, f.Key.RevokeKey(packet.KeyCompromised, "", f.KeyConfig))
			f.describe(r, "signing_keys", f.SigningKeys())
		}, "revoked"},
		"no signature":    {func(f *fixture, r release) { f.Edit(r.Signature, gone) }, "SHA256SUMS.sig: 404"},
		"empty signature": {func(f *fixture, r release) { f.Edit(r.Signature, to("")) }, "is not valid"},
		"no key":          {func(f *fixture, r release) { f.describe(r, "signing_keys", nil) }, "gives no key"},
		"old protocol":    {func(f *fixture, r release) { f.describe(r, "protocols", []string{"4.0"}) }, "needs 5 or 6"},
		"other platform":  {func(f *fixture, r release) { f.Edit(r.Description, gone) }, "has no package for " + registrytest.Platform},
		"not JSON":        {func(f *fixture, r release) { f.Edit(r.Description, to("<html>")) }, "is not the JSON"},
		"local link":      {func(f *fixture, r release) { f.describe(r, "download_url", "file:///toy.zip") }, "no HTTP address"},
		"signed link":     {func(f *fixture, r release) { f.describe(r, "download_url", "/lost?sig=hunter2") }, "/lost: 404"},
		"too large":       {func(f *fixture, _ release) { f.maxBytes = 50 }, "larger than the limit of 50 bytes"},
		"path as version": {func(f *fixture, _ release) {
			f.Edit("/v1/providers/acme/toy/versions", to(`{"versions":[{"version":"1.0.0-../.."}]}`))
		}, "no such provider"},
		"cut short": {func(f *fixture, r release) {
			f.Intercept(func(w http.ResponseWriter, request *http.Request) bool {
				if request.URL.Path == r.Archive {
					w.Header().Set("Content-Length", "1000")
					_, _ = w.Write([]byte("PK"))
				}
				return request.URL.Path == r.Archive
			})
		}, "unexpected EOF"},
		"redirect to http": {func(f *fixture, r release) {
			f.Intercept(func(w http.ResponseWriter, request *http.Request) bool {
				if request.URL.Path == r.Archive {
					http.Redirect(w, request, "http://"+f.Host+"/?sig=hunter2", http.StatusFound)
				}
				return request.URL.Path == r.Archive
			})
		}, "refused a redirect"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			c.spoil(f, f.publish("1.0.0"))
			f.fails("", c.want)
		})
	}
}

func (f *fixture) publishWithExpiredKey() registrytest.Release {
	f.UseNewKey(packet.Config{KeyLifetimeSecs: 60, Time: func() time.Time { return time.Unix(1e9, 0) }})
	return f.publish("1.0.0")
}

func TestExpiredKey(t *testing.T) {
	f := newFixture(t)
	f.Edit(f.publishWithExpiredKey().Checksums, func(list []byte) []byte { return append(list, '\n') })
	f.fails("", "is not valid")

	f.publishWithExpiredKey()
	t.Setenv("OPENTOFU_ENFORCE_GPG_EXPIRATION", "true")
	f.fails("", "expired")
	t.Setenv("OPENTOFU_ENFORCE_GPG_EXPIRATION", "")
	f.installs("", "1.0.0")
	require.Contains(t, f.said(), "which has expired")
	require.Contains(t, f.said(), "warning: The key that signed "+f.source+" has expired")
}

func TestHostileArchiveLeavesNothing(t *testing.T) {
	const program = "terraform-provider-toy"
	var link bytes.Buffer
	writer, header := zip.NewWriter(&link), &zip.FileHeader{Name: program}
	header.SetMode(fs.ModeSymlink | 0o777)
	_, err := writer.CreateHeader(header)
	require.NoError(t, err)
	require.NoError(t, writer.Close())

	var bomb bytes.Buffer
	writer = zip.NewWriter(&bomb)
	for _, name := range []string{program, "more"} {
		file, err := writer.Create(name)
		require.NoError(t, err)
		_, err = file.Write(make([]byte, 60_000))
		require.NoError(t, err)
	}
	require.NoError(t, writer.Close())

	outside := filepath.Join(t.TempDir(), "escaped")
	with := func(name string) []byte { return registrytest.Zip(t, map[string]string{program: "", name: ""}) }
	for _, c := range []struct {
		archive []byte
		want    string
	}{
		{with("../../escaped"), "is not a path inside its folder"},
		{with(`..\..\escaped`), "is not a path inside its folder"},
		{with(outside), "is not a path inside its folder"},
		{with("./" + program), "file exists"},
		{link.Bytes(), "neither a file nor a folder"},
		{bomb.Bytes(), "unpacked, the package is larger than the limit"},
		{registrytest.Zip(t, map[string]string{program + "box": ""}), "has no program named " + program},
		{[]byte("text"), "not a valid zip file"},
	} {
		f := newFixture(t)
		f.maxBytes = 100_000
		f.Publish("acme/toy", "1.0.0", c.archive)
		f.fails("", c.want)
		require.NoFileExists(t, outside)
	}
}

func TestCancelLeavesNothing(t *testing.T) {
	for _, stage := range []string{"terraform.json", ".zip"} {
		f := newFixture(t)
		f.publish("1.0.0")
		ctx, cancel := context.WithCancel(t.Context())
		f.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
			if strings.HasSuffix(r.URL.Path, stage) {
				cancel()
				<-r.Context().Done()
			}
			return false
		})
		_, err := registry.Install(ctx, registry.Request{Source: f.source, CacheDir: f.cache, Transport: f.Transport})
		require.ErrorIs(t, err, context.Canceled)
		require.Empty(t, names(t, f.cache))
	}
}

// TestMain lets a test start this program as an installer.
func TestMain(m *testing.M) {
	source := os.Getenv("TEST_INSTALL_SOURCE")
	if source == "" {
		os.Exit(m.Run())
	}
	transport, err := registrytest.Trusting(os.Getenv("TEST_INSTALL_CERT"))
	if err == nil {
		_, err = registry.Install(context.Background(), registry.Request{
			Source: source, Transport: transport, Progress: func(line string) { fmt.Println(line) },
		})
	}
	if err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

func TestParallelProcessesDownloadOnceAfterOneIsKilled(t *testing.T) {
	f := newFixture(t)
	archive := f.publish("1.0.0").Archive
	asked, release := make(chan bool, 8), make(chan bool)
	f.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path == archive {
			asked <- true
			select {
			case <-release:
			case <-r.Context().Done():
			}
		}
		return false
	})
	start := func(firstLine string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), os.Args[0])
		cmd.Env = append(os.Environ(),
			"TEST_INSTALL_SOURCE="+f.source, "TEST_INSTALL_CERT="+f.CertFile, "PULUMI_DYNAMIC_TF_PLUGIN_CACHE_DIR="+f.cache)
		output, err := cmd.StdoutPipe()
		require.NoError(t, err)
		require.NoError(t, cmd.Start())
		got := make([]byte, len(firstLine))
		_, err = io.ReadFull(output, got)
		require.NoError(t, err)
		require.Equal(t, firstLine, string(got))
		return cmd
	}
	killed := start("")
	<-asked
	waiting := []*exec.Cmd{start("Waiting"), start("Waiting"), start("Waiting"), start("Waiting")}
	require.NoError(t, killed.Process.Kill())
	require.Error(t, killed.Wait())
	close(release)
	for _, cmd := range waiting {
		require.NoError(t, cmd.Wait())
	}
	require.Len(t, asked, 1)
	require.Equal(t, []string{f.Host}, names(t, f.cache))
	f.installs("1.0.0", "1.0.0")
}
