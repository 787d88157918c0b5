package diff

import (
	"slices"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/match"
	"github.com/trestle-iac/trestle/internal/terraform/values"
	"github.com/trestle-iac/trestle/pkg/normalize"
)

// setChange is how a set's planned elements differ from its prior ones.
type setChange struct {
	priors, planned []cty.Value
	// went indexes priors, and came indexes planned.
	went, came []int
	// editOf gives, for each entry of came, the entry of went that it is an edit of.
	editOf []int
	// inputs are the new inputs, and inputIndex gives the one behind each planned element. Where the provider alters
	// elements, that is a guess.
	inputs     []cty.Value
	inputIndex []int
}

// set reports the elements that come and go. Old outputs are in Terraform's order and inputs in the user's, so an
// edit is shown against the old inputs, unless the provider has altered the element.
func (d *differ) set(s *shape.Shape, at place) {
	c := setChange{priors: at.prior.AsValueSlice(), planned: at.planned.AsValueSlice()}
	unchanged := match.Unchanged(s, c.planned, c.priors)
	c.came, c.went = unpaired(unchanged), unpaired(match.Invert(unchanged, len(c.priors)))
	if len(c.came)+len(c.went) == 0 {
		if !values.Equal(at.prior, at.planned) {
			whole := at.change(s, Update)
			whole.minor = true
			d.add(whole, at)
		}
		return
	}
	c.editOf = match.Edited(s, pick(c.planned, c.came), pick(c.priors, c.went))
	c.inputs = d.Encoder.Elements(s, marshal.Array(at.newInput))
	c.inputIndex = match.LikelySources(s, c.planned, c.inputs)
	if !d.Refresh {
		c.dropAmbiguous(s)
	}
	wasWritten := d.amongElements(s, at.oldInput)

	// oldIndex gives the index at which the CLI finds each prior element.
	oldIndex := make([]int, len(c.priors))
	for j := range oldIndex {
		oldIndex[j] = j
	}
	if len(c.went) > 0 && (at.inOldInputs || len(c.came) > 0) {
		switch oldInputIndex := d.oldInputIndexes(s, at, c); {
		case !slices.ContainsFunc(c.went, func(j int) bool { return oldInputIndex[j] == match.None }):
			at.inOldInputs, at.oldOutput, oldIndex = true, inPlace(marshal.Array(at.oldOutput), oldInputIndex), oldInputIndex
		case at.inOldInputs:
			return
		case at.oldInput.IsArray():
			// The old inputs are in another order, and say nothing of the element at an index.
			at.oldInput = inPlace(marshal.Array(at.oldInput), match.Invert(oldInputIndex, len(marshal.Array(at.oldInput))))
		}
	}
	d.reportSet(s, at, c, oldIndex, wasWritten)
}

// dropAmbiguous forgets the input of each new element that only resembles it, if the element could as well be another
// input with its blanks filled in.
func (c setChange) dropAmbiguous(s *shape.Shape) {
	resembling := slices.DeleteFunc(slices.Clone(c.came), func(i int) bool {
		index := c.inputIndex[i]
		return index == match.None || values.Equal(c.planned[i], c.inputs[index]) ||
			match.Sources(s, c.planned[i:i+1], c.inputs[index:index+1])[0] != match.None
	})
	for k, other := range match.Sources(s, pick(c.planned, resembling), c.inputs) {
		if other != match.None {
			c.inputIndex[resembling[k]] = match.None
		}
	}
}

// oldInputIndexes gives the old input behind each prior element. An input that the program still has is too poor a
// guess for an element that leaves, unless it is that very element, or the element is only edited.
func (d *differ) oldInputIndexes(s *shape.Shape, at place, c setChange) []int {
	oldInputs, isWritten := d.Encoder.Elements(s, marshal.Array(at.oldInput)), d.amongElements(s, at.newInput)
	indexes := match.Sources(s, c.priors, oldInputs)
	if d.Refresh {
		return indexes
	}
	for k, successor := range match.Invert(c.editOf, len(c.went)) {
		j := c.went[k]
		isEdit := successor != match.None && c.inputIndex[c.came[successor]] == indexes[j]
		if indexes[j] != match.None && !isEdit && !values.Equal(c.priors[j], oldInputs[indexes[j]]) && isWritten(oldInputs[indexes[j]]) {
			indexes[j] = match.None
		}
	}
	return indexes
}

// reportSet draws each element that comes at the index of its input. An input that the program already had is too poor
// a guess for that, unless it is that very element, or has kept its place. Such an element goes into the note.
func (d *differ) reportSet(s *shape.Shape, at place, c setChange, oldIndex []int, wasWritten func(cty.Value) bool) {
	related := map[int]bool{}
	e := edits{leaving: map[int]cty.Value{}, entering: map[int]cty.Value{}, related: func(i int) bool { return related[i] }}
	for _, j := range c.went {
		e.leaving[oldIndex[j]] = c.priors[j]
	}
	keptItsPlace := func(index int) bool {
		oldInput, _ := d.Encoder.Value(s.Elem, item(at.oldInput, index))
		return values.Equal(oldInput, c.inputs[index])
	}
	var undrawn []int
	for k, i := range c.came {
		index := c.inputIndex[i]
		if index == match.None {
			undrawn = append(undrawn, i)
			continue
		}
		isEdit := c.editOf[k] != match.None && oldIndex[c.went[c.editOf[k]]] == index
		if d.Refresh || values.Equal(c.planned[i], c.inputs[index]) || !wasWritten(c.inputs[index]) || isEdit && keptItsPlace(index) {
			e.entering[index], related[index] = c.planned[i], isEdit
		} else {
			undrawn = append(undrawn, i)
		}
	}
	d.report(s, at, e)
	if d.Refresh {
		return
	}
	for _, i := range undrawn {
		elem := at.index(i, cty.NilVal, c.planned[i])
		elem.newInput = resource.NewNullProperty()
		if c.inputIndex[i] != match.None {
			elem.newInput = item(at.newInput, c.inputIndex[i])
		}
		d.undrawnElement(s, elem)
	}
}

// amongElements returns a test for the elements of an array of inputs. They are converted when it is first used.
func (d *differ) amongElements(set *shape.Shape, array resource.PropertyValue) func(cty.Value) bool {
	key := func(elem cty.Value) string { return values.Key(normalize.Blocks(set.Elem.Field, elem)) }
	keys := sync.OnceValue(func() map[string]bool {
		keys := map[string]bool{}
		for _, elem := range d.Encoder.Elements(set, marshal.Array(array)) {
			keys[key(elem)] = true
		}
		return keys
	})
	return func(elem cty.Value) bool { return keys()[key(elem)] }
}

// inPlace keeps the elements whose partner has the same index, and leaves null for the others.
func inPlace(elems []resource.PropertyValue, partners []int) resource.PropertyValue {
	kept := make([]resource.PropertyValue, len(elems))
	for i := range min(len(elems), len(partners)) {
		if partners[i] == i {
			kept[i] = elems[i]
		}
	}
	return resource.NewProperty(kept)
}

func unpaired(partners []int) (indexes []int) {
	for i, partner := range partners {
		if partner == match.None {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

func pick(elems []cty.Value, indexes []int) []cty.Value {
	picked := make([]cty.Value, len(indexes))
	for k, i := range indexes {
		picked[k] = elems[i]
	}
	return picked
}
