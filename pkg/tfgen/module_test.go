//go:build live || sdks

package tfgen

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/testing/livetest"
)

const openStackGenerator = "examples/openstack/cmd/pulumi-tfgen-openstack"

// makeModule turns a folder into a Go module with Trestle's own requirements, so that it shares Trestle's build cache.
func makeModule(t *testing.T, folder, module string) {
	t.Helper()
	mod, err := os.ReadFile(filepath.Join(livetest.Root(), "go.mod"))
	require.NoError(t, err)
	sum, err := os.ReadFile(filepath.Join(livetest.Root(), "go.sum"))
	require.NoError(t, err)
	mod = regexp.MustCompile(`(?m)^module .*`).ReplaceAllLiteral(mod, []byte("module "+module))
	require.NoError(t, writeFiles(folder, map[string][]byte{"go.mod": mod, "go.sum": sum}))
}

func runIn(t *testing.T, folder, program string, args ...string) {
	t.Helper()
	command := exec.Command(program, args...)
	command.Dir = folder
	livetest.Run(t, command)
}
