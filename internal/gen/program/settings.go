package program

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// setting is a value of the program's configuration. It is declared last, once its uses have decided its type.
type setting struct {
	Setting
	typ *valueType
}

func (m *module) newSetting(declared Setting, typ cty.Type, candidates ...string) term {
	declared.Identifier = m.builder.Identifier(candidates...)
	m.eventual[declared.Identifier] = declared.Secret
	s := &setting{declared, &valueType{Type: typ, open: true}}
	m.settings = append(m.settings, s)
	return term{kind: computedTerm, code: Expr(declared.Identifier), typ: s.typ}
}

func (m *module) variable(d *declaration, block *hclsyntax.Block) (term, error) {
	declared := Setting{
		Description: cmp.Or(constantText(block, "description"), d.comment),
		Secret:      constantAttribute(block, "sensitive").RawEquals(cty.True),
	}
	typ := cty.DynamicPseudoType
	if attribute := block.Body.Attributes["type"]; attribute != nil {
		var diagnostics hcl.Diagnostics
		if typ, diagnostics = typeexpr.TypeConstraint(attribute.Expr); diagnostics.HasErrors() {
			return null, refusal("it has a variable of a type that settings lack", diagnostics)
		}
	}
	fallback := constantAttribute(block, "default")
	if !fallback.IsNull() {
		if typ == cty.DynamicPseudoType {
			typ = generalType(fallback)
		}
		var err error
		if fallback, err = convert.Convert(fallback, typ); err != nil {
			return null, mismatch(fromValue(constantAttribute(block, "default")), typ)
		}
		typ = fallback.Type()
		if declared.Default, err = plain(fromValue(fallback)); err != nil {
			return null, err
		}
	} else if block.Body.Attributes["default"] != nil {
		// A setting cannot be null, so the example is shown with this variable as it is by default.
		return null, nil
	}
	value := m.newSetting(declared, typ, block.Labels[0], block.Labels[0]+"_setting")
	value.typ.integer = fromValue(fallback).valueType().integer
	return value, nil
}

// generalType returns the list or map type that a literal fits, if there is one.
func generalType(value cty.Value) cty.Type {
	for _, collection := range []func(cty.Type) cty.Type{cty.List, cty.Map} {
		if converted, err := convert.Convert(value, collection(cty.DynamicPseudoType)); err == nil {
			if converted.LengthInt() == 0 {
				return collection(cty.String)
			}
			return converted.Type()
		}
	}
	return value.Type()
}

// undeclared returns the setting that stands for a value from outside the example.
func (m *module) undeclared(traversal hcl.Traversal) term {
	names := stepNames(traversal)
	if len(names) == 1 {
		names = []string{"var", names[0]}
	}
	address := strings.Join(names, ".")
	key := "undeclared." + address
	if m.declarations[key] == nil {
		var declared Setting
		if names[0] == "data" || names[0] == "ephemeral" {
			names = names[1:]
		}
		if names[0] != "var" && names[0] != "local" {
			declared.Description = "The value of " + address + ", from outside this example."
		}
		value := m.newSetting(declared, cty.DynamicPseudoType, strings.Join(names[1:], "_"), strings.Join(names, "_"))
		m.declarations[key] = &declaration{started: true, done: true, value: value}
	}
	return m.declarations[key].value
}

// complete gives each required argument that a block leaves out a setting, as pages often show only what is new.
func (m *module) complete(arguments term, s *shape.Shape) (term, error) {
	for _, member := range s.Members {
		if _, given := arguments.member(member.TerraformName); given || !isRequired(member) || member.Hidden {
			continue
		}
		if !cmp.Or(member.Elem, member).IsPrimitive() {
			return null, &Refusal{Reason: "it leaves out a required block", Detail: member.TerraformName}
		}
		arguments.set(member.TerraformName, m.newSetting(Setting{}, cty.DynamicPseudoType, string(member.Name)))
	}
	return arguments, nil
}

