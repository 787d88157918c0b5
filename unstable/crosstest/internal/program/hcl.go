// Package program reads the HCL of a case and says the same thing in Pulumi's terms. It shares only names with
// Trestle's own conversion, so that a fault there cannot cancel itself out.
package program

import (
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// Unknown is the expression for a value that is not known until apply.
const Unknown = "local.unknown"

// Parse reads the body of a block as it is written, without a schema. Blocks of one name become a tuple, which keeps
// their order and their duplicates.
func Parse(body string) (cty.Value, error) {
	file, diags := hclsyntax.ParseConfig([]byte(body+"\n"), "config", hcl.InitialPos)
	if diags.HasErrors() {
		return cty.NilVal, diags
	}
	return evaluate(file.Body.(*hclsyntax.Body), &hcl.EvalContext{Variables: map[string]cty.Value{
		"local": cty.ObjectVal(map[string]cty.Value{"unknown": cty.DynamicVal}),
	}})
}

func evaluate(body *hclsyntax.Body, scope *hcl.EvalContext) (cty.Value, error) {
	members := map[string]cty.Value{}
	for name, attribute := range body.Attributes {
		value, diags := attribute.Expr.Value(scope)
		if diags.HasErrors() {
			return cty.NilVal, diags
		}
		members[name] = value
	}
	blocks := map[string][]cty.Value{}
	for _, block := range body.Blocks {
		if block.Type == "dynamic" && len(block.Labels) == 1 && repeatsUnknown(block, scope) {
			members[block.Labels[0]] = cty.DynamicVal
			continue
		}
		if len(block.Labels) > 0 {
			return cty.NilVal, fmt.Errorf("%s: the only block that may have a label is a dynamic one over %s",
				block.DefRange(), Unknown)
		}
		value, err := evaluate(block.Body, scope)
		if err != nil {
			return cty.NilVal, err
		}
		blocks[block.Type] = append(blocks[block.Type], value)
	}
	for name, values := range blocks {
		if _, unknown := members[name]; !unknown {
			members[name] = cty.TupleVal(values)
		}
	}
	return cty.ObjectVal(members), nil
}

func repeatsUnknown(block *hclsyntax.Block, scope *hcl.EvalContext) bool {
	forEach := block.Body.Attributes["for_each"]
	if forEach == nil {
		return false
	}
	value, diags := forEach.Expr.Value(scope)
	return !diags.HasErrors() && !value.IsKnown()
}

// Everything is the entry that stands for ignore_changes = all.
const Everything = "*"

// Path is an entry of ignore_changes. Each step is a name or a map key, or else a list index in decimal.
// Everything has no steps.
type Path []string

// ParsePath reads a path such as rule[0].tags["Name"].
func ParsePath(text string) (Path, error) {
	if text == Everything {
		return Path{}, nil
	}
	traversal, diags := hclsyntax.ParseTraversalAbs([]byte(text), "ignore_changes", hcl.InitialPos)
	if diags.HasErrors() {
		return nil, diags
	}
	var path Path
	for _, step := range traversal {
		switch step := step.(type) {
		case hcl.TraverseRoot:
			path = append(path, step.Name)
		case hcl.TraverseAttr:
			path = append(path, step.Name)
		case hcl.TraverseIndex:
			if step.Key.Type() == cty.Number {
				path = append(path, step.Key.AsBigFloat().Text('f', 0))
			} else {
				path = append(path, step.Key.AsString())
			}
		}
	}
	return path, nil
}
