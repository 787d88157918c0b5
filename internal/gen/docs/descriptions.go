package docs

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	pschema "github.com/pulumi/pulumi/pkg/v3/codegen/schema"
)

// Place is where a description stands in a schema.
type Place struct {
	// Owner is the token of the resource or function. A nested type belongs to the first that uses it.
	Owner string
	// own is the object that the description is in, and related holds all of the owner's, outermost first.
	own     object
	related []object
}

// object is a set of properties, with the start of the references to them. That is empty if Pulumi has no such references.
type object struct {
	properties map[string]pschema.PropertySpec
	reference  string
}

// EditDescriptions replaces every description of a resource, a function or a property, in an order that does not vary.
func EditDescriptions(spec *pschema.PackageSpec, edit func(description string, at Place) string) {
	w := descriptionWalk{spec: spec, edit: edit, edited: map[string]bool{}}
	for _, token := range slices.Sorted(maps.Keys(spec.Resources)) {
		resource := spec.Resources[token]
		w.resource(token, &resource, reference("resources", token))
		spec.Resources[token] = resource
	}
	for _, token := range slices.Sorted(maps.Keys(spec.Functions)) {
		function, base := spec.Functions[token], reference("functions", token)
		outputs := function.Outputs
		if function.ReturnType != nil {
			outputs = function.ReturnType.ObjectTypeSpec
		}
		w.owner(token, &function.Description,
			object{propertiesOf(outputs), base + "/outputs/properties/"}, object{propertiesOf(function.Inputs), base + "/inputs/properties/"})
		spec.Functions[token] = function
	}
	if spec.Provider != nil {
		token := "pulumi:providers:" + spec.Name
		w.resource(token, spec.Provider, "#/provider", object{properties: spec.Config.Variables})
	}
}

func reference(kind, token string) string { return "#/" + kind + "/" + url.PathEscape(token) }

func propertiesOf(spec *pschema.ObjectTypeSpec) map[string]pschema.PropertySpec {
	if spec == nil {
		return nil
	}
	return spec.Properties
}

type descriptionWalk struct {
	spec *pschema.PackageSpec
	edit func(string, Place) string
	// edited holds the references of the types that are done.
	edited map[string]bool
}

func (w descriptionWalk) resource(token string, r *pschema.ResourceSpec, base string, more ...object) {
	w.owner(token, &r.Description, append([]object{
		{r.Properties, base + "/properties/"}, {r.InputProperties, base + "/inputProperties/"},
		{properties: propertiesOf(r.StateInputs)}, {properties: propertiesOf(r.ListInputs)},
	}, more...)...)
}

func (w descriptionWalk) owner(token string, description *string, objects ...object) {
	topLevel, reached := len(objects), map[string]bool{}
	for i := 0; i < len(objects); i++ {
		for _, name := range slices.Sorted(maps.Keys(objects[i].properties)) {
			if nested := nestedObject(w.spec, objects[i].properties[name].TypeSpec); nested.properties != nil && !reached[nested.reference] {
				objects, reached[nested.reference] = append(objects, nested), true
			}
		}
	}
	*description = w.edit(*description, Place{token, objects[0], objects})
	for i, o := range objects {
		at := Place{token, objects[0], objects}
		if i >= topLevel {
			if w.edited[o.reference] {
				continue
			}
			at.own, w.edited[o.reference] = o, true
		}
		for _, name := range slices.Sorted(maps.Keys(o.properties)) {
			if property := o.properties[name]; property.Description != "" {
				property.Description = w.edit(property.Description, at)
				o.properties[name] = property
			}
		}
	}
}

// nestedObject returns the package's own object type that a property has, perhaps inside collections.
func nestedObject(spec *pschema.PackageSpec, t pschema.TypeSpec) object {
	switch {
	case t.Items != nil:
		return nestedObject(spec, *t.Items)
	case t.AdditionalProperties != nil:
		return nestedObject(spec, *t.AdditionalProperties)
	case len(t.OneOf) > 0:
		return nestedObject(spec, t.OneOf[0])
	case t.Ref == "":
		return object{}
	}
	token, _ := url.PathUnescape(strings.TrimPrefix(t.Ref, "#/types/"))
	return object{spec.Types[token].Properties, reference("types", token) + "/properties/"}
}
