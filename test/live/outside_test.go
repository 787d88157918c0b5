//go:build live

package live

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/testing/livetest"
)

const module = "github.com/trestle-iac/trestle"

func TestLiveOutsideModuleBuildsFromGitURL(t *testing.T) {
	t.Parallel()
	repository, dir := t.TempDir(), t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/acme")))
	// With the checksums in hand, Go need not ask the checksum database for each.
	require.NoError(t, os.WriteFile(filepath.Join(dir, "go.sum"), readFile(t, filepath.Join(livetest.Root(), "go.sum")), 0o600))
	run := func(name string, args ...string) string {
		cmd := exec.Command(livetest.Tool(t, name), args...)
		cmd.Dir = dir
		cmd.Env = append(os.Environ(), "GOWORK=off", "GOPRIVATE="+module, "GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_GLOBAL="+os.DevNull,
			"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://"+repository+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+module)
		return strings.TrimSpace(livetest.Run(t, cmd))
	}

	// The repository has one commit, of the working tree, so that the test sees changes that are not committed.
	run("git", "init", "--bare", "--initial-branch=main", repository)
	git := []string{"-C", livetest.Root(), "--git-dir", repository, "--work-tree=.", "-c", "user.name=test", "-c", "user.email=test@example.com"}
	run("git", append(git, "add", "--all")...)
	run("git", append(git, "commit", "--message", "Working tree")...)

	cache := run("go", "env", "GOMODCACHE")
	t.Cleanup(func() { forgetModule(t, cache) })
	run("go", "mod", "init", "example.com/pulumi-resource-acme")
	run("go", "get", module+"@main")
	run("go", "build", "-mod=mod")
	require.NotContains(t, string(readFile(t, filepath.Join(dir, "go.mod"))), "replace")

	p := livetest.NewProject(t)
	p.Plugin("acme", filepath.Join(dir, "pulumi-resource-acme"))
	folder := filepath.Join(t.TempDir(), "made")
	deploy(t, p, fmt.Sprintf("resources: {thing: {type: acme:Thing, properties: {folderPath: %q}}}", folder), creates("thing"))
	require.DirExists(t, folder)
	p.Destroy()
	require.NoDirExists(t, folder)
}

// forgetModule removes Trestle from the module cache: its files, its downloads and its clone. The test shares the
// user's cache, since the paths of the dependencies are part of the build cache's keys.
func forgetModule(t *testing.T, cache string) {
	folders, err := filepath.Glob(filepath.Join(cache, module+"@*"))
	require.NoError(t, err)
	clones, err := filepath.Glob(filepath.Join(cache, "cache", "vcs", "*.info"))
	require.NoError(t, err)
	for _, info := range clones {
		if strings.HasSuffix(string(readFile(t, info)), "https://"+module) {
			clone := strings.TrimSuffix(info, ".info")
			folders = append(folders, info, clone, clone+".lock")
		}
	}
	for _, folder := range append(folders, filepath.Join(cache, "cache", "download", module)) {
		_ = filepath.WalkDir(folder, func(path string, _ fs.DirEntry, _ error) error { return os.Chmod(path, 0o700) }) // Go makes them read-only.
		require.NoError(t, os.RemoveAll(folder))
	}
}
