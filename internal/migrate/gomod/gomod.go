// Package gomod makes a provider's Go module depend on Trestle, for `trestle port` and `trestle new`.
package gomod

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"go/version"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
)

// Path is the path of Trestle's module.
const Path = "github.com/trestle-iac/trestle"

// goVersion is the go line of Trestle's go.mod. A module that depends on it needs at least the same.
const goVersion = "1.26.6"

const unreleased = "v0.0.0"

var errNoSource = errors.New("this build of trestle is no release, so Go cannot download it; give --trestle PATH, the path of a checkout")

// Trestle says where a module gets Trestle from.
type Trestle struct {
	// checkout is an absolute path, or empty for the module proxy.
	checkout, version string
}

// Locate returns the checkout at a path. For an empty path, it returns the version that this program was installed from.
func Locate(checkout string) (Trestle, error) {
	if checkout == "" {
		// Only a module that Go has downloaded has a checksum.
		if build, ok := debug.ReadBuildInfo(); ok && build.Main.Sum != "" {
			return Trestle{version: build.Main.Version}, nil
		}
		return Trestle{version: unreleased}, nil
	}
	text, err := os.ReadFile(filepath.Join(checkout, "go.mod"))
	if err != nil || modfile.ModulePath(text) != Path {
		return Trestle{}, errors.Join(fmt.Errorf("--trestle %s is not a checkout of %s", checkout, Path), err)
	}
	checkout, err = filepath.Abs(checkout)
	return Trestle{checkout: checkout, version: unreleased}, err
}

// CheckSource returns an error if a new module could not get Trestle from here.
func (t Trestle) CheckSource() error {
	if t.checkout == "" && t.version == unreleased {
		return errNoSource
	}
	return nil
}

// AddTo makes a go.mod require Trestle. A version that it requires already stays.
func (t Trestle) AddTo(file *modfile.File) error {
	var faults []error
	if !Requires(file, Path) {
		file.Cleanup()
		file.SetRequireSeparateIndirect(append(slices.Clone(file.Require), &modfile.Require{Mod: module.Version{Path: Path, Version: t.version}}))
	}
	if t.checkout != "" {
		faults = append(faults, file.AddReplace(Path, "", t.checkout, ""))
	}
	if file.Go == nil || version.Compare("go"+file.Go.Version, "go"+goVersion) < 0 {
		faults = append(faults, file.AddGoStmt(goVersion))
	}
	return errors.Join(faults...)
}

// Requires reports whether a go.mod requires a module.
func Requires(file *modfile.File, path string) bool {
	return slices.ContainsFunc(file.Require, func(r *modfile.Require) bool { return r.Mod.Path == path })
}

// Tidy runs `go mod tidy` in a module's folder, which may download modules.
func Tidy(ctx context.Context, folder string) error {
	name := filepath.Join(folder, "go.mod")
	text, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	if file, err := modfile.Parse(name, text, nil); err == nil && lacksSource(file) {
		return errNoSource
	}
	if _, err := Go(ctx, folder, "mod", "tidy"); err != nil {
		return fmt.Errorf("%w\nWhen that is put right, run `go mod tidy` in %s", err, folder)
	}
	return nil
}

func lacksSource(file *modfile.File) bool {
	return slices.ContainsFunc(file.Require, func(r *modfile.Require) bool { return r.Mod == module.Version{Path: Path, Version: unreleased} }) &&
		!slices.ContainsFunc(file.Replace, func(r *modfile.Replace) bool { return r.Old.Path == Path })
}

// Go runs the go command in a folder, outside any workspace, and returns its output. An error holds its messages.
func Go(ctx context.Context, folder string, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir, cmd.Env, cmd.Stderr = folder, append(os.Environ(), "GOWORK=off"), &stderr
	output, err := cmd.Output()
	if err != nil {
		messages := slices.DeleteFunc(strings.Split(strings.TrimSpace(stderr.String()), "\n"), func(line string) bool {
			return strings.HasPrefix(line, "go: downloading ") || strings.HasPrefix(line, "go: finding ")
		})
		return output, fmt.Errorf("`go %s` failed: %w\n%s", strings.Join(args, " "), err, strings.Join(messages, "\n"))
	}
	return output, nil
}
