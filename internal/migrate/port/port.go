// Package port moves a package from Pulumi's Terraform bridge to Trestle, by rewriting its Go files and its go.mod.
// It works on source alone, and no value passes through it.
package port

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/natefinch/atomic"
	"github.com/rogpeppe/go-internal/diff"

	"github.com/trestle-iac/trestle/internal/migrate/gomod"
	"github.com/trestle-iac/trestle/internal/textfile"
)

const largestFile = 64 << 20

// Note is about a place in the package. Its line is that of the file as the port leaves it, except in Removed.
type Note struct {
	// File is a path from the folder that was given.
	File string
	// Line is zero for a whole file.
	Line int
	Text string
}

func (n Note) String() string {
	if n.Line == 0 {
		return n.File + ": " + n.Text
	}
	return fmt.Sprintf("%s:%d: %s", n.File, n.Line, n.Text)
}

// Plan is a port that has been worked out, and not yet written.
type Plan struct {
	// Removed lists the flags that Trestle does not need, and Left what the author must do by hand.
	Removed, Left []Note

	// root is the path of the provider's module from the folder.
	folder, root string
	trestle      gomod.Trestle
	// importsBridge says that an import of the bridge has no counterpart, and stays.
	importsBridge bool
	// files holds the Go files and each go.mod, by their paths from the folder.
	files map[string]*file
	// modules lists the folders of the modules that are to be tidied.
	modules []string
}

type file struct {
	// stored is the file as it is on disk. The texts are UTF-8, and their lines end in "\n".
	stored, before, after []byte
}

// New plans the port of the package in a folder, which is its repository or its provider module.
func New(folder string, trestle gomod.Trestle) (*Plan, error) {
	root, err := findModule(folder)
	if err != nil {
		return nil, err
	}
	p := &Plan{folder: folder, root: root, trestle: trestle, files: map[string]*file{}}
	if err := p.read(root); err != nil {
		return nil, err
	}
	if err := p.rewriteModules(root); err != nil {
		return nil, err
	}
	if err := p.rewriteCode(); err != nil {
		return nil, err
	}
	for _, notes := range [][]Note{p.Removed, p.Left} {
		slices.SortStableFunc(notes, func(a, b Note) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line)) })
	}
	return p, nil
}

// findModule returns the path of the provider's module from a folder.
func findModule(folder string) (string, error) {
	for _, root := range []string{"provider", "."} {
		if _, err := os.Stat(filepath.Join(folder, root, "go.mod")); err == nil {
			return root, nil
		}
	}
	return "", fmt.Errorf("%s has neither provider/go.mod nor go.mod; give the folder of a package's repository", folder)
}

// read loads the files that the go command would see.
func (p *Plan) read(root string) error {
	return fs.WalkDir(os.DirFS(p.folder), root, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		base := entry.Name()
		if name != root && (base == "vendor" || base == "testdata" || base == "node_modules" || base[0] == '.' || base[0] == '_') {
			if entry.IsDir() {
				return fs.SkipDir
			}
			return nil
		}
		if entry.IsDir() || base != "go.mod" && !strings.HasSuffix(base, ".go") {
			return nil
		}
		text, err := textfile.Read(filepath.Join(p.folder, name), largestFile)
		if err != nil {
			return err
		}
		unix := bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
		p.files[name] = &file{stored: text, before: unix, after: unix}
		return nil
	})
}

// Changed lists the files that the port rewrites, in order.
func (p *Plan) Changed() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(p.files)), func(name string) bool {
		return bytes.Equal(p.files[name].before, p.files[name].after)
	})
}

// contents returns the new text, with the line endings that the file had.
func (f *file) contents() []byte {
	if bytes.Equal(f.stored, f.before) {
		return f.after
	}
	return bytes.ReplaceAll(f.after, []byte("\n"), []byte("\r\n"))
}

// Diff returns the changes as a unified diff, without those that `go mod tidy` will make.
func (p *Plan) Diff() string {
	var patch strings.Builder
	for _, name := range p.Changed() {
		patch.Write(diff.Diff("a/"+name, p.files[name].stored, "b/"+name, p.files[name].contents()))
	}
	return patch.String()
}

// Write rewrites the files. Each is replaced whole or not at all, and a port that was cut short can be run again.
func (p *Plan) Write() error {
	for _, name := range p.Changed() {
		target, err := filepath.EvalSymlinks(filepath.Join(p.folder, name))
		if err != nil {
			return err
		}
		if err := atomic.WriteFile(target, bytes.NewReader(p.files[name].contents())); err != nil {
			return err
		}
	}
	return nil
}

// Tidy runs `go mod tidy` in each module that the port concerns. A failure is added to Left.
func (p *Plan) Tidy(ctx context.Context) {
	if p.importsBridge {
		p.Left = append(p.Left, Note{
			File: path.Join(p.root, "go.mod"),
			Text: "it is not tidied, since that would bring Pulumi's bridge back; remove the imports above, and port again",
		})
		return
	}
	for _, module := range slices.Backward(p.modules) {
		if err := gomod.Tidy(ctx, filepath.Join(p.folder, module)); err != nil {
			p.Left = append(p.Left, Note{File: path.Join(module, "go.mod"), Text: err.Error()})
		}
	}
}
