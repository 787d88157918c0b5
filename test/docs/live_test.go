//go:build live

package docs

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/testing/livetest"
)

func TestLiveTheExamplesOfABinaryDoWhatTheirHCLDoes(t *testing.T) {
	plugin := livetest.Build(t, "cmd/pulumi-resource-trestle")
	binary := filepath.Join(t.TempDir(), "terraform-provider-testprovider")
	require.NoError(t, os.Symlink(livetest.Build(t, "testprovider/cmd/terraform-provider-testprovider"), binary))
	pages := withOriginals(t, "testdata")
	env := []string{"TESTPROVIDER_DIR=" + t.TempDir()}
	p := livetest.NewProject(t, env...)

	added := p.AddPackage(plugin, binary, "--docs", pages)
	assert.Contains(t, added.Stdout+added.Stderr, "Converted 6 of 6 examples")
	examples := yamlExamples(parseSchema(t, p.Run("package", "get-schema", plugin, "--", binary, "--docs", pages).Stdout), "")
	require.Len(t, examples, 5, "all but the loops over settings, which YAML lacks")

	require.NoError(t, os.RemoveAll(pages), "nothing at run time needs them")
	o := oracle{name: "testprovider", binary: binary, env: env, project: p}
	for _, e := range examples {
		assert.Empty(t, o.compare(t, e), e.name)
	}

	mirrors := examples[2]
	want, _ := o.underOpenTofu(t, mirrors.hcl)
	assert.NotEqual(t, want, o.underPulumi(t, strings.Replace(mirrors.yaml, "${mirror2.name}", "${mirror1.name}", 1)), "a wrong reference is seen")
}
