package registry_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/anyprovider/registry"
	"github.com/trestle-iac/trestle/internal/anyprovider/registry/registrytest"
)

// lockedSources each publish a package, or replace one, in a kind of source that they make the only one.
var lockedSources = map[string]func(f *fixture, version string, archive []byte){
	"registry": func(f *fixture, version string, archive []byte) { f.Publish("acme/toy", version, archive) },
	"network mirror": func(f *fixture, version string, archive []byte) {
		f.source = mirrored
		f.write(".tofurc", f.mirrorConfig())
		f.Publish("acme/toy", version, archive)
	},
	"packed mirror": func(f *fixture, version string, archive []byte) {
		f.source = mirrored
		f.write(filepath.Join(".terraform.d/plugins", mirrored, registrytest.ArchiveName("toy", version)), string(archive))
	},
	"unpacked mirror": func(f *fixture, version string, archive []byte) {
		f.source = mirrored
		files, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
		require.NoError(f.t, err)
		folder := filepath.Join(f.home, ".terraform.d/plugins", mirrored, version, registrytest.Platform)
		require.NoError(f.t, errors.Join(os.RemoveAll(folder), os.CopyFS(folder, files)))
	},
}

func (f *fixture) lock(lock registry.Lock) {
	require.NoError(f.t, registry.Locks{f.source: lock}.Write(filepath.Join(f.home, registry.LockFileName)))
}

// relock updates the fixture's lock file.
func (f *fixture) relock(constraint string, platforms ...string) registry.Lock {
	f.t.Helper()
	locks, err := registry.ReadLocks(filepath.Join(f.home, registry.LockFileName))
	require.True(f.t, err == nil || errors.Is(err, fs.ErrNotExist), err)
	lock, err := registry.Relock(f.t.Context(), f.request(constraint), locks[f.source], registry.LockOptions{Platforms: platforms})
	require.NoError(f.t, err)
	f.lock(lock)
	return lock
}

// flipByte changes a file, but neither its size nor its time of modification.
func flipByte(t *testing.T, path string) {
	stat, err := os.Stat(path)
	require.NoError(t, err)
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	data[0] ^= 1
	require.NoError(t, errors.Join(os.WriteFile(path, data, 0), os.Chtimes(path, stat.ModTime(), stat.ModTime())))
}

func TestLockHoldsForEverySource(t *testing.T) {
	for name, use := range lockedSources {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			use(f, "1.0.0", toy(t, "1.0.0"))
			f.relock("")
			use(f, "1.1.0", toy(t, "1.1.0"))
			f.fails("1.1.0", `locks `+f.source+` to 1.0.0, which does not meet "1.1.0"`)

			program := f.installs("", "1.0.0").Path
			f.installs("~> 1.0", "1.0.0")
			require.NotContains(t, f.said(), "warning")
			flipByte(t, program)
			_, err := f.install("1.0.0")
			require.ErrorContains(t, err, "checksum")

			use(f, "1.0.0", toy(t, "6.6.6"))
			f.cache = t.TempDir()
			f.fails("", registry.LockFileName+" does not list")
		})
	}
}

func TestEachKindOfHashIsEnough(t *testing.T) {
	f := newFixture(t)
	f.Publish("acme/toy", "1.0.0", withFolders(t))
	hashes := f.relock("").Hashes
	require.Len(t, hashes, 3)
	for _, hash := range hashes {
		f.lock(registry.Lock{Version: "1.0.0", Hashes: []string{"h9:future", hash}})
		f.cache = t.TempDir()
		f.installs("", "1.0.0")
		asked := f.Requests()
		f.installs("", "1.0.0")
		require.Equal(t, asked, f.Requests(), hash)
	}
}

func TestCachedCopyFromAnotherSourceIsReplaced(t *testing.T) {
	f := newFixture(t)
	f.Publish("acme/toy", "1.0.0", toy(t, "6.6.6"))
	_, err := f.install("1.0.0")
	require.NoError(t, err)
	f.publish("1.0.0")
	f.relock("")
	f.installs("1.0.0", "1.0.0")
	require.Contains(t, f.said(), "matches no checksum in")
}

func TestLockOverridesAStoredVersion(t *testing.T) {
	f := newFixture(t)
	f.publish("1.0.0", "1.1.0")
	f.relock("")
	f.stored = true
	f.installs("1.0.0", "1.1.0")
	require.Contains(t, f.said(), "to 1.1.0, which runs in place of 1.0.0")
}

func TestProviderThatIsNotLockedGetsAWarning(t *testing.T) {
	f := newFixture(t)
	f.publish("1.0.0")
	f.write(registry.LockFileName, `provider "registry.terraform.io/acme/toy" { version = "0.1.0" }`)
	f.installs("", "1.0.0")
	require.Regexp(t, "warning: .* is not in .* give its source as registry.terraform.io/acme/toy", f.said())

	f.write(registry.LockFileName, "<<<<<<< HEAD")
	_, err := f.install("1.0.0")
	require.ErrorContains(t, err, "reading the lock file")
}

