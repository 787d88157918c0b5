package secrets

import (
	"maps"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
)

// Carry marks the parts of to that are secret at the same place in from.
//
// The elements of an array are all one place, as their order may differ. Among them the mark goes to the equal
// value, and if the provider has altered it so that none is equal, to all.
func Carry(from, to resource.PropertyMap) resource.PropertyMap {
	from = maps.Clone(from)
	maps.DeleteFunc(from, func(key resource.PropertyKey, _ resource.PropertyValue) bool { return marshal.IsReserved(key) })
	return carry([]resource.PropertyValue{resource.NewProperty(from)}, []resource.PropertyValue{resource.NewProperty(to)})[0].ObjectValue()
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
		carryRenamed(sources, members, targets)
	}
	// A value that has changed its shape has no matching place inside.
	for i, target := range targets {
		sameShape := target.IsArray() && len(elems) > 0 || target.IsObject() && len(members) > 0
		if len(elems)+len(members) > 0 && !target.IsNull() && !sameShape {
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

// carryRenamed follows the secret members that no target has: it marks each member of a new name that holds one of
// their secrets. The targets are carryMembers' own copies.
func carryRenamed(sources []resource.PropertyValue, secret map[resource.PropertyKey][]resource.PropertyValue, targets []resource.PropertyValue) {
	keysOf := func(objects []resource.PropertyValue) map[resource.PropertyKey]bool {
		keys := map[resource.PropertyKey]bool{}
		for _, object := range objects {
			for key := range marshal.Object(object) {
				keys[key] = true
			}
		}
		return keys
	}
	var orphans []resource.PropertyValue
	kept := keysOf(targets)
	for key, members := range secret {
		if !kept[key] {
			orphans = append(orphans, members...)
		}
	}
	if len(orphans) == 0 {
		return
	}
	lost, known := split(resource.NewProperty(orphans)).secret, keysOf(sources)
	for _, target := range targets {
		if !target.IsObject() {
			continue
		}
		for key, member := range target.ObjectValue() {
			holds := false
			leaves(member, func(leaf resource.PropertyValue, marked bool) { holds = holds || !marked && lost[leaf] })
			if holds && !known[key] {
				target.ObjectValue()[key] = marshal.Secret(member)
			}
		}
	}
}
