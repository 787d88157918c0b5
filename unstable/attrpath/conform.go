package attrpath

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/terraform/values"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// conform checks v against the schema, and returns it in the form that its place has.
func conform(at *place, v cty.Value) (cty.Value, error) {
	if v.Type() == cty.NilType {
		return cty.NilVal, at.errorf("no value was given")
	}
	bare, _ := v.Unmark()
	if at.field.Kind == tfshim.Dynamic || !bare.IsKnown() || bare.IsNull() || bare.Type().IsPrimitiveType() {
		return conformWhole(at, v)
	}
	c, err := open(at, v)
	if err != nil {
		return cty.NilVal, err
	}
	if at.depth >= values.MaxDepth && bare.LengthInt() > 0 {
		return cty.NilVal, at.tooDeep()
	}
	if c.kind == tfshim.Tuple && len(c.elements) != len(at.field.Items) {
		return cty.NilVal, at.errorf("the tuple has %d elements, not %d", len(at.field.Items), len(c.elements))
	}
	for _, name := range slices.Sorted(maps.Keys(c.members)) {
		child, err := c.named(name)
		if err != nil {
			return cty.NilVal, err
		}
		if c.members[name], err = conform(child, c.members[name]); err != nil {
			return cty.NilVal, err
		}
	}
	for i, element := range c.elements {
		child, err := c.position(i)
		if err != nil {
			return cty.NilVal, err
		}
		if c.elements[i], err = conform(child, element); err != nil {
			return cty.NilVal, err
		}
	}
	return c.build()
}

// conformWhole is conform for a value that is not taken apart: a dynamic, null, unknown or primitive one.
func conformWhole(at *place, v cty.Value) (cty.Value, error) {
	bare, marks := v.Unmark()
	here := *at
	here.secret = here.secret || v.ContainsMarked()
	if err := checkType(&here, v.Type()); err != nil {
		return cty.NilVal, err
	}
	switch {
	case at.field.Kind == tfshim.Dynamic:
		return v, nil
	case bare.IsNull():
		return cty.NullVal(at.ty).WithMarks(marks), nil
	case !bare.IsKnown() && !bare.Type().Equals(at.ty):
		return cty.UnknownVal(at.ty).WithMarks(marks), nil
	case bare.IsKnown() && at.field.Integer && bare.Type() == cty.Number && !bare.AsBigFloat().IsInt():
		return cty.NilVal, at.errorf("the schema has a whole number, but the value is not one")
	}
	return v, nil
}

// checkType reports whether values of a type would fit the schema and the nesting limit.
func checkType(at *place, ty cty.Type) error {
	switch {
	case at.depth > values.MaxDepth:
		return at.tooDeep()
	case !accepts(at.field, ty), ty.IsCapsuleType():
		return at.misfit(ty)
	case ty.IsCollectionType():
		return checkType(at.element(), ty.ElementType())
	case ty.IsObjectType():
		for name, memberType := range ty.AttributeTypes() {
			member, err := at.named(name)
			if err != nil {
				return err
			}
			if err := checkType(member, memberType); err != nil {
				return err
			}
		}
	case ty.IsTupleType():
		for i, itemType := range ty.TupleElementTypes() {
			item, err := at.position(i)
			if err != nil {
				return err
			}
			if err := checkType(item, itemType); err != nil {
				return err
			}
		}
	}
	return nil
}

// conformKey is conform for the value that addresses a set's element.
func conformKey(element *place, key cty.Value) (cty.Value, error) {
	if !accepts(element.field, key.Type()) {
		return cty.NilVal, element.errorf("a set's element is addressed by its value, which is %s here, not %s",
			kindNames[element.field.Kind], kindNames[kindOf(key.Type())])
	}
	hidden := *element
	hidden.secret = true
	return conform(&hidden, key)
}

// position is the place of the i-th element of a list, set or tuple.
func (p *place) position(i int) (*place, error) {
	if p.field.Kind == tfshim.Set {
		return p.element(), nil
	}
	return p.indexed(i)
}

func (p *place) tooDeep() error {
	return p.errorf("the value is nested past the limit of %d levels", values.MaxDepth)
}
