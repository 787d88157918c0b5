package server

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
)

// lookalikes finds the resources that may name the same real object as one that is to be deleted, though the engine
// does not tie them together. That happens with an alias and `up --replace`, with a rename that has no alias, and when
// one resource takes over the name that another gives up. The zero value is empty.
type lookalikes struct {
	byTrait map[trait][]*record
	// unindexed holds the objects added since the last delete. Most runs delete nothing, and so index nothing.
	unindexed []*record
}

// trait is something that two records of one object are likely to share. It is a top-level input that is a string or,
// within one Terraform type, the ID or all such inputs together.
type trait struct {
	input         resource.PropertyKey
	terraformType string
	text          string
}

const (
	// maxSharers is how many objects may have a trait for it still to say which of them is meant.
	maxSharers = 16
	// maxLookalikes bounds the objects that are read around one delete.
	maxLookalikes = 3
)

func inputTraits(inputs resource.PropertyMap) (traits []trait) {
	for _, key := range inputs.StableKeys() {
		if v := marshal.Bare(inputs[key]); v.IsString() && v.StringValue() != "" {
			traits = append(traits, trait{input: key, text: v.StringValue()})
		}
	}
	return traits
}

// wholeTraits returns the traits of an object as a whole: its ID, and a digest of its inputs' traits if it has any.
func wholeTraits(r *record, inputs []trait) []trait {
	traits := []trait{{terraformType: r.resource.TerraformName, text: r.id}}
	if len(inputs) == 0 {
		return traits
	}
	return append(traits, trait{terraformType: r.resource.TerraformName, text: fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, inputs)))})
}

func (l *lookalikes) add(r *record) { l.unindexed = append(l.unindexed, r) }

// index files the objects that have been added. One input says enough only of an object that this run has created.
func (l *lookalikes) index() {
	if l.byTrait == nil {
		l.byTrait = map[trait][]*record{}
	}
	for _, r := range l.unindexed {
		inputs := inputTraits(r.inputs)
		traits := wholeTraits(r, inputs)
		if r.isNew {
			traits = append(traits, inputs...)
		}
		for _, t := range traits {
			l.byTrait[t] = append(l.byTrait[t], r)
		}
	}
	l.unindexed = nil
}

// closest returns the live objects that are most like an old one. A trait counts for less the more objects have it, and
// an input counts for nothing if the old object's successor keeps it. An object of another type must share at least
// half of the old inputs that count.
func (l *lookalikes) closest(old *record, successorInputs resource.PropertyMap, isLive func(*record) bool) []*record {
	l.index()
	inputs, kept := inputTraits(old.inputs), inputTraits(successorInputs)
	whole := wholeTraits(old, inputs)
	inputs = slices.DeleteFunc(inputs, func(t trait) bool { return slices.Contains(kept, t) })

	shared, likeness := map[*record]int{}, map[*record]float64{}
	var candidates []*record
	for _, t := range slices.Concat(whole, inputs) {
		sharers := l.byTrait[t]
		if len(sharers) > maxSharers {
			continue
		}
		for _, r := range sharers {
			if shared[r] == 0 {
				candidates = append(candidates, r)
			}
			shared[r]++
			likeness[r] += 1 / float64(len(sharers))
		}
	}
	candidates = slices.DeleteFunc(candidates, func(r *record) bool {
		return !isLive(r) || r.resource.TerraformName != old.resource.TerraformName && 2*shared[r] < len(inputs)
	})
	slices.SortStableFunc(candidates, func(a, b *record) int { return cmp.Compare(likeness[b], likeness[a]) })
	return candidates[:min(len(candidates), maxLookalikes)]
}