func (m *module) addSettings() error {
	for _, s := range m.settings {
		if s.typ.Type == cty.DynamicPseudoType {
			s.typ.Type = cty.String
		}
		if !s.typ.IsPrimitiveType() || s.Default == "true" {
			m.unfit[Go] = "Pulumi's Go generator misreads a setting that is a collection, or is true by default"
		}
		if t := s.typ.Type; !t.IsPrimitiveType() && (t.IsMapType() || !t.IsCollectionType() || !t.ElementType().IsPrimitiveType()) {
			m.unfit[YAML] = "YAML has no settings that are maps or objects"
		}
		var err error
		if s.Type, err = pclType(s.typ.Type, s.typ.integer); err != nil {
			return within(s.Identifier, err)
		}
		m.builder.AddSetting(s.Setting)
	}
	return nil
}

func pclType(t cty.Type, integer bool) (string, error) {
	switch {
	case t == cty.Number && integer:
		return "int", nil
	case t.IsPrimitiveType():
		return t.FriendlyName(), nil
	case t.IsCollectionType():
		element, err := pclType(t.ElementType(), integer)
		if t.IsMapType() {
			return "map(" + element + ")", err
		}
		return "list(" + element + ")", err
	case t.IsObjectType():
		var members []string
		for _, name := range slices.Sorted(maps.Keys(t.AttributeTypes())) {
			member, err := pclType(t.AttributeType(name), false)
			if err != nil {
				return "", err
			}
			members = append(members, name+"="+member)
		}
		return "object({" + strings.Join(members, ", ") + "})", nil
	}
	return "", &Refusal{Reason: "it has a variable of a type that settings lack", Detail: t.FriendlyName()}
}

func providerAlias(block *hclsyntax.Block) string { return constantText(block, "alias") }

// providerBlock turns the default provider's constant settings into the stack's. Any other provider block becomes
// a provider resource, which is its value.
func (m *module) providerBlock(d *declaration, block *hclsyntax.Block) (term, error) {
	config, err := shape.CompileConfig(m.provider)
	if err != nil {
		return null, err
	}
	arguments, err := m.arguments(block.Body, config.Root, nil, "alias", "version")
	if err != nil {
		return null, err
	}
	inputs, err := fitMembers(arguments, config.Root)
	if err != nil {
		return null, err
	}
	alias := providerAlias(block)
	if settings, ok := m.stackSettings(inputs, config.Root); ok && alias == "" {
		m.providerSettings = settings
		return null, nil
	}
	name := cmp.Or(alias, "provider")
	resource := Resource{
		Identifier: m.builder.Identifier(name, name+"_provider"), Name: name, Token: "pulumi:providers:" + m.name,
		Comment: d.comment, Inputs: inputs,
	}
	m.builder.AddResource(resource)
	m.hasMembers = true
	return term{kind: computedTerm, code: Expr(resource.Identifier), isResource: true}, nil
}

// stackSettings reports false if an input is not a constant.
func (m *module) stackSettings(inputs []Property, root *shape.Shape) ([]ProviderSetting, bool) {
	var settings []ProviderSetting
	for _, input := range inputs {
		expression, diagnostics := hclsyntax.ParseExpression([]byte(input.Value), "", hcl.InitialPos)
		if diagnostics.HasErrors() {
			return nil, false
		}
		value, diagnostics := expression.Value(nil)
		if diagnostics.HasErrors() {
			return nil, false
		}
		member := root.Members[slices.IndexFunc(root.Members, func(s *shape.Shape) bool { return string(s.Name) == input.Name })]
		encoded, err := ctyjson.SimpleJSONValue{Value: value}.MarshalJSON()
		if err != nil {
			return nil, false
		}
		text := string(encoded)
		if value.Type() == cty.String {
			text = value.AsString()
		}
		// An empty block that Terraform's syntax asks for says nothing.
		if isEmpty := text == "{}" || text == "[{}]"; !isEmpty || member.Required || member.Kind == tfshim.Map {
			settings = append(settings, ProviderSetting{fmt.Sprintf("%s:%s", m.name, input.Name), text, member.Has(shape.Secrets)})
		}
	}
	return settings, true
}
