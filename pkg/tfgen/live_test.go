//go:build live

package tfgen

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	_ "github.com/pulumi/pulumi/sdk/v3/go/auto" // keeps what testdata/inline needs in go.mod
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/testing/livetest"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfbridge/tokens"
	"github.com/trestle-iac/trestle/pkg/tfshim/binary"
	"github.com/trestle-iac/trestle/testprovider"
)

func TestLiveOpenStackSchemaBinds(t *testing.T) {
	folder := t.TempDir()
	runIn(t, folder, livetest.Build(t, openStackGenerator), "schema", "--out", ".")
	pkg, err := bind([]byte(readTree(t, folder)["schema.json"]))
	require.NoError(t, err)
	assert.Greater(t, len(pkg.Resources), 100)
}

func TestLiveAWSSchemaIsSmallAndBinds(t *testing.T) {
	t.Setenv("TRESTLE_CACHE_DIR", t.TempDir())
	p, err := binary.Open(livetest.ProviderBinary(t, "aws"), binary.Options{})
	require.NoError(t, err)
	defer p.Close()
	provider := info.Provider{P: p, Name: "aws", ShareTypes: true}
	provider.MustComputeTokens(tokens.SingleModule("aws", "index", tokens.MakeStandard("aws")))

	spec, err := GenerateSchema(provider, nil)
	require.NoError(t, err)
	assert.Greater(t, len(spec.Resources), 1500)
	assert.Less(t, len(spec.Types), 12_000)
	schemaJSON, err := json.Marshal(spec)
	require.NoError(t, err)
	_, err = bind(schemaJSON)
	require.NoError(t, err)
}

func TestLiveInlineProgramDeploysThroughTheGoSDK(t *testing.T) {
	livetest.Tool(t, "pulumi")
	provider := testprovider.Info()
	provider.Golang = &info.Golang{ImportBasePath: "example.test/inline/testprovider"}
	module := generated(t, provider, "go")
	makeModule(t, module, "example.test/inline")
	require.NoError(t, os.CopyFS(module, os.DirFS("testdata/inline")))
	runIn(t, module, "go", "build", "-o", "inline", ".")

	plugins, objects := filepath.Dir(livetest.Build(t, "testprovider/cmd/pulumi-resource-testprovider")), t.TempDir()
	program := exec.Command(filepath.Join(module, "inline"), plugins)
	program.Dir = t.TempDir()
	program.Env = append(livetest.Environ(t),
		"TESTPROVIDER_DIR="+objects, "PULUMI_BACKEND_URL=file://"+t.TempDir(), "PULUMI_CONFIG_PASSPHRASE=test")
	var outputs map[string]struct{ Value string }
	require.NoError(t, json.Unmarshal([]byte(livetest.Run(t, program)), &outputs))

	stored := readTree(t, objects)["distribution/"+outputs["id"].Value+".json"]
	assert.Contains(t, stored, `"/img/*"`)
	assert.NotEmpty(t, outputs["domain"].Value)
	assert.Contains(t, stored, outputs["domain"].Value)
	assert.Equal(t, outputs["domain"], outputs["found"])
	assert.Contains(t, outputs["key"].Value, "o.test")
}
