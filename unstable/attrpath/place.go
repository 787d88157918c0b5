package attrpath

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// place is a position under the schema.
type place struct {
	field *tfshim.Field
	// ty is the type that the enclosing value has here. It says whether sets are held as lists.
	ty cty.Type
	// secret says that keys below this place stay out of errors.
	secret bool

	parent *place
	// label is the step from the parent, as errors show it.
	label string
	depth int
}

const hiddenKey = "[...]"

var dynamic = &tfshim.Field{Kind: tfshim.Dynamic}

func newPlace(field *tfshim.Field, ty cty.Type) *place {
	if ty == cty.DynamicPseudoType {
		ty = field.Type()
	}
	return &place{field: field, ty: ty, secret: field.Sensitive || field.WriteOnly}
}

func (p *place) child(field *tfshim.Field, ty cty.Type, label string) *place {
	child := newPlace(field, ty)
	child.parent, child.label, child.depth = p, label, p.depth+1
	child.secret = child.secret || p.secret
	return child
}

// named is the place of an object's member, a map's element or a dynamic value's attribute.
func (p *place) named(name string) (*place, error) {
	ty := cty.DynamicPseudoType
	switch {
	case p.ty.IsMapType():
		ty = p.ty.ElementType()
	case p.ty.IsObjectType() && p.ty.HasAttribute(name):
		ty = p.ty.AttributeType(name)
	}
	label := hiddenKey
	if !p.secret {
		label = "[" + strconv.Quote(name) + "]"
	}
	switch p.field.Kind {
	case tfshim.Map:
		return p.child(p.field.Elem, ty, label), nil
	case tfshim.Dynamic:
		return p.child(dynamic, ty, label), nil
	}
	member := p.field.Fields[name]
	if member == nil {
		return nil, p.child(dynamic, ty, label).errorf("the schema has no such field")
	}
	return p.child(member, ty, "."+name), nil
}

// indexed is the place of an element of a list or tuple.
func (p *place) indexed(i int) (*place, error) {
	ty := cty.DynamicPseudoType
	switch {
	case p.ty.IsListType():
		ty = p.ty.ElementType()
	case p.ty.IsTupleType() && i < p.ty.Length():
		ty = p.ty.TupleElementType(i)
	}
	label := "[" + strconv.Itoa(i) + "]"
	switch {
	case p.field.Kind == tfshim.List:
		return p.child(p.field.Elem, ty, label), nil
	case p.field.Kind == tfshim.Dynamic:
		return p.child(dynamic, ty, label), nil
	case i < len(p.field.Items):
		return p.child(p.field.Items[i], ty, label), nil
	}
	return nil, p.child(dynamic, ty, label).errorf("the tuple has only %d elements", len(p.field.Items))
}

// element is the place of any element of a collection.
func (p *place) element() *place {
	field, ty := dynamic, cty.DynamicPseudoType
	if p.field.Elem != nil {
		field = p.field.Elem
	}
	if p.ty.IsCollectionType() {
		ty = p.ty.ElementType()
	}
	return p.child(field, ty, hiddenKey)
}

// absent is the value of a field that nobody set.
func (p *place) absent() (cty.Value, error) {
	switch {
	case !p.field.IsBlock(), p.field.Form == tfshim.Block && p.field.Kind == tfshim.Object:
		return cty.NullVal(p.ty), nil
	case p.field.Kind == tfshim.Dynamic:
		return cty.EmptyTupleVal, nil
	}
	empty, err := open(p, cty.NullVal(p.ty))
	if err != nil {
		return cty.NilVal, err
	}
	return empty.build()
}

func (p *place) errorf(format string, args ...any) error {
	path := ""
	for at := p; at != nil; at = at.parent {
		path = at.label + path
	}
	if path == "" {
		path = "the root"
	}
	return fmt.Errorf("%s: %w", strings.TrimPrefix(path, "."), fmt.Errorf(format, args...))
}

func (p *place) misfit(ty cty.Type) error {
	return p.errorf("the schema has %s, but the value is %s", kindNames[p.field.Kind], kindNames[kindOf(ty)])
}

var kindNames = map[tfshim.Kind]string{
	tfshim.String: "a string", tfshim.Number: "a number", tfshim.Bool: "a bool",
	tfshim.List: "a list", tfshim.Set: "a set", tfshim.Map: "a map",
	tfshim.Object: "an object", tfshim.Tuple: "a tuple", tfshim.Dynamic: "of no Terraform type",
}

func kindOf(ty cty.Type) tfshim.Kind {
	switch {
	case ty.IsListType():
		return tfshim.List
	case ty.IsSetType():
		return tfshim.Set
	case ty.IsMapType():
		return tfshim.Map
	case ty.IsObjectType():
		return tfshim.Object
	case ty.IsTupleType():
		return tfshim.Tuple
	case ty == cty.String:
		return tfshim.String
	case ty == cty.Number:
		return tfshim.Number
	case ty == cty.Bool:
		return tfshim.Bool
	}
	return tfshim.Dynamic
}

// accepts reports whether a value of that type can stand for the field, looking at the outermost level alone.
func accepts(field *tfshim.Field, ty cty.Type) bool {
	switch {
	case field.Kind == tfshim.Dynamic, ty == cty.DynamicPseudoType, field.Kind == kindOf(ty):
		return true
	case field.Kind == tfshim.Map:
		return ty.IsObjectType()
	case field.Kind == tfshim.Set && ty.IsListType():
		return true
	}
	return field.IsSequence() && ty.IsTupleType()
}
