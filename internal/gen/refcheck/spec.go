package refcheck

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	pschema "github.com/pulumi/pulumi/pkg/v3/codegen/schema"
)

// Spec returns an error that lists each reference that does not resolve, with its location and fix.
func Spec(spec *pschema.PackageSpec) error {
	report := checkSpec(spec)
	if report.Faults == 0 {
		return nil
	}
	return fmt.Errorf("the schema has %s that cannot be resolved\n\n%s",
		count(report.Faults, "reference"), strings.TrimSpace(string(report.appendGroups(nil, report.Classes...))))
}

func checkSpec(spec *pschema.PackageSpec) *Report {
	t := newTally(indexOf(spec))
	w := eachRef(func(at *path, ref string) { t.add(ref, 0, at.String) })
	w.roots(*spec)
	for token, typ := range spec.Types {
		w.typ(token, typ)
	}
	for token, resource := range spec.Resources {
		w.resource(token, resource)
	}
	for token, function := range spec.Functions {
		w.function(token, function)
	}
	for _, findings := range t.findings {
		slices.SortFunc(findings, func(a, b Finding) int { return strings.Compare(a.Location, b.Location) })
	}
	return t.report()
}

func indexOf(spec *pschema.PackageSpec) *index {
	x := newIndex()
	x.name, x.version = spec.Name, spec.Version
	for token := range spec.Types {
		x.define(target{typesSection, token})
	}
	for token := range spec.Resources {
		x.define(target{resourcesSection, token})
	}
	return x
}

// walker is called with the type of each property and result, and may return another to take its place. Its
// methods return the edited value and leave their argument as it was.
type walker func(at *path, typ pschema.TypeSpec) *pschema.TypeSpec

// eachRef returns a walker that visits every reference and changes nothing.
func eachRef(visit func(at *path, ref string)) walker {
	var w walker
	w = func(at *path, typ pschema.TypeSpec) *pschema.TypeSpec {
		if typ.Ref != "" {
			visit(at.to("$ref"), typ.Ref)
		}
		if typ.Items != nil {
			w(at.to("items"), *typ.Items)
		}
		if typ.AdditionalProperties != nil {
			w(at.to("additionalProperties"), *typ.AdditionalProperties)
		}
		for i, member := range typ.OneOf {
			w(at.to("oneOf", strconv.Itoa(i)), member)
		}
		if typ.Discriminator != nil {
			for value, ref := range typ.Discriminator.Mapping {
				if isMappedRef(ref) {
					visit(at.to("discriminator", "mapping", value), ref)
				}
			}
		}
		return nil
	}
	return w
}

// isMappedRef reports whether a value of a discriminator's mapping is a reference. It may be a bare name instead.
func isMappedRef(value string) bool { return strings.Contains(value, "#") }

// root is the path of the whole schema.
var root *path

// roots walks the configuration and the provider.
func (w walker) roots(spec pschema.PackageSpec) pschema.PackageSpec {
	spec.Config.Variables = w.properties(root.to("config", "variables"), spec.Config.Variables)
	if spec.Provider != nil {
		spec.Provider = new(w.resourceAt(root.to("provider"), *spec.Provider))
	}
	return spec
}

func (w walker) typ(token string, typ pschema.ComplexTypeSpec) pschema.ComplexTypeSpec {
	typ.Properties = w.properties(root.to(typesSection, token, "properties"), typ.Properties)
	return typ
}

func (w walker) resource(token string, resource pschema.ResourceSpec) pschema.ResourceSpec {
	return w.resourceAt(root.to(resourcesSection, token), resource)
}

func (w walker) resourceAt(at *path, resource pschema.ResourceSpec) pschema.ResourceSpec {
	resource.Properties = w.properties(at.to("properties"), resource.Properties)
	resource.InputProperties = w.properties(at.to("inputProperties"), resource.InputProperties)
	resource.StateInputs = w.object(at.to("stateInputs"), resource.StateInputs)
	resource.ListInputs = w.object(at.to("listInputs"), resource.ListInputs)
	return resource
}

func (w walker) function(token string, function pschema.FunctionSpec) pschema.FunctionSpec {
	at := root.to("functions", token)
	function.Inputs = w.object(at.to("inputs"), function.Inputs)
	function.Outputs = w.object(at.to("outputs"), function.Outputs)
	if function.ReturnType != nil {
		result := *function.ReturnType
		result.ObjectTypeSpec = w.object(at.to("outputs"), result.ObjectTypeSpec)
		if result.TypeSpec != nil {
			if edited := w(at.to("outputs"), *result.TypeSpec); edited != nil {
				result.TypeSpec = edited
			}
		}
		function.ReturnType = &result
	}
	return function
}

func (w walker) object(at *path, object *pschema.ObjectTypeSpec) *pschema.ObjectTypeSpec {
	if object == nil {
		return nil
	}
	edited := *object
	edited.Properties = w.properties(at.to("properties"), object.Properties)
	return &edited
}

func (w walker) properties(at *path, properties map[string]pschema.PropertySpec) map[string]pschema.PropertySpec {
	result, shared := properties, true
	for name, property := range properties {
		if edited := w(at.to(name), property.TypeSpec); edited != nil {
			if shared {
				result, shared = maps.Clone(properties), false
			}
			property.TypeSpec = *edited
			result[name] = property
		}
	}
	return result
}
