package tfconfig

import (
	"errors"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/trestle-iac/trestle/internal/migrate/tfstate"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// Provider is a provider's configuration.
type Provider struct {
	// Name is what the configuration calls it, such as aws, aws.standby or module.edge.aws.
	Name string
	// Settings holds what the block sets, by Terraform's name.
	Settings map[string]Setting
}

// Setting is an argument of a provider block, or all its nested blocks of one type.
type Setting struct {
	// Value has the field's type, and the mark tfstate.Sensitive where it has come from a sensitive value.
	Value cty.Value
	// Err says why there is no Value.
	Err     error
	Origins *Origins
}

// Provider evaluates the block that configures a provider, whose schema is given. A provider with no alias needs none.
func (c *Config) Provider(address tfstate.Provider, schema *tfshim.Field) (Provider, error) {
	m, err := c.module(address.Module.Names())
	if err != nil {
		return Provider{}, err
	}
	var declaration *block
	name := address.Type()
	if m != nil {
		declaration, name = m.providerBlock(address.Source, address.Alias)
	}
	if address.Alias != "" {
		name += "." + address.Alias
	}
	p := Provider{Name: tfstate.BlockAddress(address.Module.Names(), name) + address.Key.String(), Settings: map[string]Setting{}}
	if declaration == nil {
		if address.Alias != "" || len(address.Module) > 0 {
			return p, errors.New("the state needs the provider " + p.Name + ", and the configuration has no block for it")
		}
		return p, nil
	}
	bound, eachErr := m.each(declaration, address.Key)
	for _, body := range declaration.bodies {
		for name, expressions := range membersOf(body) {
			field := schema.Fields[name]
			switch {
			case slices.Contains([]string{"alias", "version", "for_each", "dynamic"}, name):
				continue
			case field == nil:
				return p, errorAt(declaration.place, "the provider %s has no setting %q", p.Name, name)
			}
			setting := Setting{Err: eachErr, Origins: m.trace(declaration, expressions)}
			if setting.Err == nil {
				setting.Value, setting.Err = m.setting(body, name, field, bound)
			}
			p.Settings[name] = setting
		}
	}
	return p, nil
}

// Aliases returns the aliases that the root module has blocks for, less those with for_each.
func (c *Config) Aliases(source string) (aliases []string) {
	for _, name := range slices.Sorted(maps.Keys(c.root.blocks)) {
		b := c.root.blocks[name]
		if alias := constantText(b.argument("alias")); alias != "" && b.argument("for_each") == nil {
			if found, _ := c.root.providerBlock(source, alias); found == b {
				aliases = append(aliases, alias)
			}
		}
	}
	return aliases
}

// each binds "each" for one instance of a provider block.
func (m *module) each(declaration *block, key tfstate.Key) (map[string]cty.Value, error) {
	over := declaration.argument("for_each")
	if over == nil {
		return nil, nil
	}
	collection, err := m.evaluate(over, nil)
	if err != nil {
		return nil, err
	}
	name := cty.StringVal(key.Text())
	v, diagnostics := name, hcl.Diagnostics(nil)
	if !collection.Type().IsSetType() {
		v, diagnostics = hcl.Index(collection, name, over.Range().Ptr())
	}
	return map[string]cty.Value{"each": cty.ObjectVal(map[string]cty.Value{"key": name, "value": v})}, firstError(diagnostics)
}

func (m *module) setting(body hcl.Body, name string, field *tfshim.Field, bound map[string]cty.Value) (cty.Value, error) {
	v, err := m.member(body, name, field, bound)
	if err != nil {
		return cty.NilVal, err
	}
	if _, marks := v.UnmarkDeep(); marks.Has(folderPath) {
		return cty.NilVal, errors.New("it is a path in the Terraform folder")
	}
	return v, nil
}

// member evaluates what a body has for one field of its schema.
func (m *module) member(body hcl.Body, name string, field *tfshim.Field, bound map[string]cty.Value) (cty.Value, error) {
	object := field
	if field.Elem != nil {
		object = field.Elem
	}
	// SDKv2 lets an attribute that is a list of objects be written as blocks.
	expression := argument(body, name)
	if object.Kind != tfshim.Object || field.Form != tfshim.Block && expression != nil {
		if expression == nil {
			return cty.NullVal(field.Type()), nil
		}
		v, err := m.evaluate(expression, bound)
		if err != nil {
			return cty.NilVal, err
		}
		return Fit(v, field)
	}
	blocks, err := m.nestedBlocks(body, name, bound)
	if err != nil {
		return cty.NilVal, err
	}
	objects := make([]cty.Value, len(blocks))
	for i, b := range blocks {
		members := map[string]cty.Value{}
		for name, field := range object.Fields {
			if members[name], err = m.member(b.body, name, field, b.bound); err != nil {
				return cty.NilVal, err
			}
		}
		objects[i] = cty.ObjectVal(members)
	}
	switch {
	case len(objects) == 0:
		return cty.NullVal(field.Type()), nil
	case field.Kind == tfshim.Object:
		return objects[0], nil
	}
	return Fit(cty.TupleVal(objects), field)
}

// boundBody is a nested block, with the iterators of the dynamic blocks around it.
type boundBody struct {
	body  hcl.Body
	bound map[string]cty.Value
}

// nestedBlocks returns a body's blocks of one type, with its dynamic blocks expanded.
func (m *module) nestedBlocks(body hcl.Body, name string, bound map[string]cty.Value) (blocks []boundBody, err error) {
	content, _, diagnostics := body.PartialContent(&hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
		{Type: name}, {Type: "dynamic", LabelNames: []string{"type"}},
	}})
	for _, b := range content.Blocks {
		if b.Type == name {
			blocks = append(blocks, boundBody{b.Body, bound})
			continue
		}
		if b.Labels[0] != name {
			continue
		}
		over, contents := argument(b.Body, "for_each"), (&block{bodies: []hcl.Body{b.Body}}).nested("content").bodies
		if over == nil || len(contents) != 1 {
			return nil, errorAt(b.DefRange, "a dynamic block needs for_each and one content block")
		}
		marked, err := m.evaluate(over, bound)
		if err != nil {
			return nil, err
		}
		collection, marks := marked.Unmark()
		if collection.IsNull() || !collection.CanIterateElements() {
			return nil, errorAt(over.Range(), "for_each is not a collection")
		}
		iterator := name
		if renamed := argument(b.Body, "iterator"); renamed != nil {
			iterator = hcl.ExprAsKeyword(renamed)
		}
		for key, v := range collection.Elements() {
			inner := map[string]cty.Value{}
			maps.Copy(inner, bound)
			inner[iterator] = cty.ObjectVal(map[string]cty.Value{"key": key, "value": v}).WithMarks(marks)
			blocks = append(blocks, boundBody{contents[0], inner})
		}
	}
	return blocks, firstError(diagnostics)
}

// Fit converts a value to a field's type. An object may leave out members, which are then null.
func Fit(v cty.Value, field *tfshim.Field) (cty.Value, error) {
	return convert.Convert(v, withOptionalMembers(field.Type()))
}

func withOptionalMembers(t cty.Type) cty.Type {
	switch {
	case t.IsListType():
		return cty.List(withOptionalMembers(t.ElementType()))
	case t.IsSetType():
		return cty.Set(withOptionalMembers(t.ElementType()))
	case t.IsMapType():
		return cty.Map(withOptionalMembers(t.ElementType()))
	case t.IsObjectType():
		members := map[string]cty.Type{}
		for name, member := range t.AttributeTypes() {
			members[name] = withOptionalMembers(member)
		}
		return cty.ObjectWithOptionalAttrs(members, slices.Collect(maps.Keys(members)))
	}
	return t
}
