package inputs

import (
	"cmp"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/values"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// choice is one decision of an import: whether an optional field is written wherever it has a certain value. The path
// is a chooser's, so a decision holds for all the elements of a collection, and they never need to be paired.
type choice struct{ path, value string }

// The values of a choice that are not a values.Key.
const (
	zeroValue = "zero"
	// someFields stands for any block or object, since each field in it is a choice of its own.
	someFields = "fields"
)

func (c choice) isZero() bool { return c.value == zeroValue }

func choiceAt(path string, field *shape.Shape, v cty.Value) choice {
	switch {
	case values.IsZero(v) || isFiller(field, v):
		return choice{path, zeroValue}
	case holdsFields(field):
		return choice{path, someFields}
	}
	return choice{path, values.Key(v)}
}

// isFiller reports whether a value is a block that a read has put in for lack of a real one: it holds nothing, not even
// what it requires.
func isFiller(field *shape.Shape, v cty.Value) bool {
	if field.IsSequence() && values.Present(v) && v.LengthInt() == 1 {
		return isFiller(field.Elem, v.AsValueSlice()[0])
	}
	lacksRequired := false
	for i, member := range field.Members {
		value := values.Member(field, v, i)
		if !values.IsZero(value) {
			return false
		}
		lacksRequired = lacksRequired || member.Required && (value.IsNull() || value.RawEquals(cty.StringVal("")))
	}
	return lacksRequired
}

// isHollow reports whether a value has nothing but zeros in it, at any depth.
func isHollow(v cty.Value) bool {
	hasValue := func(part cty.Value) bool { return !isHollow(part) }
	return values.IsZero(v) || v.IsKnown() && v.CanIterateElements() && !slices.ContainsFunc(v.AsValueSlice(), hasValue)
}

// holdsFields reports whether a field is an object, or a collection of objects.
func holdsFields(field *shape.Shape) bool {
	return field.Kind == tfshim.Object || field.Elem != nil && holdsFields(field.Elem)
}

// isAllSecret reports whether everything that a field can hold is secret.
func isAllSecret(field *shape.Shape) bool {
	isPlain := func(member *shape.Shape) bool { return !isAllSecret(member) }
	return field.Secret || field.Elem != nil && isAllSecret(field.Elem) || len(field.Members) > 0 && !slices.ContainsFunc(field.Members, isPlain)
}

// choices holds the known values of an object's optional fields.
type choices map[choice]occurrences

type occurrences struct {
	field *shape.Shape
	count int
}

func choicesOf(root *shape.Shape, object cty.Value) choices {
	all := choices{}
	inputFor(root, object, func(path string, field *shape.Shape, v cty.Value) bool {
		if v.IsKnown() {
			c := choiceAt(path, field, v)
			all[c] = occurrences{field, all[c].count + 1}
		}
		return true
	})
	return all
}

func (all choices) has(c choice) bool { return all[c].count > 0 }

// where returns, in order, the choices that pass a test.
func (all choices) where(test func(choice, *shape.Shape) bool) (passed []choice) {
	for c, found := range all {
		if test(c, found.field) {
			passed = append(passed, c)
		}
	}
	slices.SortFunc(passed, func(a, b choice) int { return cmp.Or(cmp.Compare(a.path, b.path), cmp.Compare(a.value, b.value)) })
	return passed
}

// pathsOf returns the paths at which some value is written.
func (all choices) pathsOf(written map[choice]bool) map[string]bool {
	paths := map[string]bool{}
	for c := range all {
		paths[c.path] = paths[c.path] || written[c]
	}
	return paths
}

func (all choices) nonZeroPaths() map[string]bool {
	paths := map[string]bool{}
	for c := range all {
		paths[c.path] = paths[c.path] || !c.isZero()
	}
	return paths
}
