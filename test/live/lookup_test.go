//go:build live

package live

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/testing/livetest"
)

func TestLiveLookUpAndImportByIdentity(t *testing.T) {
	t.Parallel()
	p := livetest.NewProject(t, "TESTPROVIDER_DIR="+t.TempDir())
	p.Plugin("testprovider", livetest.Build(t, "testprovider/cmd/pulumi-resource-testprovider"))
	p.Program(`
resources:
  router: {type: testprovider:Worker, properties: {script: route()}}
  colour: {type: testprovider:Variable, properties: {key: colour, value: blue}}
  found:
    type: testprovider:Variable
    get: {id: not-its-key, state: {key: "${colour.key}"}}
outputs: {router: "${router.id}", found: "${found.value}"}`)
	p.Preview()
	p.Up()
	outputs := p.Outputs()
	require.Equal(t, "blue", outputs["found"])
	p.Refresh().Require(t, nil)

	p.Run("stack", "init", "imported")
	_, program := p.Import("testprovider:index/worker:Worker", "router", `{"id": "`+outputs["router"].(string)+`"}`)
	require.EqualValues(t, outputs["router"], p.Resources()["router"].ID)
	p.Program(program)
	p.Preview().Require(t, nil)
}
