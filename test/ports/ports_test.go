//go:build ports

package ports

import (
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"

	"github.com/trestle-iac/trestle/internal/gen/schemadiff"
	"github.com/trestle-iac/trestle/internal/testing/livetest"
)

var archives = flag.String("packages", "", "the folder that holds pulumi-NAME.tar.xz for each published package")

// unpack returns the folder of a fresh copy of a package.
func unpack(t *testing.T, name string) string {
	folder := t.TempDir()
	livetest.Run(t, exec.Command("tar", "-C", folder, "-xf", filepath.Join(*archives, "pulumi-"+name+".tar.xz")))
	return filepath.Join(folder, "pulumi-"+name)
}

func trestle(t *testing.T, args ...string) *exec.Cmd {
	return exec.Command(livetest.Build(t, "cmd/trestle"), append(args, "--trestle", livetest.Root())...)
}

func read(t *testing.T, path ...string) []byte {
	text, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	return text
}

// portAndBuild ports a package and runs its own Makefile's generators. It returns its folder and its plugin.
func portAndBuild(t *testing.T, name string) (folder, plugin string) {
	folder = unpack(t, name)
	t.Log(livetest.Run(t, trestle(t, "port", folder)))
	module := string(read(t, folder, "provider/go.mod")) + string(read(t, folder, "provider/go.sum"))
	require.NotContains(t, module, "pulumi-terraform-bridge")
	require.NotContains(t, module, "pulumi/terraform-plugin-sdk")
	require.Equal(t, "The package is already ported.\n", livetest.Run(t, trestle(t, "port", folder)))
	require.Equal(t, module, string(read(t, folder, "provider/go.mod"))+string(read(t, folder, "provider/go.sum")))

	// The archives leave out scripts/ and the README. The tools are installed already, so those targets count as made.
	require.NoError(t, os.Mkdir(filepath.Join(folder, "scripts"), 0o700))
	for _, file := range []string{"scripts/crossbuild.mk", "README.md"} {
		require.NoError(t, os.WriteFile(filepath.Join(folder, file), nil, 0o600))
	}
	livetest.Run(t, exec.Command("make", "-C", folder, "-o", "mise_env", "-o", ".make/mise_install", "-o", ".make/upstream",
		"schema", "generate_nodejs", "generate_python", "generate_go", "build_registry_docs"))

	// The Makefile turns cgo off for the plugin, which would compile most of its dependencies a second time.
	livetest.Run(t, exec.Command("go", "build", "-C", filepath.Join(folder, "provider"), "-o", "../bin/", "./cmd/pulumi-resource-"+name))

	schema := "provider/cmd/pulumi-resource-" + name + "/schema.json"
	report, err := schemadiff.Files(filepath.Join(unpack(t, name), schema), filepath.Join(folder, schema))
	require.NoError(t, err)
	t.Log(report)
	require.Empty(t, report.Breaking)
	return folder, filepath.Join(folder, "bin", "pulumi-resource-"+name)
}

func TestRandom(t *testing.T) {
	folder, plugin := portAndBuild(t, "random")
	stacks, err := filepath.Glob(filepath.Join(folder, "provider/testdata/recorded/TestProviderUpgrade/*/*/stack.json"))
	require.NoError(t, err)
	require.Len(t, stacks, 8)
	for _, stack := range stacks {
		name := filepath.Base(filepath.Dir(filepath.Dir(stack)))
		t.Run(name, func(t *testing.T) {
			var program struct {
				Name                          string
				Variables, Resources, Outputs map[string]any
			}
			require.NoError(t, yaml.Unmarshal(read(t, folder, "provider/test-programs", name, "Pulumi.yaml"), &program))
			text, err := yaml.Marshal(map[string]any{"variables": program.Variables, "resources": program.Resources, "outputs": program.Outputs})
			require.NoError(t, err)

			p := livetest.NewProject(t)
			p.Plugin("random", plugin)
			p.Program(string(text))
			importStack(t, p, strings.ReplaceAll(string(read(t, stack)), program.Name, "live"))
			require.Len(t, p.Resources(), len(program.Resources)+2, "with the stack and its provider")
			p.Preview().Require(t, nil)
		})
	}
}

