// Package walk names and visits the places in a schema, as Pulumi's bridge spells it.
package walk

import (
	"fmt"
	"slices"
	"strings"

	"github.com/trestle-iac/trestle/pkg/compat/shim"
)

// SchemaPath leads to a place in a schema.
type SchemaPath []SchemaPathStep

// SchemaPathStep is a GetAttrStep or an ElementStep.
type SchemaPathStep interface{ text() string }

// GetAttrStep leads to the member of an object that has a Terraform name.
type GetAttrStep struct{ Name string }

// ElementStep leads to the elements of a list, set or map.
type ElementStep struct{}

func (s GetAttrStep) text() string { return s.Name }
func (ElementStep) text() string   { return "$" }

// NewSchemaPath returns the empty path.
func NewSchemaPath() SchemaPath { return SchemaPath{} }

// Copy returns a path that may be changed.
func (p SchemaPath) Copy() SchemaPath { return slices.Clone(p) }

// GetAttr returns the path to a member.
func (p SchemaPath) GetAttr(name string) SchemaPath { return append(slices.Clip(p), GetAttrStep{name}) }

// Element returns the path to the elements.
func (p SchemaPath) Element() SchemaPath { return append(slices.Clip(p), ElementStep{}) }

// MustEncodeSchemaPath writes a path as rule.$.port.
func (p SchemaPath) MustEncodeSchemaPath() string {
	texts := make([]string, len(p))
	for i, step := range p {
		texts[i] = step.text()
	}
	return strings.Join(texts, ".")
}

// DecodeSchemaPath undoes MustEncodeSchemaPath.
func DecodeSchemaPath(text string) (path SchemaPath) {
	for step := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '.' }) {
		if step == (ElementStep{}).text() {
			path = path.Element()
		} else {
			path = path.GetAttr(step)
		}
	}
	return path
}

// SchemaVisitor is called with a place and its schema.
type SchemaVisitor = func(SchemaPath, shim.Schema)

// VisitSchemaMap visits every place below an object, parents first and in order of name.
func VisitSchemaMap(members shim.SchemaMap, visitor SchemaVisitor) {
	visitMembers(nil, members, visitor)
}

func visitMembers(path SchemaPath, members shim.SchemaMap, visitor SchemaVisitor) {
	for name, member := range members.Range {
		visit(path.GetAttr(name), member, visitor)
	}
}

func visit(path SchemaPath, s shim.Schema, visitor SchemaVisitor) {
	visitor(path, s)
	if elements := s.Elements(); elements != nil {
		visit(path.Element(), elements, visitor)
	}
	visitMembers(path, s.Members(), visitor)
}

// LookupSchemaMapPath returns the schema of a place below an object.
func LookupSchemaMapPath(path SchemaPath, members shim.SchemaMap) (found shim.Schema, _ error) {
	for _, step := range path {
		if attribute, isAttribute := step.(GetAttrStep); isAttribute {
			found = members.Get(attribute.Name)
		} else if found != nil {
			found = found.Elements()
		}
		if found == nil {
			break
		}
		members = found.Members()
	}
	if found == nil {
		return nil, fmt.Errorf("the schema has no place %q", path.MustEncodeSchemaPath())
	}
	return found, nil
}
