package program

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

var noOverride = &info.Schema{}

// fit returns the code that gives a field a value, in the field's Pulumi form.
func fit(t term, s *shape.Shape) (Expr, error) {
	want := pulumiType(s)
	switch {
	case t.isNull():
		return "null", nil
	case s.Info.Asset != nil:
		return fitAsset(t, s.Info.Asset)
	case want.IsPrimitiveType():
		return primitive(t, want)
	case s.Kind == tfshim.Dynamic:
		return data(t)
	case s.Kind == tfshim.Object || s.Kind == tfshim.Tuple:
		members, err := fitMembers(t, s)
		return Object(members), err
	case t.kind == computedTerm:
		return fitComputedCollection(t, s)
	case t.kind == constantTerm || (t.kind == objectTerm) != (s.Kind == tfshim.Map):
		return "", mismatch(t, s.Type)
	case s.Flat && len(t.items) > 1:
		return "", &Refusal{Reason: "it repeats a block that may appear once"}
	}
	items := make([]Expr, len(t.items))
	for i, item := range t.items {
		var err error
		if items[i], err = fitRequired(item, s.Elem); err != nil {
			return "", err
		}
	}
	if s.Flat {
		return append(items, "null")[0], nil
	}
	return t.literalOf(items), nil
}

// isRequired reports whether the package's schema demands an input.
func isRequired(member *shape.Shape) bool {
	if optional := member.Info.MarkAsOptional; optional != nil {
		return !*optional && member.IsInput()
	}
	return member.Required && !member.Computed && !member.HasDefault && member.Info.Default == nil
}

// fitRequired is fit for a place that needs a value. TypeScript rejects an optional output there, unless it is in a template.
func fitRequired(t term, s *shape.Shape) (Expr, error) {
	code, err := fit(t, s)
	if err != nil || code != t.code || !t.isOptionalOutput() {
		return code, err
	}
	if pulumiType(s).Type != cty.String {
		return "", &Refusal{Reason: "it gives an optional output to a required input", Detail: t.shape.TerraformName}
	}
	return asTemplate(code), nil
}

func (t term) isOptionalOutput() bool {
	s := t.shape
	return s != nil && s.TerraformName != "" && !s.Required && !s.Computed && s.Info.Default == nil
}

// asTemplate starts with an empty text, because one interpolation alone would give the value itself.
func asTemplate(code Expr) Expr { return `"${""}${` + code + `}"` }

// fractionEnd ends only a template that makes a text of a number which need not be whole. No literal can hold it.
const fractionEnd = `${""}"`

// literalOf writes a list or an object, given the code of its items.
func (t term) literalOf(items []Expr) Expr {
	if t.kind == listTerm {
		return List(items)
	}
	properties := make([]Property, len(items))
	for i, item := range items {
		properties[i] = Property{t.keys[i], item}
	}
	return Object(properties)
}

// fitMembers renames and fits the members of an object, or the items of a tuple.
func fitMembers(t term, s *shape.Shape) ([]Property, error) {
	t, err := spreadMembers(t, s)
	if err != nil {
		return nil, err
	}
	var properties []Property
	for i, name := range t.keys {
		member := s.TerraformMember(name)
		switch {
		case t.items[i].isNull() && member != nil:
			continue
		case member == nil || member.Hidden || !member.IsInput() || member.Implied:
			return nil, unknownArgument(name)
		}
		fitMember := fit
		if isRequired(member) {
			fitMember = fitRequired
		}
		code, err := fitMember(t.items[i], member)
		if err != nil {
			return nil, within(name, err)
		}
		if code != "null" {
			properties = append(properties, Property{string(member.Name), code})
		}
	}
	return properties, nil
}

// spreadMembers returns an object whose members are terms of their own.
func spreadMembers(t term, s *shape.Shape) (term, error) {
	object := term{kind: objectTerm}
	switch typ := t.valueType(); {
	case t.kind == objectTerm:
		return t, nil
	case t.kind == listTerm && s.Kind == tfshim.Tuple:
		for i, item := range t.items {
			object.set(fmt.Sprintf("t%d", i), item)
		}
	case t.kind == computedTerm && typ.IsObjectType():
		for _, name := range slices.Sorted(maps.Keys(typ.AttributeTypes())) {
			member, err := t.index(fromValue(cty.StringVal(name)))
			if err != nil {
				return null, err
			}
			object.set(name, member)
		}
	default:
		return null, mismatch(t, s.Type)
	}
	return object, nil
}

