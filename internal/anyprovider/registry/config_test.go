package registry_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/trestle-iac/trestle/internal/anyprovider/registry/registrytest"
	"github.com/trestle-iac/trestle/internal/testing/seeded"
)

// mirrored is an address that only a mirror can serve.
const mirrored = "registry.invalid/acme/toy"

func installation(format string, args ...any) string {
	return "provider_installation {\n" + fmt.Sprintf(format, args...) + "\n}\n"
}

func (f *fixture) mirrorConfig() string {
	return installation("network_mirror {\n url = %q\n}", f.MirrorURL)
}

// fillMirror puts a packed 1.0.0 and an unpacked 1.1.0 in a folder of the home.
func (f *fixture) fillMirror(dir string) string {
	f.write(filepath.Join(dir, f.source, registrytest.ArchiveName("toy", "1.0.0")), string(toy(f.t, "1.0.0")))
	f.write(filepath.Join(dir, f.source, "1.1.0", registrytest.Platform, "terraform-provider-toy_v1.1.0"), "toy 1.1.0")
	return filepath.Join(f.home, dir)
}

func TestNetworkMirror(t *testing.T) {
	f := newFixture(t)
	f.source = mirrored
	f.write(".tofurc", f.mirrorConfig())
	r := f.publish("1.0.0")
	f.Edit(r.Archive, to(string(toy(t, "6.6.6"))))
	f.fails("", "but the mirror "+f.MirrorURL+" lists")
	f.Edit(r.MirrorEntry, to(`{"archives":{}}`))
	f.fails("", "has no package for")

	f.publish("1.1.0")
	require.Equal(t, mirrored, f.installs("", "1.1.0").Address)
	require.Contains(t, f.Requests(), "/mirror/"+mirrored+"/1.1.0.json")

	r = f.publish("1.2.0")
	f.Edit(r.MirrorEntry, to(fmt.Sprintf(`{"archives":{%q:{"url":%q}}}`, registrytest.Platform, r.Archive)))
	f.installs("", "1.2.0")
	require.Contains(t, f.said(), "warning: "+mirrored+" is not verified")
}

func TestFilesystemMirror(t *testing.T) {
	f := newFixture(t)
	f.publish("2.0.0")
	dir := f.fillMirror("mirror")
	f.write(".tofurc", installation("filesystem_mirror { path = %q }\ndirect {}", dir))
	require.Contains(t, f.installs("1.0.0", "1.0.0").Path, f.cache)
	require.Contains(t, f.installs("1.1.0", "1.1.0").Path, dir)
	require.Empty(t, f.Requests())
	f.installs("", "2.0.0")

	f.cache = t.TempDir()
	f.write(".tofurc", installation("filesystem_mirror { path = %q }\ndirect {}", dir+"-typo"))
	f.fails("", "mirror-typo: no such file")
}

// looseNames are files of a mirror that OpenTofu takes for version 0.2.0. A live test asks tofu too.
var looseNames = []string{
	mirrored + "/0.2/" + registrytest.Platform + "/terraform-provider-toy",
	"Registry.Invalid/Acme/Toy/0.2.0/" + registrytest.Platform + "/terraform-provider-toy",
	mirrored + "/" + registrytest.ArchiveName("toy", "0.2"),
	"registry.invalid/ACME/toy/" + registrytest.ArchiveName("Toy", "0.2.0"),
}

func (f *fixture) fillLooseMirror(name string) {
	content := "toy 0.2.0"
	if strings.HasSuffix(name, ".zip") {
		content = string(toy(f.t, "0.2.0"))
	}
	f.source = mirrored
	f.write(filepath.Join("share/terraform/plugins", name), content)
}

func TestMirrorNamesNeedNotBeInNormalForm(t *testing.T) {
	for _, name := range looseNames {
		f := newFixture(t)
		f.fillLooseMirror(name)
		f.installs("", "0.2.0")
	}
}

func TestDevOverrides(t *testing.T) {
	f := newFixture(t)
	f.publish("1.0.0")
	f.installs("1.0.0", "1.0.0")
	f.relock("")
	build := f.write("build/terraform-provider-toy", "mine")
	f.write(".tofurc", installation("dev_overrides { %q = %q }\ndirect {}", f.source, filepath.Dir(build)))
	installed, err := f.install("1.0.0")
	require.NoError(t, err)
	require.Equal(t, []string{build, "1.0.0"}, []string{installed.Path, installed.Version})
	require.Contains(t, f.said(), "warning: dev_overrides in the CLI config replaces "+f.source)

	f.write(".tofurc", installation("dev_overrides { %q = %q }", f.source, f.home))
	_, err = f.install("1.0.0")
	require.ErrorContains(t, err, "has no program named terraform-provider-toy")
}

