package attrpath

import (
	"maps"
	"math"
	"math/big"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/terraform/values"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// container is a value taken apart, so that one child can be read or replaced.
type container struct {
	*place
	// kind is the schema's, or the value's own under a dynamic field.
	kind  tfshim.Kind
	marks cty.ValueMarks

	// members is not nil for an object or map. Other kinds use elements.
	members  map[string]cty.Value
	elements []cty.Value
}

// entry is what one step addresses in a container.
type entry struct {
	*place
	name  string
	index int
	found bool
	// value is where a write starts from when the entry was not found.
	value cty.Value
}

// open takes v apart. A null or unknown value has no children.
func open(at *place, v cty.Value) (*container, error) {
	v, marks := v.Unmark()
	if !accepts(at.field, v.Type()) {
		return nil, at.misfit(v.Type())
	}
	here := *at
	here.secret = here.secret || len(marks) > 0
	c := &container{place: &here, kind: at.field.Kind, marks: marks}
	if c.kind == tfshim.Dynamic {
		c.kind = kindOf(at.ty)
	}
	filled := v.IsKnown() && !v.IsNull()
	switch c.kind {
	case tfshim.Object, tfshim.Map:
		c.members = map[string]cty.Value{}
		if filled {
			maps.Copy(c.members, v.AsValueMap())
		}
	case tfshim.List, tfshim.Set, tfshim.Tuple:
		if filled {
			c.elements = v.AsValueSlice()
		}
	}
	if c.kind == tfshim.Tuple && v.IsNull() && at.ty.IsTupleType() {
		for _, ty := range at.ty.TupleElementTypes() {
			c.elements = append(c.elements, cty.NullVal(ty))
		}
	}
	if c.kind == tfshim.Object && v.IsNull() && at.ty.IsObjectType() && at.field.Kind == tfshim.Dynamic {
		for name, ty := range at.ty.AttributeTypes() {
			c.members[name] = cty.NullVal(ty)
		}
	}
	return c, nil
}

func (c *container) find(step cty.PathStep) (entry, error) {
	key, err := c.keyOf(step)
	if err != nil {
		return entry{}, err
	}
	if c.kind == tfshim.Dynamic {
		c.kind = tfshim.Tuple
		if key.Type() == cty.String {
			c.kind, c.members = tfshim.Object, map[string]cty.Value{}
		}
	}
	switch c.kind {
	case tfshim.Object, tfshim.Map:
		return c.findName(key)
	case tfshim.List, tfshim.Tuple:
		return c.findIndex(key)
	case tfshim.Set:
		return c.findElement(key)
	}
	return entry{}, c.errorf("the path goes on, but %s has no parts", kindNames[c.kind])
}

// keyOf returns a step's key. A secret key makes the whole container secret, since cty cannot mark a key.
func (c *container) keyOf(step cty.PathStep) (cty.Value, error) {
	switch step := step.(type) {
	case cty.GetAttrStep:
		if c.kind == tfshim.Set {
			return cty.NilVal, c.errorf("a set has no attributes; address an element by its value")
		}
		return cty.StringVal(step.Name), nil
	case cty.IndexStep:
		if step.Key.Type() == cty.NilType || !step.Key.IsKnown() {
			break
		}
		key, marks := step.Key.UnmarkDeep()
		c.addMarks(marks)
		return key, nil
	}
	return cty.NilVal, c.errorf("the path's next step is missing or unknown")
}

func (c *container) addMarks(marks cty.ValueMarks) {
	if len(marks) > 0 {
		c.marks, c.secret = cty.NewValueMarks(c.marks, marks), true
	}
}

func (c *container) findName(key cty.Value) (e entry, err error) {
	if key.Type() != cty.String || key.IsNull() {
		return e, c.errorf("the key of %s must be a string", kindNames[c.kind])
	}
	e.name = key.AsString()
	if e.place, err = c.named(e.name); err != nil {
		return e, err
	}
	if e.value, e.found = c.members[e.name]; !e.found {
		e.value, e.found = cty.NullVal(e.ty), c.field.Kind == tfshim.Object
	}
	return e, nil
}

func (c *container) findIndex(key cty.Value) (e entry, err error) {
	if e.index, err = c.indexOf(key); err != nil {
		return e, err
	}
	if e.place, err = c.indexed(e.index); err != nil {
		return e, err
	}
	e.value = cty.NullVal(e.ty)
	if e.found = e.index < len(c.elements); e.found {
		e.value = c.elements[e.index]
	}
	return e, nil
}

func (p *place) indexOf(key cty.Value) (int, error) {
	if key.Type() == cty.Number && !key.IsNull() {
		if i, accuracy := key.AsBigFloat().Int64(); accuracy == big.Exact && i >= 0 && i <= math.MaxInt32 {
			return int(i), nil
		}
	}
	return 0, p.errorf("an index must be a whole number from 0 to %d", math.MaxInt32)
}

func (c *container) findElement(key cty.Value) (e entry, err error) {
	e.place = c.element()
	if e.value, err = conformKey(e.place, key); err != nil {
		return e, err
	}
	e.index = slices.IndexFunc(c.elements, func(element cty.Value) bool {
		element, _ = element.UnmarkDeep()
		return values.Equal(element, e.value)
	})
	if e.found = e.index >= 0; e.found {
		e.value = c.elements[e.index]
	}
	return e, nil
}

// build puts the container together again, in the form that its place has.
func (c *container) build() (cty.Value, error) {
	var v cty.Value
	switch {
	case c.kind == tfshim.Object:
		if err := c.addAbsentMembers(); err != nil {
			return cty.NilVal, err
		}
		v = cty.ObjectVal(c.members)
	// Terraform holds a map or list of blocks with dynamic attributes as an object or tuple.
	case c.kind == tfshim.Map && c.ty.IsObjectType():
		v = cty.ObjectVal(c.members)
	case c.kind == tfshim.Tuple, c.kind == tfshim.List && c.ty.IsTupleType():
		v = cty.TupleVal(c.elements)
	case c.kind == tfshim.Map && len(c.members) == 0:
		v = cty.MapValEmpty(c.element().ty)
	case c.kind == tfshim.Map && cty.CanMapVal(c.members):
		v = cty.MapVal(c.members)
	case c.kind == tfshim.Map, !cty.CanListVal(c.elements):
		return cty.NilVal, c.errorf("the elements of %s must all have one type", kindNames[c.kind])
	case c.kind == tfshim.Set:
		v = c.buildSet()
	case len(c.elements) == 0:
		v = cty.ListValEmpty(c.element().ty)
	default:
		v = cty.ListVal(c.elements)
	}
	return v.WithMarks(c.marks), nil
}

func (c *container) addAbsentMembers() error {
	for name := range c.field.Fields {
		if _, present := c.members[name]; present {
			continue
		}
		member, err := c.named(name)
		if err != nil {
			return err
		}
		if c.members[name], err = member.absent(); err != nil {
			return err
		}
	}
	return nil
}

func (c *container) buildSet() cty.Value {
	for i, element := range c.elements {
		var marks cty.ValueMarks
		c.elements[i], marks = element.UnmarkDeep()
		c.addMarks(marks)
	}
	switch {
	case c.ty.IsListType():
		return values.Set(c.ty.ElementType(), c.elements)
	case len(c.elements) == 0:
		return cty.SetValEmpty(c.element().ty)
	}
	return cty.SetVal(c.elements)
}
