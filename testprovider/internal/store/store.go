// Package store is the test provider's cloud: a folder with a JSON file, KIND/ID.json, for each object.
package store

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

// The provider's one setting. A mux requires both halves of the provider to describe it alike.
const (
	Setting            = "directory"
	SettingDescription = "The folder that holds the objects. Defaults to the environment variable " + variable + "."

	variable = "TESTPROVIDER_DIR"
)

// Store is a folder of objects. Any number of goroutines and processes may share one.
type Store string

// Open returns the store in a folder, or in the one that the environment names.
func Open(directory string) (Store, error) {
	directory = cmp.Or(directory, os.Getenv(variable))
	if directory == "" {
		return "", fmt.Errorf("no folder for the objects: set the provider's %q, or %s", Setting, variable)
	}
	return Store(directory), nil
}

// NewID returns an ID that no object has.
func NewID(prefix string) string { return prefix + "-" + strings.ToLower(rand.Text()[:12]) }

func (s Store) path(kind, id string) string {
	return filepath.Join(string(s), kind, url.QueryEscape(id)+".json")
}

// Put writes an object. A reader sees the old one or the new one, never a part.
func (s Store) Put(kind, id string, object any) error {
	data, err := json.MarshalIndent(object, "", "  ")
	if err != nil {
		return err
	}
	path := s.path(kind, id)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft := filepath.Join(filepath.Dir(path), NewID(".draft"))
	if err := os.WriteFile(draft, append(data, '\n'), 0o600); err != nil {
		return err
	}
	return os.Rename(draft, path)
}

// Get reads an object, and reports whether it exists.
func (s Store) Get(kind, id string, object any) (bool, error) {
	data, err := os.ReadFile(s.path(kind, id))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err == nil {
		err = json.Unmarshal(data, object)
	}
	if err != nil {
		return false, fmt.Errorf("reading %s %s: %w", kind, id, err)
	}
	return true, nil
}

// Delete removes an object, if it exists.
func (s Store) Delete(kind, id string) error {
	if err := os.Remove(s.path(kind, id)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// List returns the IDs of the objects of a kind.
func (s Store) List(kind string) ([]string, error) {
	files, err := os.ReadDir(filepath.Join(string(s), kind))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var ids []string
	for _, file := range files {
		escaped, isObject := strings.CutSuffix(file.Name(), ".json")
		if id, err := url.QueryUnescape(escaped); isObject && err == nil {
			ids = append(ids, id)
		}
	}
	return ids, nil
}
