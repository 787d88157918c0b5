//go:build live

package released

import (
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"text/template"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/testing/livetest"
)

var (
	release  = flag.String("release", "", "the name of the release to record")
	programs = flag.String("programs", "", "the folder of that release's programs")
)

// TestRecord deploys each stack with a release's programs, and keeps the project. `make record-release` runs it.
func TestRecord(t *testing.T) {
	if *release == "" {
		t.Skip("run by `make record-release`")
	}
	for name, s := range stacks {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			fixture := filepath.Join("testdata", *release, name)
			if _, err := os.Stat(fixture); err == nil {
				t.Skip("already recorded")
			}
			p := s.project(t, func(folder string) string { return filepath.Join(*programs, filepath.Base(folder)) })
			s.deploy(t, p)
			p.Preview().Require(t, s.pending())
			save(t, p, fixture)
		})
	}
}

func (s stack) deploy(t *testing.T, p *livetest.Project) {
	plugin := filepath.Base(s.plugin)
	settings := fmt.Sprintf("name: live\nruntime: yaml\nplugins:\n  providers:\n    - {name: %s, path: plugins}\n", strings.TrimPrefix(plugin, "pulumi-resource-"))
	require.NoError(t, os.WriteFile(filepath.Join(p.Dir, "Pulumi.yaml"), []byte(settings), 0o600))
	for name, flags := range s.binaries {
		p.Run(append([]string{"package", "add", "./plugins/" + plugin, "--", "./providers/terraform-provider-" + name}, flags...)...)
	}
	for _, setting := range s.config {
		p.Run(append([]string{"config", "set"}, setting...)...)
	}
	var program strings.Builder
	require.NoError(t, template.Must(template.ParseFiles(s.program)).Execute(&program, false))
	p.Program(program.String())
	_, err := p.Try("up", "--yes", "--skip-preview")
	require.Equal(t, s.tainted != "", err != nil, "%v", err)
}

// save copies a project and its state, less the links to programs and the positions in source files.
func save(t *testing.T, p *livetest.Project, fixture string) {
	var export struct {
		Version    int                  `json:"version"`
		Features   []string             `json:"features,omitempty"`
		Deployment apitype.DeploymentV3 `json:"deployment"`
	}
	require.NoError(t, json.Unmarshal([]byte(p.Export("--show-secrets")), &export))
	for i := range export.Deployment.Resources {
		export.Deployment.Resources[i].SourcePosition, export.Deployment.Resources[i].StackTrace = "", nil
	}
	state, err := json.MarshalIndent(export, "", " ")
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(p.Dir, stateFile), append(state, '\n'), 0o600))

	require.NoError(t, os.RemoveAll(filepath.Join(p.Dir, "plugins")))
	require.NoError(t, os.RemoveAll(filepath.Join(p.Dir, "providers")))
	require.NoError(t, fs.WalkDir(os.DirFS(p.Dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := os.ReadFile(filepath.Join(p.Dir, path))
		require.NotContains(t, string(text), p.Dir, "in %s", path)
		return err
	}))
	require.NoError(t, os.CopyFS(fixture, os.DirFS(p.Dir)))
}
