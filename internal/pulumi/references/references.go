// Package references tells which leaves of a dependent's inputs come from a resource that is being replaced.
//
// Before it deletes a resource to replace it, Pulumi's engine asks whether each dependent must go too. It asks with a
// Diff in which every top-level input that refers to the resource is wholly unknown. Terraform sees only the leaves
// that refer to it, and knows those whose value the successor keeps. Narrow gets from the one view to the other.
//
// A wrong guess could delete an object that Terraform would keep. So where the values do not say which leaf is the
// reference, the dependent is replaced only if every leaf that may be would replace it.
package references

import (
	"maps"
	"slices"
	"strconv"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
)

// maxTrials bounds the plans that are made for one input whose reference is in doubt.
const maxTrials = 32

// Narrow returns a dependent's old inputs, with an unknown at each leaf that will change with the parents. The engine
// has made the inputs that refer to them unknown in asked. The function replaces says whether some inputs would replace
// the dependent.
func (p *Parents) Narrow(old, asked resource.PropertyMap, replaces func(resource.PropertyMap) bool) resource.PropertyMap {
	narrowed := maps.Clone(asked)
	for key, v := range asked {
		if !marshal.Bare(v).IsComputed() {
			continue
		}
		suspects, best := p.suspects(old[key])
		withUnknown := func(leaves ...suspect) resource.PropertyValue { return unknownAt(old[key], leaves) }
		keeps := func(leaf suspect) bool {
			trial := maps.Clone(old)
			trial[key] = withUnknown(leaf)
			return !replaces(trial)
		}
		switch {
		case len(suspects) == 0:
		case best == certain:
			narrowed[key] = withUnknown(suspects...)
		case slices.ContainsFunc(suspects, func(leaf suspect) bool { return leaf.stays }):
			narrowed[key] = old[key]
		case len(suspects) == 1:
			narrowed[key] = withUnknown(suspects[0])
		default:
			if i := slices.IndexFunc(suspects[:min(len(suspects), maxTrials)], keeps); i >= 0 {
				narrowed[key] = withUnknown(suspects[i])
			} else if len(suspects) <= maxTrials {
				narrowed[key] = withUnknown(suspects...)
			}
		}
	}
	return narrowed
}

// suspect is a leaf that may be a reference.
type suspect struct {
	// position counts the leaves before it, in the order of rewriteLeaves.
	position int
	// stays says that the parent's successor has the same value.
	stays bool
}

// suspects returns the leaves of an input that have the best evidence of being a reference.
func (p *Parents) suspects(input resource.PropertyValue) (suspects []suspect, best evidence) {
	position := 0
	rewriteLeaves(input, func(leaf resource.PropertyValue) resource.PropertyValue {
		found, stays := p.judge(leaf)
		if found > best {
			suspects, best = nil, found
		}
		if found == best && found != unlikely {
			suspects = append(suspects, suspect{position: position, stays: stays})
		}
		position++
		return leaf
	})
	return suspects, best
}

// unknownAt returns an input with some leaves unknown. They are in order of position.
func unknownAt(input resource.PropertyValue, leaves []suspect) resource.PropertyValue {
	position := 0
	return rewriteLeaves(input, func(leaf resource.PropertyValue) resource.PropertyValue {
		if len(leaves) > 0 && leaves[0].position == position {
			leaf, leaves = marshal.Unknown(), leaves[1:]
		}
		position++
		return leaf
	})
}

// rewriteLeaves visits the scalars of a value in a fixed order. It passes over bookkeeping, and keeps secret marks.
func rewriteLeaves(v resource.PropertyValue, rewrite func(resource.PropertyValue) resource.PropertyValue) resource.PropertyValue {
	switch {
	case v.IsSecret():
		return resource.MakeSecret(rewriteLeaves(v.SecretValue().Element, rewrite))
	case v.IsArray():
		return marshal.Rewrite(v, func(elem resource.PropertyValue) resource.PropertyValue { return rewriteLeaves(elem, rewrite) })
	case v.IsObject():
		members := maps.Clone(v.ObjectValue())
		for _, key := range members.StableKeys() {
			if !marshal.IsReserved(key) {
				members[key] = rewriteLeaves(members[key], rewrite)
			}
		}
		return resource.NewProperty(members)
	}
	return rewrite(v)
}

// textOf returns a string or a number as text, and "" for any other value.
func textOf(leaf resource.PropertyValue) string {
	if leaf.IsNumber() {
		return strconv.FormatFloat(leaf.NumberValue(), 'f', -1, 64)
	}
	text, _ := leaf.V.(string)
	return text
}
