package program

import (
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/pulumi/pulumi/pkg/v3/codegen/hcl2/model"
	"github.com/pulumi/pulumi/pkg/v3/codegen/pcl"
	"github.com/zclconf/go-cty/cty"
)

// visit calls a function once on each expression of a program, innermost first.
func visit(bound *pcl.Program, f func(model.Expression)) {
	seen := map[model.Expression]bool{}
	for _, node := range bound.Nodes {
		_ = node.VisitExpressions(model.IdentityVisitor, func(expression model.Expression) (model.Expression, hcl.Diagnostics) {
			if !seen[expression] {
				seen[expression] = true
				f(expression)
			}
			return expression, nil
		})
	}
}

// inlineTexts writes each ${"text"} in a template as the text itself.
func inlineTexts(expression model.Expression) {
	if template, ok := expression.(*model.TemplateExpression); ok {
		for i, part := range template.Parts {
			if inner, ok := part.(*model.TemplateExpression); ok && len(inner.Parts) == 1 {
				template.Parts[i] = inner.Parts[0]
			}
		}
	}
}

func textOf(expression model.Expression) (*model.LiteralValueExpression, bool) {
	literal, ok := expression.(*model.LiteralValueExpression)
	return literal, ok && literal.Value.Type() == cty.String && !literal.Value.IsNull()
}

func editText(expression model.Expression, edit func(string) string) {
	if literal, ok := textOf(expression); ok {
		literal.Value = cty.StringVal(edit(literal.Value.AsString()))
	}
}

// standIns carries characters past a generator that would not escape them in some kinds of string. Each is replaced by
// a character that the program does not have, and that in turn by an escape that is right in every kind of string.
type standIns struct {
	source  string
	last    rune
	escapes []string
}

// standIn returns the character that will become an escape.
func (s *standIns) standIn(escape string) string {
	// These Braille patterns and the symbols after them are printable, so generators pass them on.
	for s.last = max(s.last+1, 0x2801); strings.ContainsRune(s.source, s.last); {
		s.last++
	}
	s.escapes = append(s.escapes, string(s.last), escape)
	return string(s.last)
}

func (s *standIns) restore(text string) string {
	return strings.NewReplacer(s.escapes...).Replace(text)
}

var typeScriptDefault = regexp.MustCompile(`(?m)^(const \w+ = config\.get\w*(<.*>)?\("\w+"\)) \|\| `)

var typeScriptListMember = regexp.MustCompile(`(\w)(\.(join\(|map\(|filter\(|length\b))`)

// readsOptionalList reports whether a program joins, counts or loops over a list that TypeScript says may be undefined.
func readsOptionalList(bound *pcl.Program) (found bool) {
	visit(bound, func(expression model.Expression) {
		var list model.Expression
		switch e := expression.(type) {
		case *model.ForExpression:
			list = e.Collection
		case *model.FunctionCallExpression:
			if e.Name == "join" || e.Name == "length" {
				list = e.Args[len(e.Args)-1]
			}
		}
		found = found || (list != nil && model.IsOptionalType(model.ResolveOutputs(list.Type())))
	})
	return found
}

// checkUnsecret refuses a call that TypeScript's and Python's libraries take only for an output.
func checkUnsecret(bound *pcl.Program) (err error) {
	visit(bound, func(expression model.Expression) {
		if call, ok := expression.(*model.FunctionCallExpression); ok && call.Name == "unsecret" && !model.ContainsOutputs(call.Args[0].Type()) {
			err = &Refusal{Reason: "Pulumi's generator cannot write it", Detail: "nonsensitive of a value that is no output"}
		}
	})
	return err
}

// prepareTypeScript makes up for a generator that escapes nothing in a template, and drops dollar signs from a text of
// several lines.
func (*Writer) prepareTypeScript(bound *pcl.Program, source string) (finish func(string) (string, error), err error) {
	if err := checkUnsecret(bound); err != nil {
		return nil, err
	}
	s := &standIns{source: source}
	readsOptional := readsOptionalList(bound)
	hide := strings.NewReplacer(
		".join(", s.standIn(".join("), ".map(", s.standIn(".map("), ".filter(", s.standIn(".filter("), ".length", s.standIn(".length"),
		`\`, s.standIn(`\\`), "`", s.standIn("\\`"), "${", s.standIn(`\${`), "$", s.standIn("$"), "\r", s.standIn(`\r`), "?.", s.standIn("?."),
	)
	visit(bound, func(expression model.Expression) { editText(expression, hide.Replace) })
	return func(text string) (string, error) {
		// Terraform fails on a block that is absent, so a value inside one is never undefined for that reason.
		text = strings.NewReplacer("?.[", "![", "?.", "!.").Replace(text)
		if readsOptional {
			text = typeScriptListMember.ReplaceAllString(text, "$1!$2")
		}
		// The generator's helper would change a file that is not text.
		text = strings.ReplaceAll(text, "Buffer.from(fs.readFileSync(path, 'binary'))", "fs.readFileSync(path)")
		// A setting of false or 0 must not give way to the default.
		return s.restore(typeScriptDefault.ReplaceAllString(text, "$1 ?? ")), nil
	}, nil
}

// pythonWholeFloat matches a conversion that no person would write, since Python takes an int for a float.
var pythonWholeFloat = regexp.MustCompile(`\bfloat\((-?\d+)\)`)

// preparePython makes up for a generator that escapes nothing in a text of several lines.
func (*Writer) preparePython(bound *pcl.Program, source string) (finish func(string) (string, error), err error) {
	if err := checkUnsecret(bound); err != nil {
		return nil, err
	}
	s := &standIns{source: source}
	quote := s.standIn(`\"`)
	hide := strings.NewReplacer(`\`, s.standIn(`\\`), `"""`, quote+quote+quote, "float(", s.standIn("float("))
	visit(bound, func(expression model.Expression) {
		editText(expression, hide.Replace)
		if template, ok := expression.(*model.TemplateExpression); ok && len(template.Parts) > 0 {
			editText(template.Parts[len(template.Parts)-1], func(text string) string {
				if rest, found := strings.CutSuffix(text, `"`); found {
					return rest + quote
				}
				return text
			})
		}
	})
	return func(text string) (string, error) {
		// The generator writes this after a plain number too, and with no parentheses.
		if strings.Contains(text, ".apply(lambda x: int(x))") && !strings.Contains(source, "lambda x") {
			return "", &Refusal{Reason: "Pulumi's generator cannot write it", Detail: "a computed index"}
		}
		text = pythonWholeFloat.ReplaceAllString(text, "$1")
		// The generator's helpers would fail on a file that is not text.
		return s.restore(strings.ReplaceAll(text, "open(path).read().encode()", `open(path, "rb").read()`)), nil
	}, nil
}
