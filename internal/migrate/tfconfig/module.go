package tfconfig

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// source is what the files of one folder declare. Several module blocks may share it.
type source struct {
	dir string
	// blocks are by the name that an expression would use: var.x, output.x, module.x, aws_vpc.x, data.aws_ami.x,
	// and provider.aws or provider.aws.alias.
	blocks map[string]*block
	locals map[string]hcl.Expression
	// providerSources holds the source in required_providers for each local name.
	providerSources map[string]string
	backend         *hcl.Block
}

// block is a top-level block, followed by its overrides.
type block struct {
	place  hcl.Range
	bodies []hcl.Body
}

var fileSchema = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
	{Type: "terraform"}, {Type: "locals"},
	{Type: "variable", LabelNames: []string{"name"}}, {Type: "output", LabelNames: []string{"name"}},
	{Type: "module", LabelNames: []string{"name"}}, {Type: "provider", LabelNames: []string{"name"}},
	{Type: "resource", LabelNames: []string{"type", "name"}}, {Type: "data", LabelNames: []string{"type", "name"}},
}}

func readSource(dir string) (*source, error) {
	paths, err := moduleFiles(dir)
	if err != nil {
		return nil, err
	}
	s := &source{dir: dir, blocks: map[string]*block{}, locals: map[string]hcl.Expression{}, providerSources: map[string]string{}}
	for _, path := range paths {
		body, err := parseFile(path)
		if err != nil {
			return nil, err
		}
		// Other blocks, such as moved and check, say nothing that adoption needs.
		content, rest, diagnostics := body.PartialContent(fileSchema)
		if err := cmp.Or(firstError(diagnostics), refuseArguments(rest)); err != nil {
			return nil, err
		}
		for _, b := range content.Blocks {
			if err := s.add(b, isOverride(path)); err != nil {
				return nil, err
			}
		}
	}
	return s, nil
}

// refuseArguments catches a file of variables' values that has been given the wrong extension.
func refuseArguments(file hcl.Body) error {
	if native, ok := file.(*hclsyntax.Body); ok {
		for name, attribute := range native.Attributes {
			return errorAt(attribute.NameRange, "the argument %q is not in any block", name)
		}
	}
	return nil
}

func (s *source) add(b *hcl.Block, overrides bool) error {
	name := strings.Join(b.Labels, ".")
	switch b.Type {
	case "terraform":
		return s.addSettings(b.Body)
	case "locals":
		attributes, diagnostics := b.Body.JustAttributes()
		for name, attribute := range attributes {
			if s.locals[name] != nil && !overrides {
				return errorAt(attribute.NameRange, "local.%s is declared twice", name)
			}
			s.locals[name] = attribute.Expr
		}
		return firstError(diagnostics)
	case "variable":
		name = "var." + name
	case "provider":
		name = strings.TrimSuffix("provider."+name+"."+constantText(argument(b.Body, "alias")), ".")
	case "output", "module", "data":
		name = b.Type + "." + name
	}
	if s.blocks[name] == nil {
		s.blocks[name] = &block{place: b.DefRange}
	} else if !overrides {
		return errorAt(b.DefRange, "%s is declared twice", name)
	}
	s.blocks[name].bodies = append(s.blocks[name].bodies, b.Body)
	return nil
}

func (s *source) addSettings(body hcl.Body) error {
	content, _, diagnostics := body.PartialContent(&hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
		{Type: "required_providers"}, {Type: "backend", LabelNames: []string{"type"}}, {Type: "cloud"},
	}})
	for _, b := range content.Blocks {
		if b.Type != "required_providers" {
			s.backend = b
			continue
		}
		attributes, more := b.Body.JustAttributes()
		diagnostics = append(diagnostics, more...)
		for name, attribute := range attributes {
			// An entry in the old form is only a version.
			pairs, _ := hcl.ExprMap(attribute.Expr)
			for _, pair := range pairs {
				if constantText(pair.Key) == "source" {
					s.providerSources[name] = strings.ToLower(constantText(pair.Value))
				}
			}
		}
	}
	return firstError(diagnostics)
}

// providerBlock returns the block that configures a provider, and its local name. The block is nil if there is none.
func (s *source) providerBlock(address, alias string) (found *block, localName string) {
	for name, b := range s.blocks {
		parts := append(strings.Split(name, "."), "")
		if parts[0] != "provider" || parts[2] != alias {
			continue
		}
		declared := s.providerSources[parts[1]]
		// The host that a source implies depends on whether Terraform or OpenTofu wrote the state.
		if strings.HasSuffix("/"+address, "/"+cmp.Or(declared, parts[1])) {
			return b, parts[1]
		}
	}
	return nil, address[strings.LastIndex(address, "/")+1:]
}

// argument returns the expression that a body gives a name, or nil.
func argument(body hcl.Body, name string) hcl.Expression {
	content, _, _ := body.PartialContent(&hcl.BodySchema{Attributes: []hcl.AttributeSchema{{Name: name}}})
	if attribute := content.Attributes[name]; attribute != nil {
		return attribute.Expr
	}
	return nil
}

// argument returns the expression that the block's last override gives a name, or nil.
func (b *block) argument(name string) (last hcl.Expression) {
	for _, body := range b.bodies {
		if expression := argument(body, name); expression != nil {
			last = expression
		}
	}
	return last
}

// nested returns the block made of this one's nested blocks of a type.
func (b *block) nested(blockType string) *block {
	nested := &block{place: b.place}
	for _, body := range b.bodies {
		content, _, _ := body.PartialContent(&hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{{Type: blockType}}})
		for _, inner := range content.Blocks {
			nested.bodies = append(nested.bodies, inner.Body)
		}
	}
	return nested
}

// members returns the names of the block's arguments and nested blocks, each with every expression in it.
func (b *block) members() map[string][]hcl.Expression {
	members := map[string][]hcl.Expression{}
	for _, body := range b.bodies {
		for name, expressions := range membersOf(body) {
			members[name] = expressions
		}
	}
	return members
}

func membersOf(body hcl.Body) map[string][]hcl.Expression {
	members := map[string][]hcl.Expression{}
	native, isNative := body.(*hclsyntax.Body)
	if !isNative {
		// Without a schema, a block in JSON reads as an argument.
		attributes, _ := body.JustAttributes()
		for name, attribute := range attributes {
			members[name] = []hcl.Expression{attribute.Expr}
		}
		if dynamic := attributes["dynamic"]; dynamic != nil {
			pairs, _ := hcl.ExprMap(dynamic.Expr)
			for _, pair := range pairs {
				members[constantText(pair.Key)] = []hcl.Expression{pair.Value}
			}
		}
		return members
	}
	for name, attribute := range native.Attributes {
		members[name] = []hcl.Expression{attribute.Expr}
	}
	for _, inner := range native.Blocks {
		name := inner.Type
		if name == "dynamic" && len(inner.Labels) == 1 {
			name = inner.Labels[0]
		}
		if members[name] == nil {
			members[name] = []hcl.Expression{} // an empty block is written too
		}
		for _, expressions := range membersOf(inner.Body) {
			members[name] = append(members[name], expressions...)
		}
	}
	return members
}

// constantText returns the value of an expression that is a constant string, and otherwise "".
func constantText(expression hcl.Expression) string {
	if expression == nil {
		return ""
	}
	if v, diagnostics := expression.Value(nil); !diagnostics.HasErrors() && v.Type() == cty.String && v.IsKnown() && !v.IsNull() {
		return v.AsString()
	}
	return ""
}

func (s *source) lacks(name string) error { return fmt.Errorf("%s is not declared in %s", name, s.dir) }
