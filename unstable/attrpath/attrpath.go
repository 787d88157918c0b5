// Package attrpath reads and writes a value at a path, under a schema. It never does nothing in silence: a path or a
// value that does not fit the schema is an error.
//
// As in cty, an element of a set is addressed by its value. Errors name the path, but never show a value, a set's
// element, or a key inside something sensitive, write-only or marked.
package attrpath

import (
	"errors"
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/terraform/values"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// ErrNotFound matches the error of a Get whose path names an element that the value does not have.
var ErrNotFound = errors.New("no such element")

// Get returns the value at path, with the marks of everything that encloses it.
//
// The members of a null object are null, and everything inside an unknown value is unknown. A missing map key, list
// index or set element, in a null collection too, is ErrNotFound.
func Get(root *tfshim.Field, v cty.Value, path cty.Path) (cty.Value, error) {
	at, err := start(root, v, path)
	if err != nil {
		return cty.NilVal, err
	}
	var missing error
	for _, step := range path {
		parent, err := open(at, v)
		if err != nil {
			return cty.NilVal, err
		}
		child, err := parent.find(step)
		if err != nil {
			return cty.NilVal, err
		}
		switch {
		case !v.IsKnown():
			child.value = cty.UnknownVal(child.ty)
		case !child.found:
			// The rest of the path must still fit the schema.
			if missing == nil {
				missing = child.errorf("%w", ErrNotFound)
			}
			child.value = cty.UnknownVal(child.ty)
		case v.IsNull():
			child.value = cty.NullVal(child.ty)
		}
		at, v = child.place, child.value.WithMarks(parent.marks)
	}
	if missing != nil {
		return cty.NilVal, missing
	}
	return v, nil
}

// Set returns a copy of v with leaf at path.
//
//   - Null parents, the root included, are created with null attributes and empty blocks. An unknown parent is an error.
//   - Any map key may be written.
//   - A list index overwrites an element or appends the next one. A later index is an error.
//   - A set element is replaced by the result of the write, which is added if the set had no such element.
//   - A dynamic value has no schema: its objects take new attributes and its tuples grow as lists do. A null of no
//     type becomes an object, or a tuple for the index 0.
//
// The leaf may give a list or set as a tuple, a set as a list, and a map as an object, and may leave out members of
// an object. Strings, numbers and bools are not converted. Marks are kept, and those inside a set move to the set.
// Where v holds the schema's sets as lists, so does the result. Required, MinItems and MaxItems are left to the
// provider's validation, so that a value can be built one write at a time.
func Set(root *tfshim.Field, v cty.Value, path cty.Path, leaf cty.Value) (cty.Value, error) {
	at, err := start(root, v, path)
	if err != nil {
		return cty.NilVal, err
	}
	return set(at, v, path, leaf)
}

func set(at *place, v cty.Value, path cty.Path, leaf cty.Value) (cty.Value, error) {
	if len(path) == 0 {
		return conform(at, leaf)
	}
	parent, err := open(at, v)
	if err != nil {
		return cty.NilVal, err
	}
	child, err := parent.find(path[0])
	if err != nil {
		return cty.NilVal, err
	}
	if !v.IsKnown() {
		return cty.NilVal, child.errorf("cannot write inside an unknown value")
	}
	if !child.found && child.index > len(parent.elements) {
		return cty.NilVal, child.errorf("the index is past the end; the next element is %d", len(parent.elements))
	}
	written, err := set(child.place, child.value, path[1:], leaf)
	if err != nil {
		return cty.NilVal, err
	}
	switch {
	case parent.members != nil:
		parent.members[child.name] = written
	case child.found:
		parent.elements[child.index] = written
	default:
		parent.elements = append(slices.Clip(parent.elements), written)
	}
	return parent.build()
}

func start(root *tfshim.Field, v cty.Value, path cty.Path) (*place, error) {
	switch {
	case root == nil:
		return nil, errors.New("no schema was given")
	case v.Type() == cty.NilType:
		return nil, errors.New("no value was given; start from a null one")
	case len(path) > values.MaxDepth:
		return nil, fmt.Errorf("the path has %d steps, past the nesting limit of %d", len(path), values.MaxDepth)
	}
	return newPlace(root, v.Type()), nil
}
