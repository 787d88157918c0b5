package registry

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
	tfaddr "github.com/hashicorp/terraform-registry-address"

	"github.com/trestle-iac/trestle/internal/adapter/schemacache"
)

const programPrefix = "terraform-provider-"

func cacheDir(requested string) (string, error) {
	if dir := cmp.Or(requested, os.Getenv("PULUMI_DYNAMIC_TF_PLUGIN_CACHE_DIR")); dir != "" {
		return filepath.Abs(dir)
	}
	root, err := schemacache.Root()
	if err != nil {
		return "", err
	}
	return filepath.Abs(filepath.Join(root, "providers"))
}

func providerDir(root string, provider tfaddr.Provider) string {
	host := provider.Hostname.ForDisplay()
	if runtime.GOOS == "windows" {
		host = strings.ReplaceAll(host, ":", "_")
	}
	return filepath.Join(root, host, provider.Namespace, provider.Type)
}

// cached looks in the cache, which is laid out as an unpacked mirror.
func (in *installer) cached(v version) (string, bool) {
	return filesystemMirror{in, in.cache}.unpacked(v)
}

func (in *installer) cachedVersions() []version {
	return slices.DeleteFunc(filesystemMirror{in, in.cache}.list(), func(v version) bool {
		_, found := in.cached(v)
		return !found
	})
}

// findProgram returns the absolute path of the file called name, which a version or an extension may follow.
func findProgram(dir, name string) (string, bool) {
	for _, candidate := range entryNames(dir) {
		rest, ok := strings.CutPrefix(candidate, name)
		if !ok || (rest != "" && rest[0] != '_' && rest[0] != '.') {
			continue
		}
		if slices.Contains([]string{".json", ".md", ".txt", ".sig", ".zip"}, filepath.Ext(rest)) {
			continue
		}
		if info, err := os.Stat(filepath.Join(dir, candidate)); err == nil && info.Mode().IsRegular() {
			path, err := filepath.Abs(filepath.Join(dir, candidate))
			return path, err == nil
		}
	}
	return "", false
}

// store adds a version to the cache. fill puts its files in dir, may use the path archive for a download, and says
// how far the package was verified. The folder appears in one rename, so readers need no lock.
func (in *installer) store(
	ctx context.Context, v version, fill func(archive, dir string) (trust string, err error),
) (string, error) {
	if err := os.MkdirAll(in.cache, 0o755); err != nil {
		return "", err
	}
	key := sha256.Sum256(fmt.Appendf(nil, "%s %s %s", in.provider, v, platform))
	work := filepath.Join(in.cache, fmt.Sprintf(".installing-%x", key[:12]))
	unlock, err := in.lock(ctx, work+".lock")
	if err != nil {
		return "", err
	}
	defer unlock()
	if path, found := in.cached(v); found {
		return path, nil
	}

	// A process that was killed may have left its work behind.
	if err := os.RemoveAll(work); err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(work) }()
	files := filepath.Join(work, "files")
	if err := os.MkdirAll(files, 0o755); err != nil {
		return "", err
	}
	trust, err := fill(filepath.Join(work, "package.zip"), files)
	if err != nil {
		return "", err
	}
	program, found := findProgram(files, programPrefix+in.provider.Type)
	if !found {
		return "", fmt.Errorf("the package has no program named %s%s", programPrefix, in.provider.Type)
	}
	// An archive made on Windows has no modes.
	if err := os.Chmod(program, 0o755); err != nil {
		return "", err
	}
	final := filepath.Join(providerDir(in.cache, in.provider), v.String(), platform)
	if err := replaceDir(files, final); err != nil {
		return "", err
	}
	in.report("Installed %s %s (%s)", in.provider, v, trust)
	return filepath.Join(final, filepath.Base(program)), nil
}

func replaceDir(from, to string) error {
	if err := os.RemoveAll(to); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	return os.Rename(from, to)
}

// lock excludes other processes and goroutines. The holder removes the file, so a lock on a removed file is retaken.
func (in *installer) lock(ctx context.Context, path string) (unlock func(), err error) {
	for waited := false; ; {
		file := flock.New(path, flock.SetPermissions(0o644))
		locked, err := file.TryLock()
		if err == nil && !locked {
			if !waited {
				in.report("Waiting for another process that is installing %s", in.provider)
			}
			waited = true
			_, err = file.TryLockContext(ctx, 100*time.Millisecond)
		}
		if err != nil {
			return nil, fmt.Errorf("locking the cache: %w", err)
		}
		held, err := file.Stat()
		if err != nil {
			_ = file.Unlock()
			return nil, fmt.Errorf("locking the cache: %w", err)
		}
		if current, err := os.Stat(path); err == nil && os.SameFile(held, current) {
			return func() { _, _ = os.Remove(path), file.Unlock() }, nil
		}
		_ = file.Unlock()
	}
}
