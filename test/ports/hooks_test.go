//go:build ports

package ports

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/testing/livetest"
)

func TestTheHooksUnderTheCLI(t *testing.T) {
	folder := t.TempDir()
	require.NoError(t, txtar.Write(txtar.Parse(read(t, "testdata/hooks.txtar")), folder))
	t.Log(livetest.Run(t, trestle(t, "port", folder)))
	module, plugin := filepath.Join(folder, "provider"), "./cmd/pulumi-resource-testprovider"
	livetest.Run(t, exec.Command("go", "run", "-C", module, "./cmd/pulumi-tfgen-testprovider", "schema", "--out", plugin))
	require.Contains(t, string(read(t, module, plugin, "bridge-metadata.json")), "rename-tags")
	livetest.Run(t, exec.Command("go", "build", "-C", module, "-o", "../bin/", plugin))

	p := livetest.NewProject(t, "TESTPROVIDER_DIR="+t.TempDir())
	p.Plugin("testprovider", filepath.Join(folder, "bin/pulumi-resource-testprovider"))
	p.Program(`
resources:
  web: {type: "testprovider:Distribution"}
  copy: {type: "testprovider:Site", properties: {signingKey: {"fn::stringAsset": key}}}
  edge: {type: "testprovider:Worker", properties: {name: "${web.id}"}}
outputs: {web: "${web.comment}", copy: "${copy.comment}", edge: "${edge.script}", labels: "${web.labels}"}`)
	_, err := p.Try("preview")
	require.ErrorContains(t, err, "property location: choose one")

	p.Run("config", "set", "testprovider:location", "oslo")
	all := livetest.Changes{"web": "create", "copy": "create", "edge": "create"}
	first := p.Preview()
	first.Require(t, all)
	require.Contains(t, first.Stdout+first.Stderr, "warning: [secret] is far away", "any setting may be a secret here")
	p.Up().Require(t, all)
	require.Equal(t, map[string]any{
		"web": "oslo", "copy": "Managed by Pulumi", "edge": "oslo", "labels": map[string]any{"location": "oslo"},
	}, p.Outputs())
	p.Preview().Require(t, nil)
	p.Destroy().Require(t, livetest.Changes{"web": "delete", "copy": "delete", "edge": "delete"})
}
