// Package jsonpatch builds the RFC 6902 update for an API that reads an object, patches it and validates the result,
// as AWS Cloud Control does. Such a read never returns write-only properties, so a plain diff fails: it replaces what
// is not there, and leaves out what validation requires.
package jsonpatch

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Operation is one step of a patch. A slice of them marshals to an RFC 6902 document.
type Operation struct {
	// Op is "add", "replace" or "remove".
	Op string `json:"op"`
	// Path is a JSON pointer, such as "/Code/S3Key".
	Path string `json:"path"`
	// Value is empty for "remove". It may hold secrets.
	Value json.RawMessage `json:"value,omitempty"`
}

// Diff returns the patch from one JSON object to another. prior should hold the write-only values last sent; any that
// it lacks count as changed.
//
//   - A write-only property is only ever added: when it has changed, and also when it is required. So a patch may have
//     operations although nothing changed. Dropping one takes no operation.
//   - An object that holds nothing but write-only properties is added whole, since a read may leave it out.
//   - An array is sent whole, since a read may return it in another order.
//   - Read-only properties are left alone.
//
// Numbers keep their digits. Errors never show a value.
func (s *Schema) Diff(prior, desired []byte) ([]Operation, error) {
	before, err := decodeObject(prior)
	if err != nil {
		return nil, fmt.Errorf("the prior object: %w", err)
	}
	after, err := decodeObject(desired)
	if err == nil {
		err = s.root.prepare(after, "")
	}
	if err != nil {
		return nil, fmt.Errorf("the desired object: %w", err)
	}
	s.root.dropNulls(before)

	patch := []Operation{}
	for _, c := range s.root.diffMembers(before, after, "") {
		operation := Operation{Op: c.op, Path: c.path}
		if c.op != "remove" {
			if operation.Value, err = json.Marshal(c.value); err != nil {
				return nil, fmt.Errorf("%s: %w", c.path, err)
			}
		}
		patch = append(patch, operation)
	}
	return patch, nil
}

type change struct {
	op, path string
	value    value
}

var escaper = strings.NewReplacer("~", "~0", "/", "~1")

func (p *property) diffMembers(before, after object, path string) []change {
	var changes []change
	for _, name := range slices.Sorted(maps.Keys(before)) {
		if _, kept := after[name]; !kept {
			changes = append(changes, p.member(name).remove(before[name], path+"/"+escaper.Replace(name))...)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(after)) {
		at := path + "/" + escaper.Replace(name)
		if old, existed := before[name]; existed {
			changes = append(changes, p.member(name).diff(old, after[name], at)...)
		} else {
			changes = append(changes, change{"add", at, after[name]})
		}
	}
	return changes
}

func (p *property) remove(before value, path string) []change {
	switch {
	case p.writeOnly, p.readOnly, p.computed:
		return nil
	case p.unreadable(before):
		// Removing what the read left out would fail the whole patch.
		return []change{{"add", path, object{}}, {op: "remove", path: path}}
	}
	return []change{{op: "remove", path: path}}
}

func (p *property) diff(before, after value, path string) []change {
	unreadable := p.unreadable(before)
	beforeObject, wasObject := before.(object)
	afterObject, isObject := after.(object)
	if wasObject && isObject && !unreadable {
		return p.diffMembers(beforeObject, afterObject, path)
	}
	if !p.mustSend(before, after) {
		return nil
	}
	// On a member that exists, add does what replace does.
	if p.writeOnly || p.holdsWriteOnly {
		return []change{{"add", path, after}}
	}
	return []change{{"replace", path, after}}
}

// mustSend decides for a value that is sent whole or not at all.
func (p *property) mustSend(before, after value) bool {
	if p.resend && p.unreadable(before) {
		return true
	}
	if p.writeOnly {
		return !equal(before, after)
	}
	switch before := before.(type) {
	case object:
		after, ok := after.(object)
		return !ok || len(p.diffMembers(before, after, "")) > 0
	case []value:
		after, ok := after.([]value)
		return !ok || !slices.EqualFunc(before, after, func(a, b value) bool { return !p.element().mustSend(a, b) })
	}
	return !equal(before, after)
}

// unreadable reports whether a read has nothing to show of v.
func (p *property) unreadable(v value) bool {
	if !p.holdsWriteOnly || p.writeOnly {
		return p.writeOnly
	}
	switch v := v.(type) {
	case object:
		for name, member := range v {
			if !p.member(name).unreadable(member) {
				return false
			}
		}
		return true
	case []value:
		return len(v) > 0 && !slices.ContainsFunc(v, func(element value) bool { return !p.element().unreadable(element) })
	}
	return false
}
