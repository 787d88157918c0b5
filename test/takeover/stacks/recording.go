//go:build unix

package stacks

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/testing/livetest"
)

// Recording is a deployed stack: its resources, with secrets in plain text, and the test provider's objects by path.
type Recording struct {
	Resources []apitype.ResourceV3       `json:"resources"`
	Objects   map[string]json.RawMessage `json:"objects,omitempty"`
}

// Fixture returns the path of a recording in test/takeover.
func Fixture(name string) string {
	return filepath.Join(livetest.Root(), "test", "takeover", "testdata", name+".json")
}

// Record captures a project, less its times and source positions.
func Record(t testing.TB, p *livetest.Project) Recording {
	t.Helper()
	var export struct{ Deployment apitype.DeploymentV3 }
	require.NoError(t, json.Unmarshal([]byte(p.Export("--show-secrets")), &export))
	recording := Recording{Resources: export.Deployment.Resources, Objects: Objects(t, p.Dir)}
	for i := range recording.Resources {
		r := &recording.Resources[i]
		r.Created, r.Modified, r.SourcePosition, r.StackTrace = nil, nil, "", nil
	}
	return recording
}

// Objects reads the test provider's objects in a project's folder.
func Objects(t testing.TB, dir string) map[string]json.RawMessage {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(dir, ObjectFolder, "*", "*.json"))
	require.NoError(t, err)
	objects := map[string]json.RawMessage{}
	for _, path := range paths {
		objects[strings.TrimPrefix(path, dir+"/")], err = os.ReadFile(path)
		require.NoError(t, err)
	}
	return objects
}

// Load reads a fixture.
func Load(t testing.TB, name string) (recording Recording) {
	t.Helper()
	data, err := os.ReadFile(Fixture(name))
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &recording))
	return recording
}

// Save writes a fixture.
func (r Recording) Save(t testing.TB, name string) {
	t.Helper()
	data, err := json.MarshalIndent(r, "", " ")
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(Fixture(name), append(data, '\n'), 0o644))
}

// RestoreObjects writes the test provider's objects into a project's folder.
func (r Recording) RestoreObjects(t testing.TB, dir string) {
	t.Helper()
	for path, object := range r.Objects {
		require.NoError(t, os.MkdirAll(filepath.Join(dir, filepath.Dir(path)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, path), object, 0o600))
	}
}

// Restore makes the recording a project's state.
func (r Recording) Restore(t testing.TB, p *livetest.Project) {
	t.Helper()
	r.RestoreObjects(t, p.Dir)
	var export struct {
		Version    int                  `json:"version"`
		Deployment apitype.DeploymentV3 `json:"deployment"`
	}
	require.NoError(t, json.Unmarshal([]byte(p.Export()), &export))
	export.Deployment.Resources = r.Resources
	data, err := json.Marshal(export)
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "state.json")
	require.NoError(t, os.WriteFile(path, data, 0o600))
	p.Run("stack", "import", "--file", path)
}

// Identities returns each resource's ID and name, providers included. A switch must change neither.
func (r Recording) Identities() map[string][2]any {
	identities := map[string][2]any{}
	for _, stored := range r.Resources {
		if stored.Custom {
			identities[string(stored.URN)] = [2]any{stored.ID, stored.Inputs["name"]}
		}
	}
	return identities
}

// Declare makes a project's packages those of the recording, as if the plugin that wrote it had added them.
func (r Recording) Declare(t testing.TB, p *livetest.Project) {
	t.Helper()
	for _, stored := range r.Resources {
		plugin, parameterised := stored.Inputs["__internal"].(map[string]any)
		if !parameterised || plugin["parameterization"] == nil || !strings.HasPrefix(stored.URN.Name(), "default") {
			continue
		}
		name := stored.Type.Name().String()
		declaration, err := json.Marshal(map[string]any{
			"packageDeclarationVersion": 1, "name": plugin["name"], "version": plugin["version"],
			"parameterization": map[string]any{"name": name, "version": stored.Inputs["version"], "value": plugin["parameterization"]},
		})
		require.NoError(t, err)
		paths, err := filepath.Glob(filepath.Join(p.Dir, "sdks", name, "*.yaml"))
		require.NoError(t, err)
		require.Len(t, paths, 1)
		require.NoError(t, os.WriteFile(paths[0], declaration, 0o600))
	}
}
