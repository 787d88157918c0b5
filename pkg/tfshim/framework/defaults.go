package framework

import (
	"context"
	"reflect"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/defaults"
)

// hasDefault reports whether an attribute has a Default. Each type of attribute gives it by a method of its own.
func hasDefault(attribute schema.Attribute) bool {
	switch a := attribute.(type) {
	case interface{ BoolDefaultValue() defaults.Bool }:
		return a.BoolDefaultValue() != nil
	case interface{ DynamicDefaultValue() defaults.Dynamic }:
		return a.DynamicDefaultValue() != nil
	case interface{ Float32DefaultValue() defaults.Float32 }:
		return a.Float32DefaultValue() != nil
	case interface{ Float64DefaultValue() defaults.Float64 }:
		return a.Float64DefaultValue() != nil
	case interface{ Int32DefaultValue() defaults.Int32 }:
		return a.Int32DefaultValue() != nil
	case interface{ Int64DefaultValue() defaults.Int64 }:
		return a.Int64DefaultValue() != nil
	case interface{ ListDefaultValue() defaults.List }:
		return a.ListDefaultValue() != nil
	case interface{ MapDefaultValue() defaults.Map }:
		return a.MapDefaultValue() != nil
	case interface{ NumberDefaultValue() defaults.Number }:
		return a.NumberDefaultValue() != nil
	case interface{ ObjectDefaultValue() defaults.Object }:
		return a.ObjectDefaultValue() != nil
	case interface{ SetDefaultValue() defaults.Set }:
		return a.SetDefaultValue() != nil
	case interface{ StringDefaultValue() defaults.String }:
		return a.StringDefaultValue() != nil
	}
	return false
}

// constantDefault returns the value of a bool, number or string Default that is one of the Framework's static ones.
// Any other is the provider's code, which is not run to describe a schema.
func constantDefault(ctx context.Context, attribute schema.Attribute) any {
	switch a := attribute.(type) {
	case schema.BoolAttribute:
		return constant(ctx, a.Default, defaults.Bool.DefaultBool, func(r defaults.BoolResponse) any { return r.PlanValue.ValueBool() })
	case schema.StringAttribute:
		return constant(ctx, a.Default, defaults.String.DefaultString, func(r defaults.StringResponse) any { return r.PlanValue.ValueString() })
	case schema.Int32Attribute:
		return constant(ctx, a.Default, defaults.Int32.DefaultInt32, func(r defaults.Int32Response) any { return int(r.PlanValue.ValueInt32()) })
	case schema.Int64Attribute:
		return constant(ctx, a.Default, defaults.Int64.DefaultInt64, func(r defaults.Int64Response) any { return int(r.PlanValue.ValueInt64()) })
	case schema.Float64Attribute:
		return constant(ctx, a.Default, defaults.Float64.DefaultFloat64, func(r defaults.Float64Response) any { return r.PlanValue.ValueFloat64() })
	}
	return nil
}

func constant[Default, Request, Response any](
	ctx context.Context, source Default, ask func(Default, context.Context, Request, *Response), value func(Response) any,
) any {
	if t := reflect.TypeOf(source); t == nil || !isFrameworks(t, "static") {
		return nil
	}
	var request Request
	var response Response
	ask(source, ctx, request, &response)
	return value(response)
}

// asksToReplace reports whether an attribute or block has one of the Framework's RequiresReplace plan modifiers. Each
// type of attribute keeps its modifiers in a slice of its own type.
func asksToReplace[Member any](member Member) bool {
	v := reflect.Indirect(reflect.ValueOf(member))
	if v.Kind() != reflect.Struct {
		return false
	}
	modifiers := v.FieldByName("PlanModifiers")
	if modifiers.Kind() != reflect.Slice {
		return false
	}
	for _, modifier := range modifiers.Seq2() {
		if modifier.Kind() == reflect.Interface && !modifier.IsNil() && isFrameworks(modifier.Elem().Type(), "requiresReplace") {
			return true
		}
	}
	return false
}

// isFrameworks reports whether a type is the Framework's own, and has a name that starts with a prefix.
func isFrameworks(t reflect.Type, prefix string) bool {
	return strings.HasPrefix(t.PkgPath(), "github.com/hashicorp/terraform-plugin-framework/") && strings.HasPrefix(t.Name(), prefix)
}
