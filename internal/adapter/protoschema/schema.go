// Package protoschema turns the schemas of the Terraform plugin protocol into Trestle's model, for the adapters. No
// value passes through it.
package protoschema

import (
	"cmp"
	"fmt"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// Converter converts schemas. A block that is given twice, as one pointer, becomes one shared Field.
// The zero value is ready to use. It is not safe for concurrent use.
type Converter struct {
	objects map[*tfprotov6.SchemaBlock]object
}

// object is a converted block.
type object struct {
	field      *tfshim.Field
	hasDynamic bool
}

// Schema converts a schema and, unless it is nil, the resource's identity. A nil schema is an empty one.
func (c *Converter) Schema(schema *tfprotov6.Schema, identity *tfprotov6.ResourceIdentitySchema) (*tfshim.Schema, error) {
	schema = cmp.Or(schema, &tfprotov6.Schema{})
	block := cmp.Or(schema.Block, &tfprotov6.SchemaBlock{})
	converted, err := c.object(block)
	if err != nil {
		return nil, err
	}
	root := *converted.field
	root.Description, root.Deprecation = block.Description, deprecation(block.Deprecated, block.DeprecationMessage)
	result := &tfshim.Schema{Root: &root, Version: schema.Version}
	if identity == nil {
		return result, nil
	}
	result.IdentityVersion = identity.Version
	result.Identity = &tfshim.Field{Kind: tfshim.Object, Fields: map[string]*tfshim.Field{}}
	for _, attribute := range identity.IdentityAttributes {
		field := FieldOfType(attribute.Type)
		field.Required, field.Optional = attribute.RequiredForImport, !attribute.RequiredForImport
		field.Description = attribute.Description
		result.Identity.Fields[attribute.Name] = field
	}
	return result, nil
}

func (c *Converter) object(block *tfprotov6.SchemaBlock) (object, error) {
	if known, ok := c.objects[block]; ok {
		return known, nil
	}
	field, err := attributes(tfshim.Block, block.Attributes)
	if err != nil {
		return object{}, err
	}
	result := object{field: field, hasDynamic: HasDynamic(field)}
	for _, nested := range block.BlockTypes {
		member, hasDynamic, err := c.nestedBlock(nested)
		if err != nil {
			return object{}, fmt.Errorf("%s: %w", nested.TypeName, err)
		}
		field.Fields[nested.TypeName] = member
		result.hasDynamic = result.hasDynamic || hasDynamic
	}
	if c.objects == nil {
		c.objects = map[*tfprotov6.SchemaBlock]object{}
	}
	c.objects[block] = result
	return result, nil
}

var blockKinds = map[tfprotov6.SchemaNestedBlockNestingMode]tfshim.Kind{
	tfprotov6.SchemaNestedBlockNestingModeSingle: tfshim.Object,
	tfprotov6.SchemaNestedBlockNestingModeGroup:  tfshim.Object,
	tfprotov6.SchemaNestedBlockNestingModeList:   tfshim.List,
	tfprotov6.SchemaNestedBlockNestingModeSet:    tfshim.Set,
	tfprotov6.SchemaNestedBlockNestingModeMap:    tfshim.Map,
}

func (c *Converter) nestedBlock(nested *tfprotov6.SchemaNestedBlock) (field *tfshim.Field, hasDynamic bool, err error) {
	kind, ok := blockKinds[nested.Nesting]
	if !ok {
		return nil, false, fmt.Errorf("the block's nesting mode is %s", nested.Nesting)
	}
	block := cmp.Or(nested.Block, &tfprotov6.SchemaBlock{})
	element, err := c.object(block)
	if err != nil {
		return nil, false, err
	}
	field = NestBlock(kind, element.field, element.hasDynamic)
	if nested.Nesting == tfprotov6.SchemaNestedBlockNestingModeGroup {
		field.Form = tfshim.GroupBlock
	}
	if field.IsSequence() {
		field.MinItems, field.MaxItems = int(nested.MinItems), int(nested.MaxItems)
	}
	field.Required, field.Optional = nested.MinItems > 0, nested.MinItems <= 0
	field.Description, field.Deprecation = block.Description, deprecation(block.Deprecated, block.DeprecationMessage)
	return field, element.hasDynamic, nil
}

func attributes(form tfshim.Form, list []*tfprotov6.SchemaAttribute) (*tfshim.Field, error) {
	members := make(map[string]*tfshim.Field, len(list))
	for _, attribute := range list {
		field, err := attributeType(attribute)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", attribute.Name, err)
		}
		field.Required, field.Optional, field.Computed = attribute.Required, attribute.Optional, attribute.Computed
		field.Sensitive, field.WriteOnly = attribute.Sensitive, attribute.WriteOnly
		field.Description = attribute.Description
		field.Deprecation = deprecation(attribute.Deprecated, attribute.DeprecationMessage)
		members[attribute.Name] = field
	}
	return &tfshim.Field{Kind: tfshim.Object, Form: form, Fields: members}, nil
}

var objectKinds = map[tfprotov6.SchemaObjectNestingMode]tfshim.Kind{
	tfprotov6.SchemaObjectNestingModeSingle: tfshim.Object,
	tfprotov6.SchemaObjectNestingModeList:   tfshim.List,
	tfprotov6.SchemaObjectNestingModeSet:    tfshim.Set,
	tfprotov6.SchemaObjectNestingModeMap:    tfshim.Map,
}

func attributeType(attribute *tfprotov6.SchemaAttribute) (*tfshim.Field, error) {
	if attribute.NestedType == nil {
		return FieldOfType(attribute.Type), nil
	}
	kind, ok := objectKinds[attribute.NestedType.Nesting]
	if !ok {
		return nil, fmt.Errorf("the attribute's nesting mode is %s", attribute.NestedType.Nesting)
	}
	element, err := attributes(tfshim.NestedAttribute, attribute.NestedType.Attributes)
	if err != nil {
		return nil, err
	}
	return Nest(kind, element), nil
}

// Function converts a provider-defined function.
func Function(function *tfprotov6.Function) *tfshim.Function {
	result := &tfshim.Function{
		Result:      FieldOfType(cmp.Or(function.Return, &tfprotov6.FunctionReturn{}).Type),
		Description: cmp.Or(function.Description, function.Summary),
		Deprecation: function.DeprecationMessage,
	}
	for _, p := range function.Parameters {
		result.Parameters = append(result.Parameters, parameter(p))
	}
	if function.VariadicParameter != nil {
		result.Variadic = new(parameter(function.VariadicParameter))
	}
	return result
}

func parameter(p *tfprotov6.FunctionParameter) tfshim.Parameter {
	field := FieldOfType(p.Type)
	field.Required, field.Optional, field.Description = !p.AllowNullValue, p.AllowNullValue, p.Description
	return tfshim.Parameter{Name: p.Name, Field: field}
}

// deprecation supplies a message for providers that send only the flag.
func deprecation(deprecated bool, message string) string {
	if deprecated {
		return cmp.Or(message, "Deprecated")
	}
	return message
}
