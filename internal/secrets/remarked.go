package secrets

import (
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/trestle-iac/trestle/internal/shape"
)

// Remarked reports whether an output must be stored again because the user has made a part of its input secret, or
// has stopped doing so. Fields that are always secret do not count.
func Remarked(s *shape.Shape, oldInput, newInput, output resource.PropertyValue) bool {
	if !oldInput.ContainsSecrets() && !newInput.ContainsSecrets() {
		return false
	}
	drop := func(resource.PropertyValue) resource.PropertyValue {
		return resource.MakeSecret(resource.NewNullProperty())
	}
	return remarked(rewriteFields(s, oldInput, drop), rewriteFields(s, newInput, drop), rewriteFields(s, output, drop))
}

func remarked(oldInput, newInput, output resource.PropertyValue) bool {
	if oldInput.IsObject() && newInput.IsObject() && output.IsObject() {
		for key, member := range newInput.ObjectValue() {
			if remarked(oldInput.ObjectValue()[key], member, output.ObjectValue()[key]) {
				return true
			}
		}
		return false
	}
	before, now, stored := split(oldInput), split(newInput), split(output)
	for leaf := range now.secret {
		if !before.secret[leaf] {
			// The provider may have altered the value, so this asks what storing it again would hide.
			carried := carry([]resource.PropertyValue{newInput}, []resource.PropertyValue{output})[0]
			return len(split(carried).plain) < len(stored.plain)
		}
	}
	// Under Pulumi's own bridge one secret element makes its whole array secret, so an array counts as unmarked only
	// once it has no secret left.
	for leaf := range now.plain {
		if before.secret[leaf] && stored.secret[leaf] && !newInput.ContainsSecrets() {
			return true
		}
	}
	return false
}

type leafSets struct {
	secret, plain map[resource.PropertyValue]bool
}

func split(v resource.PropertyValue) leafSets {
	sets := leafSets{secret: map[resource.PropertyValue]bool{}, plain: map[resource.PropertyValue]bool{}}
	leaves(v, func(leaf resource.PropertyValue, secret bool) {
		if secret {
			sets.secret[leaf] = true
		} else {
			sets.plain[leaf] = true
		}
	})
	return sets
}
