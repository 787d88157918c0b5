package export

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/values"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// Configuration is the HCL for what was added in Pulumi.
type Configuration struct {
	Text []byte
	// Secrets is a .tfvars file with the values of its sensitive variables. It is empty if there are none.
	Secrets []byte
	Notes   []string
}

type hclWriter struct {
	file, secrets *hclwrite.File
	variables     names
	hasBlocks     bool
	notes         []string
}

// HCL writes the blocks that the root module lacks: those of new resources, providers and outputs.
func (e *Exported) HCL() (Configuration, error) {
	w := &hclWriter{file: hclwrite.NewEmptyFile(), secrets: hclwrite.NewEmptyFile(), variables: names{}}
	for _, p := range e.providers {
		if err := w.provider(p, e.providers); err != nil {
			return Configuration{}, err
		}
	}
	for _, o := range e.objects {
		switch {
		case o.adopted != nil:
		case o.shape == nil:
			w.notes = append(w.notes, fmt.Sprintf("%s: write its block by hand, since only the plugin of a linked provider has its schema", o.Address))
		default:
			w.resource(o)
		}
	}
	for _, name := range e.newOutputs {
		output := e.State.Outputs[name]
		v, err := valueOf(output)
		if err != nil {
			return Configuration{}, fmt.Errorf("the output %s: %w", name, err)
		}
		body := w.block("output", name)
		if output.Sensitive {
			body.SetAttributeTraversal("value", w.variable("output_"+name, v))
			body.SetAttributeValue("sensitive", cty.True)
		} else {
			body.SetAttributeRaw("value", literal(v))
		}
	}
	return Configuration{Text: w.file.Bytes(), Secrets: w.secrets.Bytes(), Notes: w.notes}, nil
}

func (w *hclWriter) block(kind string, labels ...string) *hclwrite.Body {
	if w.hasBlocks {
		w.file.Body().AppendNewline()
	}
	w.hasBlocks = true
	return w.file.Body().AppendNewBlock(kind, labels).Body()
}

// variable moves a secret into the file of secrets, and returns the expression that reads it.
func (w *hclWriter) variable(wanted string, v cty.Value) hcl.Traversal {
	name := w.variables.free("var.", "pulumi_"+wanted)
	w.block("variable", name).SetAttributeValue("sensitive", cty.True)
	w.secrets.Body().SetAttributeRaw(name, literal(v))
	return traversal("var." + name)
}

func traversal(dotted string) hcl.Traversal {
	root, rest, _ := strings.Cut(dotted, ".")
	steps := hcl.Traversal{hcl.TraverseRoot{Name: root}}
	for name := range strings.FieldsFuncSeq(rest, func(r rune) bool { return r == '.' }) {
		steps = append(steps, hcl.TraverseAttr{Name: name})
	}
	return steps
}

func (w *hclWriter) provider(p *provider, all []*provider) error {
	if !p.isNew {
		return nil
	}
	// A module may have only one required_providers block, so this cannot be written.
	if first := all[slices.IndexFunc(all, func(other *provider) bool { return other.Address.Source == p.Address.Source })]; first == p {
		w.notes = append(w.notes, fmt.Sprintf("required_providers must have %s = { source = %q }", p.Address.Type(), p.Address.Source))
	}
	if p.pkg == nil {
		w.notes = append(w.notes, fmt.Sprintf("write the block of the provider %s by hand", p.Name))
		return nil
	}
	root, settings, err := p.settings()
	if err != nil {
		return err
	}
	config := configOf(root, settings)
	if p.Address.Alias == "" && !slices.ContainsFunc(config.AsValueSlice(), isWritten) {
		return nil
	}
	body := w.block("provider", p.Address.Type())
	if p.Address.Alias != "" {
		body.SetAttributeValue("alias", cty.StringVal(p.Address.Alias))
	}
	w.fill(body, p.Name, root, config, nil)
	return nil
}

