// Package shape compiles a Terraform schema, together with an author's overrides, into the one structure that
// conversion, diffing and schema generation all read. It is the map of a value's way: every step walks a value beside
// its Shape.
package shape

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// Shape is a field as both sides see it. It is not changed once compiled, and may have several parents.
type Shape struct {
	*tfshim.Field
	// Info is never nil.
	Info *info.Schema

	// TerraformName and Name are set on the members of an object or tuple.
	TerraformName string
	Name          resource.PropertyKey

	// Elem describes the elements of a list, set or map.
	Elem *Shape
	// Members holds an object's members in order of Terraform name, or a tuple's, named t0, t1 and so on.
	Members []*Shape

	// Type is the type of the field's values inside the engine, where sets are held as lists. See package values.
	Type cty.Type

	// Flat says that a list or set appears in Pulumi as its one element.
	Flat bool
	// Secret says that the value is secret wherever it appears.
	Secret bool
	// Hidden says that the field is in neither the Pulumi schema nor the outputs.
	Hidden bool

	// Contains says what is found in this field or anywhere below it, so that walks can stop early.
	Contains Traits

	byName map[resource.PropertyKey]*Shape
}

// Traits is a set of properties of fields.
type Traits uint16

// The traits that Shape.Contains records.
const (
	Sets Traits = 1 << iota
	Secrets
	Computeds
	Defaults
	Assets
	WriteOnlys
	ForceNews
	Dynamics
	NestedAttributes
	AuthorForceNews
)

// Has reports whether the field, or one below it, has any of the traits.
func (s *Shape) Has(traits Traits) bool { return s.Contains&traits != 0 }

// AuthorForcesNew reports whether an override makes a change to the field replace its resource.
func (s *Shape) AuthorForcesNew() bool { return valueOr(s.Info.ForceNew, false) }

// IsInput reports whether the package offers the field to programs. The provider may take more than those.
func (s *Shape) IsInput() bool {
	return s.IsConfigurable() && !valueOr(s.Info.MarkAsComputedOnly, false)
}

// IsPrimitive reports whether the field is a string, a number or a bool.
func (s *Shape) IsPrimitive() bool { return s.Type.IsPrimitiveType() }

// Member returns the member with that Pulumi name, or nil.
func (s *Shape) Member(name resource.PropertyKey) *Shape { return s.byName[name] }

// TerraformMember returns the member of an object with that Terraform name, or nil.
func (s *Shape) TerraformMember(name string) *Shape {
	i, found := slices.BinarySearchFunc(s.Members, name, func(member *Shape, name string) int {
		return strings.Compare(member.TerraformName, name)
	})
	if !found {
		return nil
	}
	return s.Members[i]
}

// StoredMember is Member for a name that an earlier version of the provider may have stored.
func (s *Shape) StoredMember(name resource.PropertyKey) *Shape {
	if member := s.Member(name); member != nil {
		return member
	}
	for _, member := range s.Members {
		if former := formerNames(member.TerraformName); slices.Contains(former[:], string(name)) {
			return member
		}
	}
	return nil
}

// Compile builds the shape of an object. An override that names no field is an error.
func Compile(root *tfshim.Field, overrides map[string]*info.Schema) (*Shape, error) {
	c := compiler{plain: map[*tfshim.Field]*Shape{}}
	return c.compile(root, &info.Schema{Fields: overrides})
}

// noOverride is the Info of every field that has none.
var noOverride = &info.Schema{}

type compiler struct {
	// plain holds the objects compiled without overrides. An adapter may share one Field between the repeats of an
	// unrolled recursive block, and each is then compiled once.
	plain map[*tfshim.Field]*Shape
}

