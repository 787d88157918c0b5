//go:build live

package live

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/testing/livetest"
)

func TestLiveALargeFailedCreateIsStoredBesideAnother(t *testing.T) {
	t.Parallel()
	p := livetest.NewProject(t)
	p.AddPackage(livetest.Build(t, "cmd/pulumi-resource-trestle"), livetest.Build(t, "test/live/testdata/terraform-provider-quota"))
	// That is more than a gRPC trailer can carry even once.
	require.NoError(t, os.WriteFile(filepath.Join(p.Dir, "body"), []byte(strings.Repeat("0123456789", 1_300_000)), 0o600))
	p.Program(`resources:
  small: {type: "quota:Object", properties: {key: small.object}}
  large: {type: "quota:Object", properties: {key: large.object, body: {"fn::readFile": body}}}`)

	result, err := p.Try("up", "--yes", "--skip-preview")
	require.Error(t, err)
	require.Contains(t, result.Stdout, "over quota: 0123456789")
	stored := p.Resources()
	require.EqualValues(t, "small.object", stored["small"].ID)
	require.EqualValues(t, "large.object", stored["large"].ID)

	p.Run("destroy", "--yes", "--skip-preview")
	left, err := filepath.Glob(filepath.Join(p.Dir, "*.object"))
	require.NoError(t, err)
	require.Empty(t, left)
}