func (w *hclWriter) resource(o *object) {
	body := w.block("resource", o.Address.Type, o.Address.Name)
	if prefix, _, _ := strings.Cut(o.Address.Type, "_"); len(o.Provider.Module) > 0 || !o.Provider.Key.IsZero() {
		w.notes = append(w.notes, fmt.Sprintf("%s: add the argument that gives it the provider %s", o.Address, o.provider.Name))
	} else if o.provider.Name != prefix {
		body.SetAttributeTraversal("provider", traversal(o.provider.Name))
	}
	references := o.references()
	w.fill(body, o.Address.Type+"_"+o.Address.Name, o.shape.Root, o.config(), references)
	for _, reference := range references.unreachable {
		w.notes = append(w.notes, fmt.Sprintf("%s has the value of %s written out; take it from an output of that module", o.Address, reference))
	}

	var awaited []string
	for _, needed := range o.needs {
		// Only the block of its outermost module can be named from here.
		address := needed.Address.Local()
		if len(needed.Address.Module) > 0 {
			address = "module." + needed.Address.Module[0].Name
		}
		if !references.used[needed] {
			awaited = append(awaited, address)
		}
	}
	if slices.Sort(awaited); len(awaited) > 0 {
		body.SetAttributeRaw("depends_on", list(slices.Compact(awaited), traversal))
	}
	w.lifecycle(body, o)
}

func list[Item any](items []Item, traverse func(Item) hcl.Traversal) hclwrite.Tokens {
	tokens := make([]hclwrite.Tokens, len(items))
	for i, item := range items {
		tokens[i] = hclwrite.TokensForTraversal(traverse(item))
	}
	return hclwrite.TokensForTuple(tokens)
}

func (w *hclWriter) lifecycle(body *hclwrite.Body, o *object) {
	var ignored []hcl.Traversal
	for _, text := range o.stored.IgnoreChanges {
		path, _ := resource.ParsePropertyPath(text) // the engine has accepted it
		if steps := terraformPath(o.shape.Root, path); len(steps) > 0 {
			ignored = append(ignored, steps)
		} else {
			w.notes = append(w.notes, fmt.Sprintf("%s: the entry %q of ignoreChanges is not carried over", o.Address, text))
		}
	}
	if !o.stored.Protect && len(ignored) == 0 {
		return
	}
	body.AppendNewline()
	lifecycle := body.AppendNewBlock("lifecycle", nil).Body()
	if o.stored.Protect {
		lifecycle.SetAttributeValue("prevent_destroy", cty.True)
	}
	if len(ignored) > 0 {
		lifecycle.SetAttributeRaw("ignore_changes", list(ignored, func(steps hcl.Traversal) hcl.Traversal { return steps }))
	}
}

// terraformPath returns the entry of ignore_changes for a path, or nil if there is none.
func terraformPath(s *shape.Shape, path resource.PropertyPath) (steps hcl.Traversal) {
	for _, step := range path {
		for ; s.Flat && s.Kind == tfshim.List; s = s.Elem {
			steps = append(steps, hcl.TraverseIndex{Key: cty.Zero})
		}
		name, isName := step.(string)
		index, isIndex := step.(int)
		switch member := s.Member(resource.PropertyKey(name)); {
		case member != nil && steps == nil:
			s, steps = member, hcl.Traversal{hcl.TraverseRoot{Name: member.TerraformName}}
		case member != nil:
			s, steps = member, append(steps, hcl.TraverseAttr{Name: member.TerraformName})
		case s.Kind == tfshim.Map && isName && name != "*":
			s, steps = s.Elem, append(steps, hcl.TraverseIndex{Key: cty.StringVal(name)})
		case s.Kind == tfshim.List && isIndex:
			s, steps = s.Elem, append(steps, hcl.TraverseIndex{Key: cty.NumberIntVal(int64(index))})
		default:
			return nil
		}
	}
	return steps
}

func isWritten(v cty.Value) bool { return !v.IsNull() }

// fill writes the members of a config into a block: arguments first, and then nested blocks. An argument with any secret
// in it becomes a sensitive variable as a whole.
func (w *hclWriter) fill(body *hclwrite.Body, name string, s *shape.Shape, config cty.Value, found *references) {
	for i, member := range s.Members {
		switch v := values.Member(s, config, i); {
		case v.IsNull() || isBlock(member):
		case v.ContainsMarked():
			plain, _ := v.UnmarkDeep()
			if reference := found.lookUp(plain, true); reference != nil {
				body.SetAttributeRaw(member.TerraformName, reference)
				continue
			}
			body.SetAttributeTraversal(member.TerraformName, w.variable(name+"_"+member.TerraformName, plain))
		default:
			body.SetAttributeRaw(member.TerraformName, found.tokens(v))
		}
	}
	for i, member := range s.Members {
		for label, element := range nestedBlocks(member, values.Member(s, config, i)) {
			var labels []string
			if member.Kind == tfshim.Map {
				labels = []string{label.AsString()}
			}
			body.AppendNewline()
			w.fill(body.AppendNewBlock(member.TerraformName, labels).Body(), name+"_"+member.TerraformName, blockShape(member), element, found)
		}
	}
}
