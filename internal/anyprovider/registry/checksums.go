package registry

import (
	"archive/zip"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/mod/sumdb/dirhash"

	"github.com/trestle-iac/trestle/internal/adapter/schemacache"
)

// checksums are the hashes by which a lock file or a mirror may know one package.
type checksums struct {
	// Files is the "h1:" hash of the unpacked files, and Size the sum of their sizes.
	Files string `json:"files"`
	Size  int64  `json:"size"`
	// Archive is the "zh:" hash of the zip file, if there was one.
	Archive string `json:"archive,omitempty"`
	// Entries is the "h1:" hash of the zip file's entries, if it differs from Files. OpenTofu hashes an archive so.
	Entries string `json:"entries,omitempty"`
}

func (c checksums) all() []string {
	return slices.DeleteFunc([]string{c.Files, c.Archive, c.Entries}, func(hash string) bool { return hash == "" })
}

// meet reports whether the package has one of the hashes. An empty list asks for nothing.
func (c checksums) meet(hashes []string) bool {
	return len(hashes) == 0 || slices.ContainsFunc(c.all(), func(hash string) bool { return slices.Contains(hashes, hash) })
}

func isHashOfFiles(hash string) bool { return strings.HasPrefix(hash, "h1:") }

func hashArchive(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return fmt.Sprintf("zh:%x", hash.Sum(nil)), err
}

// hashEntries returns nothing for an archive whose entries are just its files, so that most are inflated only once.
func hashEntries(archive string) (string, error) {
	reader, err := zip.OpenReader(archive)
	if err != nil {
		return "", err
	}
	defer func() { _ = reader.Close() }()
	if !slices.ContainsFunc(reader.File, func(entry *zip.File) bool { return entry.Mode().IsDir() || entry.Name != path.Clean(entry.Name) }) {
		return "", nil
	}
	return dirhash.HashZip(archive, dirhash.Hash1)
}

// hashFolder hashes an unpacked package. A provider can be over a gigabyte, so the result is cached for as long as the
// file system says that no file has been touched.
func hashFolder(folder string) (checksums, error) {
	folder, err := filepath.EvalSymlinks(folder)
	if err != nil {
		return checksums{}, err
	}
	names, err := dirhash.DirFiles(folder, "")
	if err != nil {
		return checksums{}, err
	}
	var size int64
	var latest time.Time
	key := []byte("checksum of")
	for _, name := range names {
		file, err := stampOf(filepath.Join(folder, name))
		if err != nil {
			return checksums{}, err
		}
		key = fmt.Appendf(key, " %q %q %d %d", name, file.identity, file.size, file.changed.UnixNano())
		if size += file.size; file.changed.After(latest) {
			latest = file.changed
		}
	}
	hash, err := schemacache.Get(string(key), nil, func() (string, error) {
		waitForNextTick(latest)
		return dirhash.Hash1(names, func(name string) (io.ReadCloser, error) { return os.Open(filepath.Join(folder, name)) })
	}, func(error) {})
	return checksums{Files: hash, Size: size}, err
}

// stamp is what the file system says of a file. Any write to the file changes it.
type stamp struct {
	identity string
	size     int64
	changed  time.Time
}

// waitForNextTick lets the file system's clock pass a time. Until then a second write would leave the same stamp.
func waitForNextTick(changed time.Time) {
	tick := 20 * time.Millisecond
	if changed.Nanosecond() == 0 {
		tick = 2 * time.Second
	}
	time.Sleep(min(tick, time.Until(changed.Add(tick))))
}
