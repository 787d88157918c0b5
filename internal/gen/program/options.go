package program

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// options turns a block's meta-arguments into Pulumi's options.
func (m *module) options(block memberBlock, inputs []Property, in scope) ([]Property, error) {
	var options []Property
	provider, err := m.providerOf(block)
	if err != nil {
		return nil, err
	}
	if provider.isResource {
		options = append(options, Property{"provider", provider.code})
	}
	if attribute := block.Body.Attributes["depends_on"]; attribute != nil {
		dependencies, err := m.dependencies(attribute.Expr)
		if err != nil {
			return nil, within("depends_on", err)
		}
		isUnused := func(name string) bool { return !slices.Contains(identifiersIn(string(Object(inputs))), name) }
		if block.category != tfshim.Resources && slices.ContainsFunc(identifiersIn(string(dependencies)), isUnused) {
			m.unfit[YAML] = "YAML calls a function without waiting for its dependsOn"
		}
		if dependencies != "" {
			options = append(options, Property{"dependsOn", dependencies})
		}
	}
	for _, inner := range block.Body.Blocks {
		var more []Property
		if timeouts := block.root.TerraformMember("timeouts"); inner.Type == "timeouts" && timeouts != nil && timeouts.Hidden {
			more, err = m.customTimeouts(block, inner, in)
		} else if inner.Type == "lifecycle" {
			more, err = lifecycleOptions(block, inner)
		}
		if err != nil {
			return nil, within(inner.Type, err)
		}
		options = append(options, more...)
	}
	return options, nil
}

// providerOf returns the provider resource that a block uses, or null for the stack's default provider.
func (m *module) providerOf(block memberBlock) (term, error) {
	alias := ""
	if attribute := block.Body.Attributes["provider"]; attribute != nil {
		traversal, diagnostics := hcl.AbsTraversalForExpr(attribute.Expr)
		if diagnostics.HasErrors() {
			return null, refusal("it is not valid HCL", diagnostics)
		}
		alias = strings.Join(stepNames(traversal[1:]), ".")
	}
	if d := m.declarations["provider."+alias]; d != nil {
		return m.valueOf(d)
	}
	if alias != "" {
		return null, &Refusal{Reason: "it uses a name that it does not declare", Detail: "the provider " + alias}
	}
	return null, nil
}

// dependencies returns the list of resources for dependsOn, or nothing if there are none. A data source needs no
// entry, and a resource that the example does not declare exists before the program runs.
func (m *module) dependencies(expression hclsyntax.Expression) (Expr, error) {
	entries, diagnostics := hcl.ExprList(expression)
	if diagnostics.HasErrors() {
		return "", refusal("it is not valid HCL", diagnostics)
	}
	var resources []Expr
	for _, entry := range entries {
		traversal, diagnostics := hcl.AbsTraversalForExpr(entry)
		// Old pages quote these.
		if quoted, ok := entry.(*hclsyntax.TemplateExpr); ok && quoted.IsStringLiteral() {
			text, _ := quoted.Value(nil)
			traversal, diagnostics = hclsyntax.ParseTraversalAbs([]byte(text.AsString()), "", hcl.InitialPos)
		}
		if diagnostics.HasErrors() {
			return "", refusal("it is not valid HCL", diagnostics)
		}
		address, _ := splitAddress(traversal)
		if slices.Contains(m.omitted, address) {
			return "", &Refusal{Reason: "it waits for another provider's resource", Detail: address}
		}
		if m.declarations[address] == nil {
			continue
		}
		value, err := m.valueOf(m.declarations[address])
		if err != nil {
			return "", err
		}
		if value.isResource && value.valueType().IsCollectionType() || value.isResource && value.shape == nil {
			if len(entries) > 1 || !value.valueType().IsListType() {
				return "", &Refusal{Reason: "it waits for a computed number of resources", Detail: address}
			}
			m.unfit[Go] = goLacksLoops
			return value.code, nil
		}
		for _, instance := range append([]term{value}, value.items...) {
			if instance.isResource {
				resources = append(resources, instance.code)
			}
		}
	}
	if len(resources) == 0 {
		return "", nil
	}
	return List(resources), nil
}

func lacksOption(name string) error {
	return &Refusal{Reason: "it has a setting that Pulumi's options lack", Detail: name}
}

func (m *module) customTimeouts(block memberBlock, timeouts *hclsyntax.Block, in scope) ([]Property, error) {
	var durations []Property
	for _, attribute := range attributesInOrder(timeouts.Body) {
		if block.category != tfshim.Resources || !slices.Contains([]string{"create", "update", "delete"}, attribute.Name) {
			return nil, lacksOption(attribute.Name)
		}
		value, err := m.evaluate(attribute.Expr, in)
		if err != nil {
			return nil, err
		}
		code, err := primitive(value, valueType{Type: cty.String})
		if err != nil {
			return nil, err
		}
		durations = append(durations, Property{attribute.Name, code})
	}
	return []Property{{"customTimeouts", Object(durations)}}, nil
}

func lifecycleOptions(block memberBlock, lifecycle *hclsyntax.Block) (options []Property, err error) {
	if len(lifecycle.Body.Blocks) > 0 {
		return nil, lacksOption(lifecycle.Body.Blocks[0].Type)
	}
	for _, attribute := range attributesInOrder(lifecycle.Body) {
		isTrue := constantAttribute(lifecycle, attribute.Name).RawEquals(cty.True)
		switch attribute.Name {
		case "create_before_destroy":
			options = append(options, Property{"deleteBeforeReplace", literal(cty.BoolVal(!isTrue))})
		case "prevent_destroy":
			if isTrue {
				options = append(options, Property{"protect", "true"})
			}
		case "ignore_changes":
			paths, err := ignoredPaths(block, attribute.Expr)
			if err != nil {
				return nil, err
			}
			options = append(options, Property{"ignoreChanges", List(paths)})
		default:
			return nil, lacksOption(attribute.Name)
		}
	}
	return options, nil
}

func ignoredPaths(block memberBlock, expression hclsyntax.Expression) (paths []Expr, err error) {
	if hcl.ExprAsKeyword(expression) == "all" {
		for _, member := range block.root.Members {
			if member.IsInput() && !member.Hidden && !member.Implied {
				paths = append(paths, Expr(member.Name))
			}
		}
		return paths, nil
	}
	entries, diagnostics := hcl.ExprList(expression)
	if diagnostics.HasErrors() {
		return nil, refusal("it is not valid HCL", diagnostics)
	}
	for _, entry := range entries {
		traversal, diagnostics := hcl.RelTraversalForExpr(entry)
		if diagnostics.HasErrors() {
			return nil, refusal("it is not valid HCL", diagnostics)
		}
		value, err := traverse(fromProvider("", block.root), traversal)
		if err != nil {
			return nil, err
		}
		if value.kind == listTerm {
			value = value.items[0]
		}
		paths = append(paths, Expr(strings.TrimPrefix(string(value.code), ".")))
	}
	return paths, nil
}
