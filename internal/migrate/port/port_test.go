package port_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/migrate/gomod"
	"github.com/trestle-iac/trestle/internal/migrate/port"
)

const goMod = `module example.com/acme/provider

go 1.25.0

require (
	BRIDGE v3.137.0
	example.com/upstream v1.0.0
)

require (
	example.com/other v1.0.0 // indirect
	github.com/pulumi/pulumi-java v1.0.0 // indirect
)

replace (
	example.com/upstream => ../upstream
	github.com/hashicorp/terraform-plugin-sdk/v2 => github.com/pulumi/terraform-plugin-sdk/v2 v2.0.0-20260318212141-5525259d096b
)
`

var spelledOut = strings.NewReplacer("BRIDGE", "github.com/pulumi/pulumi-terraform-bridge/v3", "TRESTLE", gomod.Path)

// write makes a package from files, given by their paths in provider/.
func write(t *testing.T, files map[string]string) string {
	folder := t.TempDir()
	if files["go.mod"] == "" {
		files["go.mod"] = goMod
	}
	for name, text := range files {
		path := filepath.Join(folder, "provider", name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(spelledOut.Replace(text)), 0o600))
	}
	return folder
}

func read(t *testing.T, folder, name string) string {
	text, err := os.ReadFile(filepath.Join(folder, "provider", name))
	require.NoError(t, err)
	return string(text)
}

// run ports a package, and checks that a second port changes nothing and has the same left to do.
func run(t *testing.T, folder, checkout string) *port.Plan {
	trestle, err := gomod.Locate(checkout)
	require.NoError(t, err)
	first, err := port.New(folder, trestle)
	require.NoError(t, err)
	require.NoError(t, first.Write())
	second, err := port.New(folder, trestle)
	require.NoError(t, err)
	require.Empty(t, second.Diff())
	require.Equal(t, first.Left, second.Left)
	return first
}

func TestCode(t *testing.T) {
	for name, test := range map[string]struct{ before, after, left string }{
		"imports keep their names, and comments and strings stay": {
			before: `import (
	pf "BRIDGE/pkg/pf/tfbridge"
	"BRIDGE/pkg/tfshim/sdk-v2"
)

// See "BRIDGE/pkg/tfbridge".
var _, _, _ = pf.Main, sdkv2.NewProvider, "BRIDGE/pkg/tfbridge"
`,
			after: `import (
	pf "TRESTLE/pkg/compat/pf/tfbridge"
	"TRESTLE/pkg/compat/sdkv2"
)

// See "BRIDGE/pkg/tfbridge".
var _, _, _ = pf.Main, sdkv2.NewProvider, "BRIDGE/pkg/tfbridge"
`,
		},
		"needless fields go, by their types": {
			before: `import "BRIDGE/pkg/tfbridge"

type own struct{ EnableRawStateDelta bool }

func provider() (tfbridge.ProviderInfo, own) {
	p := tfbridge.ProviderInfo{
		Name: "acme", // stays
		// Better previews.
		EnableAccurateBridgePreview: true, // goes
		Resources: map[string]*tfbridge.ResourceInfo{"a": {IDFields: []string{"name"}, Tok: "a:b:C"}},
	}
	p.EnableRawStateDelta = true
	return p, own{EnableRawStateDelta: true}
}
`,
			after: `import "TRESTLE/pkg/tfbridge"

type own struct{ EnableRawStateDelta bool }

func provider() (tfbridge.ProviderInfo, own) {
	p := tfbridge.ProviderInfo{
		Name:      "acme", // stays
		Resources: map[string]*tfbridge.ResourceInfo{"a": {Tok: "a:b:C"}},
	}
	return p, own{EnableRawStateDelta: true}
}
`,
		},
		"a provider's methods, where shim is taken": {
			before: `import (
	"example.com/upstream/shim"

	"BRIDGE/pkg/tfbridge"
)

func use(info *tfbridge.ProviderInfo) {
	p := info.P
	p.ResourcesMap().Set("b", p.ResourcesMap().Get("a"))
	_, _ = info.P.Schema(), shim.New().Meta(nil)
}
`,
			after: `import (
	"example.com/upstream/shim"

	"TRESTLE/pkg/tfbridge"

	trestleshim "TRESTLE/pkg/compat/shim"
)

func use(info *tfbridge.ProviderInfo) {
	p := info.P
	trestleshim.Of(p).ResourcesMap().Set("b", trestleshim.Of(p).ResourcesMap().Get("a"))
	_, _ = trestleshim.Of(info.P).Schema(), shim.New().Meta(nil)
}
`,
		},
		"a docs edit leaves the generator": {
			before: "import \"BRIDGE/pkg/tfgen\"\n\nvar _ = tfgen.SkipSectionByHeaderContent\n",
			after:  "import \"TRESTLE/pkg/tfbridge/docedit\"\n\nvar _ = docedit.SkipSectionByHeaderContent\n",
		},
		"what Trestle lacks is listed at its new line": {
			before: `import (
	"BRIDGE/pkg/tfbridge"
	shim "BRIDGE/pkg/tfshim"
	v1 "BRIDGE/pkg/tfshim/sdk-v1"
)

func provider(p shim.Provider) tfbridge.ProviderInfo {
	on := p.ResourcesMap().Get("a").Timeouts() != nil
	return tfbridge.ProviderInfo{
		NoDanglingReferences: true,
		P:                    v1.NewProvider(tfbridge.Unheard),
		MuxWith:              nil,
		EnableRawStateDelta:  on,
	}
}
`,
			after: `import (
	v1 "BRIDGE/pkg/tfshim/sdk-v1"
	shim "TRESTLE/pkg/compat/shim"
	"TRESTLE/pkg/tfbridge"
)

func provider(p shim.Provider) tfbridge.ProviderInfo {
	on := shim.Of(p).ResourcesMap().Get("a").Timeouts() != nil
	return tfbridge.ProviderInfo{
		P:                   v1.NewProvider(tfbridge.Unheard),
		MuxWith:             nil,
		EnableRawStateDelta: on,
	}
}
`,
			left: `provider/a.go:4: Trestle has no BRIDGE/pkg/tfshim/sdk-v1; run an SDKv1 provider's binary, with pkg/tfshim/binary
provider/a.go:10: Trestle has no shim.Resource.Timeouts
provider/a.go:12: Trestle has no tfbridge.Unheard
provider/a.go:13: Trestle has no info.Provider.MuxWith; wrap the server that tfbridge.NewProvider returns
provider/a.go:14: remove this use of info.Provider.EnableRawStateDelta: it is always on in Trestle
`,
		},
	} {
		for form, save := range map[string]func(string) string{
			"LF":   func(text string) string { return text },
			"CRLF": func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
		} {
			t.Run(name+"/"+form, func(t *testing.T) {
				folder := write(t, map[string]string{"a.go": "\ufeff" + save("package acme\n\n"+test.before), "go.mod": save(goMod)})
				left := ""
				for _, note := range run(t, folder, "").Left {
					left += fmt.Sprintln(note)
				}
				require.Equal(t, save(spelledOut.Replace("package acme\n\n"+test.after)), read(t, folder, "a.go"))
				require.Equal(t, spelledOut.Replace(test.left), left)
			})
		}
	}
}

