package program

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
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

// inlineTexts writes each ${"text"} in a template as the text itself. Texts that meet are joined, so that they are
// escaped as one.
func inlineTexts(expression model.Expression) {
	template, ok := expression.(*model.TemplateExpression)
	if !ok {
		return
	}
	var parts []model.Expression
	for _, outer := range template.Parts {
		pieces := []model.Expression{outer}
		if inner, ok := outer.(*model.TemplateExpression); ok {
			pieces = inner.Parts
		}
		for _, piece := range pieces {
			if literal, isText := textOf(piece); isText && len(parts) > 0 {
				if before, ok := textOf(parts[len(parts)-1]); ok {
					parts[len(parts)-1] = &model.LiteralValueExpression{Value: cty.StringVal(before.Value.AsString() + literal.Value.AsString())}
					continue
				}
			}
			parts = append(parts, piece)
		}
	}
	template.Parts = parts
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

var typeScriptDefault = regexp.MustCompile(`(?m)^( *const \w+ = config\.get\w*(<.*>)?\("\w+"\)) \|\| `)

var typeScriptSettingType = regexp.MustCompile(`(?m)^ *const \w+ = config\.\w+<.*>\("`)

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

// encodesChosenNull reports whether a program puts a choice in JSON, where undefined would drop the member.
func encodesChosenNull(bound *pcl.Program) (found bool) {
	visit(bound, func(expression model.Expression) {
		if call, ok := expression.(*model.FunctionCallExpression); ok && call.Name == "toJSON" {
			found = found || contains(call, isChoice)
		}
	})
	return found
}

func isChoice(expression model.Expression) bool {
	_, ok := expression.(*model.ConditionalExpression)
	return ok
}

// checkPython refuses what the generator writes without the parentheses that it needs, or as only Python 3.12 reads it.
func checkPython(bound *pcl.Program) (err error) {
	visit(bound, func(expression model.Expression) {
		switch e := expression.(type) {
		case *model.FunctionCallExpression:
			if e.Name == "sha1" && isChoice(e.Args[0]) {
				err = cannotWrite("the digest of a choice")
			}
		case *model.BinaryOpExpression:
			if left, ok := e.LeftOperand.(*model.BinaryOpExpression); ok && isComparison(e) && isComparison(left) {
				err = cannotWrite("a comparison of a comparison")
			}
		case *model.TemplateExpression:
			for _, part := range e.Parts {
				if _, isText := textOf(part); !isText && (contains(part, hasEscapes) || contains(part, spansLines) || contains(part, reusesQuotes)) {
					err = cannotWrite("an escape, a quote or a line break inside an interpolation")
				}
			}
		case *model.ForExpression:
			if closesOverVariable(e) {
				err = cannotWrite("a callback that would see only a loop's last element")
			}
		}
	})
	return err
}

func hasEscapes(expression model.Expression) bool {
	literal, ok := textOf(expression)
	return ok && strings.ContainsFunc(literal.Value.AsString(), func(r rune) bool { return r < ' ' || strings.ContainsRune(`"'\`, r) })
}

func spansLines(expression model.Expression) bool {
	list, isList := expression.(*model.TupleConsExpression)
	_, isObject := expression.(*model.ObjectConsExpression)
	return isObject || (isList && len(list.Expressions) > 1)
}

// reusesQuotes reports whether a template reads an output or a range, which Python's generator does by a quoted key.
func reusesQuotes(expression model.Expression) bool {
	_, isTemplate := expression.(*model.TemplateExpression)
	return isTemplate && contains(expression, func(e model.Expression) bool {
		name, ok := e.(*model.ScopeTraversalExpression)
		return ok && (name.RootName == "range" || model.ContainsOutputs(name.Type()))
	})
}

// checkRanges refuses a text or a map's key in a resource's range, which Python's generator would write as code.
func checkRanges(bound *pcl.Program) error {
	for _, resource := range resourcesOf(bound) {
		if over := rangeOf(resource); over != nil && !model.ContainsOutputs(over.Type()) && contains(over, hasText) {
			return cannotWrite("a text or a key in a count or a for_each")
		}
	}
	return nil
}

func hasText(expression model.Expression) bool {
	var parts []model.Traversable
	switch e := expression.(type) {
	case *model.TemplateExpression:
		return true
	case *model.ScopeTraversalExpression:
		parts = e.Parts
	case *model.RelativeTraversalExpression:
		parts = e.Parts
	}
	return len(parts) > 1 && slices.ContainsFunc(parts[:len(parts)-1], func(part model.Traversable) bool {
		t := pcl.UnwrapOption(model.ResolveOutputs(model.GetTraversableType(part)))
		_, isMap := t.(*model.MapType)
		_, isObject := t.(*model.ObjectType)
		_, isProviders := pcl.GetSchemaForType(t)
		return isMap || (isObject && !isProviders)
	})
}

// checkNames refuses a resource's name that needs an escape, which TypeScript's and Python's generators leave out.
func checkNames(bound *pcl.Program) error {
	for _, resource := range resourcesOf(bound) {
		special := `"\`
		if rangeOf(resource) != nil {
			special += "`{}"
		}
		if strings.ContainsFunc(resource.LogicalName(), func(r rune) bool { return !unicode.IsGraphic(r) || strings.ContainsRune(special, r) }) {
			return cannotWrite(fmt.Sprintf("the name %q", resource.LogicalName()))
		}
	}
	return nil
}

func resourcesOf(bound *pcl.Program) (resources []*pcl.Resource) {
	for _, node := range bound.Nodes {
		if resource, ok := node.(*pcl.Resource); ok {
			resources = append(resources, resource)
		}
	}
	return resources
}

// rangeOf returns what a resource is repeated by, or nil.
func rangeOf(resource *pcl.Resource) model.Expression {
	if resource.Options == nil {
		return nil
	}
	return resource.Options.Range
}

func isComparison(e *model.BinaryOpExpression) bool {
	return e.Operation.Type == cty.Bool && e.Operation != hclsyntax.OpLogicalAnd && e.Operation != hclsyntax.OpLogicalOr
}

// checkUnsecret refuses a call that TypeScript's and Python's libraries take only for an output.
func checkUnsecret(bound *pcl.Program) (err error) {
	visit(bound, func(expression model.Expression) {
		if call, ok := expression.(*model.FunctionCallExpression); ok && call.Name == "unsecret" && !model.ContainsOutputs(call.Args[0].Type()) {
			err = cannotWrite("nonsensitive of a value that is no output")
		}
	})
	return err
}

// prepareTypeScript makes up for a generator that escapes nothing in a template, and drops dollar signs from a text of
// several lines.
func (*Writer) prepareTypeScript(bound *pcl.Program, source string) (finish func(string) (string, error), err error) {
	retypeLengths(bound)
	if err := cmp.Or(checkUnsecret(bound), checkEventuals(bound, TypeScript), checkNames(bound)); err != nil {
		return nil, err
	}
	s := &standIns{source: source}
	readsOptional, encodesNull := readsOptionalList(bound), encodesChosenNull(bound)
	hide := strings.NewReplacer(
		".join(", s.standIn(".join("), ".map(", s.standIn(".map("), ".filter(", s.standIn(".filter("), ".length", s.standIn(".length"),
		`\`, s.standIn(`\\`), "`", s.standIn("\\`"), "${", s.standIn(`\${`), "$", s.standIn("$"), "\r", s.standIn(`\r`), "?.", s.standIn("?."),
		" null", s.standIn(" null"), "}), {})", s.standIn("}), {})"),
	)
	visit(bound, func(expression model.Expression) { editText(expression, hide.Replace) })
	return func(text string) (string, error) {
		// Terraform fails on a block that is absent, so a value inside one is never undefined for that reason.
		text = strings.NewReplacer("?.[", "![", "?.", "!.").Replace(text)
		if readsOptional {
			text = typeScriptListMember.ReplaceAllString(text, "$1!$2")
		}
		// An optional input takes undefined, and not null.
		if !encodesNull {
			text = strings.NewReplacer(" ? null : ", " ? undefined : ", " : null", " : undefined").Replace(text)
		}
		// The values of a map that a loop makes would have no known type.
		text = strings.ReplaceAll(text, "}), {})", "}), {} as Record<string, any>)")
		// The members of a setting are not optional.
		text = typeScriptSettingType.ReplaceAllStringFunc(text, strings.NewReplacer("?: ", ": ").Replace)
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
	retypeLengths(bound)
	if err := cmp.Or(checkUnsecret(bound), checkEventuals(bound, Python), checkNames(bound), checkRanges(bound), checkPython(bound)); err != nil {
		return nil, err
	}
	for _, setting := range bound.ConfigVariables() {
		// The generator leaves a secret's default plain, and then uses it as an output.
		if value := setting.DefaultValue; setting.Secret && value != nil {
			setting.DefaultValue = &model.FunctionCallExpression{Name: "secret", Args: []model.Expression{value}, Signature: model.StaticFunctionSignature{
				Parameters: []model.Parameter{{Name: "value", Type: value.Type()}}, ReturnType: model.NewOutputType(value.Type()),
			}}
		}
	}
	s := &standIns{source: source}
	quote := s.standIn(`\"`)
	hide := strings.NewReplacer(`\`, s.standIn(`\\`), `"""`, quote+quote+quote, "float(", s.standIn("float("))
	hasLogic, trueText := false, s.standIn("true")
	visit(bound, func(expression model.Expression) {
		_, isOperation := expression.(*model.BinaryOpExpression)
		hasLogic = hasLogic || isOperation || isChoice(expression)
		editText(expression, func(text string) string {
			if text == "true" {
				return trueText
			}
			return hide.Replace(text)
		})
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
			return "", cannotWrite("a computed index")
		}
		// The generator takes an optional bool for a string.
		if hasLogic {
			text = strings.NewReplacer(` == "true"`, "", ` == 'true'`, "").Replace(text)
		}
		text = pythonWholeFloat.ReplaceAllString(text, "$1")
		// The generator's helpers would fail on a file that is not text.
		return s.restore(strings.ReplaceAll(text, "open(path).read().encode()", `open(path, "rb").read()`)), nil
	}, nil
}
