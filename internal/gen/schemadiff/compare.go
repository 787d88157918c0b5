package schemadiff

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
)

// use says how programs use an object. It decides which way a required property may change.
type use uint8

const (
	// unused objects, and the state that a look-up takes, have no property that a program must give or can count on.
	unused use = iota
	input
	output
)

// comparison follows references from both schemas in step, so a type that was renamed is still compared by shape.
type comparison struct {
	before, after *schema.PackageSpec
	compared      map[typePair]bool
	// breaks holds every change, and whether it is breaking in any of its uses.
	breaks map[Change]bool
}

// Compare returns the changes from one schema to another.
func Compare(before, after *schema.PackageSpec) *Report {
	c := &comparison{before: before, after: after, compared: map[typePair]bool{}, breaks: map[Change]bool{}}
	c.differ("package renamed", "name", before.Name, after.Name, true)
	c.object("config", input,
		schema.ObjectTypeSpec{Properties: before.Config.Variables, Required: before.Config.Required},
		schema.ObjectTypeSpec{Properties: after.Config.Variables, Required: after.Config.Required})
	c.resource("provider", orZero(before.Provider), orZero(after.Provider))
	pair(c, "resource", "", before.Resources, after.Resources, c.resource)
	pair(c, "function", "", before.Functions, after.Functions, c.function)
	pair(c, "type", "", before.Types, after.Types, func(token string, _, _ schema.ComplexTypeSpec) {
		c.namedType(typePair{token, token, unused})
	})

	report := &Report{Breaking: []Change{}, Harmless: []Change{}}
	for _, change := range slices.SortedFunc(maps.Keys(c.breaks), func(a, b Change) int {
		return cmp.Or(cmp.Compare(a.Place, b.Place), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Detail, b.Detail))
	}) {
		if c.breaks[change] {
			report.Breaking = append(report.Breaking, change)
		} else {
			report.Harmless = append(report.Harmless, change)
		}
	}
	return report
}

func (c *comparison) report(kind, place, detail string, breaking bool) {
	change := Change{Kind: kind, Place: place, Detail: detail}
	c.breaks[change] = c.breaks[change] || breaking
}

// differ reports two texts if they are not equal.
func (c *comparison) differ(kind, place, before, after string, breaking bool) {
	if before != after {
		c.report(kind, place, before+" -> "+after, breaking)
	}
}

// flag reports a flag that is set or cleared.
func (c *comparison) flag(name, place string, before, after, breaking bool) {
	switch {
	case after && !before:
		c.report("now "+name, place, "", breaking)
	case before && !after:
		c.report("no longer "+name, place, "", breaking)
	}
}

// pair reports the keys that only one map has, and visits the rest. A removal is breaking.
func pair[V any](c *comparison, kind, prefix string, before, after map[string]V, visit func(key string, before, after V)) {
	for key, old := range before {
		if now, kept := after[key]; kept {
			visit(key, old, now)
		} else {
			c.report(kind+" removed", prefix+key, "", true)
		}
	}
	for key := range after {
		if _, known := before[key]; !known {
			c.report(kind+" added", prefix+key, "", false)
		}
	}
}

func (c *comparison) resource(place string, before, after schema.ResourceSpec) {
	c.object(place+" inputs", input,
		schema.ObjectTypeSpec{Properties: before.InputProperties, Required: before.RequiredInputs},
		schema.ObjectTypeSpec{Properties: after.InputProperties, Required: after.RequiredInputs})
	c.object(place+" outputs", output, before.ObjectTypeSpec, after.ObjectTypeSpec)
	c.object(place+" state", unused, orZero(before.StateInputs), orZero(after.StateInputs))
	c.object(place+" list inputs", input, orZero(before.ListInputs), orZero(after.ListInputs))
	pair(c, "method", place+".", before.Methods, after.Methods, func(name, before, after string) {
		c.differ("method changed", place+"."+name, before, after, true)
	})
	// A stack that still has a lost alias's token would replace the resource.
	pair(c, "alias", place+" aliases.", aliases(before), aliases(after), func(string, bool, bool) {})
}

func aliases(resource schema.ResourceSpec) map[string]bool {
	tokens := map[string]bool{}
	for _, alias := range resource.Aliases {
		tokens[alias.Type] = true
	}
	return tokens
}

func (c *comparison) function(place string, before, after schema.FunctionSpec) {
	c.object(place+" inputs", input, orZero(before.Inputs), orZero(after.Inputs))
	// Decoding puts "outputs" in ReturnType.
	old, now := orZero(before.ReturnType), orZero(after.ReturnType)
	c.object(place+" outputs", output,
		orZero(cmp.Or(before.Outputs, old.ObjectTypeSpec)), orZero(cmp.Or(after.Outputs, now.ObjectTypeSpec)))
	c.typeSpec(place+" result", output, orZero(old.TypeSpec), orZero(now.TypeSpec))

	positions, kept := before.MultiArgumentInputs, after.MultiArgumentInputs
	appended := len(positions) > 0 && len(kept) > len(positions) && slices.Equal(positions, kept[:len(positions)])
	c.differ("argument order changed", place, fmt.Sprint(positions), fmt.Sprint(kept), !appended)
}

func (c *comparison) object(place string, used use, before, after schema.ObjectTypeSpec) {
	wasRequired, isRequired := required(before, used), required(after, used)
	pair(c, "property", place+".", before.Properties, after.Properties, func(name string, old, now schema.PropertySpec) {
		if name == "__self__" {
			return // a method's receiver, which no program passes
		}
		member := place + "." + name
		if used == output {
			c.flag("always returned", member, wasRequired[name], isRequired[name], wasRequired[name])
		}
		c.flag("secret", member, old.Secret, now.Secret, old.Secret)
		c.differ("default changed", member, defaultText(old), defaultText(now), old.Default != nil && now.Default != nil)
		c.typeSpec(member, used, old.TypeSpec, now.TypeSpec)
	})
	if used != input {
		return
	}
	for name := range after.Properties {
		c.flag("required", place+"."+name, wasRequired[name], isRequired[name], isRequired[name])
	}
}

func defaultText(property schema.PropertySpec) string {
	if property.Default == nil {
		return "none"
	}
	return fmt.Sprintf("%#v", property.Default)
}

// required returns the required properties in one use. A type that serves both uses has a list for each in its
// Node.js settings.
func required(object schema.ObjectTypeSpec, used use) map[string]bool {
	var settings struct{ RequiredInputs, RequiredOutputs []string }
	_ = json.Unmarshal(object.Language["nodejs"], &settings) // Most types have no such block.
	names := object.Required
	switch {
	case used == input && settings.RequiredInputs != nil:
		names = settings.RequiredInputs
	case used == output && settings.RequiredOutputs != nil:
		names = settings.RequiredOutputs
	}
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}

func orZero[T any](pointer *T) (value T) {
	if pointer != nil {
		value = *pointer
	}
	return value
}