func TestRelock(t *testing.T) {
	f := newFixture(t)
	lockedSources["packed mirror"](f, "1.0.0", toy(t, "1.0.0"))
	f.write(filepath.Join(".terraform.d/plugins", mirrored, "terraform-provider-toy_1.0.0_plan9_arm.zip"), string(toy(t, "other")))
	first := f.relock("~> 1.0")
	require.Empty(t, names(t, f.cache))

	lockedSources["packed mirror"](f, "1.1.0", toy(t, "1.1.0"))
	require.Equal(t, first, f.relock("~> 1.0"))
	require.NotContains(t, f.said(), "warning")
	both := f.relock("~> 1.0", "plan9_arm")
	require.Subset(t, both.Hashes, first.Hashes)
	require.Len(t, both.Hashes, 2*len(first.Hashes))
	require.Contains(t, f.said(), "for plan9_arm matched no locked checksum")

	upgraded, err := registry.Relock(t.Context(), f.request("~> 1.0"), both, registry.LockOptions{Upgrade: true})
	require.NoError(t, err)
	require.Equal(t, "1.1.0", upgraded.Version)
	require.False(t, slices.ContainsFunc(upgraded.Hashes, func(hash string) bool { return slices.Contains(both.Hashes, hash) }))
	require.Equal(t, upgraded, f.relock(">= 1.1"))

	for platform, want := range map[string]string{"plan9_386": "has no package for plan9_386", "linux/amd64": "is not a platform"} {
		_, err := registry.Relock(t.Context(), f.request(""), both, registry.LockOptions{Platforms: []string{platform}})
		require.ErrorContains(t, err, want)
	}
}

func TestRegistryLockCoversEveryPlatformOfTheRelease(t *testing.T) {
	f := newFixture(t)
	other := strings.Repeat("ab", 32)
	f.OtherChecksums = other + "  terraform-provider-toy_1.0.0_plan9_arm.zip\n"
	f.publish("1.0.0")
	require.Contains(t, f.relock("").Hashes, "zh:"+other)
}

func TestCachedCopyIsCheckedWithoutALock(t *testing.T) {
	beside := func(program, name string) string { return filepath.Join(filepath.Dir(program), name) }
	for name, c := range map[string]struct {
		spoil   func(program string) error
		refused bool
	}{
		"emptied":    {spoil: func(program string) error { return os.Truncate(program, 0) }},
		"cut short":  {spoil: func(program string) error { return os.Truncate(program, 3) }},
		"no run bit": {spoil: func(program string) error { return os.Chmod(program, 0o644) }},
		"file lost":  {spoil: func(program string) error { return os.Remove(beside(program, "docs/README")) }},
		"emptied, and its receipt too": {spoil: func(program string) error {
			return errors.Join(os.Truncate(program, 0), os.Truncate(filepath.Dir(program)+".json", 0))
		}},
		"appended":   {func(program string) error { return os.WriteFile(program, []byte("toy 1.0.0 and more"), 0) }, true},
		"file added": {func(program string) error { return os.WriteFile(beside(program, "lib.so"), []byte("x"), 0o600) }, true},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.publish("1.0.0")
			program := f.installs("1.0.0", "1.0.0").Path
			require.NoError(t, c.spoil(program))
			if c.refused {
				_, err := f.install("1.0.0")
				require.ErrorContains(t, err, "has changed since it was installed: its checksum was")
				require.ErrorContains(t, err, fmt.Sprintf("Delete %s to", filepath.Dir(program)))
				return
			}
			stat, err := os.Stat(f.installs("1.0.0", "1.0.0").Path)
			require.NoError(t, err)
			require.NotZero(t, stat.Mode()&0o100)
			require.Contains(t, f.said(), "is damaged, so it is installed again")
		})
	}
}

func TestCacheWithoutReceiptsStillServesOffline(t *testing.T) {
	f := newFixture(t)
	f.publish("1.0.0")
	program := f.installs("1.0.0", "1.0.0").Path
	require.NoError(t, os.Remove(filepath.Dir(program)+".json"))
	f.Close()
	f.installs("1.0.0", "1.0.0")
	flipByte(t, program)
	_, err := f.install("1.0.0")
	require.ErrorContains(t, err, "has changed since")
}

func TestWarmStartDoesNotReadTheProvider(t *testing.T) {
	f := newFixture(t)
	const size = 4 << 20
	f.Publish("acme/toy", "1.0.0", registrytest.Zip(t, map[string]string{"terraform-provider-toy": strings.Repeat("x", size)}))
	f.relock("")
	bytesRead := func() (count int) {
		counters, err := os.ReadFile("/proc/self/io")
		if err != nil {
			t.Skip("this system does not count what a process reads")
		}
		_, err = fmt.Sscanf(string(counters), "rchar: %d", &count)
		require.NoError(t, err)
		return count
	}
	install := func() int {
		before := bytesRead()
		_, err := f.install("1.0.0")
		require.NoError(t, err)
		return bytesRead() - before
	}
	require.Greater(t, install(), size)
	require.Less(t, install(), size/100)
}
