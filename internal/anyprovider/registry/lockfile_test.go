package registry_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/trestle-iac/trestle/internal/anyprovider/registry"
)

const lockBlocks = `
provider "registry.opentofu.org/acme/toy" {
  version = "1.0.0-rc1"
}

provider "registry.opentofu.org/acme-labs/toy" {
  version     = "3.6.3"
  constraints = "~> 3.6"
  hashes = [
    "h1:aGk=",
    "zh:00ff",
  ]
}
`

var sampleLocks = registry.Locks{
	"registry.opentofu.org/acme/toy":      {Version: "1.0.0-rc1"},
	"registry.opentofu.org/acme-labs/toy": {Version: "3.6.3", Constraints: "~> 3.6", Hashes: []string{"h1:aGk=", "zh:00ff"}},
}

func readLocks(t *testing.T, text string) (registry.Locks, error) {
	path := filepath.Join(t.TempDir(), registry.LockFileName)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return registry.ReadLocks(path)
}

func TestLockFileAsPeopleSaveIt(t *testing.T) {
	plain := "# note\n" + lockBlocks
	windows := strings.ReplaceAll(plain, "\n", "\r\n")
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	require.NoError(t, err)
	for _, text := range []string{plain, strings.TrimSpace(plain), "\ufeff" + windows, wide, strings.ReplaceAll(plain, "\n", "\r")} {
		locks, err := readLocks(t, text)
		require.NoError(t, err)
		require.Equal(t, sampleLocks, locks)
	}
}

func TestLockFileIsWritten(t *testing.T) {
	path := filepath.Join(t.TempDir(), registry.LockFileName)
	_, err := registry.ReadLocks(path)
	require.ErrorIs(t, err, fs.ErrNotExist)
	require.ErrorContains(t, registry.Locks{"acme/toy": {Version: "1.0.0"}}.Write(path), "written in full")
	require.NoFileExists(t, path)

	require.NoError(t, sampleLocks.Write(path))
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	require.True(t, strings.HasSuffix(string(text), "updates.\n"+lockBlocks), string(text))

	odd := registry.Locks{"a.invalid/b/c": {Version: "1.0.0", Constraints: "\"${x}\n", Hashes: []string{`h9:%{"`}}}
	read, err := readLocks(t, string(odd.Bytes()))
	require.NoError(t, err)
	require.Equal(t, odd, read)
}

func TestBadLockFile(t *testing.T) {
	block := func(address, body string) string { return "provider \"" + address + "\" {\n" + body + "\n}\n" }
	good := block("a.invalid/b/c", `version = "1.0.0"`)
	for text, want := range map[string]string{
		"<<<<<<< HEAD\n" + good: ".terraform.lock.hcl:1,",
		good + good:             `:4: provider "a.invalid/b/c": it is locked twice`,
		strings.Replace(good, "provider", "providr", 1):                    "Unsupported block type",
		block("a.invalid/b/c", ""):                                         `"version" is required`,
		block("a.invalid/b/c", `version = "~> 1.0"`):                       "is not an exact one",
		block("a.invalid/b/c", `version = var.x`):                          "Variables not allowed",
		block("b/c", `version = "1.0.0"`):                                  `as "registry.opentofu.org/b/c"`,
		block("a.invalid/B/c", `version = "1.0.0"`):                        `as "a.invalid/b/c"`,
		block("a.invalid/b/c", "version = \"1.0.0\"\nhash = []"):           `Did you mean "hashes"`,
		block("a.invalid/b/c", "version = \"1.0.0\"\nhashes = [\"00ff\"]"): "does not start with a scheme",
		"a = " + strings.Repeat("(", 100_000):                              "limit of 2000 blocks and lists",
		strings.Repeat("#", 1<<20):                                         "larger than the limit",
	} {
		_, err := readLocks(t, text)
		require.ErrorContains(t, err, want)
	}
}
