// Package match pairs the elements of two collections. It is the only place where that is decided.
//
// Each function returns, for each element on the left, the index of its partner on the right, or None. Candidates
// are looked up by key, so the cost is near linear.
package match

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/values"
)

// None is the partner of an element that has none.
const None = -1

// Invert turns the partners of the left elements into the partners of the n right ones.
func Invert(partners []int, n int) []int {
	inverse := slices.Repeat([]int{None}, n)
	for left, right := range partners {
		if right != None {
			inverse[right] = left
		}
	}
	return inverse
}

// pairing is a matching in progress. Each pass pairs some of what the earlier ones left.
type pairing struct {
	elem        *shape.Shape
	left, right []cty.Value
	partners    []int
	taken       []bool
}

func newPairing(elem *shape.Shape, left, right []cty.Value) *pairing {
	return &pairing{elem: elem, left: left, right: right, partners: slices.Repeat([]int{None}, len(left)), taken: make([]bool, len(right))}
}

func (p *pairing) join(left, right int) {
	p.partners[left], p.taken[right] = right, true
}

// free lists the elements that have no partner yet. If one side has none, neither is listed.
func (p *pairing) free() (left, right []int) {
	for i, partner := range p.partners {
		if partner == None {
			left = append(left, i)
		}
	}
	for i, taken := range p.taken {
		if !taken {
			right = append(right, i)
		}
	}
	if len(left) == 0 || len(right) == 0 {
		return nil, nil
	}
	return left, right
}

// byKey pairs elements that have the same key, in order. An empty key pairs with nothing.
func (p *pairing) byKey(key func(cty.Value) string) {
	left, right := p.free()
	queues := make(map[string][]int, len(right))
	for _, j := range right {
		k := key(p.right[j])
		queues[k] = append(queues[k], j)
	}
	for _, i := range left {
		if k := key(p.left[i]); k != "" && len(queues[k]) > 0 {
			p.join(i, queues[k][0])
			queues[k] = queues[k][1:]
		}
	}
}

// rule pairs a left element with the first free right one that it fits.
type rule struct {
	// pins reports whether a member's value on the left must have the same key on the right.
	pins func(member *shape.Shape, v cty.Value) bool
	key  func(cty.Value) string
	fits func(left, right cty.Value) bool
	// strictestFirst serves the elements that pin the most members first, in place of left to right.
	strictestFirst bool
}

func (p *pairing) byRule(r rule) {
	left, right := p.free()
	masks := make(map[int]string, len(left))
	for _, i := range left {
		masks[i] = p.mask(r, p.left[i])
	}
	if r.strictestFirst {
		slices.SortStableFunc(left, func(a, b int) int { return strings.Count(masks[b], "1") - strings.Count(masks[a], "1") })
	}
	// An index costs a pass over the right, so an element gets one for its own mask only if the members that all
	// elements pin leave it too many candidates.
	const fewCandidates = 8
	shared := sharedMask(masks)
	indexes := map[string]map[string][]int{}
	candidates := func(mask string, elem cty.Value) []int {
		index := indexes[mask]
		if index == nil {
			index = map[string][]int{}
			for _, j := range right {
				k := p.maskedKey(r, mask, p.right[j])
				index[k] = append(index[k], j)
			}
			indexes[mask] = index
		}
		k := p.maskedKey(r, mask, elem)
		for len(index[k]) > 0 && p.taken[index[k][0]] {
			index[k] = index[k][1:]
		}
		return index[k]
	}
	for _, i := range left {
		found := candidates(shared, p.left[i])
		if len(found) > fewCandidates {
			found = candidates(masks[i], p.left[i])
		}
		if at := slices.IndexFunc(found, func(j int) bool { return !p.taken[j] && r.fits(p.left[i], p.right[j]) }); at >= 0 {
			p.join(i, found[at])
		}
	}
}

func sharedMask(masks map[int]string) string {
	var shared []byte
	for _, mask := range masks {
		if shared == nil {
			shared = []byte(mask)
		}
		for m := range shared {
			shared[m] &= mask[m]
		}
	}
	return string(shared)
}

// mask has a '1' for each member that an element pins.
func (p *pairing) mask(r rule, elem cty.Value) string {
	mask := make([]byte, len(p.elem.Members))
	for m, member := range p.elem.Members {
		if r.pins(member, values.Member(p.elem, elem, m)) {
			mask[m] = '1'
		}
	}
	return string(mask)
}

func (p *pairing) maskedKey(r rule, mask string, elem cty.Value) string {
	if len(p.elem.Members) == 0 && isFlatData(p.elem) {
		return r.key(elem)
	}
	var key strings.Builder
	for m := range p.elem.Members {
		if mask[m] == '1' {
			key.WriteString(r.key(values.Member(p.elem, elem, m)))
			key.WriteByte(0)
		}
	}
	return key.String()
}

// isFlatData reports whether a field is a primitive, or collections of them.
func isFlatData(s *shape.Shape) bool {
	return s.IsPrimitive() || s.Elem != nil && isFlatData(s.Elem)
}
