package diff

import (
	"maps"
	"slices"
	"sort"
	"strconv"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/match"
	"github.com/trestle-iac/trestle/internal/terraform/values"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// edits holds the elements that leave a sequence and those that enter it, by the index at which Pulumi shows them.
// One path indexes both sides, so where two share an index they are one change.
type edits struct {
	leaving, entering map[int]cty.Value
	// related says which of those that share an index are versions of one element.
	related func(index int) bool
}

func (e edits) indexes() []int {
	all := maps.Clone(e.leaving)
	maps.Copy(all, e.entering)
	return slices.Sorted(maps.Keys(all))
}

func (at place) index(i int, prior, planned cty.Value) place {
	return place{
		path: marshal.Child(at.path, i), prior: prior, planned: planned,
		oldOutput: item(at.oldOutput, i), oldInput: item(at.oldInput, i), newInput: item(at.newInput, i),
		inOldInputs: at.inOldInputs, replacing: at.replacing.child(strconv.Itoa(i)),
	}
}

func (d *differ) report(s *shape.Shape, at place, e edits) {
	for _, i := range e.indexes() {
		before, leaves := e.leaving[i]
		after, enters := e.entering[i]
		switch elem := at.index(i, before, after); {
		case !enters:
			d.element(s, elem, Delete)
		case !leaves:
			// A refresh shows this entry inverted, as a removal at the same index, which only the inputs share.
			elem.inOldInputs = elem.inOldInputs || s.Kind == tfshim.Set && at.oldInput.IsArray()
			d.element(s, elem, Add)
		case s.Elem.IsPrimitive() && values.Equal(before, after):
		case s.Elem.IsPrimitive() || d.Refresh && !e.related(i):
			d.element(s, elem, Update)
		case e.related(i):
			d.value(s.Elem, elem)
		default:
			// The CLI draws one change at an index, and would draw these two as an edit. The removal matters more.
			d.element(s, elem, Delete)
			d.undrawnElement(s, elem)
		}
	}
}

// undrawnElement reports an element that enters a set, where the CLI cannot draw it.
func (d *differ) undrawnElement(set *shape.Shape, at place) {
	d.element(set, at, Add)
	added := &d.changes[len(d.changes)-1]
	added.noted, added.Undrawn = true, true
}

func item(array resource.PropertyValue, i int) resource.PropertyValue {
	if elems := marshal.Array(array); i < len(elems) {
		return elems[i]
	}
	return resource.NewNullProperty()
}

// list reports the shorter of two accounts: element by element, or as inserts and removals around what has stayed.
func (d *differ) list(s *shape.Shape, at place) {
	priors, planned := at.prior.AsValueSlice(), at.planned.AsValueSlice()
	if len(planned) != len(marshal.Array(at.newInput)) {
		return
	}
	always := func(int) bool { return true }
	positional := edits{leaving: indexed(priors), entering: indexed(planned), related: always}
	for i := range min(len(priors), len(planned)) {
		if values.Equal(priors[i], planned[i]) {
			delete(positional.leaving, i)
			delete(positional.entering, i)
		}
	}
	aligned := edits{leaving: indexed(priors), entering: indexed(planned), related: always}
	for i, partner := range stayed(s, planned, priors) {
		delete(aligned.leaving, partner)
		delete(aligned.entering, i)
	}
	if n := len(aligned.indexes()); 0 < n && n < len(positional.indexes()) {
		d.report(s, at, aligned)
		return
	}
	d.report(s, at, positional)
}

func indexed(elems []cty.Value) map[int]cty.Value { return maps.Collect(slices.All(elems)) }

// stayed pairs the elements that are in both lists, in the same order.
func stayed(s *shape.Shape, planned, priors []cty.Value) map[int]int {
	pairs := map[int]int{}
	// Pairing the ends first keeps repeated elements from pairing across an insert.
	head, i, j := 0, len(planned), len(priors)
	for ; head < min(i, j) && values.Equal(planned[head], priors[head]); head++ {
		pairs[head] = head
	}
	for ; head < min(i, j) && values.Equal(planned[i-1], priors[j-1]); i, j = i-1, j-1 {
		pairs[i-1] = j - 1
	}
	partners := match.Unchanged(s, planned[head:i], priors[head:j])
	for _, k := range longestRise(partners) {
		pairs[head+k] = head + partners[k]
	}
	return pairs
}

// longestRise returns the indexes of a longest increasing subsequence of the partners.
func longestRise(partners []int) []int {
	var ends []int
	previous := make([]int, len(partners))
	for i, partner := range partners {
		if partner == match.None {
			continue
		}
		length := sort.Search(len(ends), func(k int) bool { return partners[ends[k]] > partner })
		if length > 0 {
			previous[i] = ends[length-1]
		}
		if length == len(ends) {
			ends = append(ends, i)
		}
		ends[length] = i
	}
	for k := len(ends) - 1; k > 0; k-- {
		ends[k-1] = previous[ends[k]]
	}
	return ends
}
