package schemacache_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/adapter/schemacache"
)

// bench is an empty cache and a binary.
type bench struct {
	*testing.T
	dir, binary string
}

func setUp(t *testing.T) bench {
	b := bench{t, t.TempDir(), filepath.Join(t.TempDir(), "binary")}
	t.Setenv("TRESTLE_CACHE_DIR", b.dir)
	b.install("first", 1)
	return b
}

func (b bench) install(contents string, modified int64) {
	require.NoError(b, os.WriteFile(b.binary, []byte(contents), 0o700))
	require.NoError(b, os.Chtimes(b.binary, time.Time{}, time.Unix(modified, 0)))
}

func (b bench) files() []string {
	found, err := filepath.Glob(filepath.Join(b.dir, "*", "*"))
	require.NoError(b, err)
	return found
}

func (b bench) identified() []schemacache.Binary {
	return []schemacache.Binary{schemacache.Identify(b.binary)}
}

// get returns what is cached under a name, or else fresh.
func (b bench) get(name, fresh string) string {
	got, err := schemacache.Get(name, b.identified(), func() (string, error) { return fresh, nil }, func(err error) { b.Error(err) })
	assert.NoError(b, err)
	return got
}

func TestAnotherBuildReplacesTheEntry(t *testing.T) {
	b := setUp(t)
	for fresh, change := range map[string]func(){"contents": func() { b.install("other", 1) }, "time": func() { b.install("first", 2) }} {
		b.install("first", 1)
		require.Equal(t, "old", b.get("a", "old"))
		change()
		assert.Equal(t, fresh, b.get("a", fresh))
		assert.Equal(t, fresh, b.get("a", "unused"))
	}
	assert.Len(t, b.files(), 1)
	assert.Equal(t, "its own", b.get("b", "its own"))
}

func TestDamagedOrDeletedEntryIsRebuilt(t *testing.T) {
	b := setUp(t)
	b.get("a", "old")
	file := b.files()[0]
	whole, err := os.ReadFile(file)
	require.NoError(t, err)
	for i := range whole {
		flipped := bytes.Clone(whole)
		flipped[i] ^= 3
		for _, damaged := range [][]byte{flipped, whole[:i]} {
			require.NoError(t, os.WriteFile(file, damaged, 0o600))
			require.Equal(t, "new", b.get("a", "new"), "at byte %d", i)
			require.Equal(t, "new", b.get("a", "unused"))
		}
	}
	require.NoError(t, os.RemoveAll(b.dir))
	assert.Equal(t, "again", b.get("a", "again"))
}

func TestParallelRunsLeaveOneWholeEntry(t *testing.T) {
	b, large := setUp(t), strings.Repeat("x", 1<<20)
	var group sync.WaitGroup
	for range 16 {
		group.Go(func() {
			b.get("a", large)
			assert.Equal(t, len(large), len(b.get("a", "unused")))
		})
	}
	group.Wait()
	assert.Len(t, b.files(), 1)
}

func TestFailuresAndScriptsAreNotCached(t *testing.T) {
	b := setUp(t)
	var skipped error
	skip := func(err error) { skipped = err }
	_, err := schemacache.Get("a", b.identified(), func() (string, error) { return "", errors.New("broken") }, skip)
	assert.EqualError(t, err, "broken")

	b.install("#!/bin/sh\n", 1)
	got, err := schemacache.Get("a", b.identified(), func() (string, error) { return "built", nil }, skip)
	require.NoError(t, err)
	assert.Equal(t, "built", got)
	assert.ErrorContains(t, skipped, "script")
	assert.Empty(t, b.files())
}