func TestTypesCrossThePackagesOwnImports(t *testing.T) {
	folder := write(t, map[string]string{
		"a.go":            "package acme\n\nimport \"BRIDGE/pkg/tfbridge\"\n\nfunc Provider() (p tfbridge.ProviderInfo)\n",
		"cmd/x/main.go":   "package main\n\nimport acme \"example.com/acme/provider\"\n\nvar _ = acme.Provider().P.DataSourcesMap()\n",
		"testdata/old.go": "not Go, and BRIDGE",
	})
	require.Equal(t, []string{"provider/a.go", "provider/cmd/x/main.go", "provider/go.mod"}, run(t, folder, "").Changed())
	require.Contains(t, read(t, folder, "cmd/x/main.go"), "trestleshim.Of(acme.Provider().P).DataSourcesMap()")
}

func TestModules(t *testing.T) {
	checkout, err := filepath.Abs("../../..")
	require.NoError(t, err)
	own, err := os.ReadFile(filepath.Join(checkout, "go.mod"))
	require.NoError(t, err)
	goLine := strings.Split(string(own), "\n")[2]

	fork := "\nreplace github.com/hashicorp/terraform-plugin-sdk/v2 => github.com/pulumi/terraform-plugin-sdk/v2 v2.0.0\n"
	folder := write(t, map[string]string{"shim/go.mod": "module example.com/upstream/shim\n" + fork})
	run(t, filepath.Join(folder, "provider"), "../../..")
	require.Equal(t, "module example.com/upstream/shim\n", read(t, folder, "shim/go.mod"))
	require.Equal(t, spelledOut.Replace(`module example.com/acme/provider

`+goLine+`

require (
	example.com/upstream v1.0.0
	TRESTLE v0.0.0
)

require example.com/other v1.0.0 // indirect

replace example.com/upstream => ../upstream

replace TRESTLE => `+checkout+"\n"), read(t, folder, "go.mod"))
}

func TestAPlanWritesNothing(t *testing.T) {
	folder := write(t, map[string]string{"a.go": "package acme\n\nimport _ \"BRIDGE/pkg/tfbridge\"\n"})
	plan, err := port.New(folder, gomod.Trestle{})
	require.NoError(t, err)
	require.Contains(t, plan.Diff(), spelledOut.Replace("-import _ \"BRIDGE/pkg/tfbridge\"\n+import _ \"TRESTLE/pkg/tfbridge\"\n"))
	require.Equal(t, spelledOut.Replace(goMod), read(t, folder, "go.mod"))
}

func TestWithNoSourceOfTrestleTheTidyIsLeft(t *testing.T) {
	plan := run(t, write(t, map[string]string{}), "")
	plan.Tidy(t.Context())
	require.Len(t, plan.Left, 1)
	require.Contains(t, plan.Left[0].String(), "provider/go.mod: this build of trestle is no release")
}

func TestTheBridgeIsNotTidiedBackIn(t *testing.T) {
	plan := run(t, write(t, map[string]string{"a_test.go": "package acme\n\nimport _ \"BRIDGE/pkg/tests\"\n"}), "../../..")
	plan.Tidy(t.Context())
	require.Len(t, plan.Left, 2)
	require.Contains(t, plan.Left[1].String(), "provider/go.mod: it is not tidied")
}

func TestRefusals(t *testing.T) {
	for want, folder := range map[string]string{
		"has neither provider/go.mod nor go.mod": t.TempDir(),
		"there is nothing to port":               write(t, map[string]string{"go.mod": "module example.com/other\n"}),
		"provider/go.mod:1":                      write(t, map[string]string{"go.mod": "package x\n"}),
		"provider/a.go:2":                        write(t, map[string]string{"a.go": "package acme\nfunc ("}),
	} {
		_, err := port.New(folder, gomod.Trestle{})
		require.ErrorContains(t, err, want)
	}
	_, err := gomod.Locate(t.TempDir())
	require.ErrorContains(t, err, "is not a checkout of")
}
