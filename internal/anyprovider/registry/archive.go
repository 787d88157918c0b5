package registry

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const maxArchiveEntries = 10_000

func tooLarge(limit int64) error { return fmt.Errorf("larger than the limit of %d bytes", limit) }

// archive is a package's zip file, with what its source says of it.
type archive struct {
	path string
	// expected has the hashes of which the package must match one, if there are any.
	expected []string
	// trust tells the user what vouches for those hashes.
	trust string
	// release has the "zh:" hashes of the version's packages for every platform, where a registry lists them.
	release []string
}

const notVerified = "not verified"

// unpacked is an archive that has been checked against its source's hashes, and extracted.
type unpacked struct {
	archive
	checksums checksums
	program   string
}

// unpackFrom fetches a package and extracts it, both inside the folder work.
func (in *installer) unpackFrom(ctx context.Context, from source, v version, platform, work string) (got unpacked, err error) {
	files := filepath.Join(work, "files")
	if err := os.MkdirAll(files, 0o755); err != nil {
		return got, err
	}
	if got.archive, err = from.fetch(ctx, v, platform, filepath.Join(work, "package.zip")); err != nil {
		return got, err
	}
	whole, err := hashArchive(got.path)
	if err != nil {
		return got, err
	}
	mismatch := func(hash string) error {
		return fmt.Errorf("the download has the checksum %s, but %s lists %q", hash, from, got.expected)
	}
	// An archive is not opened if it can be refused without that.
	if len(got.expected) > 0 && !slices.Contains(got.expected, whole) && !slices.ContainsFunc(got.expected, isHashOfFiles) {
		return got, mismatch(whole)
	}
	if err := unpack(ctx, got.path, files, in.maxBytes); err != nil {
		return got, err
	}
	var found bool
	if got.program, found = findProgram(files, in.programName()); !found {
		return got, fmt.Errorf("the package has no program named %s", in.programName())
	}
	// An archive made on Windows has no modes.
	if err := os.Chmod(got.program, 0o755); err != nil {
		return got, err
	}
	if got.checksums, err = hashFolder(files); err != nil {
		return got, err
	}
	got.checksums.Archive = whole
	if got.checksums.Entries, err = hashEntries(got.path); err != nil {
		return got, err
	}
	if !got.checksums.meet(got.expected) {
		return got, mismatch(got.checksums.Files)
	}
	return got, nil
}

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
