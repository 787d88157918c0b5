package schemagen

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strings"

	pschema "github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// namedToken is a token in a field's Type or AltTypes.
type namedToken struct{ field, token string }

var typeNameForm = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9]*$`)

// typeOf gives a field's type, with the author's overrides.
func (o *owner) typeOf(s *shape.Shape, at site, dir direction, refer referrer) pschema.TypeSpec {
	at = o.renameType(s, s.Info, at)
	main, alternatives := s.Info.Type, s.Info.AltTypes
	// A single block takes its overrides under Elem too, as a collection of blocks does.
	if elem := s.Info.Elem; elem != nil && s.Kind == tfshim.Object {
		at, main, alternatives = o.renameType(s, elem, at), cmp.Or(main, elem.Type), slices.Concat(alternatives, elem.AltTypes)
	}
	if asset := s.Info.Asset; asset != nil {
		if asset.IsArchive() {
			return pschema.TypeSpec{Ref: "pulumi.json#/Archive"}
		}
		return pschema.TypeSpec{Ref: "pulumi.json#/Asset"}
	}

	// A resource can be given but is never returned, so wherever outputs are described it is only an alternative.
	if dir != input && o.isResource(strings.TrimRight(string(main), "[]")) {
		main, alternatives = "", append([]tokens.Type{main}, alternatives...)
	}
	var spec pschema.TypeSpec
	if main == "" {
		spec = o.naturalType(s, at, dir, refer)
	} else {
		spec = o.namedType(string(main), s, at)
	}
	union := pschema.TypeSpec{Type: o.scalarType(s), OneOf: []pschema.TypeSpec{spec}}
	for _, token := range alternatives {
		alternative := o.namedType(string(token), s, at)
		if !slices.ContainsFunc(union.OneOf, func(t pschema.TypeSpec) bool { return reflect.DeepEqual(t, alternative) }) {
			union.OneOf = append(union.OneOf, alternative)
		}
	}
	if dir == output || len(union.OneOf) == 1 {
		return spec
	}
	return union
}

// renameType applies NestedType and TypeName.
func (o *owner) renameType(s *shape.Shape, override *info.Schema, at site) site {
	var name string
	switch {
	case override.NestedType != "":
		name = string(override.NestedType)
		name = name[strings.LastIndexByte(name, ':')+1:]
	case override.TypeName != nil:
		name = *override.TypeName
	default:
		return at
	}
	switch {
	case at.bare:
	case !isObject(innermost(s)):
		o.fail(at, errors.New("its type is given a name, but it is not an object or a collection of objects"))
	case !typeNameForm.MatchString(name):
		o.fail(at, fmt.Errorf("the type name %q is not made of letters and digits", name))
	}
	at.name, at.named = name, true
	return at
}

// namedType resolves a primitive's name, a reference or a token. Each may end in "[]", for an array.
func (o *owner) namedType(token string, s *shape.Shape, at site) pschema.TypeSpec {
	if elem, isArray := strings.CutSuffix(token, "[]"); isArray {
		items := o.namedType(elem, s, at)
		if items.Ref != "" {
			items.Type = ""
		}
		return pschema.TypeSpec{Type: "array", Items: &items}
	}
	switch {
	case slices.Contains([]string{"string", "boolean", "integer", "number"}, token):
		return pschema.TypeSpec{Type: token}
	case strings.Contains(token, "#"):
		return pschema.TypeSpec{Ref: token}
	case o.isResource(token):
		return pschema.TypeSpec{Ref: "#/resources/" + token}
	}
	if !at.bare {
		o.overrides = append(o.overrides, namedToken{o.where(at), token})
	}
	return pschema.TypeSpec{Type: o.scalarType(s), Ref: "#/types/" + token}
}

func (o *owner) isResource(token string) bool {
	_, isType := o.provider.ExtraTypes[token]
	return o.resourceTokens[token] && !isType
}

// scalarType is the type of a string, number or bool, which SDKs without unions fall back on. It is "" for the rest.
func (o *owner) scalarType(s *shape.Shape) string {
	if s.Flat {
		s = s.Elem
	}
	if s.Elem != nil || isObject(s) {
		return ""
	}
	return o.naturalType(s, site{}, input, nil).Type
}

// explainOverrides reports each override that names a type which the finished schema lacks.
func (g *generator) explainOverrides() error {
	candidates := slices.Concat(slices.Sorted(maps.Keys(g.spec.Types)), slices.Sorted(maps.Keys(g.spec.Resources)))
	faults := map[string]bool{}
	for _, named := range g.overrides {
		if _, found := g.spec.Types[named.token]; found {
			continue
		}
		advice := "declare it in ExtraTypes or ExtraResources" + shape.Suggest(named.token, candidates)
		for _, candidate := range candidates {
			if candidate != named.token && strings.EqualFold(candidate, named.token) {
				advice = "it is spelled " + candidate
			}
		}
		faults[fmt.Sprintf("%s: the type %s does not exist; %s", named.field, named.token, advice)] = true
	}
	return joinFaults(faults)
}

func joinFaults(faults map[string]bool) error {
	if len(faults) == 0 {
		return nil
	}
	return errors.New(strings.Join(slices.Sorted(maps.Keys(faults)), "\n"))
}

// constant returns a default value as a schema holds it, if it is of the named type.
func constant(value any, typeName string) (any, error) {
	v := reflect.ValueOf(value)
	switch {
	case v.Kind() == reflect.String && typeName == "string":
		return v.String(), nil
	case v.Kind() == reflect.Bool && typeName == "boolean":
		return v.Bool(), nil
	case v.CanInt() || v.CanUint() || v.CanFloat():
		number := v.Convert(reflect.TypeFor[float64]()).Float()
		if typeName == "number" || (typeName == "integer" && number == math.Trunc(number)) {
			return number, nil
		}
	}
	return nil, fmt.Errorf("its Default.Value is of type %T, but the field is of type %s", value, typeName)
}

func innermost(s *shape.Shape) *shape.Shape {
	for s.Elem != nil {
		s = s.Elem
	}
	return s
}
