package program

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/shape/tokenname"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// module turns one HCL file into PCL. Each declaration is converted when it is first used, so the program has it
// before its uses.
type module struct {
	*Converter
	file *hcl.File
	// unroll says to write a resource for each instance of a count or for_each whose length is known.
	unroll  bool
	builder Builder

	// declarations holds the file's contents by address, such as var.size or data.acme_image.base.
	declarations map[string]*declaration
	order        []*declaration
	settings     []*setting

	providerSettings []ProviderSetting
	omitted          []string
	// hasMembers says that the program uses the package, and hasLoops that a resource of it has a range.
	hasMembers, hasLoops bool
	// eventual holds the identifiers that give outputs or promises.
	eventual map[string]bool
	// unfit holds the reason for each language in which the program would be wrong.
	unfit        map[Language]string
	steps, depth int
}

// declaration is a top-level block, or one value of a locals block.
type declaration struct {
	address, comment string
	convert          func(*declaration) (term, error)
	started, done    bool
	value            term
}

var categories = map[string]tfshim.Category{
	"resource": tfshim.Resources, "data": tfshim.DataSources, "ephemeral": tfshim.EphemeralResources,
}

func newModule(c *Converter, file *hcl.File, unroll bool, reserved ...string) *module {
	m := &module{Converter: c, file: file, unroll: unroll, declarations: map[string]*declaration{}, unfit: map[Language]string{}}
	m.eventual = map[string]bool{"secret": true, "unsecret": true}
	m.builder.Reserve(append(reserved, c.name)...)
	return m
}

func (m *module) build() error {
	body := m.file.Body.(*hclsyntax.Body)
	if len(body.Attributes) > 0 {
		return errFragment
	}
	end := 0
	for _, block := range body.Blocks {
		if err := m.declare(block, commentText(m.file.Bytes[end:block.Range().Start.Byte])); err != nil {
			return err
		}
		end = block.Range().End.Byte
	}
	for _, d := range m.order {
		// A local is written only if something uses it.
		if strings.HasPrefix(d.address, "local.") {
			continue
		}
		if _, err := m.valueOf(d); err != nil {
			return err
		}
	}
	if !m.hasMembers && len(m.providerSettings) == 0 {
		return &Refusal{Reason: "it uses nothing of this package"}
	}
	return m.addSettings()
}

var errFragment = &Refusal{Reason: "it is only part of a block"}

func (m *module) declare(block *hclsyntax.Block, comment string) error {
	add := func(address string, convert func(*declaration) (term, error)) error {
		if m.declarations[address] != nil {
			return &Refusal{Reason: "it declares one name twice", Detail: address}
		}
		m.declarations[address] = &declaration{address: address, comment: comment, convert: convert}
		m.order = append(m.order, m.declarations[address])
		return nil
	}
	category, isMember := categories[block.Type]
	switch labels := block.Labels; {
	case block.Type == "terraform":
		return nil
	case isMember && len(labels) == 2:
		address, key := strings.TrimPrefix(block.Type+"."+labels[0]+"."+labels[1], "resource."), memberKey{category, labels[0]}
		if token := m.token(key); token != "" {
			_, module, _ := tokenname.Split(token)
			m.builder.Reserve(strings.Split(module, "/")...)
			return add(address, func(d *declaration) (term, error) { return m.member(d, key, block) })
		}
		if strings.HasPrefix(key.name, m.provider.GetResourcePrefix()+"_") {
			return &Refusal{Reason: "it uses a type that the package does not have", Detail: key.name}
		}
		m.omitted = append(m.omitted, address)
		return add("omitted."+address, func(*declaration) (term, error) { return null, m.exportUses(address, block) })
	case block.Type == "provider" && len(labels) == 1:
		if !m.isOwnProvider(labels[0]) {
			return nil
		}
		return add("provider."+providerAlias(block), func(d *declaration) (term, error) { return m.providerBlock(d, block) })
	case block.Type == "variable" && len(labels) == 1:
		return add("var."+labels[0], func(d *declaration) (term, error) { return m.variable(d, block) })
	case block.Type == "output" && len(labels) == 1:
		return add("output."+labels[0], func(d *declaration) (term, error) { return null, m.output(d, block) })
	case block.Type == "locals":
		for _, attribute := range attributesInOrder(block.Body) {
			if err := add("local."+attribute.Name, func(*declaration) (term, error) { return m.local(attribute) }); err != nil {
				return err
			}
		}
		return nil
	case slices.Contains([]string{"module", "import", "moved", "removed", "check", "action", "list"}, block.Type):
		return &Refusal{Reason: "it has a block that Pulumi programs lack", Detail: block.Type}
	}
	return errFragment
}

func (m *module) isOwnProvider(name string) bool {
	return name == m.provider.Name || name == m.provider.GetResourcePrefix()
}

func (m *module) valueOf(d *declaration) (term, error) {
	if d.started && !d.done {
		return null, &Refusal{Reason: "its references form a cycle", Detail: d.address}
	}
	if !d.started {
		d.started = true
		value, err := d.convert(d)
		if err != nil {
			return null, within(d.address, err)
		}
		d.value, d.done = value, true
	}
	return d.value, nil
}

