package tfconfig

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/trestle-iac/trestle/internal/migrate/tfstate"
)

// folderPath is the cty mark of a value made from path.module or path.root, which means nothing in another folder.
const folderPath = "path"

var errTooLong = fmt.Errorf("it refers to itself, or through more than %d other values", MaxDepth)

// evaluate returns an expression's value. Only what it refers to is evaluated, so a fault elsewhere does no harm.
// The bound values are those such as "each".
func (m *module) evaluate(expression hcl.Expression, bound map[string]cty.Value) (cty.Value, error) {
	scope, err := m.scope(expression.Variables(), bound)
	if err != nil {
		return cty.NilVal, err
	}
	if node, isNative := expression.(hclsyntax.Node); isNative {
		if err := refuseUnknownFunctions(node, scope.Functions); err != nil {
			return cty.NilVal, err
		}
	}
	v, diagnostics := expression.Value(scope)
	return v, firstError(diagnostics)
}

// scope returns a context that has the values which some traversals start from.
func (m *module) scope(traversals []hcl.Traversal, bound map[string]cty.Value) (*hcl.EvalContext, error) {
	var root nameTree
	for _, traversal := range traversals {
		if _, isBound := bound[traversal.RootName()]; isBound {
			continue
		}
		names := referredTo(traversal)
		v, err := m.value(names)
		if err != nil {
			return nil, err
		}
		root.add(names, v)
	}
	variables := root.members()
	maps.Copy(variables, bound)
	return &hcl.EvalContext{Variables: variables, Functions: m.config.functions()}, nil
}

// referredTo returns the steps of a traversal that name a declaration, such as var and region.
func referredTo(traversal hcl.Traversal) []string {
	names, count := []string{traversal.RootName()}, 2
	if names[0] == "data" || names[0] == "module" || names[0] == "ephemeral" {
		count = 3
	}
	for _, step := range traversal[1:min(count, len(traversal))] {
		attribute, ok := step.(hcl.TraverseAttr)
		if !ok {
			break
		}
		names = append(names, attribute.Name)
	}
	return names
}

// nameTree builds the objects that stand for var, local and the like.
type nameTree struct {
	value    cty.Value
	children map[string]*nameTree
}

func (t *nameTree) add(names []string, v cty.Value) {
	for _, name := range names {
		if t.children == nil {
			t.children = map[string]*nameTree{}
		}
		if t.children[name] == nil {
			t.children[name] = &nameTree{}
		}
		t = t.children[name]
	}
	t.value = v
}

func (t *nameTree) members() map[string]cty.Value {
	members := map[string]cty.Value{}
	for name, child := range t.children {
		if members[name] = child.value; child.children != nil {
			members[name] = cty.ObjectVal(child.members())
		}
	}
	return members
}

// value returns what a declaration stands for, and computes it once.
func (m *module) value(names []string) (cty.Value, error) {
	name := strings.Join(names, ".")
	if v, known := m.values[name]; known {
		return v, nil
	}
	if m.config.depth == MaxDepth {
		return cty.NilVal, fmt.Errorf("%s: %w", name, errTooLong)
	}
	m.config.depth++
	defer func() { m.config.depth-- }()
	v, err := m.compute(name, names)
	if err == nil {
		m.values[name] = v
	}
	return v, err
}

func (m *module) compute(name string, names []string) (cty.Value, error) {
	switch {
	case len(names) == 1:
	case names[0] == "var":
		return m.variable(names[1])
	case names[0] == "local" && m.locals[names[1]] != nil:
		return m.evaluate(m.locals[names[1]], nil)
	case names[0] == "module" && len(names) == 3:
		return m.output(names[1], names[2])
	case name == "terraform.workspace" || name == "tofu.workspace":
		return cty.StringVal(m.config.workspace), nil
	case name == "path.root":
		return cty.StringVal(".").Mark(folderPath), nil
	case name == "path.module":
		relative, err := filepath.Rel(m.config.dir, m.dir)
		return cty.StringVal(filepath.ToSlash(relative)).Mark(folderPath), err
	case m.blocks[name] != nil && names[0] != "module":
		return m.stored(name)
	}
	return cty.NilVal, fmt.Errorf("the value of %s cannot be told from the configuration and the state", name)
}

func (m *module) output(call, name string) (cty.Value, error) {
	child, err := m.child(call)
	if err != nil {
		return cty.NilVal, err
	}
	if child == nil {
		return cty.NilVal, m.lacks("module." + call)
	}
	output := child.blocks["output."+name]
	if output == nil || output.argument("value") == nil {
		return cty.NilVal, child.lacks("the output " + name)
	}
	v, err := child.evaluate(output.argument("value"), nil)
	if err == nil && isConstant(output.argument("sensitive"), cty.True) {
		v = v.Mark(tfstate.Sensitive)
	}
	return v, err
}

// stored returns a resource or a data source as the state has it.
func (m *module) stored(local string) (cty.Value, error) {
	objects := slices.Clone(m.config.objects[tfstate.BlockAddress(m.path, local)])
	slices.SortFunc(objects, func(a, b tfstate.Object) int { return a.Address.Compare(b.Address) })
	var indexed []cty.Value
	named := map[string]cty.Value{}
	for _, object := range objects {
		var attributes ctyjson.SimpleJSONValue
		if err := attributes.UnmarshalJSON(object.Attributes); err != nil {
			return cty.NilVal, fmt.Errorf("the attributes of %s cannot be read: %w", object.Address, err)
		}
		v := tfstate.Mark(attributes.Value, object.Sensitive)
		if object.Key.IsZero() {
			return v, nil
		}
		indexed, named[object.Key.Text()] = append(indexed, v), v
	}
	switch declaration := m.blocks[local]; {
	case declaration.argument("count") != nil:
		return cty.TupleVal(indexed), nil
	case declaration.argument("for_each") != nil:
		return cty.ObjectVal(named), nil
	}
	return cty.NilVal, errors.New(local + " is not in the state")
}
