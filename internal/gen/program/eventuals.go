package program

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/pulumi/pulumi/pkg/v3/codegen/hcl2/model"
	"github.com/pulumi/pulumi/pkg/v3/codegen/pcl"
)

// This file deals with outputs and promises. The generators of TypeScript and Python often write code that treats one
// as a plain value, or the reverse, and no compiler is at hand to tell.

func cannotWrite(what string) error {
	return &Refusal{Reason: "Pulumi's generator cannot write it", Detail: what}
}

// needsOutputCalls reports whether a program's functions must be called in the form that gives an output. Only that
// form waits for resources, and TypeScript would encode a promise as an empty object.
func needsOutputCalls(bound *pcl.Program, language Language) (needs bool) {
	visit(bound, func(expression model.Expression) {
		switch call, _ := expression.(*model.FunctionCallExpression); {
		case call == nil:
		case call.Name == pcl.Invoke:
			needs = needs || (language != YAML && pcl.InvokeOptionSet(call, "dependsOn") && !pcl.IsOutputVersionInvokeCall(call))
		case call.Name == "toJSON":
			hasOutputs, hasPromises := model.ContainsEventuals(call.Args[0].Type())
			needs = needs || (language == TypeScript && hasPromises && !hasOutputs)
		}
	})
	return needs
}

// retypeLengths corrects the binder, which takes the length of a promised list for an output.
func retypeLengths(bound *pcl.Program) {
	retyped := false
	visit(bound, func(expression model.Expression) {
		if call, ok := expression.(*model.FunctionCallExpression); ok && call.Name == "length" {
			if t := call.Args[0].Type(); model.ContainsPromises(t) && !model.ContainsOutputs(t) {
				call.Signature.ReturnType, retyped = model.NewPromiseType(model.IntType), true
			}
		} else if retyped {
			_ = expression.Typecheck(false)
		}
	})
}

// checkEventuals refuses each use of an output or a promise that a language's generator gets wrong.
func checkEventuals(bound *pcl.Program, language Language) (err error) {
	isLate := func(e model.Expression) bool {
		return e != nil && (model.ContainsOutputs(e.Type()) || (language == TypeScript && model.ContainsPromises(e.Type())))
	}
	// isOutputInName is true of a value that the binder types as one output, and that is written as no such thing.
	isOutputInName := func(e model.Expression) bool {
		switch e := e.(type) {
		case *model.SplatExpression:
			return isLate(e.Each) && isInstances(e.Source)
		case *model.ForExpression:
			return isLate(e.Value) && (!isLate(e.Collection) || isInstances(e.Collection))
		case *model.ConditionalExpression:
			return !isLate(e.Condition) && isLate(e.TrueResult) != isLate(e.FalseResult)
		}
		return false
	}
	used := map[model.Traversable]bool{}
	visit(bound, func(expression model.Expression) {
		for _, operand := range operands(expression, language) {
			if isOutputInName(operand) {
				err = cannotWrite("a computation on a list or a choice of outputs")
			}
		}
		switch e := expression.(type) {
		case *model.ScopeTraversalExpression:
			used[e.Parts[0]] = true
		case *model.ForExpression:
			if isLate(e.Key) || isLate(e.Condition) {
				err = cannotWrite("a loop whose keys or condition are outputs")
			} else if language == TypeScript && model.IsOptionalType(model.ResolveOutputs(e.Collection.Type())) {
				err = cannotWrite("a loop over an optional output")
			}
		}
	})
	for _, resource := range resourcesOf(bound) {
		over := rangeOf(resource)
		if over == nil {
			continue
		}
		resolved := pcl.UnwrapOption(model.ResolveOutputs(over.Type()))
		_, isMap := resolved.(*model.MapType)
		_, isList := resolved.(*model.ListType)
		switch hasOutputs, hasPromises := model.ContainsEventuals(over.Type()); {
		// These instances are made in a callback, where the rest of the program cannot reach them.
		case hasOutputs && (used[resource] || (!isMap && !isList) || isInstances(over) || isOutputInName(over)):
			return cannotWrite("a resource repeated by an output")
		case hasPromises && isMap:
			return cannotWrite("a resource repeated by a function's map")
		}
	}
	return err
}

