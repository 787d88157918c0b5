package tfconfig

import (
	"maps"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/migrate/tfstate"
)

// Origins says where a value may come from, through any variables, locals, module outputs and data sources. It is found
// without evaluating anything, so it may say too much.
type Origins struct {
	// Blocks holds the addresses of resource blocks.
	Blocks map[string]bool
	// Names holds every attribute name on the way, such as the id in aws_subnet.a[*].id.
	Names map[string]bool
	// Attributes holds those that are certain to be a block's, as in aws_vpc.main.id.
	Attributes map[string]bool
}

func newOrigins() *Origins {
	return &Origins{Blocks: map[string]bool{}, Names: map[string]bool{}, Attributes: map[string]bool{}}
}

func (o *Origins) add(other *Origins) {
	maps.Copy(o.Blocks, other.Blocks)
	maps.Copy(o.Names, other.Names)
	maps.Copy(o.Attributes, other.Attributes)
}

// Output returns the origins of an output of the root module. They are empty if it is no longer declared.
func (c *Config) Output(name string) *Origins { return c.root.originsOf([]string{"output", name}) }

// trace returns the origins of some expressions. They stand in a block, or in none if that is nil.
func (m *module) trace(in *block, expressions []hcl.Expression) *Origins {
	origins := newOrigins()
	for _, expression := range expressions {
		if expression == nil {
			continue
		}
		addNames(origins.Names, expression)
		for _, traversal := range expression.Variables() {
			if names := referredTo(traversal); names[0] != "each" {
				origins.add(m.originsOf(names))
				if block := tfstate.BlockAddress(m.path, strings.Join(names, ".")); origins.Blocks[block] {
					origins.Attributes[block+"."+firstAttribute(traversal[len(names):])] = true
				}
			} else if in != nil {
				origins.add(m.trace(nil, []hcl.Expression{in.argument("for_each")}))
			}
		}
	}
	return origins
}

func firstAttribute(steps hcl.Traversal) string {
	for _, step := range steps {
		if attribute, ok := step.(hcl.TraverseAttr); ok {
			return attribute.Name
		}
	}
	return ""
}

func addNames(names map[string]bool, expression hcl.Expression) {
	traversals := expression.Variables()
	if node, isNative := expression.(hclsyntax.Node); isNative {
		_ = hclsyntax.VisitAll(node, func(node hclsyntax.Node) hcl.Diagnostics {
			switch node := node.(type) {
			case *hclsyntax.ScopeTraversalExpr:
				traversals = append(traversals, node.Traversal)
			case *hclsyntax.RelativeTraversalExpr:
				traversals = append(traversals, node.Traversal)
			}
			return nil
		})
	} else {
		// JSON's syntax does not show what follows an index or a splat.
		names["id"], names["arn"] = true, true
	}
	for _, traversal := range traversals {
		if !traversal.IsRelative() && (traversal.RootName() == "var" || traversal.RootName() == "local") {
			traversal = traversal[min(2, len(traversal)):]
		}
		for _, step := range traversal {
			switch step := step.(type) {
			case hcl.TraverseAttr:
				names[step.Name] = true
			case hcl.TraverseIndex:
				if step.Key.Type() == cty.String && !step.Key.IsNull() {
					names[step.Key.AsString()] = true
				}
			}
		}
	}
}

// originsOf returns the origins of a declaration, and finds them once.
func (m *module) originsOf(names []string) *Origins {
	name := strings.Join(names, ".")
	if m.origins[name] != nil {
		return m.origins[name]
	}
	// A declaration that refers to itself finds this.
	m.origins[name] = newOrigins()
	if m.config.depth < MaxDepth && len(names) > 1 {
		m.config.depth++
		m.origins[name] = m.findOrigins(name, names)
		m.config.depth--
	}
	return m.origins[name]
}

func (m *module) findOrigins(name string, names []string) *Origins {
	origins, declaration := newOrigins(), m.blocks[name]
	switch kind := names[0]; {
	case kind == "local":
		return m.trace(nil, []hcl.Expression{m.locals[names[1]]})
	case kind == "var" && m.parent != nil:
		return m.parent.trace(m.call, []hcl.Expression{m.call.argument(names[1])})
	case kind == "module":
		// A module that cannot be read is reported if the state has a resource in it.
		if child, _ := m.child(names[1]); child != nil {
			for declared := range child.blocks {
				if output, ok := strings.CutPrefix(declared, "output."); ok && (len(names) == 2 || names[2] == output) {
					origins.add(child.originsOf([]string{"output", output}))
				}
			}
		}
	case declaration == nil || kind == "var":
	case kind == "output":
		return m.trace(nil, []hcl.Expression{declaration.argument("value")})
	case kind == "data":
		for _, expressions := range declaration.members() {
			origins.add(m.trace(declaration, expressions))
		}
	default:
		origins.Blocks[tfstate.BlockAddress(m.path, name)] = true
	}
	return origins
}
