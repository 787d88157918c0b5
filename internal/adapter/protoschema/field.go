package protoschema

import (
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// FieldOfType describes a type that has no schema of its own. Members of its objects are Optional, since the
// protocol does not say which of them the provider needs.
func FieldOfType(t tftypes.Type) *tfshim.Field {
	switch t := t.(type) {
	case nil:
	case tftypes.List:
		return &tfshim.Field{Kind: tfshim.List, Elem: FieldOfType(t.ElementType)}
	case tftypes.Set:
		return &tfshim.Field{Kind: tfshim.Set, Elem: FieldOfType(t.ElementType)}
	case tftypes.Map:
		return &tfshim.Field{Kind: tfshim.Map, Elem: FieldOfType(t.ElementType)}
	case tftypes.Object:
		members := make(map[string]*tfshim.Field, len(t.AttributeTypes))
		for name, memberType := range t.AttributeTypes {
			members[name] = FieldOfType(memberType)
			members[name].Optional = true
		}
		return &tfshim.Field{Kind: tfshim.Object, Fields: members}
	case tftypes.Tuple:
		items := make([]*tfshim.Field, len(t.ElementTypes))
		for i, itemType := range t.ElementTypes {
			items[i] = FieldOfType(itemType)
		}
		return &tfshim.Field{Kind: tfshim.Tuple, Items: items}
	default:
		switch {
		case t.Is(tftypes.String):
			return &tfshim.Field{Kind: tfshim.String}
		case t.Is(tftypes.Number):
			return &tfshim.Field{Kind: tfshim.Number}
		case t.Is(tftypes.Bool):
			return &tfshim.Field{Kind: tfshim.Bool}
		}
	}
	return &tfshim.Field{Kind: tfshim.Dynamic}
}

// Nest returns a new field that is the object itself, or a List, Set or Map of it.
func Nest(kind tfshim.Kind, object *tfshim.Field) *tfshim.Field {
	if kind == tfshim.Object {
		return new(*object)
	}
	return &tfshim.Field{Kind: kind, Form: object.Form, Elem: object}
}

// NestBlock is Nest for a block. The elements of a list or map of blocks that have a dynamic type inside may differ
// in type, so Terraform types the whole collection as dynamic. Its insides are then opaque, so it is sensitive if any
// part of it is.
func NestBlock(kind tfshim.Kind, object *tfshim.Field, hasDynamic bool) *tfshim.Field {
	if hasDynamic && (kind == tfshim.List || kind == tfshim.Map) {
		sensitive := contains(object, func(f *tfshim.Field) bool { return f.Sensitive || f.WriteOnly })
		return &tfshim.Field{Kind: tfshim.Dynamic, Form: tfshim.Block, Sensitive: sensitive}
	}
	return Nest(kind, object)
}

// HasDynamic reports whether the field, or one below it, is Dynamic.
func HasDynamic(field *tfshim.Field) bool {
	return contains(field, func(f *tfshim.Field) bool { return f.Kind == tfshim.Dynamic })
}

func contains(field *tfshim.Field, match func(*tfshim.Field) bool) bool {
	if match(field) || (field.Elem != nil && contains(field.Elem, match)) {
		return true
	}
	for _, member := range field.Fields {
		if contains(member, match) {
			return true
		}
	}
	return slices.ContainsFunc(field.Items, func(item *tfshim.Field) bool { return contains(item, match) })
}
