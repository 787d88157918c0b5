package export

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"

	"github.com/trestle-iac/trestle/internal/migrate/tfstate"
	"github.com/trestle-iac/trestle/internal/textfile"
)

// An export replaces only what an earlier export of the same stack wrote, or the state that the stack was adopted from.
// Any other file may be all that Terraform has of some object.

// checkState refuses to replace a file with a state, unless nothing is lost by it.
func checkState(path string, state *tfstate.State) error {
	text, err := existing(path)
	if err != nil || len(text) == 0 {
		return err
	}
	old, err := tfstate.Read(path, bytes.NewReader(text))
	switch {
	case err != nil:
		return fmt.Errorf("%s exists, and is no state that an export can replace; give --out another file", path)
	case old.ExportedFrom == state.ExportedFrom && old.Serial == state.Serial, old.Lineage == state.Lineage && old.Serial < state.Serial:
		return nil
	case old.Lineage == state.Lineage:
		return fmt.Errorf("%s has been written since the adoption; give --out another file", path)
	}
	return fmt.Errorf("%s holds the state of another estate; give --out another file", path)
}

// heading starts each file of HCL. The serial tells a later adoption, whose export no longer has these blocks.
func heading(state *tfstate.State) []byte {
	return fmt.Appendf(nil, "# Written by `trestle export` from %s, with serial %d. Its next export replaces this file.", state.ExportedFrom, state.Serial)
}

// isForeign reports whether a file of HCL has text that no export with this heading wrote.
func isForeign(path string, heading []byte) (bool, error) {
	text, err := existing(path)
	return len(text) > 0 && !bytes.HasPrefix(text, heading), err
}

// existing returns the text of a file, which is empty if there is none.
func existing(path string) ([]byte, error) {
	text, err := textfile.Read(path, tfstate.MaxBytes)
	if errors.Is(err, fs.ErrNotExist) {
		if _, err = os.Stat(filepath.Dir(path)); err != nil {
			return nil, fmt.Errorf("%s cannot be written, because there is no folder %s", path, filepath.Dir(path))
		}
	}
	return bytes.TrimSpace(text), err
}

// writeFile replaces a file in one step. The text is never readable by more people than the mode allows.
func writeFile(path string, text []byte, mode fs.FileMode) error {
	file, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*")
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	defer func() { _ = os.Remove(file.Name()) }()
	_, err = file.Write(text)
	if err = errors.Join(err, file.Chmod(mode), file.Sync(), file.Close()); err != nil {
		return err
	}
	return atomic.ReplaceFile(file.Name(), path)
}
