package secrets

import (
	"maps"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
)

// markSamePlaces marks the parts of a result that are secret at the same place in a source.
func markSamePlaces(source, result resource.PropertyMap) resource.PropertyMap {
	if !source.ContainsSecrets() {
		return result
	}
	source = maps.Clone(source)
	maps.DeleteFunc(source, func(key resource.PropertyKey, _ resource.PropertyValue) bool { return marshal.IsReserved(key) })
	targets := []resource.PropertyValue{resource.NewProperty(result)}
	markPlace([]resource.PropertyValue{resource.NewProperty(source)}, targets)
	return targets[0].ObjectValue()
}

// markPlace replaces the targets at one place with marked copies. A place can hold several values, because the
// elements of an array all count as one place: the provider may return them in another order.
func markPlace(sources, targets []resource.PropertyValue) {
	var secrets, elems []resource.PropertyValue
	members := map[resource.PropertyKey][]resource.PropertyValue{}
	for _, source := range sources {
		switch plain, secret := marshal.Unwrap(source); {
		case secret && !plain.IsNull():
			secrets = append(secrets, plain)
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
	if len(secrets) > 0 {
		markEqualOrElseAll(secrets, targets)
	}
	if len(elems) > 0 {
		markInElements(elems, targets)
	}
	if len(members) > 0 {
		markInMembers(members, targets)
	}
	// A value that has changed its shape has no matching place inside.
	for i, target := range targets {
		sameShape := target.IsArray() && len(elems) > 0 || target.IsObject() && len(members) > 0
		if len(elems)+len(members) > 0 && !target.IsNull() && !sameShape {
			targets[i] = marshal.Secret(target)
		}
	}
}

// markEqualOrElseAll marks the targets that equal a secret. If the provider has altered a secret, so that no target
// equals it or is marked in its stead, any target may be that secret, and all are marked.
func markEqualOrElseAll(secrets, targets []resource.PropertyValue) {
	allFound := false
	if len(targets) > 1 {
		found := map[string]bool{}
		for _, secret := range secrets {
			found[marshal.Plain(secret).String()] = false
		}
		missing := len(found)
		for i, target := range targets {
			key := marshal.Plain(target).String()
			seen, isSecret := found[key]
			if isSecret && !seen || !isSecret && target.IsSecret() {
				missing--
			}
			if isSecret {
				targets[i], found[key] = marshal.Secret(target), true
			}
		}
		allFound = missing <= 0
	}
	for i, target := range targets {
		if !allFound && !target.IsNull() {
			targets[i] = marshal.Secret(target)
		}
	}
}

// markInElements treats the elements of all the targets as one place.
func markInElements(sources, targets []resource.PropertyValue) {
	elems := []resource.PropertyValue{}
	for _, target := range targets {
		if target.IsArray() {
			elems = append(elems, target.ArrayValue()...)
		}
	}
	markPlace(sources, elems)
	for i, target := range targets {
		if target.IsArray() {
			n := len(target.ArrayValue())
			targets[i], elems = resource.NewProperty(elems[:n:n]), elems[n:]
		}
	}
}

// markInMembers treats the members of all the targets that have one key as one place.
func markInMembers(sources map[resource.PropertyKey][]resource.PropertyValue, targets []resource.PropertyValue) {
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
		markPlace(sources[key], members)
		for i, member := range members {
			objects[i][key] = member
		}
	}
}
