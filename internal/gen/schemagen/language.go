package schemagen

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	pschema "github.com/pulumi/pulumi/pkg/v3/codegen/schema"

	"github.com/trestle-iac/trestle/internal/gen/docs"
	"github.com/trestle-iac/trestle/internal/shape/tokenname"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
)

// compatibility selects the class and file names that the SDKs of bridged providers have.
const compatibility = "tfbridge20"

// newPackage returns a schema with the package's metadata and language settings, and no members.
func newPackage(name, version string, p *info.Provider) pschema.PackageSpec {
	python := cmp.Or(p.Python, &info.Python{})
	spec := pschema.PackageSpec{
		Name: name, Version: version, DisplayName: p.DisplayName, Description: p.Description, Keywords: slices.Clone(p.Keywords),
		Homepage: p.Homepage, License: p.License, Repository: p.Repository, Publisher: p.Publisher,
		LogoURL: p.LogoURL, PluginDownloadURL: p.PluginDownloadURL,
		Meta:      &pschema.MetadataSpec{ModuleFormat: "(.*)(?:/[^/]*)"},
		Types:     map[string]pschema.ComplexTypeSpec{},
		Resources: map[string]pschema.ResourceSpec{},
		Functions: map[string]pschema.FunctionSpec{},
		Language: map[string]pschema.RawMessage{
			"nodejs": settings(p.JavaScript, map[string]any{
				"compatibility": compatibility, "disableUnionOutputTypes": true, "packageDescription": p.Description,
			}),
			"python": settings(python, map[string]any{
				"compatibility": compatibility, "pyproject": map[string]bool{"enabled": python.PyProject.Enabled},
			}),
		},
	}
	if p.Golang != nil {
		spec.Language["go"] = settings(p.Golang, map[string]any{"generateExtraInputTypes": true})
	}
	if p.CSharp != nil {
		spec.Language["csharp"] = settings(p.CSharp, map[string]any{"compatibility": compatibility})
	}
	if p.Java != nil {
		spec.Language["java"] = rawJSON(p.Java)
	}
	return spec
}

// settings adds the author's settings for a language to Trestle's.
func settings[T any](author *T, fixed map[string]any) pschema.RawMessage {
	if author != nil {
		// A struct's own JSON always fits a map.
		_ = json.Unmarshal(rawJSON(author), &fixed)
	}
	return rawJSON(fixed)
}

type csharpSettings struct {
	Name string `json:"name"`
}

func csharpName(name string) map[string]pschema.RawMessage {
	return map[string]pschema.RawMessage{"csharp": rawJSON(csharpSettings{name})}
}

type properties = map[string]pschema.PropertySpec

// nameCSharpMembers renames each member that C# would reject for having the name of its class.
func nameCSharpMembers(spec *pschema.PackageSpec) {
	for token, t := range spec.Types {
		_, _, name := tokenname.Split(token)
		avoidClassNames(name, []string{"", "Args", "GetArgs", "Result", "InputArgs"}, t.Properties)
	}
	for token, function := range spec.Functions {
		_, _, name := tokenname.Split(token)
		avoidClassNames(name, []string{"Args", "InvokeArgs", "Result"}, functionProperties(function)...)
	}
	resourceClasses := []string{"", "Args", "State"}
	for token, resource := range spec.Resources {
		_, _, name := tokenname.Split(token)
		var renamed csharpSettings
		if json.Unmarshal(resource.Language["csharp"], &renamed) == nil {
			name = cmp.Or(renamed.Name, name)
		}
		avoidClassNames(name, resourceClasses, resourceProperties(resource)...)
	}
	if spec.Provider != nil {
		avoidClassNames("Provider", resourceClasses, resourceProperties(*spec.Provider)...)
	}
	avoidClassNames("Config", []string{""}, spec.Config.Variables)
}

// avoidClassNames appends "Value" to members named like one of the classes that share them, unless the author has
// named them.
func avoidClassNames(stem string, suffixes []string, sets ...properties) {
	for _, suffix := range suffixes {
		class := tokenname.UpperFirst(stem) + suffix
		for _, set := range sets {
			for key, property := range set {
				if len(key) != len(class) || tokenname.UpperFirst(key) != class || property.Language["csharp"] != nil {
					continue
				}
				free := key + "Value"
				for slices.ContainsFunc(sets, func(set properties) bool { _, taken := set[free]; return taken }) {
					free += "Value"
				}
				language := csharpName(tokenname.UpperFirst(free))
				maps.Copy(language, property.Language)
				property.Language = language
				set[key] = property
			}
		}
	}
}

// escapeDeprecations makes every deprecation message safe in generated code, whoever wrote it.
func escapeDeprecations(spec *pschema.PackageSpec) {
	escape := func(sets ...properties) {
		for _, set := range sets {
			for key, property := range set {
				if property.DeprecationMessage != "" {
					property.DeprecationMessage = docs.Deprecation(property.DeprecationMessage)
					set[key] = property
				}
			}
		}
	}
	escape(spec.Config.Variables)
	if spec.Provider != nil {
		escape(resourceProperties(*spec.Provider)...)
	}
	for _, t := range spec.Types {
		escape(t.Properties)
		for i, value := range t.Enum {
			t.Enum[i].DeprecationMessage = docs.Deprecation(value.DeprecationMessage)
		}
	}
	for token, resource := range spec.Resources {
		escape(resourceProperties(resource)...)
		resource.DeprecationMessage = docs.Deprecation(resource.DeprecationMessage)
		spec.Resources[token] = resource
	}
	for token, function := range spec.Functions {
		escape(functionProperties(function)...)
		function.DeprecationMessage = docs.Deprecation(function.DeprecationMessage)
		spec.Functions[token] = function
	}
}

func resourceProperties(r pschema.ResourceSpec) []properties {
	return append(propertiesOf(r.StateInputs, r.ListInputs), r.Properties, r.InputProperties)
}

func functionProperties(f pschema.FunctionSpec) []properties {
	if f.ReturnType != nil {
		return propertiesOf(f.Inputs, f.ReturnType.ObjectTypeSpec)
	}
	return propertiesOf(f.Inputs, f.Outputs)
}

func propertiesOf(objects ...*pschema.ObjectTypeSpec) (sets []properties) {
	for _, object := range objects {
		if object != nil {
			sets = append(sets, object.Properties)
		}
	}
	return sets
}
