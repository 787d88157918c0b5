package schemagen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/inflector"
	pschema "github.com/pulumi/pulumi/pkg/v3/codegen/schema"

	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/shape/tokenname"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

const anyRef = "pulumi.json#/Any"

// direction says which way a value travels.
type direction uint8

const (
	input direction = 1 << iota
	output
	// both is the direction of a nested type that users write, since inputs and outputs share it.
	both = input | output
)

// site is a place in an owner where a type is needed.
type site struct {
	// name is the name of an object type there.
	name string
	// named says that an override gave the name.
	named bool
	// path holds the Terraform names that lead there.
	path []string
	// use is the direction of the object types from there down. It is zero at the top, where each member decides.
	use direction
	// bare leaves out descriptions.
	bare bool
}

// enter returns the site of a member of the object at this site.
func (at site) enter(member *shape.Shape) site {
	name := typeNamePart(string(member.Name))
	// The type of a configuration variable has the variable's name as it is.
	if at.name != "" {
		if member.IsSequence() && !member.Flat && isObject(innermost(member)) {
			name = inflector.Singularize(name)
		}
		name = tokenname.UpperFirst(name)
	}
	inner := site{name: at.name + name, path: append(slices.Clip(at.path), member.TerraformName), use: at.use, bare: at.bare}
	if inner.use == 0 {
		inner.use = output
		if member.IsInput() {
			inner.use = both
		}
	}
	return inner
}

// referrer gives the reference to the type of an object at a site.
type referrer func(object *shape.Shape, at site) string

// topLevel describes the inputs or outputs of the owner itself.
func (o *owner) topLevel(members []*shape.Shape, dir direction) pschema.ObjectTypeSpec {
	return o.object(members, site{name: o.name}, dir, o.declare)
}

func (o *owner) object(members []*shape.Shape, at site, dir direction, refer referrer) pschema.ObjectTypeSpec {
	spec := pschema.ObjectTypeSpec{
		Type: "object", Properties: make(map[string]pschema.PropertySpec, len(members)), Required: required(members, dir),
	}
	for _, member := range members {
		property := pschema.PropertySpec{
			Secret:               member.Secret,
			WillReplaceOnChanges: member.ForceNew && dir&input != 0,
			DeprecationMessage:   member.Info.DeprecationMessage,
		}
		inner := at.enter(member)
		property.TypeSpec = o.typeOf(member, inner, dir, refer)
		if at.bare {
			property.DeprecationMessage += member.Deprecation
		} else {
			o.describe(&property, member, members, at, dir)
		}
		if member.Info.CSharpName != "" {
			property.Language = csharpName(member.Info.CSharpName)
		}
		if err := setDefault(&property, member); err != nil && !at.bare {
			o.fail(inner, err)
		}
		spec.Properties[string(member.Name)] = property
	}
	return spec
}

// required lists the members that a user must give or, for outputs alone, that the provider always returns.
func required(members []*shape.Shape, dir direction) []string {
	var names []string
	for _, member := range members {
		defaulted := member.Info.Default != nil
		isRequired := member.Required && !member.Computed && !member.HasDefault && !defaulted
		if dir == output {
			isRequired = (member.Required || member.Computed || defaulted) && !member.WriteOnly
		}
		if optional := member.Info.MarkAsOptional; optional != nil {
			isRequired = !*optional
		}
		if isRequired && (dir == output || member.IsInput()) {
			names = append(names, string(member.Name))
		}
	}
	slices.Sort(names)
	return names
}

// naturalType is a field's type when no override replaces it.
func (o *owner) naturalType(s *shape.Shape, at site, dir direction, refer referrer) pschema.TypeSpec {
	switch s.Kind {
	case tfshim.String:
		return pschema.TypeSpec{Type: "string"}
	case tfshim.Bool:
		return pschema.TypeSpec{Type: "boolean"}
	case tfshim.Number:
		if s.Integer {
			return pschema.TypeSpec{Type: "integer"}
		}
		return pschema.TypeSpec{Type: "number"}
	case tfshim.Object, tfshim.Tuple:
		return pschema.TypeSpec{Ref: refer(s, at)}
	case tfshim.Dynamic:
		return pschema.TypeSpec{Ref: anyRef}
	}
	elem := o.typeOf(s.Elem, at, dir, refer)
	switch {
	case s.Flat:
		return elem
	case s.Kind == tfshim.Map:
		return pschema.TypeSpec{Type: "object", AdditionalProperties: &elem}
	}
	return pschema.TypeSpec{Type: "array", Items: &elem}
}

// setDefault records the default of a scalar, which SDKs apply themselves. A secret value is left to the provider,
// so that it is not published.
func setDefault(property *pschema.PropertySpec, member *shape.Shape) error {
	def := member.Info.Default
	if def == nil {
		return nil
	}
	if property.Items != nil || property.AdditionalProperties != nil || (property.Type == "" && property.Ref != "") {
		return nil
	}
	if len(def.EnvVars) > 0 {
		property.DefaultInfo = &pschema.DefaultSpec{Environment: def.EnvVars}
	}
	if def.Value == nil {
		return nil
	}
	value, err := constant(def.Value, property.Type)
	if !member.Secret {
		property.Default = value
	}
	return err
}

func (o *owner) where(at site) string {
	return fmt.Sprintf("%s: %s", o.label, strings.Join(at.path, "."))
}

func (o *owner) fail(at site, err error) {
	o.faults[fmt.Sprintf("%s: %v", o.where(at), err)] = true
}

func isObject(s *shape.Shape) bool { return s.Kind == tfshim.Object || s.Kind == tfshim.Tuple }
