package harness

import (
	"context"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/pkg/tfshim"
	"github.com/trestle-iac/trestle/unstable/crosstest/internal/program"
)

// ignoreChanges gives each ignored input its old value, as the engine does before a provider sees it.
func ignoreChanges(goal *program.Resource, old *stored, entries ...string) resource.PropertyMap {
	inputs := resource.ToResourcePropertyMap(resource.FromResourcePropertyMap(goal.Inputs)) // a deep copy
	for _, entry := range entries {
		if path, err := resource.ParsePropertyPath(entry); err == nil {
			path.Reset(resource.ToResourcePropertyMap(old.inputs), inputs)
		}
	}
	return inputs
}

// losesIntent reports whether the engine's rewriting has put Terraform's answer out of any provider's reach.
// refusal is what Check said to the rewritten inputs.
func (e *engine) losesIntent(ctx context.Context, goal *program.Resource, old *stored, refusal error) bool {
	outputs := resource.NewProperty(resource.ToResourcePropertyMap(old.outputs))
	// The path of a flattened list's element is that of the list, so it also ignores the element's coming and going.
	for i, entry := range goal.IgnoreChanges {
		path, err := resource.ParsePropertyPath(entry)
		if err == nil && strings.HasSuffix(e.ignoredInHCL[i], "[0]") && !strings.HasSuffix(entry, "]") &&
			isEmptyList(valueAt(outputs, path)) != isEmptyList(valueAt(resource.NewProperty(goal.Inputs), path)) {
			return true
		}
	}
	if ignoreChanges(goal, old, goal.IgnoreChanges...).DeepEquals(goal.Inputs) {
		return false
	}
	// Terraform validates what the user wrote, and Check is not shown that.
	var err error
	e.plugin.aside(func() { _, err = e.check(ctx, goal, nil, true) })
	if (err == nil) != (refusal == nil) {
		return true
	}
	// Terraform passes over a path whose parent the prior object lacks. The engine erases what the user wrote there.
	for _, entry := range goal.IgnoreChanges {
		path, err := resource.ParsePropertyPath(entry)
		if err != nil || ignoreChanges(goal, old, entry).DeepEquals(goal.Inputs) {
			continue
		}
		parent := path[:len(path)-1]
		if strings.HasSuffix(entry, `"]`) {
			parent = parent[:len(parent)-1] // A map key is ignored even if the prior map is null.
		}
		if valueAt(outputs, parent).IsNull() {
			return true
		}
		// Nor does Terraform ignore an unknown map whose prior value has no entries.
		prior, written := valueAt(outputs, path), valueAt(resource.NewProperty(goal.Inputs), path)
		if written.IsComputed() && isMap(e.root, path) && (!prior.IsObject() || len(prior.ObjectValue()) == 0) {
			return true
		}
	}
	return false
}

func isEmptyList(v resource.PropertyValue) bool {
	return v.IsNull() || v.IsArray() && len(v.ArrayValue()) == 0
}

// valueAt looks through secrets, and returns null for what is absent.
func valueAt(v resource.PropertyValue, path resource.PropertyPath) resource.PropertyValue {
	for v.IsSecret() {
		v = v.SecretValue().Element
	}
	if len(path) == 0 {
		return v
	}
	child, _ := path[:1].Get(v)
	return valueAt(child, path[1:])
}

func isMap(s *shape.Shape, path resource.PropertyPath) bool {
	switch {
	case s == nil:
		return false
	case s.Flat:
		return isMap(s.Elem, path)
	case len(path) == 0:
		return s.Kind == tfshim.Map
	case s.Elem != nil:
		return isMap(s.Elem, path[1:])
	}
	name, _ := path[0].(string)
	return isMap(s.Member(resource.PropertyKey(name)), path[1:])
}
