package program

import (
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// term is a Terraform value, as far as it is known before the program runs. Its objects have Terraform's names, and
// its lists of one are still lists: the Pulumi form depends on where the value is used, and fit decides it there.
type term struct {
	kind termKind
	// value is a constant's. It is a string, a number, a bool or null.
	value cty.Value
	// items holds the elements of a list or the members of an object, and keys the names of those members.
	items []term
	keys  []string
	// isSet marks a list whose elements are their own keys in a loop.
	isSet bool
	// mayBeEmpty marks a list of one that stands for a provider's optional block.
	mayBeEmpty bool

	// code gives a computed value. A constant has code if the program has a name for it.
	code Expr
	// shape describes a computed value that comes from a provider, and so is in Pulumi's form already.
	shape *shape.Shape
	// typ describes any other computed value. The terms for one setting share it, so that its first use can decide it.
	typ *valueType
	// isResource says that the code names a resource.
	isResource bool
	// ofInstances says that a list is made from the instances of a resource that is declared in a loop.
	ofInstances bool
	// loop is set on a computed collection that a loop makes, so that its body can still be fitted to its use.
	loop *loop
}

// loop is a for expression, less its body's code.
type loop struct {
	// before and after are the code around the body.
	before, after Expr
	body          term
}

type termKind uint8

const (
	constantTerm termKind = iota
	listTerm
	objectTerm
	computedTerm
)

// valueType is a Terraform type, with the distinction between numbers that Pulumi's languages make.
type valueType struct {
	cty.Type
	integer bool
	// open says that the value is a setting, whose type may still be narrowed.
	open bool
}

var null = term{value: cty.NullVal(cty.DynamicPseudoType)}

func computed(code Expr, t cty.Type) term {
	return term{kind: computedTerm, code: code, typ: &valueType{Type: t}}
}

func computedInteger(code Expr) term {
	return term{kind: computedTerm, code: code, typ: &valueType{Type: cty.Number, integer: true}}
}

// fromProvider returns the term for code that has a shape's Pulumi form. A flattened list becomes a list again.
func fromProvider(code Expr, s *shape.Shape) term {
	if s.Flat {
		return term{kind: listTerm, items: []term{fromProvider(code, s.Elem)}, mayBeEmpty: !s.Required}
	}
	return term{kind: computedTerm, code: code, shape: s}
}

func listOf(items ...term) term { return term{kind: listTerm, items: items} }

// fromValue returns the term for a known value.
func fromValue(value cty.Value) term {
	t := value.Type()
	if value.IsNull() || t.IsPrimitiveType() {
		return term{value: value}
	}
	result := term{kind: listTerm, isSet: t.IsSetType()}
	if t.IsObjectType() || t.IsMapType() {
		result.kind = objectTerm
	}
	for key, element := range value.Elements() {
		if result.kind == objectTerm {
			result.keys = append(result.keys, key.AsString())
		}
		result.items = append(result.items, fromValue(element))
	}
	return result
}

// known returns the term's value, if no part of it is computed.
func (t term) known() (cty.Value, bool) {
	if t.kind == constantTerm || t.kind == computedTerm {
		return t.value, t.kind == constantTerm
	}
	items := make([]cty.Value, len(t.items))
	for i, item := range t.items {
		var ok bool
		if items[i], ok = item.known(); !ok {
			return cty.NilVal, false
		}
	}
	if t.kind == listTerm {
		return cty.TupleVal(items), true
	}
	members := make(map[string]cty.Value, len(items))
	for i, key := range t.keys {
		members[key] = items[i]
	}
	return cty.ObjectVal(members), true
}

// knownAs returns a constant that is not null as a primitive type.
func (t term) knownAs(want cty.Type) (cty.Value, bool) {
	if t.kind != constantTerm || t.value.IsNull() {
		return cty.NilVal, false
	}
	value, err := convert.Convert(t.value, want)
	return value, err == nil
}

func (t term) isNull() bool { return t.kind == constantTerm && t.value.IsNull() }

// size counts the parts of a term, and stops early once it is past maxTermSize.
func (t term) size() int {
	size := 1 + len(t.code)/64
	if t.kind == constantTerm && t.value.Type() == cty.String && !t.value.IsNull() {
		size += len(t.value.AsString()) / 64
	}
	for _, item := range t.items {
		if size += item.size(); size > maxTermSize {
			break
		}
	}
	return size
}

// set gives an object a member, in place of any of that name.
func (t *term) set(key string, value term) {
	if i := slices.Index(t.keys, key); i >= 0 {
		t.items[i] = value
		return
	}
	t.keys, t.items = append(t.keys, key), append(t.items, value)
}

// member returns a member of an object whose members are known.
func (t term) member(key string) (term, bool) {
	if i := slices.Index(t.keys, key); i >= 0 {
		return t.items[i], true
	}
	return null, false
}

// valueType returns the type of a constant or a computed value, as a Pulumi program sees it.
func (t term) valueType() valueType {
	switch {
	case t.kind == constantTerm:
		isNumber := t.value.Type() == cty.Number && !t.value.IsNull()
		return valueType{Type: t.value.Type(), integer: isNumber && t.value.AsBigFloat().IsInt()}
	case t.shape != nil:
		return pulumiType(t.shape)
	case t.typ != nil:
		return *t.typ
	}
	return valueType{Type: cty.DynamicPseudoType}
}

// pulumiType returns a field's type, with any override that makes it another primitive.
func pulumiType(s *shape.Shape) valueType {
	switch s.Info.Type {
	case "string":
		return valueType{Type: cty.String}
	case "boolean":
		return valueType{Type: cty.Bool}
	case "number", "integer":
		return valueType{Type: cty.Number, integer: s.Info.Type == "integer"}
	}
	return valueType{Type: s.Type, integer: s.Integer || (s.Elem != nil && s.Elem.Integer)}
}

// expect tells a setting of no declared type what its use demands.
func (t term) expect(want valueType) {
	if t.typ == nil || !t.typ.open {
		return
	}
	if t.typ.Type == cty.DynamicPseudoType {
		t.typ.Type = want.Type
	}
	t.typ.integer = t.typ.integer || want.integer
}

// index returns the element or member that a key selects.
func (t term) index(key term) (term, error) {
	name, hasName := key.knownAs(cty.String)
	switch {
	case t.kind == objectTerm && hasName:
		if member, found := t.member(name.AsString()); found {
			return member, nil
		}
	case t.kind == listTerm && hasName:
		if number, ok := key.knownAs(cty.Number); ok {
			if i, _ := number.AsBigFloat().Int64(); 0 <= i && i < int64(len(t.items)) {
				return t.items[i], nil
			}
		}
	case t.kind == computedTerm:
		return t.indexComputed(key)
	case !hasName:
		return null, &Refusal{Reason: "it picks from a literal by a computed key"}
	}
	return null, noSuchKey(key)
}

func (t term) indexComputed(key term) (term, error) {
	name, hasName := key.knownAs(cty.String)
	typ := t.valueType()
	switch {
	case t.shape != nil && t.shape.Kind == tfshim.Object && hasName:
		if member := t.shape.TerraformMember(name.AsString()); member != nil && !member.Hidden {
			return fromProvider(t.code+"."+Expr(member.Name), member), nil
		}
	case t.shape != nil && t.shape.Kind == tfshim.Tuple && hasName:
		if member := t.shape.TerraformMember("t" + name.AsString()); member != nil {
			return fromProvider(t.code+"."+Expr(member.Name), member), nil
		}
	case typ.IsObjectType() && hasName && typ.HasAttribute(name.AsString()) && isPlainKey(name.AsString()):
		return computed(t.code+"."+Expr(name.AsString()), typ.AttributeType(name.AsString())), nil
	case typ.IsCollectionType():
		keyType := valueType{Type: cty.Number, integer: true}
		if typ.IsMapType() {
			keyType = valueType{Type: cty.String}
		}
		code, err := primitive(key, keyType)
		if err != nil {
			return null, noSuchKey(key)
		}
		return t.element(t.code + "[" + code + "]"), nil
	}
	return null, noSuchKey(key)
}

// element returns the term for code that gives an element of a computed collection.
func (t term) element(code Expr) term {
	if t.shape != nil {
		element := fromProvider(code, t.shape.Elem)
		element.isResource = t.isResource
		return element
	}
	return term{kind: computedTerm, code: code, typ: &valueType{Type: t.typ.ElementType(), integer: t.typ.integer}}
}

// collectionOf returns the term for code that gives a list or a map of values like an element.
func collectionOf(code Expr, kind tfshim.Kind, element term) term {
	elementType := element.valueType()
	typ := cty.List(elementType.Type)
	if kind == tfshim.Map {
		typ = cty.Map(elementType.Type)
	}
	if element.shape == nil {
		return term{kind: computedTerm, code: code, typ: &valueType{Type: typ, integer: elementType.integer}}
	}
	collection := &shape.Shape{Field: &tfshim.Field{Kind: kind}, Info: noOverride, Elem: element.shape, Type: typ}
	return term{kind: computedTerm, code: code, shape: collection, isResource: element.isResource}
}

func noSuchKey(key term) error {
	detail := string(key.code)
	if name, ok := key.knownAs(cty.String); ok {
		detail = fmt.Sprintf("%q", name.AsString())
	}
	return &Refusal{Reason: "it reads an attribute or an element that does not exist", Detail: detail}
}
