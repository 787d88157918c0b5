package secrets

import (
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/shape"
)

// markPrevious keeps each output's previous secrets marked for as long as the output holds them. The input that made
// a value secret may be gone, as when the user leaves out an input that the provider then keeps.
func markPrevious(root *shape.Shape, result resource.PropertyMap, from Sources) resource.PropertyMap {
	if !from.OldOutputs.ContainsSecrets() {
		return result
	}
	plain := from.plainTexts(root)
	madePlain := from.madePlain(root, plain)
	marked := maps.Clone(result)
	for _, member := range root.Members {
		old, output := from.OldOutputs[member.Name], result[member.Name]
		if output.IsNull() || output.IsSecret() || !old.ContainsSecrets() {
			continue
		}
		previous, texts := from.previousSecrets(member), &Texts{plain: plain}
		for l := range previous {
			// A secret map or block may share a leaf with the plain inputs, as tagsAll does with tags.
			if madePlain.isCopiedIn(l) || !member.IsPrimitive() && !l.unsearchable && plain[l.text] {
				delete(previous, l)
			} else if !l.unsearchable {
				texts.secrets = append(texts.secrets, l.text)
			}
		}
		stays := false
		marked[member.Name] = markLeaves(member, output, func(l leaf) bool {
			secret := previous[l] || texts.isCopiedIn(l)
			stays = stays || secret
			return secret
		})
		if stays && old.IsSecret() && !from.Inputs.HasValue(member.Name) {
			marked[member.Name] = marshal.Secret(output)
		}
	}
	return marked
}

// previousSecrets returns the secret leaves of one old output, less those that its input now makes plain.
func (from Sources) previousSecrets(member *shape.Shape) map[leaf]bool {
	oldInput, input := from.OldInputs[member.Name], from.Inputs[member.Name]
	old := from.OldOutputs[member.Name]
	written, previous := plainTexts(member, input), map[leaf]bool{}
	collect := func(l leaf, secret bool) {
		if secret && !written[l.text] && l.text != "" {
			previous[l] = true
		}
	}
	if !oldInput.IsSecret() || input.IsNull() || input.IsSecret() {
		walkLeaves(member, old, false, collect)
		return previous
	}
	// When a wholly secret input becomes plain, so does what the provider made of it, but not what it computed.
	walkLeaves(member, oldInput, false, collect)
	walkComputedLeaves(member, old, collect)
	return previous
}

// walkComputedLeaves visits, as secrets, the leaves of the computed fields inside a value. Such a field may still hold
// a secret from an earlier input, which the provider has kept or copied.
func walkComputedLeaves(s *shape.Shape, v resource.PropertyValue, visit func(l leaf, secret bool)) {
	for part, child := range marshal.Parts(s, marshal.Bare(v)) {
		if part.Computed {
			walkLeaves(part, child, true, visit)
		} else {
			walkComputedLeaves(part, child, visit)
		}
	}
}

// renamedOutputs returns the old outputs that the provider now calls something else, or has dropped. They have no
// place any more, so only a search can follow their secrets.
func (from Sources) renamedOutputs(root *shape.Shape) resource.PropertyMap {
	renamed := resource.PropertyMap{}
	for key, output := range from.OldOutputs {
		if root.Member(key) == nil {
			renamed[key] = output
		}
	}
	return renamed
}

// madePlain returns the texts that were only secret in the old inputs, and that the user now writes in plain.
func (from Sources) madePlain(root *shape.Shape, plainNow textSet) *Texts {
	oldInputs := resource.NewProperty(from.OldInputs)
	plainBefore := plainTexts(root, oldInputs)
	return &Texts{secrets: slices.DeleteFunc(secretTexts(root, oldInputs), func(text string) bool {
		return !plainNow[text] || plainBefore[text]
	})}
}
