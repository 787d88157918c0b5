package match

import (
	"slices"
	"strconv"

	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/values"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// wildcardTest reports whether a value on the left matches any value on the right.
type wildcardTest func(s *shape.Shape, v cty.Value) bool

// toBeComputed finds the wildcards of a plan: computed values that are not yet known.
func toBeComputed(s *shape.Shape, v cty.Value) bool { return s.Computed && !v.IsKnown() }

// unwritten finds the wildcards of a config: what was left for the provider to fill in, and what state never holds.
func unwritten(s *shape.Shape, v cty.Value) bool { return v.IsNull() || s.WriteOnly }

// Unchanged pairs the elements of a later value of a collection with those of an earlier one that a person would
// call the same: null is like empty or zero, and a computed value that is not yet known is like any other.
func Unchanged(collection *shape.Shape, later, earlier []cty.Value) []int {
	p := newPairing(collection.Elem, later, earlier)
	p.byLikeness(toBeComputed)
	return p.partners
}

// Edited is Unchanged, and then pairs what is left with the elements that it seems to be edits of.
func Edited(collection *shape.Shape, later, earlier []cty.Value) []int {
	p := newPairing(collection.Elem, later, earlier)
	p.byLikeness(toBeComputed)
	p.byResemblance(collection)
	p.byElimination()
	return p.partners
}

// Configured pairs the elements of a configured collection with the elements of a state that they stand for,
// edited or not.
func Configured(collection *shape.Shape, config, state []cty.Value) []int {
	p := newPairing(collection.Elem, config, state)
	p.byLikeness(unwritten)
	p.byResemblance(collection)
	return p.partners
}

// Sources pairs the elements of a state or a plan with the configured elements that the provider has only filled in.
func Sources(collection *shape.Shape, elems, config []cty.Value) []int {
	p := newPairing(collection.Elem, config, elems)
	p.byFilling()
	return Invert(p.partners, len(elems))
}

// LikelySources is Sources, and then pairs the elements that the provider seems to have altered.
func LikelySources(collection *shape.Shape, elems, config []cty.Value) []int {
	p := newPairing(collection.Elem, config, elems)
	p.byFilling()
	p.byResemblance(collection)
	p.byElimination()
	return Invert(p.partners, len(elems))
}

// byFilling pairs each configured element with one that differs only in what the provider has filled in. A provider
// seldom adds a whole block, so an absent block is a wildcard only in the second pass.
func (p *pairing) byFilling() {
	p.byLikeness(func(s *shape.Shape, v cty.Value) bool { return unwritten(s, v) && !s.IsBlock() })
	p.byRule(likeness(p.elem, unwritten))
}

// byLikeness pairs equal elements, and then those that are alike.
func (p *pairing) byLikeness(isWildcard wildcardTest) {
	p.byKey(values.Key)
	p.byRule(likeness(p.elem, isWildcard))
}

func likeness(elem *shape.Shape, isWildcard wildcardTest) rule {
	return rule{
		pins:           func(member *shape.Shape, v cty.Value) bool { return isFlatData(member) && !isWildcard(member, v) },
		key:            looseKey,
		fits:           func(left, right cty.Value) bool { return alike(elem, left, right, isWildcard) },
		enters:         func(member *shape.Shape, v cty.Value) bool { return !isWildcard(member, v) },
		strictestFirst: true,
	}
}

// looseKey is values.Key, with one key for null and for every zero value.
func looseKey(v cty.Value) string {
	if values.IsZero(v) {
		return ""
	}
	return values.Key(v)
}

// alike reports whether two values are equal, but for wildcards on the left and for null against zero.
func alike(s *shape.Shape, left, right cty.Value, isWildcard wildcardTest) bool {
	switch {
	case isWildcard(s, left) || values.IsZero(left) && values.IsZero(right):
		return true
	case !values.Present(left) || !values.Present(right) || isFlatData(s) || s.Kind == tfshim.Dynamic:
		return values.Equal(left, right)
	case s.Elem == nil:
		for i, member := range s.Members {
			if !alike(member, values.Member(s, left, i), values.Member(s, right, i), isWildcard) {
				return false
			}
		}
		return true
	case left.LengthInt() != right.LengthInt():
		return false
	case s.Kind == tfshim.Set:
		p := newPairing(s.Elem, left.AsValueSlice(), right.AsValueSlice())
		p.byLikeness(isWildcard)
		return !slices.Contains(p.partners, None)
	}
	for it := left.ElementIterator(); it.Next(); {
		if key, elem := it.Element(); right.HasIndex(key).False() || !alike(s.Elem, elem, right.Index(key), isWildcard) {
			return false
		}
	}
	return true
}

// byResemblance pairs by the provider's own hash, and then by the values that only two elements share.
func (p *pairing) byResemblance(collection *shape.Shape) {
	if collection.Hash != nil {
		p.byKey(func(elem cty.Value) string {
			if hash, ok := collection.Hash(elem); ok {
				return strconv.Itoa(hash)
			}
			return ""
		})
	}
	p.byVotes()
}

// byElimination pairs the last two elements, if only two are left.
func (p *pairing) byElimination() {
	if left, right := p.free(); len(left) == 1 && len(right) == 1 {
		p.join(left[0], right[0])
	}
}

// byVotes counts a vote for a pair wherever one member has a value that only those two elements hold. The pairs with
// the most votes are joined first.
func (p *pairing) byVotes() {
	left, right := p.free()
	votes := map[[2]int]int{}
	var candidates [][2]int
	for m := range p.elem.Members {
		owners := p.soleOwners(m, p.right, right)
		for key, i := range p.soleOwners(m, p.left, left) {
			if j, shared := owners[key]; shared && i != None && j != None {
				pair := [2]int{i, j}
				if votes[pair]++; votes[pair] == 1 {
					candidates = append(candidates, pair)
				}
			}
		}
	}
	slices.SortFunc(candidates, func(a, b [2]int) int {
		if votes[a] != votes[b] {
			return votes[b] - votes[a]
		}
		return slices.Compare(a[:], b[:])
	})
	for _, pair := range candidates {
		if p.partners[pair[0]] == None && !p.taken[pair[1]] {
			p.join(pair[0], pair[1])
		}
	}
}

// soleOwners maps each value of one member to the element that has it, or to None if several do.
func (p *pairing) soleOwners(member int, elems []cty.Value, among []int) map[string]int {
	owners := make(map[string]int, len(among))
	for _, i := range among {
		if key := looseKey(values.Member(p.elem, elems[i], member)); key != "" {
			if _, seen := owners[key]; seen {
				owners[key] = None
			} else {
				owners[key] = i
			}
		}
	}
	return owners
}