// compile returns a Shape that the caller may name, though its children may be shared.
func (c *compiler) compile(field *tfshim.Field, override *info.Schema) (*Shape, error) {
	if override == nil {
		override = noOverride
	}
	shareable := override == noOverride && field.Kind == tfshim.Object
	if known := c.plain[field]; shareable && known != nil {
		s := *known
		return &s, nil
	}
	if err := checkOverride(field, override); err != nil {
		return nil, err
	}
	s := &Shape{
		Field:  field,
		Info:   override,
		Flat:   field.IsSequence() && valueOr(override.MaxItemsOne, field.MaxItems == 1),
		Secret: field.WriteOnly || valueOr(override.Secret, field.Sensitive),
		Hidden: override.Omit,
	}
	if s.AuthorForcesNew() {
		forced := *field
		forced.ForceNew = true
		s.Field = &forced
	}
	s.Contains = s.ownTraits()

	var err error
	switch field.Kind {
	case tfshim.List, tfshim.Set, tfshim.Map:
		err = c.compileElem(s)
	case tfshim.Object:
		err = c.compileMembers(s)
	case tfshim.Tuple:
		err = c.compileItems(s)
	default:
		s.Type = field.Type()
	}
	if shareable && err == nil {
		known := *s
		c.plain[field] = &known
	}
	return s, err
}

func (c *compiler) compileElem(s *Shape) (err error) {
	if s.Elem, err = c.compile(s.Field.Elem, s.Info.Elem); err != nil {
		return err
	}
	s.Contains |= s.Elem.Contains
	s.Type = cty.List(s.Elem.Type)
	if s.Kind == tfshim.Map {
		s.Type = cty.Map(s.Elem.Type)
	}
	return nil
}

func (c *compiler) compileMembers(s *Shape) error {
	overrides := memberOverrides(s.Info)
	types := make(map[string]cty.Type, len(s.Fields))
	s.byName = make(map[resource.PropertyKey]*Shape, len(s.Fields))
	s.Members = make([]*Shape, 0, len(s.Fields))
	for _, name := range slices.Sorted(maps.Keys(s.Fields)) {
		member, err := c.compile(s.Fields[name], overrides[name])
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		member.TerraformName = name
		member.Name = resource.PropertyKey(propertyName(member, s.Fields, overrides))
		if err := s.add(member); err != nil {
			return err
		}
		types[name] = member.Type
	}
	s.Type = cty.Object(types)
	return nil
}

func (c *compiler) compileItems(s *Shape) error {
	types := make([]cty.Type, len(s.Items))
	s.byName = make(map[resource.PropertyKey]*Shape, len(s.Items))
	for i, item := range s.Items {
		member, err := c.compile(item, nil)
		if err != nil {
			return err
		}
		member.TerraformName = "t" + strconv.Itoa(i)
		member.Name = resource.PropertyKey(member.TerraformName)
		if err := s.add(member); err != nil {
			return err
		}
		types[i] = member.Type
	}
	s.Type = cty.Tuple(types)
	return nil
}

// add appends a member. If its generated name is taken (a1 and a_1), it keeps its Terraform name.
func (s *Shape) add(member *Shape) error {
	if rival := s.byName[member.Name]; rival != nil {
		fallback := resource.PropertyKey(member.TerraformName)
		if member.Info.Name != "" || rival.Info.Name != "" || s.byName[fallback] != nil {
			return fmt.Errorf("the fields %q and %q are both named %q in Pulumi; override the Name of one",
				rival.TerraformName, member.TerraformName, member.Name)
		}
		member.Name = fallback
	}
	s.byName[member.Name] = member
	s.Members = append(s.Members, member)
	s.Contains |= member.Contains
	return nil
}

func (s *Shape) ownTraits() Traits {
	return traitIf(s.Kind == tfshim.Set, Sets) |
		traitIf(s.Secret, Secrets) |
		traitIf(s.Computed, Computeds) |
		traitIf(s.Info.Default != nil, Defaults) |
		traitIf(s.Info.Asset != nil, Assets) |
		traitIf(s.WriteOnly, WriteOnlys) |
		traitIf(s.ForceNew, ForceNews) |
		traitIf(s.AuthorForcesNew(), AuthorForceNews) |
		traitIf(s.Kind == tfshim.Dynamic, Dynamics) |
		traitIf(s.Form == tfshim.NestedAttribute, NestedAttributes)
}

func traitIf(holds bool, trait Traits) Traits {
	if holds {
		return trait
	}
	return 0
}

func valueOr(override *bool, fallback bool) bool {
	if override != nil {
		return *override
	}
	return fallback
}
