package secrets

import (
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/shape"
)

// Remarked lists the outputs that must be stored again because the user has made a part of their input secret, or
// has stopped doing so. Fields that are always secret do not count, and nor do copies of them.
func Remarked(root *shape.Shape, oldInputs, newInputs, outputs resource.PropertyMap) (names []resource.PropertyKey) {
	if !oldInputs.ContainsSecrets() && !newInputs.ContainsSecrets() {
		return nil
	}
	sensitive := Collect(MarkFields(root, marshal.Plain(resource.NewProperty(outputs))).ObjectValue())
	for _, member := range root.Members {
		chosen := func(properties resource.PropertyMap) resource.PropertyValue {
			return rewriteFields(member, properties[member.Name], blank)
		}
		before, now := chosen(oldInputs), chosen(newInputs)
		if (before.ContainsSecrets() || now.ContainsSecrets()) && remarked(before, now, chosen(outputs), sensitive) {
			names = append(names, member.Name)
		}
	}
	return names
}

// blank stands for a secret, and has no leaves.
func blank(resource.PropertyValue) resource.PropertyValue {
	null := resource.NewNullProperty()
	return resource.MakeSecret(null)
}

func remarked(oldInput, newInput, output resource.PropertyValue, sensitive *Texts) bool {
	if oldInput.IsObject() && newInput.IsObject() && output.IsObject() {
		for key, member := range newInput.ObjectValue() {
			if remarked(oldInput.ObjectValue()[key], member, output.ObjectValue()[key], sensitive) {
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
	keepsSecret := newInput.ContainsSecrets()
	for leaf := range now.plain {
		if before.secret[leaf] && stored.secret[leaf] && !sensitive.Reveals(textOf(leaf)) && !keepsSecret {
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
