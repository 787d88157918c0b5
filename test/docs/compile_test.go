//go:build sdks

package docs

import (
	"flag"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/testing/livetest"
	"github.com/trestle-iac/trestle/pkg/tfgen"
	"github.com/trestle-iac/trestle/testprovider"
)

var schemaFlag = flag.String("schema", "", "a further schema.json whose examples are compiled")

func TestExamplesCompile(t *testing.T) {
	t.Run("testprovider", func(t *testing.T) {
		provider := testprovider.Info()
		provider.UpstreamRepoPath = "testdata"
		spec, err := tfgen.GenerateSchema(provider, nil)
		require.NoError(t, err)
		compileExamples(t, &spec)
	})
	t.Run("openstack", func(t *testing.T) {
		folder := t.TempDir()
		t.Log(runIn(t, folder, livetest.Build(t, "examples/openstack/cmd/pulumi-tfgen-openstack"), "schema", "--out", "."))
		compileExamples(t, parseSchema(t, readFile(t, folder, "schema.json")))
	})
	if *schemaFlag != "" {
		t.Run("given", func(t *testing.T) { compileExamples(t, parseSchema(t, readFile(t, *schemaFlag))) })
	}
}
