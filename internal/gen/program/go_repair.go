package program

import (
	"cmp"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"
)

// goProgram is a Go program with the types that its stubs give it.
type goProgram struct {
	source string
	file   *ast.File
	info   types.Info
	// fault is the first type error.
	fault error
	edits []edit
	// mapKeys holds the keys that the program reads, by the names of the fields that the generator takes them for.
	mapKeys map[string][]string
}

// edit replaces the source between two offsets.
type edit struct {
	from, to int
	text     string
}

// checkedGo returns a program that type-checks, or a Refusal. Pulumi's generator often leaves out the conversions between
// plain values, pointers, inputs and outputs, so those are added first.
func checkedGo(source string, mapKeys map[string][]string, importer types.Importer) (string, error) {
	// A repair may show the type of an expression round it, which may then need one too.
	const rounds = 4
	for round := 0; ; round++ {
		p, err := checkGo(source, importer)
		if err != nil {
			return "", refusal("Pulumi's Go generator writes code that does not compile", err)
		}
		p.mapKeys = mapKeys
		ast.PreorderStack(p.file, nil, p.repair)
		if len(p.edits) == 0 && p.fault == nil {
			formatted, err := format.Source([]byte(source))
			return string(formatted), err
		}
		if len(p.edits) == 0 || round == rounds {
			return "", refusal("Pulumi's Go generator writes code that does not compile", cmp.Or(p.fault, error(errTooLarge)))
		}
		slices.SortStableFunc(p.edits, func(a, b edit) int { return b.from - a.from })
		for _, e := range p.edits {
			source = source[:e.from] + e.text + source[e.to:]
		}
	}
}

func checkGo(source string, importer types.Importer) (*goProgram, error) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "main.go", source, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	p := &goProgram{source: source, file: file, info: types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Uses: map[*ast.Ident]types.Object{},
	}}
	// With a handler the checker goes on after an error, and still returns the first.
	config := types.Config{Importer: importer, Error: func(error) {}}
	_, p.fault = config.Check("main", files, []*ast.File{file}, &p.info)
	return p, nil
}

func (p *goProgram) offset(position token.Pos) int { return int(position - p.file.FileStart) }

func (p *goProgram) text(node ast.Node) string {
	return p.source[p.offset(node.Pos()):p.offset(node.End())]
}

func (p *goProgram) replace(node ast.Node, text string) {
	p.edits = append(p.edits, edit{p.offset(node.Pos()), p.offset(node.End()), text})
}

func (p *goProgram) surround(node ast.Node, before, after string) {
	from, to := p.offset(node.Pos()), p.offset(node.End())
	p.edits = append(p.edits, edit{from, from, before}, edit{to, to, after})
}

// repair looks at each place in a node that takes a value of a known type.
func (p *goProgram) repair(node ast.Node, stack []ast.Node) bool {
	switch node := node.(type) {
	case *ast.CompositeLit:
		// The generator takes the function Any for the type of an untyped list or map, and makes up a type's name for any
		// nesting, though Pulumi has only some. The untyped collections hold anything.
		if node.Type != nil && strings.HasPrefix(p.text(node.Type), "pulumi.") && !isValid(p.info.TypeOf(node)) {
			if strings.HasSuffix(p.text(node.Type), "Map") || (len(node.Elts) > 0 && isPair(node.Elts[0])) {
				p.replace(node.Type, "pulumi.Map")
			} else {
				p.replace(node.Type, "pulumi.Array")
			}
		}
		for _, element := range node.Elts {
			var want types.Type
			if collection, ok := underlying(p.info.TypeOf(node)).(interface{ Elem() types.Type }); ok {
				want = collection.Elem()
			}
			if pair, ok := element.(*ast.KeyValueExpr); ok {
				if element = pair.Value; want == nil {
					want = p.info.TypeOf(pair.Key)
				}
			}
			p.convert(element, want)
		}
	case *ast.SelectorExpr:
		if _, isMap := underlying(p.info.TypeOf(node.X)).(*types.Map); isMap && len(p.mapKeys[node.Sel.Name]) == 1 {
			// An element of a map has no address.
			var whole ast.Node = node
			if address, ok := stack[len(stack)-1].(*ast.UnaryExpr); ok && address.Op == token.AND {
				whole = address
			}
			p.replace(whole, p.text(node.X)+"["+strconv.Quote(p.mapKeys[node.Sel.Name][0])+"]")
			return false
		}
	case *ast.CallExpr:
		signature, _ := p.info.TypeOf(node.Fun).(*types.Signature)
		for i, argument := range node.Args {
			if strings.HasSuffix(p.text(node.Fun), ".Sprintf") {
				p.unwrap(argument)
			} else if signature != nil && i < signature.Params().Len() && (!signature.Variadic() || i < signature.Params().Len()-1) {
				p.convert(argument, signature.Params().At(i).Type())
			}
		}
	case *ast.ReturnStmt:
		for _, outer := range slices.Backward(stack) {
			if function, ok := outer.(*ast.FuncLit); ok {
				if len(node.Results) == 2 && function.Type.Results.NumFields() == 2 {
					p.convert(node.Results[0], p.info.TypeOf(function.Type.Results.List[0].Type))
				}
				break
			}
		}
	}
	return true
}

