//go:build ports

package ports

import (
	"errors"
	"go/ast"
	"go/build"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/mod/modfile"

	"github.com/trestle-iac/trestle/internal/testing/livetest"
)

var (
	errUnresolved = errors.New("left unresolved")
	// decoration is what an import path has around its package's name.
	decoration = regexp.MustCompile(`[./]v\d+$|\bgo-`)
)

// checker type-checks a module against the compiled packages that Trestle's own module can build. Any other import is
// left unresolved, and the compiler then passes over what comes from it.
type checker struct {
	positions *token.FileSet
	syntax    map[string][]*ast.File
	checked   map[string]*types.Package
	compiled  types.Importer
	faults    []string
}

// typeErrors returns every error in a module but the unresolved imports themselves.
func typeErrors(t *testing.T, folder string) []string {
	c := &checker{positions: token.NewFileSet(), syntax: map[string][]*ast.File{}, checked: map[string]*types.Package{}}
	module := modfile.ModulePath(read(t, folder, "go.mod"))
	var imports []string
	require.NoError(t, fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		found, _ := build.ImportDir(filepath.Join(folder, name), 0) // A folder may have no Go files.
		for _, file := range found.GoFiles {
			parsed, err := parser.ParseFile(c.positions, filepath.Join(found.Dir, file), nil, 0)
			require.NoError(t, err)
			c.syntax[path.Join(module, name)] = append(c.syntax[path.Join(module, name)], parsed)
		}
		imports = append(imports, found.Imports...)
		return nil
	}))

	list := exec.Command("go", slices.Concat([]string{"list", "-C", livetest.Root(), "-e", "-export", "-f", "{{.ImportPath}} {{.Export}}"}, imports)...)
	list.Env = append(os.Environ(), "GOPROXY=off")
	exports := map[string]string{}
	for line := range strings.Lines(livetest.Run(t, list)) {
		importPath, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		exports[importPath] = file
	}
	c.compiled = importer.ForCompiler(c.positions, "gc", func(importPath string) (io.ReadCloser, error) { return os.Open(exports[importPath]) })
	for importPath := range c.syntax {
		_, err := c.Import(importPath)
		require.NoError(t, err)
	}
	return c.faults
}

func (c *checker) Import(importPath string) (*types.Package, error) {
	if c.syntax[importPath] == nil {
		imported, err := c.compiled.Import(importPath)
		if err != nil && !strings.Contains(importPath, "trestle") && !strings.Contains(importPath, "pulumi-terraform-bridge") {
			return types.NewPackage(importPath, path.Base(decoration.ReplaceAllString(importPath, ""))), errUnresolved
		}
		return imported, err
	}
	if c.checked[importPath] == nil {
		config := types.Config{Importer: c, Error: func(err error) {
			if !strings.Contains(err.Error(), errUnresolved.Error()) {
				c.faults = append(c.faults, err.Error())
			}
		}}
		c.checked[importPath], _ = config.Check(importPath, c.positions, c.syntax[importPath], nil) // Error has each fault.
	}
	return c.checked[importPath], nil
}
