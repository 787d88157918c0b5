package framework

import (
	"cmp"
	"context"
	"regexp"
	"strconv"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/resource/identityschema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"

	"github.com/trestle-iac/trestle/internal/adapter/protoschema"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// The Framework repeats its schema types for resources, data sources and the rest. All of them satisfy the
// interfaces of the resource package, which therefore stand for them here.

type documented interface {
	GetDescription() string
	GetMarkdownDescription() string
}

type versioned interface {
	documented
	GetDeprecationMessage() string
	GetVersion() int64
}

func description(d documented) string { return cmp.Or(d.GetMarkdownDescription(), d.GetDescription()) }

func convertSchema[A schema.Attribute, B schema.Block](ctx context.Context, s versioned, attributes map[string]A, blocks map[string]B) *tfshim.Schema {
	root := convertBlockObject(ctx, attributes, blocks)
	root.Description, root.Deprecation = description(s), s.GetDeprecationMessage()
	return &tfshim.Schema{Root: root, Version: s.GetVersion()}
}

func convertBlockObject[A schema.Attribute, B schema.Block](ctx context.Context, attributes map[string]A, blocks map[string]B) *tfshim.Field {
	object := convertAttributes(ctx, tfshim.Block, attributes)
	for name, block := range blocks {
		object.Fields[name] = convertBlock(ctx, block)
	}
	return object
}

func convertBlock(ctx context.Context, block schema.Block) *tfshim.Field {
	kind := tfshim.Object
	switch block.GetNestingMode() {
	case schema.ListNestedBlock{}.GetNestingMode():
		kind = tfshim.List
	case schema.SetNestedBlock{}.GetNestingMode():
		kind = tfshim.Set
	}
	nested := block.GetNestedObject()
	object := convertBlockObject(ctx, nested.GetAttributes(), nested.GetBlocks())
	field := protoschema.NestBlock(kind, object, protoschema.HasDynamic(object))
	field.Optional, field.Description, field.Deprecation = true, description(block), block.GetDeprecationMessage()
	field.AsksToReplace = asksToReplace(block)
	if field.Kind == tfshim.List {
		field.MaxItems = maxItems(ctx, block)
	}
	return field
}

var sizeLimit = regexp.MustCompile(`^list must contain (?:at least \d+ elements and )?at most (\d+) elements$`)

// maxItems reads a list block's bound from the words of its size validator, the only place that shows it. Sets and
// attributes have such validators too, but published packages do not flatten those, so they are left alone.
func maxItems(ctx context.Context, block schema.Block) int {
	if validated, ok := block.(interface{ ListValidators() []validator.List }); ok {
		for _, v := range validated.ListValidators() {
			if match := sizeLimit.FindStringSubmatch(v.Description(ctx)); match != nil {
				if limit, err := strconv.Atoi(match[1]); err == nil {
					return limit
				}
			}
		}
	}
	return 0
}

func convertAttributes[A schema.Attribute](ctx context.Context, form tfshim.Form, attributes map[string]A) *tfshim.Field {
	members := make(map[string]*tfshim.Field, len(attributes))
	for name, a := range attributes {
		field := attributeType(ctx, a)
		field.Required, field.Optional, field.Computed = a.IsRequired(), a.IsOptional(), a.IsComputed()
		field.Sensitive, field.WriteOnly, field.HasDefault = a.IsSensitive(), a.IsWriteOnly(), hasDefault(a)
		field.Description, field.Deprecation = description(a), a.GetDeprecationMessage()
		field.Default, field.AsksToReplace = constantDefault(ctx, a), asksToReplace(a)
		members[name] = field
	}
	return &tfshim.Field{Kind: tfshim.Object, Form: form, Fields: members}
}

func attributeType(ctx context.Context, attribute schema.Attribute) *tfshim.Field {
	nested, ok := attribute.(schema.NestedAttribute)
	if !ok {
		return convertType(ctx, attribute.GetType())
	}
	kind := tfshim.Object
	switch nested.GetNestingMode() {
	case schema.ListNestedAttribute{}.GetNestingMode():
		kind = tfshim.List
	case schema.SetNestedAttribute{}.GetNestingMode():
		kind = tfshim.Set
	case schema.MapNestedAttribute{}.GetNestingMode():
		kind = tfshim.Map
	}
	return protoschema.Nest(kind, convertAttributes(ctx, tfshim.NestedAttribute, nested.GetNestedObject().GetAttributes()))
}

func convertType(ctx context.Context, t attr.Type) *tfshim.Field {
	if t == nil {
		return &tfshim.Field{Kind: tfshim.Dynamic}
	}
	field := protoschema.FieldOfType(t.TerraformType(ctx))
	markIntegers(field, t)
	return field
}

// markIntegers restores the difference between whole and other numbers, which Terraform's types lack.
func markIntegers(field *tfshim.Field, t attr.Type) {
	switch t := t.(type) {
	case basetypes.Int64Typable, basetypes.Int32Typable:
		field.Integer = true
	case attr.TypeWithElementType:
		if field.Elem != nil {
			markIntegers(field.Elem, t.ElementType())
		}
	case attr.TypeWithAttributeTypes:
		types := t.AttributeTypes()
		for name, member := range field.Fields {
			markIntegers(member, types[name])
		}
	case attr.TypeWithElementTypes:
		for i, item := range field.Items {
			markIntegers(item, t.ElementTypes()[i])
		}
	}
}

func convertIdentity(ctx context.Context, identity identityschema.Schema) *tfshim.Field {
	members := make(map[string]*tfshim.Field, len(identity.Attributes))
	for name, a := range identity.Attributes {
		field := convertType(ctx, a.GetType())
		field.Required, field.Optional, field.Description = a.IsRequiredForImport(), !a.IsRequiredForImport(), description(a)
		members[name] = field
	}
	return &tfshim.Field{Kind: tfshim.Object, Fields: members}
}

func convertFunction(ctx context.Context, definition function.Definition) *tfshim.Function {
	var resultType attr.Type
	if definition.Return != nil {
		resultType = definition.Return.GetType()
	}
	result := &tfshim.Function{
		Result:      convertType(ctx, resultType),
		Description: cmp.Or(definition.MarkdownDescription, definition.Description, definition.Summary),
		Deprecation: definition.DeprecationMessage,
	}
	for _, p := range definition.Parameters {
		result.Parameters = append(result.Parameters, convertParameter(ctx, p))
	}
	if definition.VariadicParameter != nil {
		result.Variadic = new(convertParameter(ctx, definition.VariadicParameter))
	}
	return result
}

func convertParameter(ctx context.Context, p function.Parameter) tfshim.Parameter {
	field := convertType(ctx, p.GetType())
	field.Required, field.Optional, field.Description = !p.GetAllowNullValue(), p.GetAllowNullValue(), description(p)
	return tfshim.Parameter{Name: p.GetName(), Field: field}
}
