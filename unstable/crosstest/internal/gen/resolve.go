package gen

import "slices"

// cuts holds the parts of a case that shrinking has removed: fields, flags, steps and values.
type cuts map[any]bool

// flagOf is one flag of one field, as a part of a case.
type flagOf struct {
	field *field
	flag  flags
}

// view picks one version of a generated schema.
type view struct {
	cuts                cuts
	framework, upgraded bool
}

// resolve returns the field as that version has it, without the flags that its library would refuse there.
// inherited holds the attributeMode and computedOnly of the fields above.
func (v view) resolve(f *field, inherited flags) *field {
	r := *f
	for flag := flags(1); flag < endOfFlags; flag <<= 1 {
		if v.cuts[flagOf{f, flag}] {
			r.flags &^= flag
		}
	}
	if v.cuts[f] || v.upgraded && r.is(dropped) || !v.upgraded && r.is(added) {
		return nil
	}
	v.upgrade(&r)
	r.flags |= inherited & computedOnly
	if r.body() != nil {
		r.flags |= inherited & attributeMode
	}
	v.dropConflicts(&r)

	if r.body() == nil {
		inherited = 0
	} else {
		inherited = r.flags & (attributeMode | computedOnly)
	}
	if f.elem != nil {
		r.elem = v.resolve(f.elem, inherited)
	}
	r.members = nil
	for _, member := range f.members {
		if resolved := v.resolve(member, inherited); resolved != nil {
			r.members = append(r.members, resolved)
		}
	}
	if r.is(keyedHash) && !slices.ContainsFunc(r.elem.members, func(m *field) bool { return m.name == hashKey }) {
		r.flags &^= keyedHash
	}
	return &r
}

// renamedSuffix ends the new name of a renamed field.
const renamedSuffix = "_new"

func (v view) upgrade(f *field) {
	if !v.upgraded {
		f.flags &^= changesDefault | renamed
		return
	}
	if f.is(flipsMaxOne) {
		f.flags ^= maxOne
	}
	if f.is(becomesString) && f.isPrimitive() {
		f.kind = stringKind
	}
	if f.is(renamed) {
		f.name += renamedSuffix
	}
}

func (v view) dropConflicts(f *field) {
	drop := func(when bool, conflicting flags) {
		if when {
			f.flags &^= conflicting
		}
	}
	drop(!f.isSequence() || v.framework, maxOne)
	drop(f.kind != setKind, customHash)
	drop(f.is(computedOnly), keyedHash)
	drop(f.kind != stringKind, suppressCase|stateFunc)
	drop(f.is(computedOnly), required|computed|writeOnly|defaulted|maxOne|suppressCase|stateFunc)
	drop(f.is(required|computed), writeOnly|defaulted)
	drop(f.is(writeOnly), forceNew|defaulted)
	drop(f.kind == numberKind, defaulted)
	if v.framework && f.body() != nil && (f.kind == mapKind || f.is(computedOnly)) {
		f.flags |= attributeMode
	}
	drop(v.framework && f.body() != nil && !f.is(attributeMode), required|computed|sensitive)
}
