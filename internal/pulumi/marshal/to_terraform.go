package marshal

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/values"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// Mode is how strictly a value is read.
type Mode uint8

const (
	// TypesOnly demands the right names and types.
	TypesOnly Mode = iota
	// Strict is for what a user wrote: it also demands required properties, and refuses computed ones.
	Strict
	// Lenient is for inputs that an earlier provider or bridge may have stored. It follows old names and shapes, and
	// drops what no longer fits, along with Terraform defaults that were copied in.
	Lenient
)

// Encoder converts Pulumi's values to cty's.
type Encoder struct {
	Mode Mode
	// Assets translates assets and archives. It may be nil.
	Assets *Assets
	// Origins is told which input gave which element of a set. It may be nil.
	Origins Origins
}

// Value converts a value. What is absent is null; blocks are not normalised.
func (enc Encoder) Value(s *shape.Shape, v resource.PropertyValue) (cty.Value, shape.Problems) {
	e := enc.start()
	return e.value(s, v), e.problems
}

// ToTerraform is Encoder.Value for a caller that needs no Origins.
func ToTerraform(s *shape.Shape, v resource.PropertyValue, mode Mode, assets *Assets) (cty.Value, shape.Problems) {
	return Encoder{Mode: mode, Assets: assets}.Value(s, v)
}

func (enc Encoder) start() *encoder {
	if enc.Assets == nil {
		enc.Assets = NewAssets()
	}
	return &encoder{Encoder: enc, visible: -1}
}

// encoder is one conversion in progress.
type encoder struct {
	Encoder
	problems shape.Problems
	path     []step
	// visible is the length of the path to the enclosing secret, or -1. Map keys below it are not shown.
	visible int
}

type step struct {
	key      resource.PropertyKey
	index    int
	isIndex  bool
	isMapKey bool
}

func (e *encoder) fail(format string, args ...any) {
	e.problems = append(e.problems, shape.Problem{Path: e.visiblePath(), Cause: fmt.Sprintf(format, args...)})
}

// visiblePath returns as much of the path at hand as may be shown.
func (e *encoder) visiblePath() resource.PropertyPath {
	path := make(resource.PropertyPath, 0, len(e.path))
	for i, step := range e.path {
		if step.isMapKey && e.visible >= 0 && i >= e.visible {
			break
		}
		if step.isIndex {
			path = append(path, step.index)
		} else {
			path = append(path, string(step.key))
		}
	}
	return path
}

func (e *encoder) failAt(key resource.PropertyKey, format string, args ...any) {
	e.path = append(e.path, step{key: key})
	e.fail(format, args...)
	e.path = e.path[:len(e.path)-1]
}

// mismatch returns null in place of a value of the wrong type.
func (e *encoder) mismatch(s *shape.Shape, want string, got resource.PropertyValue) cty.Value {
	if e.Mode != Lenient {
		e.fail("expected %s, got %s%s", want, describe(got), rightShape(s, got))
	}
	return cty.NullVal(s.Type)
}

func (e *encoder) child(at step, s *shape.Shape, v resource.PropertyValue) cty.Value {
	e.path = append(e.path, at)
	converted := cty.NullVal(s.Type)
	if len(e.path) > values.MaxDepth {
		e.fail("nested more than %d levels deep", values.MaxDepth)
	} else {
		converted = e.value(s, v)
	}
	e.path = e.path[:len(e.path)-1]
	return converted
}

func (e *encoder) value(s *shape.Shape, v resource.PropertyValue) cty.Value {
	v, secret := Unwrap(v)
	if (secret || s.Secret) && e.visible < 0 {
		e.visible = len(e.path)
		defer func() { e.visible = -1 }()
	}
	if reference, ok := v.V.(resource.ResourceReference); ok {
		v = Bare(reference.ID)
	}
	if s.Info.Transform != nil && !v.IsNull() && !v.IsComputed() {
		transformed, err := s.Info.Transform(Plain(v))
		if err != nil {
			e.fail("%v", err)
			return cty.NullVal(s.Type)
		}
		v = Bare(transformed)
	}
	switch {
	case v.IsNull():
		return cty.NullVal(s.Type)
	case v.IsComputed():
		return cty.UnknownVal(s.Type)
	case s.IsSequence():
		return e.sequence(s, v)
	case s.Kind == tfshim.Dynamic:
		return e.dynamic(v)
	case e.Mode == Lenient && s.Kind != tfshim.Tuple && len(Array(v)) == 1:
		return e.value(s, Array(v)[0])
	case s.Kind == tfshim.Map:
		return e.entries(s, v)
	case s.IsPrimitive():
		return e.primitive(s, v)
	}
	return e.record(s, v)
}

// isArray reports whether a field's Pulumi value may be an array.
func isArray(s *shape.Shape) bool { return s.IsSequence() && !s.Flat || s.Kind == tfshim.Dynamic }

func (e *encoder) sequence(s *shape.Shape, v resource.PropertyValue) cty.Value {
	switch {
	// An empty array is the only way to say that a flattened list is empty and not null.
	case s.Flat && (!v.IsArray() || isArray(s.Elem) || e.Mode != Lenient && len(v.ArrayValue()) > 0),
		!v.IsArray() && e.Mode == Lenient:
		only := e.value(s.Elem, v)
		// A value that does not fit is dropped, and no block can be null.
		if only.IsNull() && s.Form == tfshim.Block {
			return cty.NullVal(s.Type)
		}
		return values.Sequence(s, []cty.Value{only})
	case !v.IsArray():
		return e.mismatch(s, "an array", v)
	}
	elems := e.elements(s, v.ArrayValue())
	if !e.unify(s, elems) {
		return cty.NullVal(s.Type)
	}
	return values.Sequence(s, elems)
}

