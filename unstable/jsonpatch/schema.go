package jsonpatch

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// Schema knows which properties of an object are write-only, read-only and required. It is safe for concurrent use.
type Schema struct {
	root property
}

// property is what a patch must know of one value. Its zero value is an ordinary property.
type property struct {
	members map[string]*property
	// elements describes those of an array or map.
	elements *property

	writeOnly, readOnly bool
	holdsWriteOnly      bool
	// computed says that the API keeps its own value when none is given.
	computed bool
	required bool
	// resend says that validation may ask for the property: it is required, if only under some condition.
	resend bool
}

var ordinary = &property{}

func (p *property) member(name string) *property {
	if member := p.members[name]; member != nil {
		return member
	}
	return p.element()
}

func (p *property) element() *property {
	if p.elements == nil {
		return ordinary
	}
	return p.elements
}

// FromField describes objects that use the Terraform names of a Trestle schema. A null field counts as absent, and a
// computed field that the desired object leaves out is kept.
func FromField(root *tfshim.Field) *Schema {
	return &Schema{root: *describe(root, map[*tfshim.Field]*property{})}
}

// describe keeps what it has seen, because the repeats of an unrolled recursive block share their fields.
func describe(field *tfshim.Field, seen map[*tfshim.Field]*property) *property {
	if field == nil {
		return ordinary
	}
	if p := seen[field]; p != nil {
		return p
	}
	p := &property{
		members:   map[string]*property{},
		writeOnly: field.WriteOnly,
		readOnly:  !field.IsConfigurable(),
		computed:  field.Computed,
		required:  field.Required && !field.HasDefault,
		resend:    field.Required,
	}
	seen[field] = p
	for name, member := range field.Fields {
		p.members[name] = describe(member, seen)
	}
	p.elements = describe(field.Elem, seen)
	for _, child := range append(slices.Collect(maps.Values(p.members)), p.elements) {
		p.holdsWriteOnly = p.holdsWriteOnly || child.writeOnly || child.holdsWriteOnly
	}
	return p
}

// dropNulls removes the null members that the schema names. Inside a map or free-form JSON, null is a value.
func (p *property) dropNulls(v value) {
	switch v := v.(type) {
	case object:
		for name, member := range v {
			if member == nil && p.members[name] != nil {
				delete(v, name)
			}
			p.member(name).dropNulls(member)
		}
	case []value:
		for _, element := range v {
			p.element().dropNulls(element)
		}
	}
}

// prepare removes from a desired value what must not be sent, and checks that it has what must be.
func (p *property) prepare(v value, path string) error {
	if p == ordinary {
		return nil
	}
	switch v := v.(type) {
	case object:
		for _, name := range slices.Sorted(maps.Keys(p.members)) {
			member := p.members[name]
			if v[name] == nil && member.writeOnly && member.required {
				return fmt.Errorf("%s/%s is required and write-only, so every update must give it", path, escaper.Replace(name))
			}
			if v[name] == nil || member.readOnly {
				delete(v, name)
			}
		}
		for _, name := range slices.Sorted(maps.Keys(v)) {
			step := "*" // A map's key may be secret.
			if p.members[name] != nil {
				step = escaper.Replace(name)
			}
			if err := p.member(name).prepare(v[name], path+"/"+step); err != nil {
				return err
			}
		}
	case []value:
		for i, element := range v {
			if err := p.element().prepare(element, path+"/"+strconv.Itoa(i)); err != nil {
				return err
			}
		}
	}
	return nil
}
