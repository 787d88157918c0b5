package gen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/trestle-iac/trestle/unstable/crosstest/internal/program"
)

// writer writes values as HCL, fitted to a resolved schema.
type writer struct {
	view
	// remote writes the cloud's side of the object, which has computed fields and no write-only ones.
	remote bool
}

func (w writer) member(f *field, of *value) *value {
	v := of.part(strings.TrimSuffix(f.name, renamedSuffix))
	if v == nil || w.cuts[v] || w.remote && f.is(writeOnly) || !w.remote && f.is(computedOnly) {
		return nil
	}
	return v
}

func (w writer) elements(f *field, of *value) []*value {
	elements := slices.DeleteFunc(slices.Clone(of.parts), func(v *value) bool { return w.cuts[v] })
	if f.is(keyedHash) {
		// Of elements that share a hash, the SDK keeps one at random, so no two runs would agree.
		seen := map[string]bool{}
		elements = slices.DeleteFunc(elements, func(v *value) bool {
			key := w.expression(&field{}, w.member(&field{name: hashKey}, v))
			defer func() { seen[key] = true }()
			return seen[key]
		})
	}
	if f.is(maxOne) && len(elements) > 1 {
		return elements[:1]
	}
	return elements
}

func (w writer) body(f *field, v *value) string {
	var text strings.Builder
	for _, member := range f.members {
		part := w.member(member, v)
		switch {
		case part == nil:
		case w.isBlock(member, part):
			w.blocks(&text, member, part)
		default:
			fmt.Fprintf(&text, "%s = %s\n", member.name, w.expression(member, part))
		}
	}
	return text.String()
}

func (w writer) isBlock(f *field, v *value) bool {
	if f.body() == nil || w.remote {
		return false
	}
	return !f.is(attributeMode) || !w.framework && !v.asAttribute && v.literal == ""
}

func (w writer) blocks(text *strings.Builder, f *field, v *value) {
	blocks := []*value{v}
	switch {
	case v.literal == program.Unknown && f.elem == nil:
		// HCL has no unknown single block. A dynamic one is a known block whose attributes are unknown.
		fmt.Fprintf(text, "%s {\n%s}\n", f.name, w.placeholders(f))
		return
	case v.literal == program.Unknown:
		fmt.Fprintf(text, "dynamic %q {\nfor_each = %s\ncontent {\n%s}\n}\n", f.name, v.literal, w.placeholders(f.body()))
		return
	case f.elem != nil:
		blocks = w.elements(f, v)
	}
	for _, block := range blocks {
		// HCL has no way to write one block that is null or unknown.
		if block.literal == "" {
			fmt.Fprintf(text, "%s {\n%s}\n", f.name, w.body(f.body(), block))
		}
	}
}

// placeholders fills in what HCL demands of the content of a dynamic block.
func (w writer) placeholders(body *field) string {
	unknowns := &value{}
	for _, member := range body.members {
		if member.is(required) {
			key := strings.TrimSuffix(member.name, renamedSuffix)
			unknowns.parts = append(unknowns.parts, &value{key: key, literal: program.Unknown})
		}
	}
	return w.body(body, unknowns)
}

func (w writer) expression(f *field, v *value) string {
	switch {
	case v == nil:
		return null
	case v.literal == null || v.literal == program.Unknown:
		return v.literal
	case v.literal != "":
		if f.kind == stringKind && v.literal[0] != '"' {
			return strconv.Quote(strings.Replace(v.literal, "1e-7", "0.0000001", 1)) // a field that became a string
		}
		return v.literal
	}
	var parts []string
	if f.elem == nil {
		for _, member := range f.members {
			part := w.member(member, v)
			if f.kind == tupleKind {
				parts = append(parts, w.expression(member, part))
			} else if part != nil || f.plain || !w.framework { // Only a nested attribute may leave a member out.
				parts = append(parts, member.name+" = "+w.expression(member, part))
			}
		}
	} else {
		for _, element := range w.elements(f, v) {
			if f.kind == mapKind {
				parts = append(parts, strconv.Quote(element.key)+" = "+w.expression(f.elem, element))
			} else {
				parts = append(parts, w.expression(f.elem, element))
			}
		}
	}
	if f.kind == mapKind || f.kind == objectKind {
		return "{ " + strings.Join(parts, ", ") + " }"
	}
	return w.sequence(f, parts)
}

// sequence writes a list or set. Pulumi writes a flattened one as its element, so a few have no spelling there: each is
// written as what Pulumi's nearest spelling means.
func (w writer) sequence(f *field, elements []string) string {
	if f.is(maxOne) && !w.remote {
		switch {
		case len(elements) == 1 && (elements[0] == null || elements[0] == program.Unknown):
			return elements[0]
		case len(elements) == 0 && f.elem.isSequence() && !f.elem.is(maxOne):
			return "[[]]"
		case len(elements) == 1 && elements[0] == "[]" && f.elem.is(maxOne):
			return "[]"
		}
	}
	return "[" + strings.Join(elements, ", ") + "]"
}