// reference resolves a name. Pages often use what they do not declare, and each such value becomes a setting.
func (m *module) reference(traversal hcl.Traversal, in scope) (term, error) {
	if value, found := in[traversal.RootName()]; found {
		return traverse(value, traversal[1:])
	}
	address, rest := splitAddress(traversal)
	if d := m.declarations[address]; d != nil {
		value, err := m.valueOf(d)
		if err != nil {
			return null, err
		}
		return traverse(value, rest)
	}
	switch root := traversal.RootName(); {
	case address == "path.module" || address == "path.root" || address == "path.cwd":
		return fromValue(cty.StringVal(".")), nil
	case address == "terraform.workspace":
		return computed(Call("stack"), cty.String), nil
	case address != "" && (root == "var" || root == "local"), len(traversal) == 1, len(rest) > 0 && root != "each" && root != "self":
		return m.undeclared(traversal), nil
	}
	return null, &Refusal{Reason: "it uses a name that it does not declare", Detail: strings.Join(stepNames(traversal), ".")}
}

// splitAddress returns the address that a traversal starts with, or nothing if it is too short, and the steps after it.
func splitAddress(traversal hcl.Traversal) (string, hcl.Traversal) {
	length := 2
	if root := traversal.RootName(); root == "data" || root == "ephemeral" {
		length = 3
	}
	if len(traversal) < length {
		return "", nil
	}
	return strings.Join(stepNames(traversal[:length]), "."), traversal[length:]
}

func stepNames(traversal hcl.Traversal) []string {
	names := make([]string, len(traversal))
	for i, step := range traversal {
		if name, ok := fromValue(stepKey(step)).knownAs(cty.String); ok {
			names[i] = name.AsString()
		}
	}
	return names
}

// local gives a string a name in the program. Any other value is written out at each use, in the form that it needs there.
func (m *module) local(attribute *hclsyntax.Attribute) (term, error) {
	value, err := m.evaluate(attribute.Expr, nil)
	if err != nil || value.valueType().Type != cty.String || value.isNull() {
		return value, err
	}
	code, err := plain(value)
	// Pulumi's generators forget that a named value is an output or a promise.
	if m.isEventual(code) {
		return value, err
	}
	value.code = Expr(m.builder.Identifier(attribute.Name, attribute.Name+"_local"))
	m.builder.AddLocal(string(value.code), code)
	return value, err
}

func (m *module) isEventual(code Expr) bool {
	return slices.ContainsFunc(identifiersIn(string(code)), func(name string) bool { return m.eventual[name] })
}

func (m *module) output(d *declaration, block *hclsyntax.Block) error {
	attribute := block.Body.Attributes["value"]
	if attribute == nil {
		return &Refusal{Reason: "it leaves out a required argument", Detail: "value"}
	}
	value, err := m.evaluate(attribute.Expr, nil)
	if err != nil {
		return err
	}
	code, err := plain(value)
	if constantAttribute(block, "sensitive").RawEquals(cty.True) {
		code = Call("secret", code)
	}
	m.builder.AddOutput(identifier(block.Labels[0]), d.comment, code)
	return err
}

// exportUses exports the values of this package's that an omitted block takes.
func (m *module) exportUses(address string, block *hclsyntax.Block) error {
	for _, attribute := range attributesInOrder(block.Body) {
		for _, traversal := range attribute.Expr.Variables() {
			used, rest := splitAddress(traversal)
			names := stepNames(traversal)
			key := "output." + strings.Join(names, ".")
			if m.declarations[used] == nil || m.declarations[key] != nil || len(rest) == 0 || names[0] == "var" || names[0] == "local" {
				continue
			}
			m.declarations[key] = &declaration{}
			value, err := m.reference(traversal, nil)
			if err != nil {
				return err
			}
			code, err := plain(value)
			if err != nil {
				return err
			}
			name := identifier(strings.Join(names[len(names)-len(rest)-1:], "_"))
			m.builder.AddOutput(name, "For the "+attribute.Name+" of "+address+".", code)
		}
	}
	for _, inner := range block.Body.Blocks {
		if err := m.exportUses(address, inner); err != nil {
			return err
		}
	}
	return nil
}

// constantAttribute returns the value of an attribute that needs no context, or null.
func constantAttribute(block *hclsyntax.Block, name string) cty.Value {
	if attribute := block.Body.Attributes[name]; attribute != nil {
		if value, diagnostics := attribute.Expr.Value(nil); !diagnostics.HasErrors() {
			return value
		}
	}
	return null.value
}

func constantText(block *hclsyntax.Block, name string) string {
	if text, ok := fromValue(constantAttribute(block, name)).knownAs(cty.String); ok {
		return text.AsString()
	}
	return ""
}

func attributesInOrder(body *hclsyntax.Body) []*hclsyntax.Attribute {
	return slices.SortedFunc(maps.Values(body.Attributes), func(a, b *hclsyntax.Attribute) int {
		return cmp.Compare(a.SrcRange.Start.Byte, b.SrcRange.Start.Byte)
	})
}

// commentText returns the words of the comments between two blocks.
func commentText(gap []byte) string {
	tokens, _ := hclsyntax.LexConfig(gap, "", hcl.InitialPos)
	var lines []string
	for _, token := range tokens {
		if token.Type == hclsyntax.TokenComment {
			for line := range strings.Lines(strings.TrimSuffix(string(token.Bytes), "*/")) {
				lines = append(lines, strings.TrimSpace(strings.TrimLeft(line, "#/* \t")))
			}
		}
	}
	return strings.Join(lines, "\n")
}
