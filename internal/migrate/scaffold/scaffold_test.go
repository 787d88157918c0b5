package scaffold_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/migrate/gomod"
	"github.com/trestle-iac/trestle/internal/migrate/scaffold"
)

const (
	module    = "example.com/acme/terraform-provider-acme/v2"
	sdk       = "package p\nimport \"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema\"\n"
	framework = "package p\nimport fw \"github.com/hashicorp/terraform-plugin-framework/provider\"\n"
)

// options returns those for a new package over an upstream module of some files.
func options(t *testing.T, files map[string]string) scaffold.Options {
	upstream := t.TempDir()
	files["go.mod"] = "module " + module + "\n"
	for name, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(upstream, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(upstream, name), []byte(text), 0o600))
	}
	trestle, err := gomod.Locate("../../..")
	require.NoError(t, err)
	return scaffold.Options{Name: "acme-dns", Upstream: upstream, Folder: filepath.Join(t.TempDir(), "new"), Trestle: trestle}
}

func TestTheProviderIsFoundAndLinked(t *testing.T) {
	for name, test := range map[string]struct {
		upstream map[string]string
		// want holds a part of some files.
		want     map[string]string
		unlinked []string
	}{
		"SDKv2, beside decoys": {
			upstream: map[string]string{
				"acme/a.go":    sdk + "func ForTests() *schema.Provider\nfunc Provider() *schema.Provider",
				"acctest/a.go": sdk + "func New() *schema.Provider",
			},
			want: map[string]string{"provider/resources.go": "return upstreamsdk.Provider() }", "provider/go.mod": module + " v2.0.0"},
		},
		"the Framework, in an internal package": {
			upstream: map[string]string{"internal/provider/a.go": framework + "func New(version string) func() fw.Provider"},
			want: map[string]string{
				"provider/shim/shim.go": "upstreamframework.New(version)()", "provider/go.mod": module + "/trestleshim => ./shim",
				"provider/resources.go": "framework.NewProvider(shim.NewFrameworkProvider(Version))",
			},
		},
		"both": {
			upstream: map[string]string{
				"a/a.go": sdk + "func New(ctx context.Context) *schema.Provider", "b/b.go": framework + "func New() fw.Provider",
			},
			want: map[string]string{"provider/resources.go": "protocol.Mux(sdkv2.NewProvider(NewSDKProvider(Version)), framework."},
		},
		"a half whose arguments are unknown": {
			upstream: map[string]string{"a/a.go": sdk + "func New() *schema.Provider", "b/b.go": framework + "func New(primary any) fw.Provider"},
			want:     map[string]string{"provider/resources.go": `TFProviderModuleVersion: "v2"`},
			unlinked: []string{module + "/b.New"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			written, err := scaffold.Write(t.Context(), options(t, test.upstream))
			require.NoError(t, err)
			require.Equal(t, test.unlinked, written.Provider.Unlinked)
			for file, part := range test.want {
				text, err := os.ReadFile(filepath.Join(written.Folder, file))
				require.NoError(t, err)
				require.Contains(t, string(text), part)
			}
		})
	}
}

func TestARefusalWritesNothing(t *testing.T) {
	for want, spoil := range map[string]func(*scaffold.Options){
		"is no name for a package": func(o *scaffold.Options) { o.Name = `a"; $(b)` },
		"malformed import path":    func(o *scaffold.Options) { o.Repository = "a b" },
		"takes a Go module's path": func(o *scaffold.Options) { o.Upstream = "-acme" },
		"is no Go module":          func(o *scaffold.Options) { o.Upstream = t.TempDir() },
		"give --trestle":           func(o *scaffold.Options) { o.Trestle, _ = gomod.Locate("") },
		"is not empty":             func(o *scaffold.Options) { o.Folder = o.Upstream },
		"has no exported function": func(o *scaffold.Options) { o.Upstream = options(t, map[string]string{}).Upstream },
		"arguments only you can give": func(o *scaffold.Options) {
			o.Upstream = options(t, map[string]string{"a.go": sdk + "func New() (*schema.Provider, error)"}).Upstream
		},
	} {
		o := options(t, map[string]string{"a.go": sdk + "func Provider() *schema.Provider"})
		folder := o.Folder
		spoil(&o)
		_, err := scaffold.Write(t.Context(), o)
		require.ErrorContains(t, err, want)
		require.NoDirExists(t, folder)
	}
}