// fitComputedCollection passes a collection on whole if its elements need no change, and otherwise loops over it.
func fitComputedCollection(t term, s *shape.Shape) (Expr, error) {
	if s.Elem.IsPrimitive() {
		t.expect(pulumiType(s))
	}
	typ := t.valueType()
	if !typ.IsCollectionType() || typ.IsMapType() != (s.Kind == tfshim.Map) {
		return "", mismatch(t, s.Type)
	}
	if t.loop != nil {
		body, err := fitRequired(t.loop.body, s.Elem)
		code := t.loop.before + body + t.loop.after
		if s.Flat {
			code = Call("singleOrNone", code)
		}
		return code, err
	}
	if s.Flat {
		return fit(t.element(t.code+"[0]"), s.Elem)
	}
	item := Expr(fmt.Sprintf("item%d", strings.Count(string(t.code), "item")))
	body, err := fit(t.element(item), s.Elem)
	switch {
	case err != nil || body == item:
		return t.code, err
	case s.Kind == tfshim.Map:
		return "{for key, " + item + " in " + t.code + " : key => " + body + "}", nil
	}
	return "[for " + item + " in " + t.code + " : " + body + "]", nil
}

func fitAsset(t term, asset *info.AssetTranslation) (Expr, error) {
	function, found := map[info.AssetTranslationKind]string{
		info.FileAsset: "fileAsset", info.BytesAsset: "stringAsset", info.FileArchive: "fileArchive",
	}[asset.Kind]
	if !found {
		return "", &Refusal{Reason: "it gives an archive as text"}
	}
	code, err := primitive(t, valueType{Type: cty.String})
	return Call(function, code), err
}

// primitive makes the conversions between strings, numbers and bools that Terraform makes without being asked.
func primitive(t term, want valueType) (Expr, error) {
	if value, ok := t.knownAs(want.Type); ok {
		if want.integer && !value.AsBigFloat().IsInt() {
			return "", mismatch(t, want.Type)
		}
		if t.code != "" && t.value.Type() == cty.String && want.Type == cty.String {
			return t.code, nil
		}
		return literal(value), nil
	}
	t.expect(want)
	switch have := t.valueType(); {
	case t.kind != computedTerm:
	case have.Type == want.Type && (have.integer || !want.integer):
		return t.code, nil
	case have.Type == cty.Number && want.Type == cty.String && have.integer:
		return asTemplate(t.code), nil
	case have.Type == cty.Number && want.Type == cty.String:
		return `"${` + t.code + "}" + fractionEnd, nil
	}
	return "", mismatch(t, want.Type)
}

// data writes a value whose keys reach the provider as they are. An object of a provider's cannot be part of it,
// since a program has that under Pulumi's names.
func data(t term) (Expr, error) {
	if t.shape != nil {
		for s := t.shape; s != nil; s = s.Elem {
			if s.Members != nil || s.Flat {
				return "", &Refusal{Reason: "it passes on a whole block, whose names differ in Pulumi"}
			}
		}
	}
	return write(t, data)
}

// plain writes a value that only the program sees.
func plain(t term) (Expr, error) { return write(t, plain) }

func write(t term, writeItem func(term) (Expr, error)) (Expr, error) {
	switch {
	case t.loop != nil:
		body, err := writeItem(t.loop.body)
		return t.loop.before + body + t.loop.after, err
	case t.code != "":
		return t.code, nil
	case t.kind == constantTerm:
		return literal(t.value), nil
	}
	items := make([]Expr, len(t.items))
	for i, item := range t.items {
		var err error
		if items[i], err = writeItem(item); err != nil {
			return "", err
		}
	}
	return t.literalOf(items), nil
}

func unknownArgument(name string) error {
	return &Refusal{Reason: "it sets an argument that does not exist", Detail: name}
}

func mismatch(t term, want cty.Type) error {
	have := map[termKind]string{listTerm: "list", objectTerm: "object"}[t.kind]
	if have == "" {
		have = t.valueType().FriendlyName()
	}
	return &Refusal{Reason: "it gives a value of the wrong type", Detail: have + " for " + want.FriendlyName()}
}

// within adds the name of the enclosing block or argument to a Refusal.
func within(name string, err error) error {
	if refused, ok := errors.AsType[*Refusal](err); ok {
		return &Refusal{Reason: refused.Reason, Detail: strings.TrimSuffix(name+": "+refused.Detail, ": ")}
	}
	return err
}
