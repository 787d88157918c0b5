package refcheck

import (
	"cmp"
	"maps"
	"slices"

	pschema "github.com/pulumi/pulumi/pkg/v3/codegen/schema"
)

// Minimal returns a schema without its overlays, their methods, and the types that only they use. A union loses the
// members that were overlays, and any other reference to one becomes its primitive type, or Any. The result is checked
// as by Spec. The argument is not changed, and shares its unchanged parts with the result.
func Minimal(spec *pschema.PackageSpec) (pschema.PackageSpec, error) {
	m := minimiser{spec: spec, index: indexOf(spec)}
	repair := walker(func(_ *path, typ pschema.TypeSpec) *pschema.TypeSpec {
		if !m.mentionsOverlay(typ) {
			return nil
		}
		return new(m.repair(typ))
	})

	removedFunctions := map[string]bool{}
	for token, function := range spec.Functions {
		removedFunctions[token] = function.IsOverlay
	}
	for _, resource := range spec.Resources {
		for _, token := range resource.Methods {
			removedFunctions[token] = removedFunctions[token] || resource.IsOverlay
		}
	}
	dropMethods := func(resource *pschema.ResourceSpec) {
		resource.Methods = maps.Clone(resource.Methods)
		maps.DeleteFunc(resource.Methods, func(_, token string) bool { return removedFunctions[token] })
	}

	minimal := repair.roots(*spec)
	if minimal.Provider != nil {
		dropMethods(minimal.Provider)
	}
	minimal.Types, minimal.Resources, minimal.Functions = maps.Clone(spec.Types), maps.Clone(spec.Resources), maps.Clone(spec.Functions)
	forOverlays := m.reach(spec.Types)
	for token, typ := range spec.Types {
		if minimal.Types[token] = repair.typ(token, typ); typ.IsOverlay {
			forOverlays.typ(token, typ)
			delete(minimal.Types, token)
		}
	}
	for token, resource := range spec.Resources {
		dropMethods(&resource)
		if minimal.Resources[token] = repair.resource(token, resource); resource.IsOverlay {
			forOverlays.resource(token, resource)
			delete(minimal.Resources, token)
		}
	}
	for token, function := range spec.Functions {
		if minimal.Functions[token] = repair.function(token, function); removedFunctions[token] {
			forOverlays.function(token, function)
			delete(minimal.Functions, token)
		}
	}
	m.dropUnused(&minimal, forOverlays.types)
	return minimal, Spec(&minimal)
}

type minimiser struct {
	spec  *pschema.PackageSpec
	index *index
}

// reached holds the types that can be reached from whatever its walker has been shown.
type reached struct {
	walker
	types map[string]bool
}

func (m minimiser) reach(types map[string]pschema.ComplexTypeSpec) *reached {
	r := &reached{types: map[string]bool{}}
	r.walker = eachRef(func(_ *path, ref string) {
		if t, _ := m.index.resolve(ref); t.section == typesSection && !r.types[t.token] {
			r.types[t.token] = true
			r.typ(t.token, types[t.token])
		}
	})
	return r
}

// dropUnused removes the candidates that nothing else uses. A type that no overlay used is there for its own sake.
func (m minimiser) dropUnused(minimal *pschema.PackageSpec, candidates map[string]bool) {
	if len(candidates) == 0 {
		return
	}
	used := m.reach(minimal.Types)
	used.roots(*minimal)
	for token, resource := range minimal.Resources {
		used.resource(token, resource)
	}
	for token, function := range minimal.Functions {
		used.function(token, function)
	}
	for token, typ := range minimal.Types {
		if !candidates[token] {
			used.typ(token, typ)
		}
	}
	maps.DeleteFunc(minimal.Types, func(token string, _ pschema.ComplexTypeSpec) bool { return candidates[token] && !used.types[token] })
}

func (m minimiser) isOverlay(ref string) bool {
	t, _ := m.index.resolve(ref)
	return (t.section == typesSection && m.spec.Types[t.token].IsOverlay) ||
		(t.section == resourcesSection && m.spec.Resources[t.token].IsOverlay)
}

func (m minimiser) mentionsOverlay(typ pschema.TypeSpec) (found bool) {
	eachRef(func(_ *path, ref string) { found = found || m.isOverlay(ref) })(root, typ)
	return found
}

// needsOverlay reports whether a type has no value without an overlay.
func (m minimiser) needsOverlay(typ pschema.TypeSpec) bool {
	if elem := cmp.Or(typ.Items, typ.AdditionalProperties); elem != nil {
		return m.needsOverlay(*elem)
	}
	if len(typ.OneOf) > 0 {
		return !slices.ContainsFunc(typ.OneOf, func(member pschema.TypeSpec) bool { return !m.needsOverlay(member) })
	}
	return m.isOverlay(typ.Ref)
}

func (m minimiser) repair(typ pschema.TypeSpec) pschema.TypeSpec {
	if m.isOverlay(typ.Ref) {
		if t, _ := m.index.resolve(typ.Ref); t.section == typesSection && len(m.spec.Types[t.token].Enum) > 0 {
			typ.Type = m.spec.Types[t.token].Type
		}
		return primitiveOrAny(typ)
	}
	if typ.Items != nil {
		typ.Items = new(m.repair(*typ.Items))
	}
	if typ.AdditionalProperties != nil {
		typ.AdditionalProperties = new(m.repair(*typ.AdditionalProperties))
	}
	if typ.Discriminator != nil {
		discriminator := *typ.Discriminator
		discriminator.Mapping = maps.Clone(discriminator.Mapping)
		maps.DeleteFunc(discriminator.Mapping, func(_, ref string) bool { return m.isOverlay(ref) })
		typ.Discriminator = &discriminator
	}
	if len(typ.OneOf) == 0 {
		return typ
	}
	typ.OneOf = slices.DeleteFunc(slices.Clone(typ.OneOf), m.needsOverlay)
	for i, member := range typ.OneOf {
		typ.OneOf[i] = m.repair(member)
	}
	switch len(typ.OneOf) {
	case 0:
		return primitiveOrAny(typ)
	case 1:
		only := typ.OneOf[0]
		only.Plain = only.Plain || typ.Plain
		return only
	}
	return typ
}

func primitiveOrAny(typ pschema.TypeSpec) pschema.TypeSpec {
	if slices.Contains([]string{"string", "integer", "number", "boolean"}, typ.Type) {
		return pschema.TypeSpec{Type: typ.Type, Plain: typ.Plain}
	}
	return pschema.TypeSpec{Ref: anyRef, Plain: typ.Plain}
}
