package diff

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/values"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

func (at place) change(s *shape.Shape, kind Kind) Change {
	return Change{
		Path: at.path, Kind: kind, InOldInputs: at.inOldInputs,
		field: s, prior: at.prior, planned: at.planned, unwritten: marshal.Bare(at.newInput).IsNull(),
	}
}

// whole reports the value at a place as one change.
func (d *differ) whole(s *shape.Shape, at place) {
	c := at.change(s, Update)
	switch {
	case !c.unwritten && (values.IsEmpty(at.prior) || at.inOldInputs && at.oldInput.IsNull()):
		c.Kind = Add
	case c.unwritten && !at.prior.IsNull() && (values.IsEmpty(at.planned) || d.Legacy && !s.HasDefault && values.IsZero(at.planned)):
		c.Kind = Delete
	}
	leftToProvider := c.unwritten && s.Computed
	// A successor starts without the values that the provider gave the old object, and drift in those is no drift.
	neverWritten := marshal.Bare(at.oldInput).IsNull() && (d.Refresh || len(d.Replacing) > 0 && values.IsZero(at.planned))
	c.minor = leftToProvider && (!at.planned.IsKnown() || neverWritten) || d.Legacy && values.IsZero(at.prior) && values.IsZero(at.planned)
	d.add(c, at)
}

// element reports a whole element of a collection.
func (d *differ) element(collection *shape.Shape, at place, kind Kind) {
	switch kind {
	case Add:
		at.prior = cty.NullVal(collection.Elem.Type)
	case Delete:
		at.planned = cty.NullVal(collection.Elem.Type)
	}
	c := at.change(collection.Elem, kind)
	c.Replace, c.forceNew = at.replacing != nil, collection.Has(shape.ForceNews)
	d.add(c, at)
}

// add keeps a change, for the CLI to draw if it would draw it truly, and else for the note.
func (d *differ) add(c Change, at place) {
	c.forceNew = c.forceNew || c.field.Has(shape.ForceNews)
	if !d.Refresh && !d.drawsTruly(c, at) {
		c.noted, c.Undrawn = true, true
		// For a property that is in neither the old inputs nor the new, the CLI draws nothing but lists the name.
		if len(c.Path) == 1 && at.oldInput.IsNull() && at.newInput.IsNull() {
			c.Kind, c.InOldInputs, c.Undrawn = Update, true, false
		}
	}
	d.changes = append(d.changes, c)
}

// drawsTruly reports whether what the CLI draws for a change is in the plan.
//
// It draws a value that it cannot find as unknown, and an update with no new value as a removal. It compares two
// objects or arrays itself, member by member and index by index, so that a default inside would look removed, and the
// elements of a set would be paired by their places.
func (d *differ) drawsTruly(c Change, at place) bool {
	old, input := at.drawnOld(), at.newInput
	switch {
	case c.Kind == Add:
		return !c.unwritten || at.planned.IsNull()
	case c.Kind == Delete:
		return !old.IsNull() || at.prior.IsNull()
	case c.field.WriteOnly:
		return true
	case c.unwritten || !old.IsSecret() && !input.IsComputed() && old.DeepEquals(input):
		return false
	case !hasParts(old) || !hasParts(input) || c.field.Kind == tfshim.Dynamic:
		return true
	}
	written, _ := d.Encoder.Value(c.field, input)
	if values.IsEmpty(written) {
		return values.IsEmpty(at.planned)
	}
	return isOrderedData(c.field) && values.Equal(written, at.planned)
}

// isOrderedData reports whether a field is a primitive, or lists, maps and tuples of them.
func isOrderedData(s *shape.Shape) bool {
	switch s.Kind {
	case tfshim.Set, tfshim.Object:
		return false
	case tfshim.List, tfshim.Map:
		return isOrderedData(s.Elem)
	}
	return !s.Has(shape.Sets)
}
