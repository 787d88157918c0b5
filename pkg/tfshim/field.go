// Package tfshim holds Trestle's model of a Terraform schema, and the interface that the lifecycle needs of a
// provider. Its subpackages adapt each kind of provider to that interface.
package tfshim

import "github.com/zclconf/go-cty/cty"

// Kind is the outermost type of a field.
type Kind uint8

// The kinds of field are Terraform's types. A Dynamic value may have any type.
const (
	String Kind = iota
	Number
	Bool
	List
	Set
	Map
	Object
	Tuple
	Dynamic
)

// Form is how Terraform sees a field. It decides what an absent value means, and whether Terraform looks inside.
type Form uint8

const (
	// Attribute is one opaque value. Flags on the fields inside it inform Pulumi's schema, but not the lifecycle.
	// SDKv2 collections with ConfigMode attribute, and computed-only ones, have this form.
	Attribute Form = iota
	// NestedAttribute is an object, or a collection of objects, whose fields have flags of their own.
	NestedAttribute
	// Block is like NestedAttribute, but an absent collection is empty instead of null. As in Terraform, a list or
	// map of blocks with a dynamic attribute inside is one Dynamic value.
	Block
	// GroupBlock is an object that is never null.
	GroupBlock
)

// Field describes a value: a whole resource, one of its attributes or blocks, or an element of a collection.
// A collection must have an Elem, and no Field may contain itself.
//
// A Field is not changed once an adapter has returned it, so one may be shared between several parents.
type Field struct {
	Kind Kind
	Form Form

	// Elem describes the elements of a List, Set or Map.
	Elem *Field
	// Fields describes the members of an Object, by Terraform name.
	Fields map[string]*Field
	// Items describes the members of a Tuple.
	Items []*Field

	// Required and Optional say whether a user must or may set the field, and Computed that the provider may.
	// A block is Required when it must have an element, and Computed when an SDKv2 schema says so.
	// Members of an object type that carries no flags are Optional.
	Required, Optional, Computed bool
	// A Sensitive value is secret. A WriteOnly one is too, and is never in the provider's state.
	Sensitive, WriteOnly bool
	// MinItems and MaxItems bound a List or Set. Zero means no bound.
	MinItems, MaxItems int

	// Description is the provider's own, in Markdown or plain text.
	Description string
	// Deprecation is the message for a deprecated field, and empty for any other.
	Deprecation string

	// The rest is not in the plugin protocol, so only linked providers supply it.

	// Integer narrows a Number to whole numbers.
	Integer bool
	// ForceNew helps to name the cause of a replacement. Whether there is one is for the plan to say.
	ForceNew bool
	// HasDefault says that the provider may fill the field in, so that even a Required one can be left out.
	HasDefault bool
	// Default is that value, if it is a constant bool, int, float64 or string. It only informs: the provider applies it.
	Default any
	// AsksToReplace says that a Framework attribute or block has a RequiresReplace plan modifier of any kind.
	AsksToReplace bool
	// Implied marks the id that SDKv2 adds to a resource. Terraform is told that it is Optional too, but the SDK
	// refuses a value for it.
	Implied bool
	// ConflictsWith lists the fields that cannot be set with this one, as dotted paths from the resource's root.
	ConflictsWith []string
	// Hash is the SDK's identity for an element of a Set, or nil. It reports false for an element it cannot hash.
	// Sets inside the element may be given as lists.
	Hash func(element cty.Value) (int, bool)
}

// Type returns the Terraform type of the field's values.
func (f *Field) Type() cty.Type {
	switch f.Kind {
	case String:
		return cty.String
	case Number:
		return cty.Number
	case Bool:
		return cty.Bool
	case List:
		return cty.List(f.Elem.Type())
	case Set:
		return cty.Set(f.Elem.Type())
	case Map:
		return cty.Map(f.Elem.Type())
	case Object:
		members := make(map[string]cty.Type, len(f.Fields))
		for name, member := range f.Fields {
			members[name] = member.Type()
		}
		return cty.Object(members)
	case Tuple:
		items := make([]cty.Type, len(f.Items))
		for i, item := range f.Items {
			items[i] = item.Type()
		}
		return cty.Tuple(items)
	default:
		return cty.DynamicPseudoType
	}
}

// IsSequence reports whether the field is a List or a Set.
func (f *Field) IsSequence() bool { return f.Kind == List || f.Kind == Set }

// IsBlock reports whether the field's Form is Block or GroupBlock.
func (f *Field) IsBlock() bool { return f.Form == Block || f.Form == GroupBlock }

// IsConfigurable reports whether a user may set the field.
func (f *Field) IsConfigurable() bool { return f.Required || f.Optional || !f.Computed }
