// Package gen generates cases, shrinks them, and prints them as Go tests.
package gen

import (
	"slices"

	"pgregory.net/rapid"
)

type kind uint8

const (
	stringKind kind = iota
	intKind
	floatKind
	boolKind
	numberKind  // Framework only
	dynamicKind // Framework only
	listKind
	setKind
	mapKind
	objectKind
	tupleKind // Framework only
)

// flags are the traits of a field. A field with none is an Optional attribute. Clearing any one leaves a valid field.
type flags uint32

const (
	required flags = 1 << iota
	computed
	computedOnly
	forceNew
	sensitive
	writeOnly
	defaulted
	maxOne
	// attributeMode is ConfigMode attribute in the SDK, and a nested attribute in place of a block in the Framework.
	attributeMode
	customHash
	// keyedHash hashes only the member named key.
	keyedHash
	suppressCase
	stateFunc
	useState

	// These say how the field differs after the provider's upgrade.
	added
	dropped
	flipsMaxOne
	becomesString
	changesDefault
	renamed

	// These are traits of the whole resource.
	exactNumbers
	customizesDiff
	readsNothing
	hasTimeouts
	bumpsVersion
	lacksID

	endOfFlags
)

// field is a field of either library's schema, or an element of a collection.
type field struct {
	name  string
	kind  kind
	flags flags
	elem  *field
	// members are those of an object or a tuple.
	members []*field
	// plain says that an object is a bare type, whose members have no flags.
	plain bool
}

func (f *field) is(some flags) bool { return f.flags&some != 0 }
func (f *field) isPrimitive() bool  { return f.kind <= numberKind }
func (f *field) isSequence() bool   { return f.kind == listKind || f.kind == setKind }
func (f *field) isSchemaBody() bool { return f.kind == objectKind && !f.plain }

// body returns the object whose members are nested in this block or nested attribute, or nil.
func (f *field) body() *field {
	switch {
	case f.isSchemaBody():
		return f
	case f.elem != nil && f.elem.isSchemaBody():
		return f.elem
	}
	return nil
}

// hashKey names the member by which a keyed set tells its elements apart.
const hashKey = "key"

// maxDepth is how many blocks deep a schema goes.
const maxDepth = 3

// The names try irregular plurals, digits and underscores.
var fieldNames = []string{"name", "rule", "tags", "policy", "max_size", "a1", "status", "ip_v4_address", "match", "data"}

// dice makes uniform choices. rapid's own ranges favour their small end, which suits numbers but not proportions.
type dice struct{ *rapid.T }

var bit = rapid.Bool()

func (d dice) below(n int) int {
	const bits = 10
	fraction := 0
	for range bits {
		if fraction *= 2; bit.Draw(d.T, "bit") {
			fraction++
		}
	}
	return fraction * n >> bits
}

func (d dice) percent(p int) bool { return d.below(100) < p }

func pick[T any](d dice, choices ...T) T { return choices[d.below(len(choices))] }

func (d dice) flag(f flags, percent int) flags {
	if d.percent(percent) {
		return f
	}
	return 0
}

// place says what a library allows at a point in a schema.
type place struct {
	framework, upgrades bool
	depth               int
	// inCollection rules out dynamic types, and noWriteOnly is set inside sets and computed fields.
	inCollection, noWriteOnly bool
}

func (d dice) resource(at place) *field {
	root := &field{kind: objectKind, members: d.members(at, 1+d.below(4))}
	root.flags = d.flag(exactNumbers, 50) | d.flag(customizesDiff, 30) | d.flag(readsNothing, 20) |
		d.flag(hasTimeouts, 15) | d.flag(bumpsVersion, 50) | d.flag(lacksID, 20)
	return root
}

func (d dice) members(at place, count int) []*field {
	names := slices.Clone(fieldNames)
	members := make([]*field, count)
	for i := range members {
		n := d.below(len(names))
		members[i] = d.member(at)
		members[i].name = names[n]
		names = slices.Delete(names, n, n+1)
	}
	return members
}

func (d dice) member(at place) *field {
	traits := pick(d, 0, 0, 0, 0, 0, required, required, computed, computed, computedOnly) |
		d.flag(forceNew, 15) | d.flag(sensitive, 8) | d.flag(useState, 40)
	if at.upgrades && d.percent(40) {
		traits |= pick(d, added, dropped, flipsMaxOne, flipsMaxOne, becomesString, changesDefault, renamed)
	}
	var f *field
	if at.depth < maxDepth && d.percent(45-7*at.depth) {
		at.noWriteOnly = at.noWriteOnly || traits&(computed|computedOnly) != 0
		f = d.nested(at)
	} else {
		f = d.valueType(at, 0)
	}
	f.flags |= traits
	if f.isPrimitive() {
		f.flags |= d.flag(defaulted, 25) | d.flag(suppressCase, 20) | d.flag(stateFunc, 20)
		if !at.noWriteOnly {
			f.flags |= d.flag(writeOnly, 8)
		}
	}
	return f
}

func (d dice) nested(at place) *field {
	outer := pick(d, listKind, setKind)
	traits := d.flag(attributeMode, 25) | d.flag(maxOne, 30) | d.flag(customHash, 40)
	if at.framework {
		outer, traits = pick(d, listKind, setKind, objectKind, mapKind), d.flag(attributeMode, 50)
	}
	at.depth++
	at.inCollection = at.inCollection || outer != objectKind
	at.noWriteOnly = at.noWriteOnly || outer == setKind
	body := &field{kind: objectKind, members: d.members(at, pick(d, 1, 2, 2, 3))}
	if outer == objectKind {
		body.flags = traits
		return body
	}
	if outer == setKind && !at.framework && d.percent(25) {
		traits |= keyedHash
		body.members = append(body.members, &field{name: hashKey, flags: required})
	}
	return &field{kind: outer, flags: traits, elem: body}
}

// valueType makes an attribute's type, or at a depth above zero a part of one.
func (d dice) valueType(at place, depth int) *field {
	if depth == 2 || d.percent(45+30*depth) {
		kinds := []kind{stringKind, stringKind, stringKind, intKind, floatKind, boolKind}
		if at.framework {
			kinds = append(kinds, numberKind)
		}
		if at.framework && !at.inCollection {
			kinds = append(kinds, dynamicKind, dynamicKind)
		}
		return &field{kind: pick(d, kinds...)}
	}
	f := &field{kind: pick(d, listKind, setKind, mapKind)}
	if at.framework && d.percent(25) {
		if f.kind = objectKind; depth > 0 && d.percent(50) {
			f.kind = tupleKind // The Framework has no tuple attribute, only a tuple type.
		}
		f.plain = true
		for _, name := range []string{"max_size", "rule"} {
			f.members = append(f.members, d.valueType(at, depth+1))
			f.members[len(f.members)-1].name = name
		}
		return f
	}
	at.inCollection = true
	if !at.framework && f.kind == mapKind {
		depth = 1 // The SDK's maps hold only primitives.
	}
	f.elem = d.valueType(at, depth+1)
	if !at.framework {
		f.flags = d.flag(maxOne, 25) | d.flag(customHash, 40)
	}
	return f
}
