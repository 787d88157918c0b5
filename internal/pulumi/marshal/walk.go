package marshal

import (
	"iter"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// RewriteParts rebuilds a Pulumi value from a function of each of its members or elements, as values.Rewrite does for
// a cty value. A scalar and a secret have no parts, and are returned as they are.
//
// The one element of a flattened list is the value itself. A part that the shape does not describe, such as a property
// that an older provider stored, has a dynamic shape. Bookkeeping such as __defaults is not a part, and is kept.
func RewriteParts(s *shape.Shape, v resource.PropertyValue, rewrite func(*shape.Shape, resource.PropertyValue) resource.PropertyValue) resource.PropertyValue {
	if IsFlattened(s, v) {
		return rewrite(s.Elem, v)
	}
	members, isObject := v.V.(resource.PropertyMap)
	if !isObject {
		return Rewrite(v, func(elem resource.PropertyValue) resource.PropertyValue { return rewrite(elemShape(s), elem) })
	}
	rewritten := make(resource.PropertyMap, len(members))
	for key, member := range members {
		if part := MemberShape(s, key); part != nil {
			member = rewrite(part, member)
		}
		rewritten[key] = member
	}
	return resource.NewProperty(rewritten)
}

// Parts yields the parts that RewriteParts would rewrite, and copies nothing.
func Parts(s *shape.Shape, v resource.PropertyValue) iter.Seq2[*shape.Shape, resource.PropertyValue] {
	return func(yield func(*shape.Shape, resource.PropertyValue) bool) {
		if IsFlattened(s, v) {
			yield(s.Elem, v)
			return
		}
		switch parts := v.V.(type) {
		case []resource.PropertyValue:
			for _, elem := range parts {
				if !yield(elemShape(s), elem) {
					return
				}
			}
		case resource.PropertyMap:
			for key, member := range parts {
				if part := MemberShape(s, key); part != nil && !yield(part, member) {
					return
				}
			}
		}
	}
}

// IsFlattened reports whether a value of a list or set is written as its one element. The value decides, since an
// older provider may have stored the other form.
func IsFlattened(s *shape.Shape, v resource.PropertyValue) bool {
	return s.IsSequence() && !v.IsNull() && !v.IsSecret() && (!v.IsArray() || s.Flat && s.Elem.IsSequence())
}

// HasFreeKeys reports whether the keys of an object of this shape are data, as a map's are, and not names of fields.
func HasFreeKeys(s *shape.Shape) bool { return s.Kind == tfshim.Map || s.Kind == tfshim.Dynamic }

func elemShape(s *shape.Shape) *shape.Shape {
	if s.IsSequence() {
		return s.Elem
	}
	// An older provider may have stored a single block as an array.
	return s
}

// MemberShape returns the shape of what an object holds under a key, or nil for bookkeeping.
func MemberShape(s *shape.Shape, key resource.PropertyKey) *shape.Shape {
	switch {
	case s.Kind == tfshim.Map:
		return s.Elem
	case s.Kind == tfshim.Dynamic:
		return anyShape
	case IsReserved(key):
		return nil
	}
	if member := s.StoredMember(key); member != nil {
		return member
	}
	return anyShape
}
