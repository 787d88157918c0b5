package tfconfig

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/trestle-iac/trestle/internal/migrate/tfstate"
)

// Resource is what a resource block says of all its instances.
type Resource struct {
	// Arguments holds the arguments and nested blocks that are written, each with the origins of its value.
	Arguments map[string]*Origins
	// DependsOn holds the resource blocks that depends_on names.
	DependsOn map[string]bool

	PreventDestroy bool
	IgnoreAll      bool
	// IgnoreChanges are relative to the resource.
	IgnoreChanges []hcl.Traversal
	// Unsupported names what the block has and a Pulumi program will lack, such as a provisioner.
	Unsupported []string
}

var metaArguments = []string{"count", "for_each", "provider", "depends_on", "lifecycle", "provisioner", "connection", "dynamic"}

// Resource returns the block of an instance, or nil if the configuration no longer has one.
func (c *Config) Resource(address tfstate.Address) (*Resource, error) {
	m, err := c.module(address.Module.Names())
	if m == nil || m.blocks[address.Local()] == nil {
		return nil, err
	}
	declaration := m.blocks[address.Local()]
	members := declaration.members()
	r := &Resource{Arguments: map[string]*Origins{}, DependsOn: m.trace(nil, members["depends_on"]).Blocks}
	for name, expressions := range members {
		if !slices.Contains(metaArguments, name) {
			r.Arguments[name] = m.trace(declaration, expressions)
		}
	}
	if members["provisioner"] != nil {
		r.Unsupported = append(r.Unsupported, "provisioner")
	}
	return r, m.readLifecycle(r, declaration.nested("lifecycle"))
}

// RootBlocks returns the addresses of the root module's resource blocks, and of its outputs as output.NAME.
func (c *Config) RootBlocks() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c.root.blocks)), func(name string) bool {
		kind, _, _ := strings.Cut(name, ".")
		return slices.Contains([]string{"var", "provider", "module", "data"}, kind)
	})
}

func (m *module) readLifecycle(r *Resource, lifecycle *block) error {
	for _, name := range []string{"replace_triggered_by", "precondition", "postcondition", "action_trigger", "destroy"} {
		if lifecycle.members()[name] != nil {
			r.Unsupported = append(r.Unsupported, name)
		}
	}
	if expression := lifecycle.argument("prevent_destroy"); expression != nil {
		v, err := m.evaluate(expression, nil)
		if err == nil {
			v, _ = v.UnmarkDeep()
			v, err = convert.Convert(v, cty.Bool)
		}
		if err != nil {
			return errorAt(expression.Range(), "prevent_destroy cannot be evaluated: %w", err)
		}
		r.PreventDestroy = v.RawEquals(cty.True)
	}
	ignored := lifecycle.argument("ignore_changes")
	if r.IgnoreAll = ignored != nil && hcl.ExprAsKeyword(ignored) == "all"; ignored == nil || r.IgnoreAll {
		return nil
	}
	entries, diagnostics := hcl.ExprList(ignored)
	for _, entry := range entries {
		traversal, more := hcl.AbsTraversalForExpr(entry)
		// Old configurations quote these, and write "*" for all.
		if quoted := constantText(entry); quoted == "*" {
			r.IgnoreAll = true
			continue
		} else if quoted != "" {
			traversal, more = hclsyntax.ParseTraversalAbs([]byte(quoted), entry.Range().Filename, entry.Range().Start)
		}
		if diagnostics = append(diagnostics, more...); !more.HasErrors() {
			r.IgnoreChanges = append(r.IgnoreChanges, append(hcl.Traversal{hcl.TraverseAttr{Name: traversal.RootName()}}, traversal[1:]...))
		}
	}
	return firstError(diagnostics)
}
