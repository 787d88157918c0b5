package marshal

import (
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// assetFiles holds the files that this process has written for providers to read.
var assetFiles = files{written: map[string]fs.FileInfo{}, secret: map[string]bool{}}

type files struct {
	mu      sync.Mutex
	written map[string]fs.FileInfo
	secret  map[string]bool
}

// provide returns the path of an asset's file, and puts the contents there if they are given. The path is the same in
// every run, or the provider would plan a change. A file that this process did not leave there is never trusted.
func (f *files) provide(hash, extension string, write func(io.Writer) error, secret bool) (string, error) {
	if _, err := hex.DecodeString(hash); err != nil {
		return "", errors.New("the asset's hash is not hexadecimal")
	}
	path := filepath.Join(os.TempDir(), "pulumi-asset-"+hash+extension)
	if write == nil {
		return path, nil
	}
	f.mu.Lock()
	if secret {
		f.secret[path] = true
	}
	left := f.written[path]
	f.mu.Unlock()
	if found, err := os.Stat(path); err == nil && left != nil && os.SameFile(left, found) && left.Size() == found.Size() && left.ModTime().Equal(found.ModTime()) {
		return path, nil
	}
	left, err := writeWhole(path, write)
	if err != nil {
		return "", fmt.Errorf("writing the asset to a temporary file: %w", err)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.written[path] = left
	return path, nil
}

// writeWhole makes a file appear whole or not at all, since parallel operations may share it.
func writeWhole(path string, write func(io.Writer) error) (fs.FileInfo, error) {
	file, err := os.CreateTemp("", "pulumi-partial-asset-")
	if err != nil {
		return nil, err
	}
	if err = errors.Join(write(file), file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return nil, errors.Join(err, os.Remove(file.Name()))
	}
	return os.Stat(path)
}

// RemoveSecretFiles removes the files that this process has written for secret assets.
func RemoveSecretFiles() (err error) {
	assetFiles.mu.Lock()
	defer assetFiles.mu.Unlock()
	for path := range assetFiles.secret {
		if failure := os.Remove(path); !errors.Is(failure, fs.ErrNotExist) {
			err = errors.Join(err, failure)
		}
	}
	clear(assetFiles.secret)
	return err
}
