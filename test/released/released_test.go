//go:build live

package released

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/testing/livetest"
)

func TestLiveReleasedStacksOpen(t *testing.T) {
	fixtures, err := filepath.Glob(filepath.Join("testdata", "*", "*"))
	require.NoError(t, err)
	require.GreaterOrEqual(t, len(fixtures), len(stacks))
	for _, fixture := range fixtures {
		name := filepath.Base(fixture)
		t.Run(filepath.Base(filepath.Dir(fixture))+"/"+name, func(t *testing.T) {
			t.Parallel()
			require.Contains(t, stacks, name)
			s := stacks[name]
			p := s.project(t, func(folder string) string { return livetest.Build(t, folder) })
			restore(t, p, fixture)

			p.Preview().Require(t, s.pending())
			// A new moto server has none of the objects.
			if s.usesAWS() {
				return
			}
			// The engine shows a taint as a change of the ID.
			if refreshed := p.Refresh(); s.tainted == "" {
				refreshed.Require(t, nil)
			}
			p.Preview().Require(t, s.pending())
			p.Destroy()
			left, err := filepath.Glob(filepath.Join(p.Dir, objectFolder, "*", "*"))
			require.NoError(t, err)
			require.Empty(t, left)
		})
	}
}

func restore(t *testing.T, p *livetest.Project, fixture string) {
	require.NoError(t, os.Remove(filepath.Join(p.Dir, "Pulumi.yaml")))
	require.NoError(t, os.Remove(filepath.Join(p.Dir, "Pulumi.test.yaml")))
	require.NoError(t, os.CopyFS(p.Dir, os.DirFS(fixture)))
	p.Run("stack", "import", "--file", stateFile)
}
