package registry

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

const maxArchiveEntries = 10_000

func tooLarge(limit int64) error { return fmt.Errorf("larger than the limit of %d bytes", limit) }

// unpack extracts a zip archive into an empty folder. Nothing is written until every entry has been checked.
func unpack(ctx context.Context, archive, dir string, maxBytes int64) error {
	reader, err := zip.OpenReader(archive)
	if err != nil {
		return fmt.Errorf("opening the package: %w", err)
	}
	defer func() { _ = reader.Close() }()
	if err := checkEntries(reader.File, maxBytes); err != nil {
		return err
	}
	for _, entry := range reader.File {
		if err := ctx.Err(); err != nil {
			return err
		}
		if entry.Mode().IsDir() {
			continue
		}
		if err := extract(entry, filepath.Join(dir, entry.Name)); err != nil {
			return fmt.Errorf("unpacking %q: %w", entry.Name, err)
		}
	}
	return nil
}

// checkEntries can trust the declared sizes, because archive/zip fails on an entry that is longer.
func checkEntries(entries []*zip.File, maxBytes int64) error {
	if len(entries) > maxArchiveEntries {
		return fmt.Errorf("the package has more than the limit of %d files", maxArchiveEntries)
	}
	room := uint64(maxBytes)
	for _, entry := range entries {
		switch {
		case !filepath.IsLocal(entry.Name) || strings.Contains(entry.Name, `\`):
			return fmt.Errorf("the package's entry %q is not a path inside its folder", entry.Name)
		case !entry.Mode().IsRegular() && !entry.Mode().IsDir():
			return fmt.Errorf("the package's entry %q is neither a file nor a folder", entry.Name)
		case entry.UncompressedSize64 > room:
			return fmt.Errorf("unpacked, the package is %w", tooLarge(maxBytes))
		}
		room -= entry.UncompressedSize64
	}
	return nil
}

func extract(entry *zip.File, path string) error {
	content, err := entry.Open()
	if err != nil {
		return err
	}
	defer func() { _ = content.Close() }()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644|entry.Mode()&0o111)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Sync(), file.Close())
}