// convert makes an expression fit its place, if it does not and one step will do.
func (p *goProgram) convert(expression ast.Expr, want types.Type) {
	have := p.info.TypeOf(expression)
	if want == nil || (isValid(have) && types.AssignableTo(have, want)) {
		return
	}
	// A conversion that fails is taken away, and the next round adds the right one.
	if call, ok := expression.(*ast.CallExpr); ok && !isValid(have) && len(call.Args) == 1 && p.info.Types[call.Fun].IsType() {
		if isValid(p.info.TypeOf(call.Args[0])) {
			p.replace(call.Fun, "")
			p.edits = append(p.edits, edit{p.offset(call.Lparen), p.offset(call.Lparen) + 1, ""}, edit{p.offset(call.Rparen), p.offset(call.End()), ""})
		}
		return
	}
	if !isValid(have) {
		return
	}
	_, isInput := want.Underlying().(*types.Interface)
	pointer, isPointer := have.(*types.Pointer)
	address, _ := expression.(*ast.UnaryExpr)
	switch {
	case address != nil && isPointer && types.AssignableTo(pointer.Elem(), want):
		p.replace(address, p.text(address.X))
	case isPointer && inputName(pointer.Elem()) != "" && isNamed(want, "PtrIn"):
		p.surround(expression, "pulumi."+inputName(pointer.Elem())+"PtrFromPtr(", ")")
	case isPointer && inputName(pointer.Elem()) != "", isNamed(have, "PtrOut"):
		p.unwrap(expression)
	case !isInput && types.AssignableTo(types.NewPointer(have), want) && p.info.Types[expression].Addressable():
		p.surround(expression, "&", "")
	case !isInput && inputName(have) != "" && types.AssignableTo(types.NewPointer(types.Default(have)), want):
		p.surround(expression, "pulumi."+inputName(have)+"Ref(", ")")
	case (isInput || strings.HasPrefix(want.String(), pulumiPath)) && inputName(have) != "":
		p.surround(expression, "pulumi."+inputName(have)+"(", ")")
	case isNamed(want, "Input"):
		p.surround(expression, "pulumi.Any(", ")")
	}
}

// unwrap takes the value out of a pointer or an optional output, whose address a template would otherwise print.
func (p *goProgram) unwrap(expression ast.Expr) {
	have := p.info.TypeOf(expression)
	if _, isPointer := have.(*types.Pointer); isPointer {
		p.surround(expression, "*", "")
	} else if isNamed(have, "PtrOut") {
		p.surround(expression, "", ".Elem()")
	}
}

// inputName returns what in package pulumi makes an input of a plain type, or nothing.
func inputName(t types.Type) string {
	for _, primitive := range goPrimitives {
		switch types.Default(t).String() {
		case primitive.goName:
			return primitive.name
		case "[]" + primitive.goName:
			return "To" + primitive.name + "Array"
		case "map[string]" + primitive.goName:
			return "To" + primitive.name + "Map"
		}
	}
	return ""
}

func isNamed(t types.Type, name string) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && named.Obj().Name() == name
}

func isPair(element ast.Expr) bool {
	_, ok := element.(*ast.KeyValueExpr)
	return ok
}

func isValid(t types.Type) bool { return t != nil && t != types.Typ[types.Invalid] }

func underlying(t types.Type) types.Type {
	if t == nil {
		return nil
	}
	return t.Underlying()
}