func TestImpliedMirrorShutsOutTheRegistry(t *testing.T) {
	for _, dir := range []string{".terraform.d/plugins", ".local/share/opentofu/plugins", "share/terraform/plugins"} {
		f := newFixture(t)
		f.publish("2.0.0")
		f.fillMirror(dir)
		f.installs("", "1.1.0")
		require.Empty(t, f.Requests())
	}
}

// filters says whether a mirror with each filter serves the address mirrored. A live test asks tofu too.
var filters = map[string]bool{
	`include = ["registry.invalid/*/*"]`:                             true,
	`include = ["Registry.Invalid/ACME/toy"]`:                        true,
	`include = ["acme/*"]`:                                           false,
	`include = ["*/*"]`:                                              false,
	`include = ["other.invalid/*/*", "*/*/*"]`:                       true,
	`include = []`:                                                   true,
	`exclude = ["registry.invalid/acme/other"]`:                      true,
	"include = [\"*/*/*\"]\nexclude = [\"registry.invalid/acme/*\"]": false,
}

func TestIncludeAndExclude(t *testing.T) {
	for filter, served := range filters {
		f := newFixture(t)
		f.source = mirrored
		f.write(".tofurc", installation("filesystem_mirror {\npath = %q\n%s\n}", f.fillMirror("mirror"), filter))
		if served {
			f.installs("", "1.1.0")
		} else {
			f.fails("", "no method in the provider_installation block")
		}
	}
}

// The host block sends the default registry's traffic to the test's server.
func TestDefaultRegistry(t *testing.T) {
	f := newFixture(t)
	f.write(".tofurc", fmt.Sprintf(`host "registry.opentofu.org" { services = { "providers.v1" = "https://%s/v1/providers/" } }`, f.Host))
	f.describe(f.Publish("hashicorp/toy", "1.0.0", toy(t, "1.0.0")), "signing_keys", nil)
	f.source = "toy"
	t.Setenv("OPENTOFU_ENFORCE_GPG_VALIDATION", "true")
	f.fails("", "gives no key")
	t.Setenv("OPENTOFU_ENFORCE_GPG_VALIDATION", "")
	for _, f.source = range []string{"toy", "HashiCorp/toy", "registry.opentofu.org/hashicorp/toy"} {
		require.Equal(t, "registry.opentofu.org/hashicorp/toy", f.installs("", "1.0.0").Address)
	}
	require.Contains(t, f.said(), "warning: registry.opentofu.org/hashicorp/toy is not signed")
}

func TestConfigLocations(t *testing.T) {
	for _, c := range []struct{ file, variable, value, ignored string }{
		{file: ".tofurc", ignored: ".terraformrc"},
		{file: ".terraformrc"},
		{file: ".terraform.d/mirror.tfrc", ignored: ".terraform.d/notes.txt"},
		{file: "xdg/opentofu/tofurc", variable: "XDG_CONFIG_HOME", value: "xdg"},
		{file: "my.conf", variable: "TF_CLI_CONFIG_FILE", value: "my.conf", ignored: ".tofurc"},
		{file: "my.conf", variable: "TERRAFORM_CONFIG", value: "my.conf", ignored: ".terraform.d/a.tfrc"},
	} {
		f := newFixture(t)
		f.source = mirrored
		f.publish("1.0.0")
		f.write(c.file, f.mirrorConfig())
		if c.ignored != "" {
			f.write(c.ignored, "{{{")
		}
		if c.variable != "" {
			t.Setenv(c.variable, filepath.Join(f.home, c.value))
		}
		f.installs("", "1.0.0")
	}
}

func TestConfigAsPeopleSaveIt(t *testing.T) {
	f := newFixture(t)
	f.source = mirrored
	f.publish("1.0.0")
	windows := strings.ReplaceAll(f.mirrorConfig(), "\n", "\r\n")
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	require.NoError(t, err)
	for _, text := range []string{
		"\ufeff" + windows,
		wide,
		"# note\r" + strings.ReplaceAll(windows, "\n", ""),
		"# note\nplugin_cache_dir = \"$HOME/x\"\ndisable_checkpoint = true\n/* note */" + strings.TrimSpace(windows),
		installation(`dev_overrides { "a/b" = "/x" } direct { exclude = ["*/*/*"] } network_mirror { url = %q }`,
			strings.TrimSuffix(f.MirrorURL, "/")),
		fmt.Sprintf(`{"provider_installation": {"network_mirror": {"url": %q}}}`, f.MirrorURL),
		fmt.Sprintf(`{"provider_installation": [{"network_mirror": [{"url": %q, "include": ["*/*/*"]}]}]}`, f.MirrorURL),
	} {
		f.cache = t.TempDir()
		f.write(".tofurc", text)
		f.installs("", "1.0.0")
	}
}