// elements converts the inputs of a list or set, in their own order.
func (e *encoder) elements(s *shape.Shape, inputs []resource.PropertyValue) []cty.Value {
	elems := make([]cty.Value, len(inputs))
	for i, input := range inputs {
		elems[i] = e.child(step{index: i, isIndex: true}, s.Elem, e.blockOrValue(s, input))
	}
	if e.Origins != nil && s.Kind == tfshim.Set && len(inputs) > 0 {
		e.Origins[inputArray{s, &inputs[0], len(inputs)}] = slices.Clone(elems)
	}
	return elems
}

// blockOrValue reads a null element of a collection of blocks as an empty block, since no block can be null.
func (e *encoder) blockOrValue(collection *shape.Shape, elem resource.PropertyValue) resource.PropertyValue {
	if collection.Form == tfshim.Block && Bare(elem).IsNull() {
		return resource.NewProperty(resource.PropertyMap{})
	}
	return elem
}

func (e *encoder) entries(s *shape.Shape, v resource.PropertyValue) cty.Value {
	if !v.IsObject() {
		return e.mismatch(s, "a map", v)
	}
	properties := v.ObjectValue()
	entries := make(map[string]cty.Value, len(properties))
	for _, key := range properties.StableKeys() {
		// Imports by Pulumi's own bridge leave an empty list of defaults in every map.
		if entry := Bare(properties[key]); key == DefaultsKey && entry.IsArray() && len(entry.ArrayValue()) == 0 && !isArray(s.Elem) {
			continue
		}
		name := cty.NormalizeString(string(key))
		if _, taken := entries[name]; taken {
			e.fail("two keys are the same text once normalised to Unicode NFC, as Terraform does; remove one")
		}
		entries[name] = e.child(step{key: key, isMapKey: true}, s.Elem, e.blockOrValue(s, properties[key]))
	}
	if s.Has(shape.Dynamics) && !e.unify(s, slices.Collect(maps.Values(entries))) {
		return cty.NullVal(s.Type)
	}
	return values.Map(s, entries)
}

func (e *encoder) unify(s *shape.Shape, elems []cty.Value) bool {
	if !s.Has(shape.Dynamics) {
		return true
	}
	err := values.Unify(elems)
	if err != nil {
		e.fail("%v", err)
	}
	return err == nil
}

// record converts an object, or a tuple given as an object or an array.
func (e *encoder) record(s *shape.Shape, v resource.PropertyValue) cty.Value {
	if items := Array(v); s.Kind == tfshim.Tuple && v.IsArray() && len(items) == len(s.Members) {
		return values.Record(s, func(i int) cty.Value { return e.child(step{index: i, isIndex: true}, s.Members[i], items[i]) })
	}
	if !v.IsObject() {
		return e.mismatch(s, "an object", v)
	}
	properties := v.ObjectValue()
	if e.Mode == Lenient {
		properties = underCurrentNames(s, properties)
	} else {
		e.checkNames(s, properties)
	}
	return values.Record(s, func(i int) cty.Value {
		member := s.Members[i]
		before := len(e.problems)
		converted := e.child(step{key: member.Name}, member, properties[member.Name])
		if e.Mode == Strict && len(e.problems) == before {
			_, given := properties[member.Name]
			e.checkPresence(member, converted, given)
		}
		return converted
	})
}

func (e *encoder) checkNames(s *shape.Shape, properties resource.PropertyMap) {
	var strangers []resource.PropertyKey
	for key := range properties {
		if s.Member(key) == nil && !IsReserved(key) {
			strangers = append(strangers, key)
		}
	}
	if len(strangers) == 0 {
		return
	}
	slices.Sort(strangers)
	var names []string
	for _, member := range s.Members {
		if !member.Hidden {
			names = append(names, string(member.Name))
		}
	}
	for _, key := range strangers {
		e.failAt(key, "unknown property%s", cmp.Or(shape.Suggest(string(key), names), "; remove it, or use one of "+outline(s, 1)))
	}
}

// checkPresence leaves an attribute that is given as null to the provider's validation, as Terraform does.
func (e *encoder) checkPresence(member *shape.Shape, v cty.Value, given bool) {
	missing := !given || member.Form == tfshim.Block && values.IsEmpty(v)
	switch {
	case missing && member.Required && !member.HasDefault:
		e.failAt(member.Name, "missing required property; set it to %s", wanted(member))
	case !v.IsNull() && !member.IsConfigurable():
		e.failAt(member.Name, "this property is computed by the provider, and cannot be set; remove it")
	}
}

// underCurrentNames returns an object of stored inputs under today's names, without what a user cannot have written.
func underCurrentNames(s *shape.Shape, stored resource.PropertyMap) resource.PropertyMap {
	defaulted, _ := Defaulted(stored)
	stale := func(key resource.PropertyKey, member *shape.Shape) bool {
		return member == nil || !member.IsConfigurable() || member.Info.Default == nil && slices.Contains(defaulted, key)
	}
	upToDate := true
	for key := range stored {
		upToDate = upToDate && (IsReserved(key) || !stale(key, s.Member(key)))
	}
	if upToDate {
		return stored
	}
	current := make(resource.PropertyMap, len(stored))
	for key, v := range stored {
		if IsReserved(key) {
			current[key] = v
			continue
		}
		if member := s.StoredMember(key); !stale(key, member) && (member.Name == key || stored[member.Name].IsNull()) {
			current[member.Name] = v
		}
	}
	return current
}
