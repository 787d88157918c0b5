package match

import (
	"math"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/values"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// rule pairs a left element with the first free right one that it fits. Trying every pair would be quadratic, so the
// right elements are indexed by the members that a left element pins: those whose value a partner must share.
type rule struct {
	fits func(left, right cty.Value) bool
	// pins reports whether a member's value on the left must have the same key on the right.
	pins func(member *shape.Shape, v cty.Value) bool
	key  func(cty.Value) string
	// enters reports whether a member that is not pinned may have pinned members of its own.
	enters func(member *shape.Shape, v cty.Value) bool
	// strictestFirst serves the elements that pin the most members first, in place of left to right.
	strictestFirst bool
	// smallerFits says that a right element with fewer blocks may fit, whatever is pinned inside the missing ones.
	smallerFits bool
}

// fewCandidates is the most candidates that are tried one by one. With more, a finer index is worth its pass over
// the right elements.
const fewCandidates = 8

// byRule first looks an element up in a coarse index, of the members that every left element pins. If that leaves
// many candidates, it uses a fine index of all that this element pins. Elements that pin the same places share one.
func (p *pairing) byRule(r rule) {
	left, right := p.free()
	shared := slices.Repeat([]bool{true}, len(p.elem.Members))
	pinned := make([]int, len(p.left))
	for _, i := range left {
		for m, member := range p.elem.Members {
			if r.pins(member, values.Member(p.elem, p.left[i], m)) {
				pinned[i]++
			} else {
				shared[m] = false
			}
		}
	}
	if r.strictestFirst {
		slices.SortStableFunc(left, func(a, b int) int { return pinned[b] - pinned[a] })
	}

	coarse := p.index(right, func(elem cty.Value) string { return r.sharedKey(p.elem, shared, elem) })
	fine := map[string]index{}
	var sizes []int
	smallest := math.MaxInt
	for _, i := range left {
		elem := p.left[i]
		fits := func(j int) bool { return !p.taken[j] && r.fits(elem, p.right[j]) }
		candidates := coarse.lookUp(elem)
		if len(candidates) <= fewCandidates {
			p.joinFirst(i, candidates, fits)
			continue
		}
		pinnedPlaces := r.deepKey(p.elem, elem, elem, func(cty.Value) string { return "1" })
		if fine[pinnedPlaces].key == nil {
			fine[pinnedPlaces] = p.index(right, func(other cty.Value) string { return r.deepKey(p.elem, elem, other, r.key) })
		}
		narrowed := fine[pinnedPlaces].lookUp(elem)
		if r.smallerFits {
			for len(sizes) < len(p.right) {
				sizes = append(sizes, countObjects(p.elem, p.right[len(sizes)]))
				smallest = min(smallest, sizes[len(sizes)-1])
			}
			if size := countObjects(p.elem, elem); smallest < size {
				smaller := slices.DeleteFunc(slices.Clone(candidates), func(j int) bool { return sizes[j] >= size })
				narrowed = slices.Sorted(slices.Values(append(smaller, narrowed...)))
			}
		}
		p.joinFirst(i, narrowed, fits)
	}
}

func (p *pairing) joinFirst(left int, candidates []int, fits func(int) bool) {
	if at := slices.IndexFunc(candidates, fits); at >= 0 {
		p.join(left, candidates[at])
	}
}

// index holds right elements by key, in order.
type index struct {
	key     func(cty.Value) string
	buckets map[string][]int
	taken   []bool
}

func (p *pairing) index(right []int, key func(cty.Value) string) index {
	buckets := make(map[string][]int, len(right))
	for _, j := range right {
		k := key(p.right[j])
		buckets[k] = append(buckets[k], j)
	}
	return index{key: key, buckets: buckets, taken: p.taken}
}

// lookUp returns the elements with the same key, from the first that is free.
func (x index) lookUp(elem cty.Value) []int {
	k := x.key(elem)
	for len(x.buckets[k]) > 0 && x.taken[x.buckets[k][0]] {
		x.buckets[k] = x.buckets[k][1:]
	}
	return x.buckets[k]
}

// sharedKey returns an element's key in the coarse index.
func (r rule) sharedKey(s *shape.Shape, shared []bool, elem cty.Value) string {
	if isFlatData(s) {
		return r.key(elem)
	}
	var key strings.Builder
	for m := range s.Members {
		if shared[m] {
			key.WriteString(r.key(values.Member(s, elem, m)) + "\x00")
		}
	}
	return key.String()
}

// deepKey returns the keys of the parts of v that the template pins, in objects and lists at any depth.
func (r rule) deepKey(s *shape.Shape, template, v cty.Value, key func(cty.Value) string) string {
	if isFlatData(s) {
		return key(v)
	}
	var text strings.Builder
	for m, member := range s.Members {
		wanted, found := values.Member(s, template, m), values.Member(s, v, m)
		switch {
		case r.pins(member, wanted):
			text.WriteString(key(found))
		case !values.Present(wanted) || !r.enters(member, wanted):
		case member.Kind == tfshim.Object:
			text.WriteString("{" + r.deepKey(member, wanted, found, key) + "}")
		case member.Kind == tfshim.List:
			elems := values.Elements(found)
			for i, elem := range wanted.AsValueSlice() {
				if i < len(elems) && values.Present(elem) {
					text.WriteString("{" + r.deepKey(member.Elem, elem, elems[i], key) + "}")
				}
				text.WriteByte(',')
			}
		}
		text.WriteByte(0)
	}
	return text.String()
}

// countObjects counts the objects in a value that deepKey could enter.
func countObjects(s *shape.Shape, v cty.Value) (n int) {
	switch {
	case !values.Present(v):
	case s.Kind == tfshim.Object:
		n++
		for m, member := range s.Members {
			n += countObjects(member, values.Member(s, v, m))
		}
	case s.Kind == tfshim.List:
		for _, elem := range v.AsValueSlice() {
			n += countObjects(s.Elem, elem)
		}
	}
	return n
}

// isFlatData reports whether a field is a primitive, or collections of them.
func isFlatData(s *shape.Shape) bool {
	return s.IsPrimitive() || s.Elem != nil && isFlatData(s.Elem)
}
