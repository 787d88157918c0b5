package port

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"sync"
)

// rewriteUses finds each use of something that Trestle lacks, and edits it or notes it.
func (r *rewriter) rewriteUses() {
	removed := map[ast.Node]bool{}
	shimName := sync.OnceValue(r.importShim)
	view := func(provider ast.Expr) {
		r.replace(provider.Pos(), provider.Pos(), shimName()+".Of(")
		r.replace(provider.End(), provider.End(), ")")
	}
	ast.Inspect(r.file, func(node ast.Node) bool {
		if removed[node] {
			return false
		}
		switch node := node.(type) {
		case *ast.CompositeLit:
			for _, element := range node.Elts {
				removed[element] = r.rewriteElement(r.info.TypeOf(node), element)
			}
		case *ast.BlockStmt:
			for _, statement := range node.List {
				removed[statement] = r.rewriteAssignment(statement)
			}
		case *ast.CallExpr:
			// A provider has a Schema in Trestle too, which takes arguments.
			if method, ok := node.Fun.(*ast.SelectorExpr); ok && method.Sel.Name == "Schema" && len(node.Args) == 0 &&
				slices.Contains(viewMethods, lacks(r.info.TypeOf(method.X), "ResourcesMap")) {
				view(method.X)
			}
		case *ast.SelectorExpr:
			if missing := r.missing(node); slices.Contains(viewMethods, missing) {
				view(node.X)
			} else if missing != "" {
				r.left = append(r.left, r.note(node.Sel.Pos(), lacking(missing)))
			}
		}
		return true
	})
}

// missing returns the full name of what a selector selects, if that should be Trestle's and is not there.
func (r *rewriter) missing(selector *ast.SelectorExpr) string {
	if name, ok := selector.X.(*ast.Ident); ok {
		if imported, ok := r.info.Uses[name].(*types.PkgName); ok {
			if p := imported.Imported(); isTrestle(p) && p == r.loaded[p.Path()] && p.Scope().Lookup(selector.Sel.Name) == nil {
				return p.Name() + "." + selector.Sel.Name
			}
			return ""
		}
	}
	return lacks(r.info.TypeOf(selector.X), selector.Sel.Name)
}

// importShim returns a name for package shim that nothing in the file hides, and imports it if need be.
func (r *rewriter) importShim() string {
	declared := r.declaredNames()
	for _, spec := range r.file.Imports {
		if name := r.info.PkgNameOf(spec); importPathOf(spec) == shim && name != nil && name.Name() != "_" && name.Name() != "." && declared[name.Name()] <= 1 {
			return name.Name()
		}
	}
	name := "trestleshim"
	for n := 2; declared[name] > 0; n++ {
		name = "trestleshim" + strconv.Itoa(n)
	}
	line := name + " " + strconv.Quote(shim)
	if first, ok := r.file.Decls[0].(*ast.GenDecl); ok && first.Tok == token.IMPORT && first.Rparen.IsValid() {
		r.replace(first.Rparen, first.Rparen, "\n"+line+"\n")
	} else {
		r.replace(r.file.Name.End(), r.file.Name.End(), "\n\nimport "+line+"\n")
	}
	return name
}

// rewriteElement removes or notes a field of a literal that its type lacks, and reports whether it is removed.
func (r *rewriter) rewriteElement(literal types.Type, element ast.Expr) bool {
	pair, isPair := element.(*ast.KeyValueExpr)
	if !isPair {
		return false
	}
	key, isName := pair.Key.(*ast.Ident)
	if !isName {
		return false
	}
	missing := lacks(literal, key.Name)
	if missing == "" || r.removeNeedless(missing, pair, pair.Value) {
		return missing != ""
	}
	r.left = append(r.left, r.note(pair.Pos(), lacking(missing)))
	return false
}

// rewriteAssignment removes a statement that only sets a needless field, and reports whether it has.
func (r *rewriter) rewriteAssignment(statement ast.Stmt) bool {
	assignment, ok := statement.(*ast.AssignStmt)
	if !ok || len(assignment.Lhs) != 1 {
		return false
	}
	target, ok := assignment.Lhs[0].(*ast.SelectorExpr)
	return ok && r.removeNeedless(r.missing(target), assignment, assignment.Rhs[0])
}

// removeNeedless removes the node that gives a field a value, if the field is needless and the value can go with it.
func (r *rewriter) removeNeedless(field string, node ast.Node, value ast.Expr) bool {
	if needless[field] == "" || !r.isInert(value) {
		return false
	}
	r.remove(node)
	r.removed = append(r.removed, r.note(node.Pos(), field+": "+needless[field]))
	return true
}

// isInert reports whether an expression can be deleted. It must have no effect, and be no use of an import or of a
// local variable, since Go rejects those that are left unused.
func (r *rewriter) isInert(value ast.Expr) bool {
	inert := true
	ast.Inspect(value, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.CallExpr, *ast.SelectorExpr:
			inert = false
		case *ast.Ident:
			if variable, ok := r.info.Uses[node].(*types.Var); ok && variable.Kind() == types.LocalVar {
				inert = false
			}
		}
		return inert
	})
	return inert
}

// declaredNames counts the declarations that the file can see, or has inside it, by name.
func (r *rewriter) declaredNames() map[string]int {
	declared := map[string]int{}
	for name, object := range r.info.Defs {
		if object != nil && object.Parent() != nil && (object.Parent() == object.Pkg().Scope() || r.file.Pos() <= name.Pos() && name.Pos() < r.file.End()) {
			declared[name.Name]++
		}
	}
	for _, spec := range r.file.Imports {
		if name := r.info.PkgNameOf(spec); name != nil && spec.Name == nil {
			declared[name.Name()]++
		}
	}
	return declared
}

// leaveGenerator takes the docs edits from a package of their own, if they are all that a file needs of tfgen. That
// keeps Pulumi's language generators out of the plugin.
func (r *rewriter) leaveGenerator() {
	i := slices.IndexFunc(r.file.Imports, func(spec *ast.ImportSpec) bool { return importPathOf(spec) == public+"tfgen" })
	if i < 0 {
		return
	}
	spec, onlyEdits := r.file.Imports[i], true
	var uses []*ast.Ident
	for node := range ast.Preorder(r.file) {
		if selector, ok := node.(*ast.SelectorExpr); ok {
			if name, ok := selector.X.(*ast.Ident); ok && r.info.Uses[name] == r.info.PkgNameOf(spec) {
				uses, onlyEdits = append(uses, name), onlyEdits && selector.Sel.Name == "SkipSectionByHeaderContent"
			}
		}
	}
	if len(uses) == 0 || !onlyEdits || r.declaredNames()["docedit"] > 0 {
		return
	}
	r.replace(spec.Pos(), spec.End(), strconv.Quote(public+"tfbridge/docedit"))
	for _, name := range uses {
		r.replace(name.Pos(), name.End(), "docedit")
	}
}
