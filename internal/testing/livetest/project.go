//go:build unix

package livetest

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"
	"github.com/stretchr/testify/require"
)

// Project is a Pulumi YAML project named "live", with one stack named "test" in a file backend.
type Project struct {
	// Dir holds Pulumi.yaml, and is where commands run.
	Dir string
	// Backend is the folder of the stored state.
	Backend string
	// Env is the environment of every command. A later entry wins.
	Env []string

	t testing.TB
}

// NewProject makes an empty project and stack. Each env entry, KEY=VALUE, is added to Environ.
func NewProject(t testing.TB, env ...string) *Project {
	t.Helper()
	Tool(t, "pulumi-language-yaml")
	p := &Project{Dir: t.TempDir(), Backend: t.TempDir(), t: t}
	p.Env = slices.Concat(Environ(t), []string{
		"PULUMI_HOME=" + t.TempDir(),
		"PULUMI_BACKEND_URL=file://" + p.Backend,
		"PULUMI_CONFIG_PASSPHRASE=live",
		"PULUMI_DEBUG_COMMANDS=true", // for --event-log
	}, env)
	writeFile(t, filepath.Join(p.Dir, "Pulumi.yaml"), "name: live\nruntime: yaml\n")
	p.Run("stack", "init", "test")
	return p
}

// Plugin makes a program the resource plugin of that name, whatever its file is called. A later call swaps it.
func (p *Project) Plugin(name, program string) {
	p.t.Helper()
	folder := filepath.Join(p.Dir, "plugins", name)
	link := filepath.Join(folder, "pulumi-resource-"+name)
	if err := os.Remove(link); errors.Is(err, fs.ErrNotExist) {
		path := filepath.Join(p.Dir, "Pulumi.yaml")
		project, err := workspace.LoadProject(path)
		require.NoError(p.t, err)
		if project.Plugins == nil {
			project.Plugins = &workspace.Plugins{}
		}
		project.Plugins.Providers = append(project.Plugins.Providers, workspace.PluginOptions{Name: name, Path: folder})
		require.NoError(p.t, os.MkdirAll(folder, 0o700))
		require.NoError(p.t, project.Save(path))
	}
	require.NoError(p.t, os.Symlink(program, link))
}

// AddPackage runs `pulumi package add` on the path of a parameterised plugin, pulumi-resource-NAME. Pulumi records
// only the plugin's name, so the path is given to Plugin too.
func (p *Project) AddPackage(plugin string, parameters ...string) Result {
	p.t.Helper()
	p.Plugin(strings.TrimPrefix(filepath.Base(plugin), "pulumi-resource-"), plugin)
	return p.Run(append([]string{"package", "add", plugin, "--"}, parameters...)...)
}

// Program replaces the program: YAML or JSON with the keys variables, resources and outputs.
func (p *Project) Program(text string) {
	p.t.Helper()
	writeFile(p.t, filepath.Join(p.Dir, "Main.yaml"), text)
}

// Try runs the Pulumi CLI. The error holds all that it printed.
func (p *Project) Try(args ...string) (Result, error) {
	p.t.Helper()
	flags := []string{"--non-interactive", "--color=never"}
	events := ""
	if slices.Contains([]string{"up", "preview", "refresh", "import", "destroy"}, args[0]) {
		events = filepath.Join(p.t.TempDir(), "events.json")
		flags = append(flags, "--event-log="+events)
	}
	cmd := exec.Command(Tool(p.t, "pulumi"), slices.Concat(args[:1], flags, args[1:])...)
	cmd.Dir, cmd.Env = p.Dir, p.Env
	result, err := run(cmd)
	if events != "" {
		err = errors.Join(err, result.readEvents(events))
	}
	return result, err
}

// Run is Try for a command that must succeed.
func (p *Project) Run(args ...string) Result {
	p.t.Helper()
	result, err := p.Try(args...)
	if err != nil {
		p.t.Fatal(err)
	}
	return result
}

// Preview runs `pulumi preview --diff`.
func (p *Project) Preview(flags ...string) Result {
	p.t.Helper()
	return p.Run(append([]string{"preview", "--diff"}, flags...)...)
}

// Up runs `pulumi up --diff`, with no preview.
func (p *Project) Up(flags ...string) Result {
	p.t.Helper()
	return p.apply("up", flags)
}

// Refresh runs `pulumi refresh --diff`, with no preview.
func (p *Project) Refresh(flags ...string) Result {
	p.t.Helper()
	return p.apply("refresh", flags)
}

// Destroy runs `pulumi destroy --diff`, with no preview.
func (p *Project) Destroy(flags ...string) Result {
	p.t.Helper()
	return p.apply("destroy", flags)
}

// Import runs `pulumi import` with TYPE NAME ID or --file, and returns the program that it generates too.
func (p *Project) Import(args ...string) (result Result, program string) {
	p.t.Helper()
	out := filepath.Join(p.t.TempDir(), "imported.yaml")
	result = p.apply("import", append([]string{"--protect=false", "--out=" + out}, args...))
	text, err := os.ReadFile(out)
	require.NoError(p.t, err)
	return result, string(text)
}

func (p *Project) apply(command string, args []string) Result {
	p.t.Helper()
	return p.Run(append([]string{command, "--yes", "--skip-preview", "--diff"}, args...)...)
}

// Outputs returns the stack's outputs, with secrets in plain text.
func (p *Project) Outputs() map[string]any {
	p.t.Helper()
	var outputs map[string]any
	require.NoError(p.t, json.Unmarshal([]byte(p.Run("stack", "output", "--json", "--show-secrets").Stdout), &outputs))
	return outputs
}

// Export returns what `pulumi stack export` prints. Secrets are encrypted unless "--show-secrets" is given.
func (p *Project) Export(flags ...string) string {
	p.t.Helper()
	return p.Run(append([]string{"stack", "export"}, flags...)...).Stdout
}

// Resources returns the stored resources by name. A secret is an object with the key "plaintext".
func (p *Project) Resources() map[string]apitype.ResourceV3 {
	p.t.Helper()
	var export struct{ Deployment apitype.DeploymentV3 }
	require.NoError(p.t, json.Unmarshal([]byte(p.Export("--show-secrets")), &export))
	resources := map[string]apitype.ResourceV3{}
	for _, stored := range export.Deployment.Resources {
		resources[stored.URN.Name()] = stored
	}
	return resources
}

// RequireNotStored fails the test if any file of the backend, history and backups included, holds the text.
func (p *Project) RequireNotStored(text string) {
	p.t.Helper()
	require.NoError(p.t, filepath.WalkDir(p.Backend, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		stored, err := os.ReadFile(path)
		require.NotContains(p.t, string(stored), text, "in %s", path)
		return err
	}))
}
