package secrets

import (
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/shape"
)

// SecrecyChanged lists the old outputs that must be stored again although their values stay, because the user has
// made an input or a setting secret, or an input plain.
//
// Outputs that were only marked by other rules, under an earlier release or Pulumi's own bridge, are left until the
// next update or refresh. An upgrade must not show changes by itself.
func SecrecyChanged(root *shape.Shape, from Sources) (names []resource.PropertyKey) {
	madeSecret, madePlain := inputSecrecyChanged(root, from)
	if !madeSecret && !madePlain && !from.Settings.isExposedIn(root, resource.NewProperty(from.OldOutputs)) {
		return nil
	}
	marked, _ := Mark(root, marshal.PlainMap(from.OldOutputs), from)
	// An output that the provider has since dropped or renamed stays in the state too, so the stored keys are walked.
	for _, name := range from.OldOutputs.StableKeys() {
		field, old := marshal.MemberShape(root, name), from.OldOutputs[name]
		if field == nil {
			continue
		}
		losesMarks, gainsMarks := compareSecrets(field, old, marked[name])
		if gainsMarks && (madeSecret || from.Settings.isExposedIn(field, old)) || losesMarks && madePlain {
			names = append(names, name)
		}
	}
	return names
}

func inputSecrecyChanged(root *shape.Shape, from Sources) (madeSecret, madePlain bool) {
	for _, member := range root.Members {
		old, input := from.OldInputs[member.Name], from.Inputs[member.Name]
		if member.Secret || !old.ContainsSecrets() && !input.ContainsSecrets() || old.DeepEquals(input) {
			continue
		}
		_, more := compareSecrets(member, old, input)
		// The marks on sensitive fields are the schema's, not the user's.
		_, byUser := compareSecrets(member, MarkFields(member, marshal.Plain(input)), input)
		madeSecret = madeSecret || more && byUser
		madePlain = madePlain || lostMarks(MarkFields(member, old), MarkFields(member, input)) && !copiesSensitive(root, member, from)
	}
	return madeSecret, madePlain
}

// lostMarks reports whether a part of an input held a secret, and now holds none. An array counts as a whole, since
// under Pulumi's own bridge one secret element makes its whole array secret.
func lostMarks(old, input resource.PropertyValue) bool {
	if !old.IsObject() || !input.IsObject() {
		return old.ContainsSecrets() && !input.IsNull() && !input.ContainsSecrets()
	}
	for key, member := range old.ObjectValue() {
		if lostMarks(member, input.ObjectValue()[key]) {
			return true
		}
	}
	return false
}

// copiesSensitive reports whether an old input was secret only as a copy of a sensitive output. An import marks such
// an input, and the user's program need not.
func copiesSensitive(root, member *shape.Shape, from Sources) bool {
	sensitive := &Texts{secrets: sensitiveTexts(root, from.OldOutputs)}
	wasSecret := secretTexts(member, from.OldInputs[member.Name])
	return len(wasSecret) > 0 && !slices.ContainsFunc(wasSecret, func(text string) bool { return !sensitive.Reveals(text) })
}

// compareSecrets reports whether a value has fewer of some secret leaf than before, and whether it has more of some.
func compareSecrets(s *shape.Shape, before, after resource.PropertyValue) (fewer, more bool) {
	gained := map[leaf]int{}
	count := func(v resource.PropertyValue, step int) {
		walkLeaves(s, v, false, func(l leaf, secret bool) {
			if secret {
				gained[l] += step
			}
		})
	}
	count(before, -1)
	count(after, +1)
	for _, n := range gained {
		fewer, more = fewer || n < 0, more || n > 0
	}
	return fewer, more
}