// importStack stores an exported stack, whose secrets are in plain text, under the project's own passphrase.
func importStack(t *testing.T, p *livetest.Project, exported string) {
	var stack, empty struct {
		Version    int                        `json:"version"`
		Deployment map[string]json.RawMessage `json:"deployment"`
	}
	require.NoError(t, json.Unmarshal([]byte(exported), &stack))
	require.NoError(t, json.Unmarshal([]byte(p.Export()), &empty))
	stack.Deployment["secrets_providers"] = empty.Deployment["secrets_providers"]
	text, err := json.Marshal(stack)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(p.Dir, "stack.json"), text, 0o600))
	p.Run("stack", "import", "--file", "stack.json")
}

func TestOpenStack(t *testing.T) {
	_, plugin := portAndBuild(t, "openstack")
	p := livetest.NewProject(t, livetest.StartKeystone(t).Env...)
	p.Plugin("openstack", plugin)
	const program = `
resources:
  project: {type: "openstack:identity:Project", properties: {tags: [web, blue]}}
  user: {type: "openstack:identity:User", properties: {defaultProjectId: "${project.id}", password: first-hush-hush}}
variables:
  found: {"fn::invoke": {function: "openstack:identity:getProject", arguments: {name: "${project.name}"}}}
outputs: {tags: "${found.tags}"}`
	p.Program(program)
	p.Up().Require(t, livetest.Changes{"project": "create", "user": "create"})
	p.Preview().Require(t, nil)

	p.Program(strings.ReplaceAll(program, "blue", "green"))
	p.Up().Require(t, livetest.Changes{"project": "update"})
	require.ElementsMatch(t, []string{"web", "green"}, p.Outputs()["tags"], "as Keystone has them")
	p.Refresh().Require(t, nil)
	p.Destroy().Require(t, livetest.Changes{"project": "delete", "user": "delete"})
	p.RequireNotStored("first-hush-hush")
}

// TestTheOthers ports the packages whose upstream is a patched submodule that the archive lacks, or a module that a
// proxy may not have. The port tries to get it. If that fails, the code is type-checked without it.
func TestTheOthers(t *testing.T) {
	for _, name := range []string{"azure", "docker", "gcp", "tls", "tf-provider-boilerplate"} {
		t.Run(name, func(t *testing.T) {
			folder := unpack(t, name)
			output, untidied := trestle(t, "port", folder).Output()
			t.Log(string(output))
			require.Contains(t, string(output), "Rewritten:")
			// A dry run does not tidy, so it fails only if something else is left.
			require.Empty(t, livetest.Run(t, trestle(t, "port", "--dry-run", folder)))
			if untidied == nil {
				livetest.Run(t, exec.Command("go", "build", "-C", filepath.Join(folder, "provider"), "."))
			}
			require.Empty(t, typeErrors(t, filepath.Join(folder, "provider")))
		})
	}
	t.Run("a fault is seen", func(t *testing.T) {
		folder := unpack(t, "tls")
		const faulty = "package tls\nimport \"github.com/trestle-iac/trestle/pkg/tfbridge\"\nvar _ = tfbridge.ProviderInfo{Name: 1}\n"
		require.NoError(t, os.WriteFile(filepath.Join(folder, "provider/faulty.go"), []byte(faulty), 0o600))
		require.True(t, slices.ContainsFunc(typeErrors(t, filepath.Join(folder, "provider")), func(e string) bool { return strings.Contains(e, "faulty.go:3") }))
	})
}

// TestNew starts a package over a provider that is in an internal package of a module from the proxy.
func TestNew(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "pulumi-random")
	t.Log(livetest.Run(t, trestle(t, "new", "random", "--out", folder,
		"--upstream", "github.com/terraform-providers/terraform-provider-random@v1.3.2-0.20260513075824-f8d869dc98d9")))
	livetest.Run(t, exec.Command("make", "-C", folder, "provider", "test", "sdks"))

	p := livetest.NewProject(t)
	p.Plugin("random", filepath.Join(folder, "bin/pulumi-resource-random"))
	p.Program(`resources: {pet: {type: "random:Pet"}}`)
	p.Up().Require(t, livetest.Changes{"pet": "create"})
	p.Preview().Require(t, nil)
}
