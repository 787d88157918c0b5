package schemagen

import (
	"go/token"
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/pulumi/pulumi/pkg/v3/codegen/cgstrings"
	pschema "github.com/pulumi/pulumi/pkg/v3/codegen/schema"
)

// GoField returns the name that Pulumi's Go generator gives the field of a property. It takes no override.
func GoField(property string) string {
	return cgstrings.Unhyphenate(cgstrings.UppercaseFirst(strings.TrimLeft(property, "$")))
}

// typeNamePart drops what the name of a type cannot hold from a property's, so that "@odata.type" gives "odataType".
func typeNamePart(property string) string {
	words := strings.FieldsFunc(property, func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-'
	})
	for i := 1; i < len(words); i++ {
		words[i] = cgstrings.UppercaseFirst(words[i])
	}
	return strings.Join(words, "")
}

// UnfitForGo returns those properties of one object that a Go program could not set: "@time" is no identifier,
// "2fa" gives an unexported field, and "$ref" gives the same field as "ref".
func UnfitForGo(names []string) (unfit []string) {
	taken := map[string]bool{}
	// In this order "ref" comes before "$ref", and keeps the field.
	for _, name := range slices.Backward(slices.Sorted(slices.Values(names))) {
		field := GoField(name)
		if !token.IsIdentifier(field) || !token.IsExported(field) || taken[field] {
			unfit = append(unfit, name)
		}
		taken[field] = true
	}
	return unfit
}

// UntypeForGo makes each object type that has a property UnfitForGo an untyped value, which Go writes as a map.
// It is for a schema that Pulumi's generator reads as it is.
func UntypeForGo(spec *pschema.PackageSpec) {
	untyped := map[string]bool{}
	for name, t := range spec.Types {
		if len(UnfitForGo(slices.Collect(maps.Keys(t.Properties)))) > 0 {
			untyped["#/types/"+name] = true
			delete(spec.Types, name)
		}
	}
	if len(untyped) == 0 {
		return
	}
	sets := []properties{spec.Config.Variables}
	if spec.Provider != nil {
		sets = append(sets, resourceProperties(*spec.Provider)...)
	}
	for _, t := range spec.Types {
		sets = append(sets, t.Properties)
	}
	for _, resource := range spec.Resources {
		sets = append(sets, resourceProperties(resource)...)
	}
	for _, function := range spec.Functions {
		sets = append(sets, functionProperties(function)...)
		if function.ReturnType != nil {
			untype(function.ReturnType.TypeSpec, untyped)
		}
	}
	for _, set := range sets {
		for name, property := range set {
			untype(&property.TypeSpec, untyped)
			set[name] = property
		}
	}
}

func untype(t *pschema.TypeSpec, untyped map[string]bool) {
	if t == nil {
		return
	}
	if ref, _ := url.PathUnescape(t.Ref); untyped[ref] {
		*t = pschema.TypeSpec{Ref: anyRef}
	}
	untype(t.Items, untyped)
	untype(t.AdditionalProperties, untyped)
}
