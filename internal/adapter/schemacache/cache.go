// Package schemacache keeps on disk the schemas that depend on nothing but the binaries that make them, so that
// a warm start need not ask the provider. It never holds a user's values.
package schemacache

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"
)

// Get returns what build returns, from the cache if it is there. There is one file for each name and list of paths,
// which holds for the builds that were identified there. A cache that cannot be used is only reported to skipped.
func Get[T any](name string, binaries []Binary, build func() (T, error), skipped func(error)) (T, error) {
	e, cacheErr := find(name, binaries)
	if cacheErr == nil {
		var cached T
		if e.load(func(body io.Reader) error { return gob.NewDecoder(body).Decode(&cached) }) {
			return cached, nil
		}
	}
	built, err := build()
	if err != nil {
		return built, err
	}
	var body bytes.Buffer
	if cacheErr == nil {
		cacheErr = gob.NewEncoder(&body).Encode(built)
	}
	if cacheErr == nil {
		cacheErr = e.store(body.Bytes())
	}
	if cacheErr != nil {
		skipped(cacheErr)
	}
	return built, nil
}

// entry is a file of the cache, and the identity of the binaries that it must have come from.
type entry struct {
	file     string
	identity []byte
}

func find(name string, binaries []Binary) (entry, error) {
	root, err := Root()
	if err != nil {
		return entry{}, err
	}
	place, identity := []byte(name), []byte(nil)
	for _, b := range binaries {
		if b.err != nil {
			return entry{}, b.err
		}
		place, identity = fmt.Appendf(place, " %q", b.path), append(identity, b.digest[:]...)
	}
	return entry{filepath.Join(root, "schemas", fmt.Sprintf("%.16x", sha256.Sum256(place))), identity}, nil
}

// Root returns the folder of all Trestle's caches.
func Root() (string, error) {
	if root := os.Getenv("TRESTLE_CACHE_DIR"); root != "" {
		return root, nil
	}
	root, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("there is no folder for a cache; set TRESTLE_CACHE_DIR: %w", err)
	}
	return filepath.Join(root, "trestle"), nil
}

// Binary is the build that lay at a path when it was identified.
type Binary struct {
	path   string
	digest [sha256.Size]byte
	// err is why nothing can be cached for it.
	err error
}

// Identify notes which build lies at a path. Call it before reading anything from the binary, which may be replaced
// while it runs.
func Identify(path string) (b Binary) {
	if b.path, b.err = filepath.Abs(path); b.err == nil {
		b.digest, b.err = digestOf(b.path)
	}
	return b
}

// Self identifies this program.
func Self() Binary {
	path, err := os.Executable()
	if err != nil {
		return Binary{err: err}
	}
	return Identify(path)
}

// headSize is how much of a binary goes into its identity. A Go binary's build ID lies within it, which tells
// apart two builds of one size where a package manager has fixed the modification time.
const headSize = 64 << 10

func digestOf(path string) (digest [sha256.Size]byte, err error) {
	file, err := os.Open(path)
	if err != nil {
		return digest, err
	}
	defer file.Close() //nolint:errcheck // It is only read.
	stat, err := file.Stat()
	if err != nil {
		return digest, err
	}
	head, err := io.ReadAll(io.LimitReader(file, headSize))
	if err != nil {
		return digest, err
	}
	if bytes.HasPrefix(head, []byte("#!")) {
		return digest, errors.New("what a script runs can change while the script does not")
	}
	return sha256.Sum256(fmt.Appendf(head, " %d %d", stat.Size(), stat.ModTime().UnixNano())), nil
}

// header starts a file: the identity, then the checksum of the body.
func (e entry) header(checksum uint32) []byte {
	return binary.BigEndian.AppendUint32(bytes.Clone(e.identity), checksum)
}

// load decodes the body. It reports false if the file is absent, damaged, or from other builds of the binaries.
// Reading the body twice, to check it and to decode it, is quicker than holding a copy of its megabytes.
func (e entry) load(decode func(body io.Reader) error) bool {
	file, err := os.Open(e.file)
	if err != nil {
		return false
	}
	defer file.Close() //nolint:errcheck // It is only read.
	header, checksum := make([]byte, len(e.identity)+crc32.Size), crc32.NewIEEE()
	if _, err := io.ReadFull(file, header); err != nil {
		return false
	}
	size, err := io.Copy(checksum, file)
	return err == nil && bytes.Equal(header, e.header(checksum.Sum32())) &&
		decode(io.NewSectionReader(file, int64(len(header)), size)) == nil
}

// store replaces the file in one step, so that parallel runs see all of it or none of it.
func (e entry) store(body []byte) error {
	if err := os.MkdirAll(filepath.Dir(e.file), 0o700); err != nil {
		return err
	}
	header := e.header(crc32.ChecksumIEEE(body))
	return atomic.WriteFile(e.file, io.MultiReader(bytes.NewReader(header), bytes.NewReader(body)))
}
