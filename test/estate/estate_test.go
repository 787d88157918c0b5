//go:build live || sdks

package estate

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/testing/livetest"
)

// readTree returns the text of each regular file in a folder.
func readTree(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		text, err := os.ReadFile(filepath.Join(dir, name))
		files[name] = string(text)
		return err
	}))
	return files
}

// awkward returns an applied estate of texts, keys and secrets that are hard to write in a program. It needs no server.
func awkward(t *testing.T) *livetest.Estate {
	e := livetest.NewEstate(t, "testdata/awkward")
	e.Tofu("init")
	e.Tofu("apply", "-auto-approve")
	return e
}
