package lifecycle

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/values"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// Replacing returns those of a provider's RequiresReplace paths that force a replacement: the ones whose value really
// changes or may yet change, and write-only ones, whose change only the provider can see.
func Replacing(s *shape.Shape, prior, planned cty.Value, requiresReplace []cty.Path) []cty.Path {
	if prior.IsNull() {
		return nil
	}
	var replacing []cty.Path
	for _, path := range requiresReplace {
		field, before, after := s, prior, planned
		for _, step := range path {
			child, next := descend(field, before, step)
			if child == nil {
				break
			}
			_, after = descend(field, after, step)
			field, before = child, next
		}
		if field.WriteOnly || !values.Equal(before, after) {
			replacing = append(replacing, path)
		}
	}
	return replacing
}

// descend takes one step. What is missing from a collection is null. The shape is nil where a path cannot go on, as
// in a set.
func descend(s *shape.Shape, v cty.Value, step cty.PathStep) (*shape.Shape, cty.Value) {
	switch step := step.(type) {
	case cty.GetAttrStep:
		if member := s.TerraformMember(step.Name); member != nil && s.Kind == tfshim.Object {
			if !values.Present(v) {
				return member, v
			}
			return member, v.GetAttr(step.Name)
		}
	case cty.IndexStep:
		if s.Kind == tfshim.List && step.Key.Type() == cty.Number || s.Kind == tfshim.Map && step.Key.Type() == cty.String {
			if !values.Present(v) {
				return s.Elem, v
			}
			if v.HasIndex(step.Key).False() {
				return s.Elem, cty.NullVal(s.Elem.Type)
			}
			return s.Elem, v.Index(step.Key)
		}
	}
	return nil, cty.NilVal
}
