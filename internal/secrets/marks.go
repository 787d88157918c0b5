// Package secrets decides which values are secret, and keeps them out of text.
package secrets

import (
	"maps"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/trestle-iac/trestle/internal/marshal"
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

// Carry marks the parts of to that are secret at the same place in from.
//
// The elements of an array are all one place, as their order may differ. Among them the mark goes to the equal
// value, and if the provider has altered it so that none is equal, to all.
func Carry(from, to resource.PropertyMap) resource.PropertyMap {
	marked := maps.Clone(to)
	for key, source := range from {
		if target, present := to[key]; present && !marshal.IsReserved(key) && source.ContainsSecrets() {
			marked[key] = carry([]resource.PropertyValue{source}, []resource.PropertyValue{target})[0]
		}
	}
	return marked
}

// carry marks, and returns, the targets at one place.
func carry(sources, targets []resource.PropertyValue) []resource.PropertyValue {
	whole := map[string]bool{}
	var elems []resource.PropertyValue
	members := map[resource.PropertyKey][]resource.PropertyValue{}
	for _, source := range sources {
		switch plain, secret := marshal.Unwrap(source); {
		case secret && !plain.IsNull():
			whole[identity(plain)] = false
		case plain.IsArray() && plain.ContainsSecrets():
			elems = append(elems, plain.ArrayValue()...)
		case plain.IsObject():
			for key, member := range plain.ObjectValue() {
				if member.ContainsSecrets() {
					members[key] = append(members[key], member)
				}
			}
		}
	}
	markEqual(whole, targets)
	if len(elems) > 0 {
		carryElements(elems, targets)
	}
	if len(members) > 0 {
		carryMembers(members, targets)
	}
	// A value that has changed its shape has no matching place inside.
	for i, target := range targets {
		if len(elems)+len(members) > 0 && !target.IsNull() && !(target.IsArray() && len(elems) > 0 || target.IsObject() && len(members) > 0) {
			targets[i] = marshal.Secret(target)
		}
	}
	return targets
}

func identity(v resource.PropertyValue) string { return marshal.Plain(v).String() }

func markEqual(found map[string]bool, targets []resource.PropertyValue) {
	if len(found) == 0 {
		return
	}
	missing := len(found)
	for i, target := range targets {
		key := identity(target)
		if seen, secret := found[key]; secret {
			targets[i], found[key] = marshal.Secret(target), true
			if !seen {
				missing--
			}
		}
	}
	for i, target := range targets {
		if missing > 0 && !target.IsNull() {
			targets[i] = marshal.Secret(target)
		}
	}
}

func carryElements(sources, targets []resource.PropertyValue) {
	var elems []resource.PropertyValue
	for _, target := range targets {
		if target.IsArray() {
			elems = append(elems, target.ArrayValue()...)
		}
	}
	elems = carry(sources, elems)
	for i, target := range targets {
		if target.IsArray() {
			n := len(target.ArrayValue())
			targets[i], elems = resource.NewProperty(append([]resource.PropertyValue{}, elems[:n]...)), elems[n:]
		}
	}
}

func carryMembers(sources map[resource.PropertyKey][]resource.PropertyValue, targets []resource.PropertyValue) {
	owners := map[resource.PropertyKey][]resource.PropertyMap{}
	for i, target := range targets {
		if target.IsObject() {
			owner := maps.Clone(target.ObjectValue())
			targets[i] = resource.NewProperty(owner)
			for key := range owner {
				if sources[key] != nil {
					owners[key] = append(owners[key], owner)
				}
			}
		}
	}
	for key, objects := range owners {
		members := make([]resource.PropertyValue, len(objects))
		for i, owner := range objects {
			members[i] = owner[key]
		}
		for i, member := range carry(sources[key], members) {
			objects[i][key] = member
		}
	}
}

// Leaves calls visit with each string, number and bool in a value, and whether it is secret. It skips bookkeeping.
func Leaves(v resource.PropertyValue, visit func(leaf resource.PropertyValue, secret bool)) {
	leaves(v, false, visit)
}

func leaves(v resource.PropertyValue, secret bool, visit func(resource.PropertyValue, bool)) {
	v, wrapped := marshal.Unwrap(v)
	secret = secret || wrapped
	switch children := v.V.(type) {
	case []resource.PropertyValue:
		for _, child := range children {
			leaves(child, secret, visit)
		}
	case resource.PropertyMap:
		for key, child := range children {
			if !marshal.IsReserved(key) {
				leaves(child, secret, visit)
			}
		}
	case string, float64, bool:
		visit(v, secret)
	}
}
