package gen

import (
	"slices"

	"github.com/trestle-iac/trestle/unstable/crosstest/internal/program"
)

// value is what a user wrote for a field. It is never changed once made, so steps share what stays the same.
type value struct {
	// key is the value's name in an object or a map.
	key string
	// literal is an HCL expression. If it is empty, the value consists of its parts.
	literal string
	parts   []*value
	// asAttribute writes an SDK collection of ConfigMode attribute as an attribute, where blocks would do too.
	asAttribute bool
}

const null = "null"

func (v *value) part(key string) *value {
	if i := slices.IndexFunc(v.parts, func(part *value) bool { return part.key == key }); i >= 0 {
		return v.parts[i]
	}
	return nil
}

var literals = map[kind][]string{
	stringKind: {`"a"`, `"a"`, `"A"`, `"b"`, `"z"`, `""`, `""`, `"default"`, `"0"`, `"true"`, `"é \"$${x}\"\n"`},
	intKind:    {"0", "0", "1", "2", "-1", "7", "10", "9007199254740993", "-9007199254740995", "9223372036854775807"},
	floatKind:  {"0", "1", "2.5", "0.1", "123.456", "-1e-7"},
	boolKind:   {"true", "false"},
	numberKind: {"0", "1", "0.1", "-2.5", "9007199254740993", "123456789012345678901234567890"},
	dynamicKind: {
		`"x"`, `""`, "1", "0.1", "true", "[]", "{}", `["a", "b"]`, `["a", 1, null]`, `[{ max_size = 1 }]`,
		`{ service_name = "a", camelKey = { "a.b/c" = [true] } }`, `{ k = null }`,
	},
}

var mapKeys = []string{
	"k", "k", "Name", "service_name", "camelKey", "a.b/c", "", "0", "%", "#", "*", `a "[b]"`, "__defaults", "__meta",
}

// valueDice draws values. Unknowns appear only in previews.
type valueDice struct {
	dice
	unknowns bool
	// nullElements is how many elements in a hundred are null.
	nullElements int
}

// member returns nil for a member that is left out.
func (d valueDice) member(f *field) *value {
	if f.is(required) && d.percent(99) {
		return d.present(f, f.name)
	}
	switch n := d.below(100); {
	case n < 25:
		return nil
	case n < 32:
		return &value{key: f.name, literal: null}
	}
	return d.present(f, f.name)
}

func (d valueDice) element(f *field, key string) *value {
	if d.percent(d.nullElements) {
		return &value{key: key, literal: null}
	}
	return d.present(f, key)
}

func (d valueDice) present(f *field, key string) *value {
	v := &value{key: key, asAttribute: d.percent(60)}
	switch {
	case d.unknowns && d.percent(20):
		v.literal = program.Unknown
	case f.name == hashKey:
		v.literal = pick(d.dice, `"k"`, `"l"`, `"m"`, `"n"`, `"o"`)
	case literals[f.kind] != nil:
		v.literal = pick(d.dice, literals[f.kind]...)
	case f.elem == nil:
		v.parts = d.members(f)
	default:
		size := pick(d.dice, 0, 1, 1, 2, 2, 3)
		if f.is(required) {
			size = max(size, 1)
		}
		for range size {
			d.insert(f, v)
		}
	}
	return v
}

func (d valueDice) members(f *field) []*value {
	var parts []*value
	for _, member := range f.members {
		if part := d.member(member); part != nil {
			parts = append(parts, part)
		}
	}
	return parts
}

func (d valueDice) insert(f *field, v *value) {
	key := ""
	if f.kind == mapKind {
		if key = pick(d.dice, mapKeys...); v.part(key) != nil {
			return
		}
	}
	v.parts = slices.Insert(v.parts, d.below(len(v.parts)+1), d.element(f.elem, key))
}

// edit returns a value that is near v, since most faults hide between values that are nearly the same.
func (d valueDice) edit(f *field, v *value) *value {
	if v.literal != "" {
		return d.present(f, v.key)
	}
	edited := *v
	if f.elem == nil {
		edited.parts = d.editMembers(f, v)
		return &edited
	}
	edited.parts = slices.Clone(v.parts)
	if len(v.parts) == 0 || d.percent(20) {
		d.insert(f, &edited)
		return &edited
	}
	i := d.below(len(v.parts))
	switch n := d.below(100); {
	case n < 15:
		edited.parts = slices.Delete(edited.parts, i, i+1)
	case n < 35:
		slices.Reverse(edited.parts)
	case n < 42 && f.kind != mapKind:
		duplicate := *v.parts[i]
		edited.parts = append(edited.parts, &duplicate)
	default:
		edited.parts[i] = d.edit(f.elem, v.parts[i])
	}
	return &edited
}

func (d valueDice) editMembers(f *field, v *value) []*value {
	var parts []*value
	chosen := d.below(len(f.members))
	for i, member := range f.members {
		part := v.part(member.name)
		switch {
		case i != chosen && d.percent(70):
		case part == nil || d.percent(25):
			part = d.member(member)
		default:
			part = d.edit(member, part)
		}
		if part != nil {
			parts = append(parts, part)
		}
	}
	return parts
}