// closesOverVariable reports whether a loop computes with both an output and its own variable, and so in a callback.
func closesOverVariable(loop *model.ForExpression) bool {
	if model.ContainsOutputs(loop.Collection.Type()) && !isInstances(loop.Collection) {
		return false
	}
	isVariable := func(e model.Expression) bool {
		name, ok := e.(*model.ScopeTraversalExpression)
		return ok && !model.ContainsOutputs(name.Type()) && (name.Parts[0] == loop.KeyVariable || name.Parts[0] == loop.ValueVariable)
	}
	return contains(loop.Value, func(e model.Expression) bool {
		return len(operands(e, Python)) > 0 && model.ContainsOutputs(e.Type()) && contains(e, isVariable)
	})
}

// isInstances reports whether an expression names all the instances of a repeated resource.
func isInstances(expression model.Expression) bool {
	name, ok := expression.(*model.ScopeTraversalExpression)
	if !ok || len(name.Parts) > 1 {
		return false
	}
	_, isResource := name.Parts[0].(*pcl.Resource)
	return isResource
}

// operands lists the parts of an expression whose plain values it needs.
func operands(expression model.Expression, language Language) []model.Expression {
	switch e := expression.(type) {
	case *model.FunctionCallExpression:
		if e.Name != "toJSON" && e.Name != "secret" && e.Name != pcl.Invoke {
			return e.Args
		}
	case *model.TemplateExpression:
		// TypeScript's pulumi.interpolate takes both.
		if language != TypeScript {
			return e.Parts
		}
	case *model.BinaryOpExpression:
		return []model.Expression{e.LeftOperand, e.RightOperand}
	case *model.UnaryOpExpression:
		return []model.Expression{e.Operand}
	case *model.ConditionalExpression:
		return []model.Expression{e.Condition}
	case *model.IndexExpression:
		return []model.Expression{e.Collection, e.Key}
	case *model.RelativeTraversalExpression:
		return []model.Expression{e.Source}
	case *model.ForExpression:
		return []model.Expression{e.Collection}
	case *model.SplatExpression:
		return []model.Expression{e.Source}
	}
	return nil
}

// hiddenNames lists the identifiers of a program that a callback's parameter may hide. The generators name such a
// parameter after the property or the function that gives its output, so "${name}-${disk.name}" would use the disk's twice.
func hiddenNames(source string) (hidden []string) {
	file, _ := hclsyntax.ParseConfig([]byte(source), "", hcl.InitialPos)
	start, end := 0, 0
	_ = hclsyntax.VisitAll(file.Body.(*hclsyntax.Body), func(node hclsyntax.Node) hcl.Diagnostics {
		switch node.(type) {
		case *hclsyntax.TemplateExpr, *hclsyntax.FunctionCallExpr, *hclsyntax.ParenthesesExpr, *hclsyntax.ForExpr, *hclsyntax.IndexExpr:
			// One inside the last has been seen with it.
			if span := node.Range(); span.End.Byte > end || span.Start.Byte < start {
				start, end = span.Start.Byte, span.End.Byte
				hidden = append(hidden, hiddenIn(node)...)
			}
		}
		return nil
	})
	return hidden
}

func hiddenIn(computation hclsyntax.Node) []string {
	var roots []string
	parameters := map[string]bool{}
	add := func(root string, steps hcl.Traversal) {
		for _, step := range steps {
			if property, ok := step.(hcl.TraverseAttr); ok {
				parameters[strings.ToLower(property.Name)], parameters[strings.ToLower(root+property.Name)] = true, true
			}
		}
	}
	_ = hclsyntax.VisitAll(computation, func(node hclsyntax.Node) hcl.Diagnostics {
		switch e := node.(type) {
		case *hclsyntax.ScopeTraversalExpr:
			roots = append(roots, e.Traversal.RootName())
			add(e.Traversal.RootName(), e.Traversal)
		case *hclsyntax.RelativeTraversalExpr:
			add("", e.Traversal)
		case *hclsyntax.FunctionCallExpr:
			parameters[strings.ToLower(e.Name)] = true
		}
		return nil
	})
	return slices.DeleteFunc(roots, func(root string) bool { return !parameters[strings.ToLower(root)] })
}

// strayArgument matches the parameter of a callback that the generator has failed to write.
var strayArgument = regexp.MustCompile(`\b_arg\d+_`)

func checkCallbacks(text, source string) error {
	if strayArgument.MatchString(text) && !strayArgument.MatchString(source) {
		return cannotWrite("a computation on an output in a loop")
	}
	return nil
}

// contains reports whether any part of an expression passes a test.
func contains(expression model.Expression, test func(model.Expression) bool) (found bool) {
	_, _ = model.VisitExpression(expression, model.IdentityVisitor, func(e model.Expression) (model.Expression, hcl.Diagnostics) {
		found = found || test(e)
		return e, nil
	})
	return found
}
