//go:build ports

package ports

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/examples/aws"
	"github.com/trestle-iac/trestle/internal/gen/schemadiff"
	"github.com/trestle-iac/trestle/internal/gen/schemagen"
	"github.com/trestle-iac/trestle/internal/testing/livetest"
)

func TestTheAWSSchema(t *testing.T) {
	upstream, err := aws.Open()
	require.NoError(t, err)
	defer upstream.Close()
	current, err := schemagen.Generate(aws.Name, aws.Version, new(aws.Provider(upstream)), nil)
	require.NoError(t, err)
	for token, resource := range current.Resources {
		require.NotContains(t, resource.InputProperties, "tagsAll", token)
		require.NotContains(t, resource.RequiredInputs, "tagsAll", token)
		require.Contains(t, resource.Required, "tagsAll", token)
	}

	text, err := json.Marshal(current)
	require.NoError(t, err)
	generated := filepath.Join(t.TempDir(), "schema.json")
	require.NoError(t, os.WriteFile(generated, text, 0o600))
	report, err := schemadiff.Files(filepath.Join(livetest.Root(), "examples/aws/cmd/pulumi-resource-aws/schema.json"), generated)
	require.NoError(t, err)
	require.Empty(t, append(report.Breaking, report.Harmless...), "run: go generate ./examples/aws/...")
}

func TestThePublishedAWSSDK(t *testing.T) {
	folder := t.TempDir()
	for _, name := range []string{"package.json", "deploy.js"} {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), read(t, livetest.Root(), "examples/aws/program", name), 0o600))
	}
	livetest.Run(t, exec.Command(livetest.Tool(t, "npm"), "install", "--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund"))

	plugin := livetest.Build(t, "examples/aws/cmd/pulumi-resource-aws")
	deploy := exec.Command(livetest.Tool(t, "node"), "deploy.js", filepath.Dir(plugin))
	deploy.Dir, deploy.Env = folder, append(livetest.Environ(t), livetest.StartMoto(t).Env...)
	require.Equal(t, `up: {"create":12}
tagsAll: {"owner":"trestle","team":"edge"}
preview: {"same":12}
refresh: {"same":12}
destroy: {"delete":12}
`, livetest.Run(t, deploy))
}
