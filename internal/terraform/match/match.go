// Package match pairs the elements of two collections. It is the only place where that is decided, both when a plan
// is proposed and when a result is compared with the inputs.
//
// Each function returns, for each element on the left, the index of its partner on the right, or None. Candidates
// are looked up by key, so the cost is near linear.
package match

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/shape"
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
