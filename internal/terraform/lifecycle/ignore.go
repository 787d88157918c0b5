package lifecycle

import (
	"fmt"
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/match"
	"github.com/trestle-iac/trestle/internal/terraform/values"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

const wildcard = "*"

// Ignored is a list of Pulumi paths whose changes are ignored.
type Ignored []resource.PropertyPath

// ParseIgnored reads the ignoreChanges option.
func ParseIgnored(texts []string) (Ignored, error) {
	var paths Ignored
	for _, text := range texts {
		path, err := resource.ParsePropertyPath(text)
		if err != nil {
			return nil, fmt.Errorf("ignoreChanges: %q is not a property path: %w", text, err)
		}
		if len(path) > 0 {
			paths = append(paths, path)
		}
	}
	return paths, nil
}

// Config returns config with the prior value at each ignored path, as Terraform's ignore_changes does.
//
// A path must exist on both sides, except that a map key is added or removed to follow the prior. A path that names
// no field is passed over, as the engine passes it over. The lone path "*" takes every attribute that a user can set.
// A map that is unknown stays so.
// A wildcard in a set pairs the elements that differ only in what is ignored; an index into a set is left to the
// engine, which knows the order of the inputs.
func (paths Ignored) Config(s *shape.Shape, prior, config cty.Value) cty.Value {
	switch {
	case len(paths) == 0:
		return config
	case paths.everything() && !prior.IsNull():
		return withoutReadOnly(s, prior)
	}
	// Ignoring may leave a dynamic value as it was, but for its type.
	return KeepDynamicTypes(s, prior, paths.apply(s, prior, config))
}

// Planned is Config for the plan of a legacy SDK provider, which may plan changes that the config does not ask for.
func (paths Ignored) Planned(s *shape.Shape, prior, planned cty.Value) cty.Value {
	if paths.everything() && !prior.IsNull() {
		return prior
	}
	return paths.apply(s, prior, planned)
}

func (paths Ignored) everything() bool {
	return slices.ContainsFunc(paths, func(path resource.PropertyPath) bool { return len(path) == 1 && path[0] == wildcard })
}

func withoutReadOnly(s *shape.Shape, v cty.Value) cty.Value {
	return values.Rewrite(s, v, func(child *shape.Shape, v cty.Value) cty.Value {
		switch {
		case !child.IsConfigurable() && !child.Implied && !child.IsBlock():
			return cty.NullVal(child.Type)
		case child.Form == tfshim.Attribute && s.Kind == tfshim.Object:
			return v
		}
		return withoutReadOnly(child, v)
	})
}

// under returns the rest of each path that starts with the step, or with a wildcard.
func under[Step string | int](paths Ignored, step Step) Ignored {
	var rest Ignored
	for _, path := range paths {
		if first, ok := path[0].(Step); ok && first == step || path[0] == wildcard {
			rest = append(rest, path[1:])
		}
	}
	return rest
}

func (paths Ignored) whole() bool {
	return slices.ContainsFunc(paths, func(path resource.PropertyPath) bool { return len(path) == 0 })
}

func (paths Ignored) apply(s *shape.Shape, prior, config cty.Value) cty.Value {
	switch {
	case len(paths) == 0, s.Kind == tfshim.Map && !config.IsKnown():
		return config
	case paths.whole():
		return prior
	case s.Kind == tfshim.Map:
		return paths.entries(s, prior, config)
	case !values.Present(prior) || !values.Present(config):
		return config
	case s.Kind == tfshim.Dynamic:
		return paths.dynamic(s, prior, config)
	case s.Elem == nil && !s.IsPrimitive():
		return values.Record(s, func(i int) cty.Value {
			member := s.Members[i]
			return under(paths, string(member.Name)).apply(member, values.Member(s, prior, i), values.Member(s, config, i))
		})
	case s.IsSequence():
		return paths.elements(s, prior.AsValueSlice(), config.AsValueSlice())
	}
	return config
}

func (paths Ignored) entries(s *shape.Shape, prior, config cty.Value) cty.Value {
	entries, priors := map[string]cty.Value{}, values.Entries(prior)
	maps.Copy(entries, values.Entries(config))
	for key, entry := range entries {
		rest := under(paths, key)
		if before, existed := priors[key]; existed {
			entries[key] = rest.apply(s.Elem, before, entry)
		} else if rest.whole() {
			delete(entries, key)
		}
	}
	for key, before := range priors {
		if under(paths, key).whole() {
			entries[key] = before
		}
	}
	if len(entries) == 0 && config.IsNull() {
		return config
	}
	return values.Map(s, entries)
}

func (paths Ignored) elements(s *shape.Shape, priors, elems []cty.Value) cty.Value {
	if s.Kind == tfshim.List || s.Flat {
		for i := range min(len(elems), len(priors)) {
			rest := paths
			if !s.Flat {
				rest = under(paths, i)
			}
			elems[i] = rest.apply(s.Elem, priors[i], elems[i])
		}
		return values.Sequence(s, elems)
	}
	rest := under(paths, wildcard)
	if rest.whole() {
		return values.Sequence(s, priors)
	}
	if len(rest) > 0 {
		for i, partner := range match.Configured(s, rest.blankAll(s.Elem, elems), rest.blankAll(s.Elem, priors)) {
			if partner != match.None {
				elems[i] = rest.apply(s.Elem, priors[partner], elems[i])
			}
		}
	}
	return values.Sequence(s, elems)
}

// blankAll returns the elements with null in each member that has an ignored path in it.
func (paths Ignored) blankAll(s *shape.Shape, elems []cty.Value) []cty.Value {
	blanked := make([]cty.Value, len(elems))
	for i, elem := range elems {
		blanked[i] = values.Rewrite(s, elem, func(member *shape.Shape, v cty.Value) cty.Value {
			if len(under(paths, string(member.Name))) > 0 {
				return cty.NullVal(member.Type)
			}
			return v
		})
	}
	return blanked
}

// dynamic follows keys and indexes into a value that has no schema.
func (paths Ignored) dynamic(s *shape.Shape, prior, config cty.Value) cty.Value {
	switch {
	case isKeyed(prior) && isKeyed(config):
		members, priors := config.AsValueMap(), prior.AsValueMap()
		for key, member := range members {
			if before, existed := priors[key]; existed {
				members[key] = under(paths, key).apply(s, before, member)
			}
		}
		return cty.ObjectVal(members)
	case config.Type().IsTupleType() && prior.CanIterateElements() && !isKeyed(prior):
		items, priors := config.AsValueSlice(), prior.AsValueSlice()
		for i := range min(len(items), len(priors)) {
			items[i] = under(paths, i).apply(s, priors[i], items[i])
		}
		return cty.TupleVal(items)
	}
	return config
}
