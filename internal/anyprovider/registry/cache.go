package registry

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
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

// cacheFolder returns where the cache keeps a version. It is laid out as an unpacked mirror.
func (in *installer) cacheFolder(v version) string {
	return filepath.Join(providerDir(in.cache, in.provider), v.String(), hostPlatform)
}

func (in *installer) programName() string { return programPrefix + in.provider.Type }

// cached returns the program of a version, or errNotFound if it must be installed, or installed again. A copy that has
// lost files or bytes is taken for damaged. One that has changed in any other way is refused.
func (in *installer) cached(v version) (string, error) {
	folder := in.cacheFolder(v)
	program, found := findProgram(folder, in.programName())
	if !found {
		return "", errNotFound
	}
	present, err := hashFolder(folder)
	installed, known := readReceipt(folder)
	if !known {
		installed = present
	}
	switch {
	case err != nil || !canRun(program) || present.Size < installed.Size:
		in.warn("The cached copy of %s %s is damaged, so it is installed again", in.provider, v)
		return "", errNotFound
	case present.Files != installed.Files:
		return "", fmt.Errorf("the cached copy has changed since it was installed: its checksum was %s, and is %s. "+
			"Delete %s to install it again", installed.Files, present.Files, folder)
	case in.checkLocked(installed) != nil:
		in.warn("The cached copy of %s %s matches no checksum in %s, so it is installed again", in.provider, v, in.lockFile)
		return "", errNotFound
	case !known:
		// Another program filled this folder. The cache may be read-only, and is then used as it is.
		_ = writeReceipt(folder, present)
	}
	return program, nil
}

func canRun(program string) bool {
	stat, err := os.Stat(program)
	return err == nil && stat.Size() > 0 && (stat.Mode()&0o111 != 0 || runtime.GOOS == "windows")
}

// readReceipt returns the checksums that the package in a folder of the cache had when it was installed.
func readReceipt(folder string) (receipt checksums, found bool) {
	data, err := os.ReadFile(folder + ".json")
	found = err == nil && json.Unmarshal(data, &receipt) == nil && receipt.Files != ""
	return receipt, found
}

func writeReceipt(folder string, receipt checksums) error {
	data, err := json.Marshal(receipt)
	if err != nil {
		return err
	}
	// A reader that finds half of this file takes it for none.
	return os.WriteFile(folder+".json", data, 0o644)
}

func (in *installer) cachedVersions() []version {
	return slices.DeleteFunc(filesystemMirror{in, in.cache}.list(), func(v version) bool {
		_, found := findProgram(in.cacheFolder(v), in.programName())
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

// store adds a version to the cache. Its folder appears in one rename, so readers need no lock.
func (in *installer) store(ctx context.Context, from source, v version) (string, error) {
	if err := os.MkdirAll(in.cache, 0o755); err != nil {
		return "", err
	}
	key := sha256.Sum256(fmt.Appendf(nil, "%s %s %s", in.provider, v, hostPlatform))
	work := filepath.Join(in.cache, fmt.Sprintf(".installing-%x", key[:12]))
	unlock, err := in.exclude(ctx, work+".lock")
	if err != nil {
		return "", err
	}
	defer unlock()
	if path, err := in.cached(v); !errors.Is(err, errNotFound) {
		return path, err
	}

	// A process that was killed may have left its work behind.
	if err := os.RemoveAll(work); err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(work) }()
	got, err := in.unpackFrom(ctx, from, v, hostPlatform, work)
	if err != nil {
		return "", err
	}
	if err := in.checkLocked(got.checksums); err != nil {
		return "", err
	}
	final := in.cacheFolder(v)
	if err := errors.Join(os.RemoveAll(final), os.MkdirAll(filepath.Dir(final), 0o755)); err != nil {
		return "", err
	}
	if err := writeReceipt(final, got.checksums); err != nil {
		return "", err
	}
	if err := os.Rename(filepath.Dir(got.program), final); err != nil {
		return "", err
	}
	if len(in.locked.Hashes) > 0 {
		got.trust = "matches " + LockFileName
	} else if got.trust == notVerified {
		in.warn("%s is not verified: %s lists no checksum for it", in.provider, from)
	}
	in.report("Installed %s %s (%s)", in.provider, v, got.trust)
	return filepath.Join(final, filepath.Base(got.program)), nil
}

// exclude keeps other processes and goroutines out. The holder removes the file, so a lock on a removed file is retaken.
func (in *installer) exclude(ctx context.Context, path string) (unlock func(), err error) {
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
