package schemacache_test

import (
	"bytes"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/pluginwire"
	"github.com/trestle-iac/trestle/internal/schemacache"
)

var schemas = pluginwire.Schemas{Protocol: 5, Provider: []byte("provider"), Identities: []byte("identities")}

// install writes a binary with a given modification time, and returns its entry.
func install(t *testing.T, path, contents string, modified int64) *schemacache.Entry {
	t.Helper()
	require.NoError(t, os.WriteFile(path, []byte(contents), 0o700))
	require.NoError(t, os.Chtimes(path, time.Time{}, time.Unix(modified, 0)))
	entry, err := schemacache.For(path)
	require.NoError(t, err)
	return entry
}

func setUp(t *testing.T) (binary string, files func() []string) {
	dir := t.TempDir()
	t.Setenv("TRESTLE_CACHE_DIR", dir)
	return filepath.Join(t.TempDir(), "binary"), func() []string {
		found, err := filepath.Glob(filepath.Join(dir, "*", "*"))
		require.NoError(t, err)
		return found
	}
}

func TestAnotherBuildMissesAndReplacesTheEntry(t *testing.T) {
	binary, files := setUp(t)
	for _, build := range []struct {
		contents string
		modified int64
	}{{"one", 1}, {"two", 1}, {"two", 2}} {
		_, found := install(t, binary, build.contents, build.modified).Load()
		assert.False(t, found, build)
		require.NoError(t, install(t, binary, build.contents, build.modified).Store(schemas))
		loaded, found := install(t, binary, build.contents, build.modified).Load()
		assert.True(t, found)
		assert.Equal(t, schemas, loaded)
	}
	assert.Len(t, files(), 1)
}

func TestAnyDamageMisses(t *testing.T) {
	binary, files := setUp(t)
	entry := install(t, binary, "one", 1)
	require.NoError(t, entry.Store(schemas))
	whole, err := os.ReadFile(files()[0])
	require.NoError(t, err)
	for i := range whole {
		flipped := bytes.Clone(whole)
		flipped[i] ^= 3
		for _, damaged := range [][]byte{flipped, whole[:i], append(bytes.Clone(whole), 0)} {
			require.NoError(t, os.WriteFile(files()[0], damaged, 0o600))
			_, found := entry.Load()
			require.False(t, found, "at byte %d", i)
		}
	}
}

func TestParallelRunsSeeWholeEntries(t *testing.T) {
	binary, files := setUp(t)
	entry := install(t, binary, "one", 1)
	large := pluginwire.Schemas{Protocol: 6, Provider: bytes.Repeat([]byte("x"), 1<<20)}
	var group sync.WaitGroup
	for range 16 {
		group.Go(func() {
			assert.NoError(t, entry.Store(large))
			_, found := entry.Load()
			assert.True(t, found)
		})
	}
	group.Wait()
	assert.Len(t, files(), 1)
}

func TestScriptsAreNotCached(t *testing.T) {
	script, _ := setUp(t)
	require.NoError(t, os.WriteFile(script, []byte("#!/bin/sh\n"), 0o700))
	_, err := schemacache.For(script)
	assert.ErrorContains(t, err, "script")
}
