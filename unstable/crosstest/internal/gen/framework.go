package gen

import (
	"reflect"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/boolplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/dynamicplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/float64default"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/float64planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/int64default"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/int64planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/listplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/mapplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/numberplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/objectplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/setplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// frameworkKind holds the Framework's types for one kind. They share field names but no interface, so a schema is
// filled in by reflection.
type frameworkKind struct {
	attribute, nestedAttribute, block any
	requiresReplace, useState         any
	// defaults holds the default before and after an upgrade that changes it.
	defaults  [2]any
	primitive attr.Type
}

var frameworkKinds = map[kind]frameworkKind{
	stringKind: {
		attribute: schema.StringAttribute{}, primitive: types.StringType,
		requiresReplace: stringplanmodifier.RequiresReplace(), useState: stringplanmodifier.UseStateForUnknown(),
		defaults: [2]any{stringdefault.StaticString("default"), stringdefault.StaticString("")},
	},
	intKind: {
		attribute: schema.Int64Attribute{}, primitive: types.Int64Type,
		requiresReplace: int64planmodifier.RequiresReplace(), useState: int64planmodifier.UseStateForUnknown(),
		defaults: [2]any{int64default.StaticInt64(7), int64default.StaticInt64(1<<53 + 1)},
	},
	floatKind: {
		attribute: schema.Float64Attribute{}, primitive: types.Float64Type,
		requiresReplace: float64planmodifier.RequiresReplace(), useState: float64planmodifier.UseStateForUnknown(),
		defaults: [2]any{float64default.StaticFloat64(2.5), float64default.StaticFloat64(0.1)},
	},
	boolKind: {
		attribute: schema.BoolAttribute{}, primitive: types.BoolType,
		requiresReplace: boolplanmodifier.RequiresReplace(), useState: boolplanmodifier.UseStateForUnknown(),
		defaults: [2]any{booldefault.StaticBool(false), booldefault.StaticBool(true)},
	},
	numberKind: {
		attribute: schema.NumberAttribute{}, primitive: types.NumberType,
		requiresReplace: numberplanmodifier.RequiresReplace(), useState: numberplanmodifier.UseStateForUnknown(),
	},
	dynamicKind: {
		attribute: schema.DynamicAttribute{}, primitive: types.DynamicType,
		requiresReplace: dynamicplanmodifier.RequiresReplace(), useState: dynamicplanmodifier.UseStateForUnknown(),
	},
	listKind: {
		attribute: schema.ListAttribute{}, nestedAttribute: schema.ListNestedAttribute{}, block: schema.ListNestedBlock{},
		requiresReplace: listplanmodifier.RequiresReplace(), useState: listplanmodifier.UseStateForUnknown(),
	},
	setKind: {
		attribute: schema.SetAttribute{}, nestedAttribute: schema.SetNestedAttribute{}, block: schema.SetNestedBlock{},
		requiresReplace: setplanmodifier.RequiresReplace(), useState: setplanmodifier.UseStateForUnknown(),
	},
	mapKind: {
		attribute: schema.MapAttribute{}, nestedAttribute: schema.MapNestedAttribute{},
		requiresReplace: mapplanmodifier.RequiresReplace(), useState: mapplanmodifier.UseStateForUnknown(),
	},
	objectKind: {
		attribute: schema.ObjectAttribute{}, nestedAttribute: schema.SingleNestedAttribute{}, block: schema.SingleNestedBlock{},
		requiresReplace: objectplanmodifier.RequiresReplace(), useState: objectplanmodifier.UseStateForUnknown(),
	},
}

func frameworkSchema(root *field) schema.Schema {
	var s schema.Schema
	s.Attributes, s.Blocks = frameworkBody(root)
	if !root.is(lacksID) {
		id := &field{kind: stringKind, flags: computedOnly | useState}
		s.Attributes["id"] = frameworkField(id).(schema.Attribute)
	}
	return s
}

func frameworkBody(body *field) (map[string]schema.Attribute, map[string]schema.Block) {
	attributes, blocks := map[string]schema.Attribute{}, map[string]schema.Block{}
	for _, f := range body.members {
		if f.body() != nil && !f.is(attributeMode) {
			blocks[f.name] = frameworkField(f).(schema.Block)
		} else {
			attributes[f.name] = frameworkField(f).(schema.Attribute)
		}
	}
	return attributes, blocks
}

func frameworkField(f *field) any {
	of := frameworkKinds[f.kind]
	template := of.attribute
	if f.body() != nil {
		if template = of.block; f.is(attributeMode) {
			template = of.nestedAttribute
		}
	}
	s := reflect.New(reflect.TypeOf(template)).Elem()
	isComputed := f.is(computed|computedOnly|defaulted) && !f.is(required)
	set(s, "Required", f.is(required))
	set(s, "Optional", !f.is(required|computedOnly))
	set(s, "Computed", isComputed)
	set(s, "Sensitive", f.is(sensitive))
	set(s, "WriteOnly", f.is(writeOnly))
	if f.is(defaulted) {
		if set(s, "Default", of.defaults[0]); f.is(changesDefault) {
			set(s, "Default", of.defaults[1])
		}
	}
	modifiers := s.FieldByName("PlanModifiers")
	if f.is(useState) && isComputed {
		modifiers.Set(reflect.Append(modifiers, reflect.ValueOf(of.useState)))
	}
	if f.is(forceNew) {
		modifiers.Set(reflect.Append(modifiers, reflect.ValueOf(of.requiresReplace)))
	}
	switch body := f.body(); {
	case body != nil:
		holder := s
		if body != f {
			holder = s.FieldByName("NestedObject")
		}
		attributes, blocks := frameworkBody(body)
		set(holder, "Attributes", attributes)
		set(holder, "Blocks", blocks)
	case f.elem != nil:
		set(s, "ElementType", frameworkType(f.elem))
	case f.kind == objectKind:
		set(s, "AttributeTypes", frameworkType(f).(types.ObjectType).AttrTypes)
	}
	return s.Interface()
}

// set sets a field of a struct, if it has one of that name.
func set(s reflect.Value, name string, v any) {
	if target := s.FieldByName(name); target.IsValid() {
		target.Set(reflect.ValueOf(v))
	}
}

func frameworkType(f *field) attr.Type {
	switch f.kind {
	case listKind:
		return types.ListType{ElemType: frameworkType(f.elem)}
	case setKind:
		return types.SetType{ElemType: frameworkType(f.elem)}
	case mapKind:
		return types.MapType{ElemType: frameworkType(f.elem)}
	case objectKind:
		object := types.ObjectType{AttrTypes: map[string]attr.Type{}}
		for _, member := range f.members {
			object.AttrTypes[member.name] = frameworkType(member)
		}
		return object
	case tupleKind:
		var tuple types.TupleType
		for _, member := range f.members {
			tuple.ElemTypes = append(tuple.ElemTypes, frameworkType(member))
		}
		return tuple
	}
	return frameworkKinds[f.kind].primitive
}
