package port

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/trestle-iac/trestle/pkg"
)

// loader finds the types in a package's code. It knows Trestle's public packages and the package's own. What comes
// from any other import has no type, which is enough to see every use of Trestle and needs nothing to be downloaded.
type loader struct {
	positions *token.FileSet
	// syntax holds the package's files, and units lists them by import path. A folder's external tests, and each
	// program that stands beside a package, have a path of their own.
	syntax map[string]*ast.File
	units  map[string][]*ast.File
	loaded map[string]*types.Package
	info   *types.Info
}

var errUnknownImport = errors.New("not needed for the port")

// load parses and checks the files as they now stand.
func (p *Plan) load() (*loader, error) {
	l := &loader{
		positions: token.NewFileSet(), syntax: map[string]*ast.File{}, units: map[string][]*ast.File{}, loaded: map[string]*types.Package{},
		info: &types.Info{
			Types: map[ast.Expr]types.TypeAndValue{}, Uses: map[*ast.Ident]types.Object{}, Defs: map[*ast.Ident]types.Object{},
			Implicits: map[ast.Node]types.Object{},
		},
	}
	for name, f := range p.files {
		if path.Base(name) == "go.mod" {
			continue
		}
		parsed, err := parser.ParseFile(l.positions, name, f.after, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		unit := p.importPath(path.Dir(name))
		switch {
		case strings.HasSuffix(parsed.Name.Name, "_test"):
			unit += " tests"
		case strings.Contains(string(f.after[:l.offset(parsed.Package)]), "//go:build ignore"):
			unit += " " + name
		}
		l.syntax[name], l.units[unit] = parsed, append(l.units[unit], parsed)
	}
	for unit := range l.units {
		_, _ = l.Import(unit) // The faults that concern the port are found from the types afterwards.
	}
	return l, nil
}

// importPath returns the import path of a folder, by the nearest go.mod.
func (p *Plan) importPath(folder string) string {
	if module := p.files[path.Join(folder, "go.mod")]; module != nil {
		return modfile.ModulePath(module.before)
	}
	return p.importPath(path.Dir(folder)) + "/" + path.Base(folder)
}

func (l *loader) offset(at token.Pos) int { return l.positions.PositionFor(at, false).Offset }

// Import implements types.Importer.
func (l *loader) Import(importPath string) (*types.Package, error) {
	if known, seen := l.loaded[importPath]; seen {
		if known == nil {
			return nil, errUnknownImport
		}
		return known, nil
	}
	l.loaded[importPath] = nil // so that a cycle ends
	files, info := l.units[importPath], l.info
	if folder, isTrestle := strings.CutPrefix(importPath, public); isTrestle {
		files, info = l.parseTrestle(folder), nil
	}
	if len(files) == 0 {
		return nil, errUnknownImport
	}
	config := types.Config{Importer: l, IgnoreFuncBodies: info == nil, Error: func(error) {}}
	l.loaded[importPath], _ = config.Check(importPath, l.positions, files, info)
	return l.loaded[importPath], nil
}

func (l *loader) parseTrestle(folder string) (files []*ast.File) {
	names, _ := fs.Glob(pkg.Source, folder+"/*.go")
	for _, name := range names {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		// These files are embedded, and have been compiled.
		text, _ := pkg.Source.ReadFile(name)
		parsed, _ := parser.ParseFile(l.positions, name, text, parser.SkipObjectResolution)
		files = append(files, parsed)
	}
	return files
}

// lacks returns the full name of a field or method, such as info.Provider.MuxWith, if the type is Trestle's and does
// not have it. Otherwise it returns "".
func lacks(t types.Type, member string) string {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		t = pointer.Elem()
	}
	named, ok := types.Unalias(t).(*types.Named)
	if !ok || !isTrestle(named.Obj().Pkg()) {
		return ""
	}
	if found, _, _ := types.LookupFieldOrMethod(named, true, nil, member); found != nil {
		return ""
	}
	return named.Obj().Pkg().Name() + "." + named.Obj().Name() + "." + member
}

func isTrestle(p *types.Package) bool { return p != nil && strings.HasPrefix(p.Path(), public) }
