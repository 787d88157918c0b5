package lifecycle

import (
	"maps"

	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/match"
	"github.com/trestle-iac/trestle/internal/terraform/values"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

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
			return paths.under(Key(string(member.Name))).apply(member, values.Member(s, prior, i), values.Member(s, config, i))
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
		rest := paths.under(Key(key))
		if before, existed := priors[key]; existed {
			entries[key] = rest.apply(s.Elem, before, entry)
		} else if rest.whole() {
			delete(entries, key)
		}
	}
	for key, before := range priors {
		if paths.under(Key(key)).whole() {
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
				rest = paths.under(Index(i))
			}
			elems[i] = rest.apply(s.Elem, priors[i], elems[i])
		}
		return values.Sequence(s, elems)
	}
	rest := paths.under(Wildcard)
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
			if len(paths.under(Key(string(member.Name)))) > 0 {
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
				members[key] = paths.under(Key(key)).apply(s, before, member)
			}
		}
		return cty.ObjectVal(members)
	case config.Type().IsTupleType() && prior.CanIterateElements() && !isKeyed(prior):
		items, priors := config.AsValueSlice(), prior.AsValueSlice()
		for i := range min(len(items), len(priors)) {
			items[i] = paths.under(Index(i)).apply(s, priors[i], items[i])
		}
		return cty.TupleVal(items)
	}
	return config
}
