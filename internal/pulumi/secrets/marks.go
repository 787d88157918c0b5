// Package secrets decides which values are secret, and keeps them out of text.
package secrets

import (
	"maps"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// MarkFields marks the values of secret fields, at every depth.
func MarkFields(s *shape.Shape, v resource.PropertyValue) resource.PropertyValue {
	return rewriteFields(s, v, marshal.Secret)
}

// rewriteFields applies a function to the value of each secret field.
func rewriteFields(s *shape.Shape, v resource.PropertyValue, rewrite func(resource.PropertyValue) resource.PropertyValue) resource.PropertyValue {
	switch {
	case !s.Has(shape.Secrets) || v.IsNull():
		return v
	case s.Secret:
		return rewrite(v)
	case v.IsSecret():
		return v
	case s.Kind == tfshim.Map && v.IsObject() || s.IsSequence() && v.IsArray():
		return marshal.Rewrite(v, func(elem resource.PropertyValue) resource.PropertyValue { return rewriteFields(s.Elem, elem, rewrite) })
	case s.IsSequence():
		return rewriteFields(s.Elem, v, rewrite)
	case !v.IsObject():
		return v
	}
	rewritten := maps.Clone(v.ObjectValue())
	for key, property := range rewritten {
		if member := s.StoredMember(key); member != nil {
			rewritten[key] = rewriteFields(member, property, rewrite)
		}
	}
	return resource.NewProperty(rewritten)
}

// leaves calls visit with each string, number and bool in a value, and whether it is secret. It skips bookkeeping.
func leaves(v resource.PropertyValue, visit func(leaf resource.PropertyValue, secret bool)) {
	walkLeaves(v, false, visit)
}

func walkLeaves(v resource.PropertyValue, secret bool, visit func(resource.PropertyValue, bool)) {
	v, wrapped := marshal.Unwrap(v)
	secret = secret || wrapped
	switch children := v.V.(type) {
	case []resource.PropertyValue:
		for _, child := range children {
			walkLeaves(child, secret, visit)
		}
	case resource.PropertyMap:
		for key, child := range children {
			if !marshal.IsReserved(key) {
				walkLeaves(child, secret, visit)
			}
		}
	case string, float64, bool:
		visit(v, secret)
	}
}