func TestBadConfig(t *testing.T) {
	f := newFixture(t)
	f.publish("1.0.0")
	for text, want := range map[string]string{
		"\ncredentials \"a.invalid\" { token = hunter2 }":                     ".tofurc: line 2",
		`credentials "a.invalid" { token = ["hunter2"] }`:                     "token must be a string",
		`credentials { token = "hunter2" }`:                                   "must hold only blocks",
		`{"credentials": hunter2}`:                                            "not valid HCL or JSON",
		"{\x00}\x00":                                                          "it has a NUL byte",
		"\ufeff# caf\xe9\n":                                                   "save it as UTF-8",
		"# caf\xe9\n":                                                         "save it as UTF-8",
		`provider_installation = 1`:                                           "must be a block",
		installation(`filesystem_mirror { path = "C:\mirror" }`):              "backslashes are doubled",
		installation(`filesystem_mirror {}`):                                  "path is required",
		installation(`network_mirror { url = "http://u:hunter2@a.invalid" }`): "must be an https: address",
		installation(`satellite_mirror {}`):                                   "no such installation method",
		installation(`direct { include = ["toy"] }`):                          "is not a pattern",
		installation(`direct { include = "a/b" }`):                            "lists of strings",
		installation(`oci_mirror {} direct {}`):                               "oci_mirror: unsupported",
		installation(``):                                                      "no method",
		strings.Repeat("#", 1<<20):                                            "larger than the limit",
		"a = " + strings.Repeat("[", 100_000):                                 "limit of 2000 blocks and lists",
	} {
		f.write(".tofurc", text)
		f.fails("", want)
	}
	require.Empty(t, f.Requests())
}

func TestAnyConfigGivesAProviderOrAnError(t *testing.T) {
	f := newFixture(t)
	f.publish("1.0.0")
	piece := rapid.SampledFrom([]string{
		"provider_installation", "direct", "credentials", "host", "include", "token", "services", `"a/b"`, `"\777"`,
		"{", "}", "[", "]", "=", ":", ",", "\n", "1e999", "<<A\n", "\x00",
	})
	seeded.Check(t, func(t *rapid.T) {
		f.write(".tofurc", strings.Join(rapid.SliceOf(piece).Draw(t, "pieces"), " "))
		if installed, err := f.install(""); err != nil {
			require.ErrorContains(t, err, ".tofurc")
		} else {
			require.FileExists(t, installed.Path)
		}
	})
}

// requireToken turns away requests to the registry and the mirror without it, and downloads with it.
func (f *fixture) requireToken(token string) {
	f.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		refused := strings.HasPrefix(r.URL.Path, "/files/") == (r.Header.Get("Authorization") == "Bearer "+token)
		if refused = refused && !strings.HasPrefix(r.URL.Path, "/.well-known/"); refused {
			w.WriteHeader(http.StatusUnauthorized)
		}
		return refused
	})
}

func TestCredentials(t *testing.T) {
	for name, configure := range map[string]func(*fixture){
		"block": func(f *fixture) { f.write(".tofurc", fmt.Sprintf(`credentials %q { token = "right" }`, f.Host)) },
		"login": func(f *fixture) {
			f.write(".terraform.d/credentials.tfrc.json", fmt.Sprintf(`{"credentials": {%q: {"token": "right"}}}`, f.Host))
		},
		"variable beats block": func(f *fixture) { f.t.Setenv("TF_TOKEN_"+strings.ReplaceAll(f.Host, ".", "_"), "right") },
		"helper": func(f *fixture) {
			f.write(".terraform.d/plugins/terraform-credentials-echo", "#!/bin/sh\necho \"{\\\"token\\\": \\\"$1\\\"}\"\n")
			f.write(".tofurc", `credentials_helper "echo" { args = ["right"] }`)
		},
		"mirror": func(f *fixture) {
			f.source = mirrored
			f.write(".tofurc", f.mirrorConfig()+fmt.Sprintf(`credentials %q { token = "right" }`, f.Host))
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.publish("1.0.0")
			f.requireToken("right")
			f.write(".tofurc", fmt.Sprintf(`credentials %q { token = "hunter2" }`, f.Host))
			f.fails("", "401 Unauthorized; check the credentials for "+f.Host)
			configure(f)
			f.installs("", "1.0.0")
		})
	}
}

func TestMissingConfigFileIsAWarning(t *testing.T) {
	f := newFixture(t)
	f.publish("1.0.0")
	t.Setenv("TF_CLI_CONFIG_FILE", filepath.Join(f.home, "typo"))
	f.installs("", "1.0.0")
	require.Regexp(t, "warning: .*typo does not exist", f.said())
}
