// Package schemacache keeps the schemas of provider binaries on disk, one file for each binary's path.
package schemacache

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"

	"github.com/trestle-iac/trestle/internal/pluginwire"
)

// Entry is the place of one binary's schemas in the cache.
type Entry struct {
	file     string
	identity [sha256.Size]byte
}

// header starts a file. The two encoded responses follow it.
type header struct {
	Identity                     [sha256.Size]byte
	Protocol                     uint32
	ProviderSize, IdentitiesSize uint32
	Checksum                     uint32
}

// headSize is how much of a binary goes into its identity. A Go binary's build ID lies within it, which tells
// apart two builds of one size where a package manager has fixed the modification time.
const headSize = 64 << 10

// For finds the entry of the binary at an absolute path. It is an error if the binary's schemas cannot be cached.
func For(path string) (*Entry, error) {
	root, err := directory()
	if err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // It is only read.
	stat, err := file.Stat()
	if err != nil {
		return nil, err
	}
	head, err := io.ReadAll(io.LimitReader(file, headSize))
	if err != nil {
		return nil, err
	}
	if bytes.HasPrefix(head, []byte("#!")) {
		return nil, errors.New("what a script runs can change while the script does not")
	}
	return &Entry{
		file:     filepath.Join(root, "schemas", fmt.Sprintf("%.16x.v1", sha256.Sum256([]byte(path)))),
		identity: sha256.Sum256(fmt.Appendf(head, " %d %d", stat.Size(), stat.ModTime().UnixNano())),
	}, nil
}

func directory() (string, error) {
	if root := os.Getenv("TRESTLE_CACHE_DIR"); root != "" {
		return root, nil
	}
	root, err := os.UserCacheDir()
	return filepath.Join(root, "trestle"), err
}

// Load reports false if the entry is absent, damaged, or from another build of the binary.
func (e *Entry) Load() (pluginwire.Schemas, bool) {
	contents, err := os.ReadFile(e.file)
	if err != nil {
		return pluginwire.Schemas{}, false
	}
	var stored header
	size, err := binary.Decode(contents, binary.LittleEndian, &stored)
	body := contents[size:]
	if err != nil || int64(stored.ProviderSize) > int64(len(body)) {
		return pluginwire.Schemas{}, false
	}
	schemas := pluginwire.Schemas{
		Protocol: pluginwire.Protocol(stored.Protocol), Provider: body[:stored.ProviderSize], Identities: body[stored.ProviderSize:],
	}
	return schemas, stored == e.header(schemas)
}

// Store replaces the entry in one step, so that parallel runs see all of a file or none of it.
func (e *Entry) Store(schemas pluginwire.Schemas) error {
	if err := os.MkdirAll(filepath.Dir(e.file), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(e.file), "partial-*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name()) //nolint:errcheck // It is gone if all went well.
	headerErr := binary.Write(file, binary.LittleEndian, e.header(schemas))
	_, providerErr := file.Write(schemas.Provider)
	_, identitiesErr := file.Write(schemas.Identities)
	if err := errors.Join(headerErr, providerErr, identitiesErr, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), e.file)
}

func (e *Entry) header(schemas pluginwire.Schemas) header {
	checksum := crc32.Update(uint32(schemas.Protocol), crc32.IEEETable, schemas.Provider)
	return header{
		Identity:       e.identity,
		Protocol:       uint32(schemas.Protocol),
		ProviderSize:   uint32(len(schemas.Provider)),
		IdentitiesSize: uint32(len(schemas.Identities)),
		Checksum:       crc32.Update(checksum, crc32.IEEETable, schemas.Identities),
	}
}
