package schemadiff

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
)

// typePair is a type of the old schema, the one that stands in its place in the new one, and how they are used there.
type typePair struct {
	before, after string
	used          use
}

func (c *comparison) typeSpec(place string, used use, before, after schema.TypeSpec) {
	old, now := typeToken(before), typeToken(after)
	switch {
	case len(before.OneOf) > 0 || len(after.OneOf) > 0:
		c.union(place, used, before, after)
	case old != "" && now != "":
		c.namedType(typePair{old, now, used})
	case before.Items != nil && after.Items != nil:
		c.typeSpec(place+"[]", used, *before.Items, *after.Items)
	case before.AdditionalProperties != nil && after.AdditionalProperties != nil:
		c.typeSpec(place+"{}", used, *before.AdditionalProperties, *after.AdditionalProperties)
	default:
		c.differ("type changed", place, spell(before), spell(after), true)
	}
}

// union compares the alternatives of a type, in any order. An input may gain one.
func (c *comparison) union(place string, used use, before, after schema.TypeSpec) {
	lost := false
	for _, old := range alternatives(before) {
		kept := alternatives(after)
		if i := slices.IndexFunc(kept, func(now schema.TypeSpec) bool { return spell(now) == spell(old) }); i >= 0 {
			c.typeSpec(place, used, old, kept[i])
		} else {
			lost = true
		}
	}
	c.differ("type changed", place, spell(before), spell(after), lost || used == output)
}

func alternatives(spec schema.TypeSpec) []schema.TypeSpec {
	if len(spec.OneOf) > 0 {
		return spec.OneOf
	}
	return []schema.TypeSpec{spec}
}

func (c *comparison) namedType(types typePair) {
	if c.compared[types] {
		return
	}
	c.compared[types] = true
	if types.before != types.after {
		c.report("type renamed", types.before, types.after, true)
	}
	old, now := c.before.Types[types.before], c.after.Types[types.after]
	c.differ("type changed", types.before, cmp.Or(old.Type, "object"), cmp.Or(now.Type, "object"), true)
	pair(c, "enum value", types.before+".", enumValues(old), enumValues(now), func(string, bool, bool) {})
	c.object(types.before, types.used, old.ObjectTypeSpec, now.ObjectTypeSpec)
}

// spell writes a type as a report shows it. Types that are spelled alike are the same.
func spell(spec schema.TypeSpec) string {
	switch {
	case len(spec.OneOf) > 0:
		names := make([]string, len(spec.OneOf))
		for i, alternative := range spec.OneOf {
			names[i] = spell(alternative)
		}
		slices.Sort(names)
		return strings.Join(names, " | ")
	case spec.Ref != "":
		return cmp.Or(typeToken(spec), spec.Ref)
	case spec.Items != nil:
		return "array<" + spell(*spec.Items) + ">"
	case spec.AdditionalProperties != nil:
		return "map<" + spell(*spec.AdditionalProperties) + ">"
	case spec.Type == "object":
		return "map<string>" // as Pulumi reads it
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

func enumValues(spec schema.ComplexTypeSpec) map[string]bool {
	values := make(map[string]bool, len(spec.Enum))
	for _, member := range spec.Enum {
		values[fmt.Sprint(member.Value)] = true
	}
	return values
}
