package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
)

// comparison follows references from both schemas in step, so a type that was renamed is still compared by shape.
type comparison struct {
	before, after *schema.PackageSpec
	// paired holds the pairs of type tokens that have been compared.
	paired      map[[2]string]bool
	differences []string
}

// compare returns sorted lines of the form KIND<tab>PLACE<tab>DETAIL.
func compare(before, after *schema.PackageSpec) []string {
	c := &comparison{before: before, after: after, paired: map[[2]string]bool{}}
	c.object("config",
		schema.ObjectTypeSpec{Properties: before.Config.Variables, Required: before.Config.Required},
		schema.ObjectTypeSpec{Properties: after.Config.Variables, Required: after.Config.Required})
	c.resource("provider", orZero(before.Provider), orZero(after.Provider))
	pair(c, "resource", "", before.Resources, after.Resources, c.resource)
	pair(c, "function", "", before.Functions, after.Functions, c.function)
	slices.Sort(c.differences)
	return c.differences
}

func (c *comparison) report(kind, place, detail string) {
	c.differences = append(c.differences, strings.TrimSpace(kind+"\t"+place+"\t"+detail))
}

func (c *comparison) equal(kind, place string, before, after any) {
	if before != after {
		c.report(kind, place, fmt.Sprintf("%v -> %v", before, after))
	}
}

// pair reports the keys that only one map has, and visits the rest.
func pair[V any](c *comparison, kind, prefix string, before, after map[string]V, visit func(place string, before, after V)) {
	for _, key := range slices.Sorted(maps.Keys(before)) {
		if value, kept := after[key]; kept {
			visit(prefix+key, before[key], value)
		} else {
			c.report(kind+" removed", prefix+key, "")
		}
	}
	for key := range after {
		if _, known := before[key]; !known {
			c.report(kind+" added", prefix+key, "")
		}
	}
}

func (c *comparison) resource(place string, before, after schema.ResourceSpec) {
	c.object(place+" inputs",
		schema.ObjectTypeSpec{Properties: before.InputProperties, Required: before.RequiredInputs},
		schema.ObjectTypeSpec{Properties: after.InputProperties, Required: after.RequiredInputs})
	c.object(place+" outputs", before.ObjectTypeSpec, after.ObjectTypeSpec)
	c.object(place+" state", orZero(before.StateInputs), orZero(after.StateInputs))
	pair(c, "method", place+".", before.Methods, after.Methods, func(place, before, after string) {
		c.equal("method", place, before, after)
	})
}

func (c *comparison) function(place string, before, after schema.FunctionSpec) {
	c.object(place+" inputs", orZero(before.Inputs), orZero(after.Inputs))
	// Decoding puts "outputs" in ReturnType.
	old, now := orZero(before.ReturnType), orZero(after.ReturnType)
	c.object(place+" outputs", orZero(cmp.Or(before.Outputs, old.ObjectTypeSpec)), orZero(cmp.Or(after.Outputs, now.ObjectTypeSpec)))
	c.typeSpec(place+" result", orZero(old.TypeSpec), orZero(now.TypeSpec))
}

func (c *comparison) object(place string, before, after schema.ObjectTypeSpec) {
	oldOutputs, newOutputs := requiredOutputs(before), requiredOutputs(after)
	pair(c, "property", place+".", before.Properties, after.Properties, func(member string, old, now schema.PropertySpec) {
		name := strings.TrimPrefix(member, place+".")
		c.equal("required", member, slices.Contains(before.Required, name), slices.Contains(after.Required, name))
		if oldOutputs != nil || newOutputs != nil {
			c.equal("required as output", member,
				slices.Contains(either(oldOutputs, before.Required), name), slices.Contains(either(newOutputs, after.Required), name))
		}
		c.equal("secret", member, old.Secret, now.Secret)
		c.typeSpec(member, old.TypeSpec, now.TypeSpec)
	})
}

// requiredOutputs returns the set that replaces Required where a type is an output, or nil.
func requiredOutputs(object schema.ObjectTypeSpec) []string {
	var settings struct{ RequiredOutputs []string }
	_ = json.Unmarshal(object.Language["nodejs"], &settings) // Most types have no such block.
	return settings.RequiredOutputs
}

func (c *comparison) typeSpec(place string, before, after schema.TypeSpec) {
	if outline(before) != outline(after) {
		c.equal("type", place, outline(before), outline(after))
		return
	}
	if before.Items != nil && after.Items != nil {
		c.typeSpec(place+"[]", *before.Items, *after.Items)
	}
	if before.AdditionalProperties != nil && after.AdditionalProperties != nil {
		c.typeSpec(place+"{}", *before.AdditionalProperties, *after.AdditionalProperties)
	}
	for i := range before.OneOf {
		c.typeSpec(fmt.Sprintf("%s|%d", place, i), before.OneOf[i], after.OneOf[i])
	}
	if old, now := typeToken(before), typeToken(after); old != "" && !c.paired[[2]string{old, now}] {
		c.paired[[2]string{old, now}] = true
		if old != now {
			c.report("type renamed", old, now)
		}
		oldType, defined := c.before.Types[old]
		newType, stillDefined := c.after.Types[now]
		c.equal("type defined", old, defined, stillDefined)
		c.equal("enum", old, enumValues(oldType), enumValues(newType))
		c.object(old, oldType.ObjectTypeSpec, newType.ObjectTypeSpec)
	}
}

// outline names a type without what it holds.
func outline(spec schema.TypeSpec) string {
	switch {
	case len(spec.OneOf) > 0:
		return fmt.Sprintf("one of %d", len(spec.OneOf))
	case typeToken(spec) != "":
		return "named type"
	case spec.Ref != "":
		return spec.Ref
	case spec.Type == "object" && spec.AdditionalProperties != nil:
		return "map"
	}
	return cmp.Or(spec.Type, "nothing")
}

// typeToken returns the token of the schema's own type that a reference names, or "".
func typeToken(spec schema.TypeSpec) string {
	escaped, own := strings.CutPrefix(spec.Ref, "#/types/")
	token, err := url.PathUnescape(escaped)
	if !own || err != nil {
		return ""
	}
	return token
}

func enumValues(spec schema.ComplexTypeSpec) string {
	values := make([]string, len(spec.Enum))
	for i, member := range spec.Enum {
		values[i] = fmt.Sprint(member.Value)
	}
	return fmt.Sprint(slices.Sorted(slices.Values(values)))
}

func either(preferred, fallback []string) []string {
	if preferred != nil {
		return preferred
	}
	return fallback
}

func orZero[T any](pointer *T) (value T) {
	if pointer != nil {
		value = *pointer
	}
	return value
}
