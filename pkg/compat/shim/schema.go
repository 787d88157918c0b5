package shim

import (
	"maps"
	"slices"

	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// SchemaMap holds the fields of an object, by Terraform name.
type SchemaMap struct {
	all func() map[string]*tfshim.Field
	// one, if it is set and returns true, has found a field or its absence without building the others.
	one func(name string) (*tfshim.Field, bool)
}

func membersOf(object *tfshim.Field) SchemaMap {
	return SchemaMap{all: func() map[string]*tfshim.Field { return object.Fields }}
}

// Field returns Trestle's own description of a field, or nil. The id that SDKv2 adds to a resource is not one.
func (m SchemaMap) Field(name string) *tfshim.Field {
	if m.one != nil {
		if found, known := m.one(name); known {
			return found
		}
	}
	if found := m.all()[name]; found != nil && !found.Implied {
		return found
	}
	return nil
}

// Get returns a field, or nil.
func (m SchemaMap) Get(name string) Schema { return schemaOf(m.Field(name)) }

// GetOk returns a field, and whether there is one.
func (m SchemaMap) GetOk(name string) (Schema, bool) {
	found := m.Get(name)
	return found, found != nil
}

// Range calls a function with each field, in order of name, until it returns false.
func (m SchemaMap) Range(each func(name string, value Schema) bool) {
	fields := m.all()
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		// The timeouts block that SDKv2 adds is not among a resource's own fields either.
		if fields[name].Implied || name == "timeouts" && m.Field(name) == nil {
			continue
		}
		if !each(name, field{fields[name]}) {
			return
		}
	}
}

// Len returns the number of fields.
func (m SchemaMap) Len() (count int) {
	for range m.Range {
		count++
	}
	return count
}

// ValueType is the outermost type of a field.
type ValueType int

// A single object is a TypeMap whose Elem is a Resource, and a tuple is TypeDynamic.
const (
	TypeInvalid ValueType = iota
	TypeBool
	TypeInt
	TypeFloat
	TypeString
	TypeList
	TypeMap
	TypeSet
	TypeDynamic
)

var valueTypes = map[tfshim.Kind]ValueType{
	tfshim.Bool: TypeBool, tfshim.Number: TypeFloat, tfshim.String: TypeString, tfshim.List: TypeList, tfshim.Set: TypeSet,
	tfshim.Map: TypeMap, tfshim.Object: TypeMap, tfshim.Tuple: TypeDynamic, tfshim.Dynamic: TypeDynamic,
}

// Schema describes a field. Its methods give the tfshim.Field's members of the same names.
type Schema interface {
	Type() ValueType
	Required() bool
	Optional() bool
	Computed() bool
	ForceNew() bool
	Sensitive() bool
	WriteOnly() bool
	HasDefault() bool
	Default() any
	MinItems() int
	MaxItems() int
	ConflictsWith() []string
	Description() string
	Deprecated() string

	// Elem returns a Resource for an object, or a list or set of objects. It returns a Schema for the elements of any
	// other collection, and otherwise nil.
	Elem() any
	// Elements describes the elements of a collection, and is nil for any other field.
	Elements() Schema
	// Members holds the fields of a single object, and is empty for any other field.
	Members() SchemaMap
}

type field struct{ own *tfshim.Field }

func schemaOf(own *tfshim.Field) Schema {
	if own == nil {
		return nil
	}
	return field{own}
}

func (f field) Required() bool          { return f.own.Required }
func (f field) Optional() bool          { return f.own.Optional }
func (f field) Computed() bool          { return f.own.Computed }
func (f field) ForceNew() bool          { return f.own.ForceNew }
func (f field) Sensitive() bool         { return f.own.Sensitive }
func (f field) WriteOnly() bool         { return f.own.WriteOnly }
func (f field) HasDefault() bool        { return f.own.HasDefault }
func (f field) Default() any            { return f.own.Default }
func (f field) MinItems() int           { return f.own.MinItems }
func (f field) MaxItems() int           { return f.own.MaxItems }
func (f field) ConflictsWith() []string { return f.own.ConflictsWith }
func (f field) Description() string     { return f.own.Description }
func (f field) Deprecated() string      { return f.own.Deprecation }
func (f field) Elements() Schema        { return schemaOf(f.own.Elem) }
func (f field) Members() SchemaMap      { return membersOf(f.own) }

func (f field) Type() ValueType {
	if f.own.Integer {
		return TypeInt
	}
	return valueTypes[f.own.Kind]
}

func (f field) Elem() any {
	switch {
	case f.own.Kind == tfshim.Object:
		return object(f)
	case f.own.Elem == nil:
		return nil
	case f.own.IsSequence() && f.own.Elem.Kind == tfshim.Object:
		return object{f.own.Elem}
	}
	return field{f.own.Elem}
}

// object is the Resource of a block.
type object struct{ own *tfshim.Field }

func (o object) Schema() SchemaMap          { return membersOf(o.own) }
func (o object) DeprecationMessage() string { return o.own.Deprecation }
func (object) SchemaVersion() int           { return 0 }
func (object) Importer() ImportFunc         { return nil }
