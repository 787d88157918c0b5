// Package lifecycle holds Terraform's rules for planning a change, as pure functions of a shape and values. It
// stands between the config and the provider: it proposes a new state, and checks the plan and the result.
package lifecycle

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/match"
	"github.com/trestle-iac/trestle/internal/terraform/values"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// Proposed returns the new state that a provider is asked to plan from: the config, in which each computed attribute
// that is not configured has its prior value.
//
// The rule reaches into blocks and nested attributes, and not into plain attributes. Elements of lists are paired by
// index, of maps by key, and of sets by match.Derived.
func Proposed(s *shape.Shape, prior, config cty.Value) cty.Value {
	if !s.Has(shape.Computeds|shape.NestedAttributes) || !values.Present(config) {
		return config
	}
	// Without a prior value, the only thing to do is to take apart the unknown elements of nested sets.
	if !values.Present(prior) && (!s.Has(shape.NestedAttributes) || config.IsWhollyKnown()) {
		return config
	}
	switch s.Kind {
	case tfshim.Object:
		return values.Record(s, func(i int) cty.Value {
			return proposedMember(s.Members[i], values.Member(s, prior, i), values.Member(s, config, i))
		})
	case tfshim.Map:
		entries, priors := values.Entries(config), values.Entries(prior)
		for key, entry := range entries {
			if before, existed := priors[key]; existed {
				entries[key] = proposedElement(s, before, entry)
			}
		}
		return values.Map(s, entries)
	case tfshim.List:
		elems, priors := values.Elements(config), values.Elements(prior)
		for i := range min(len(elems), len(priors)) {
			elems[i] = proposedElement(s, priors[i], elems[i])
		}
		return values.Sequence(s, elems)
	case tfshim.Set:
		if !s.Elem.Has(shape.Computeds) && config.IsWhollyKnown() {
			return config
		}
		elems, priors := values.Elements(config), values.Elements(prior)
		for i, partner := range match.Derived(s.Elem, elems, priors) {
			before := cty.NullVal(s.Elem.Type)
			if partner != match.None {
				before = priors[partner]
			}
			elems[i] = proposedElement(s, before, elems[i])
		}
		return values.Sequence(s, elems)
	}
	return config
}

// proposedElement proposes an element of a set, or one that has a prior element. Terraform takes an unknown
// element of a nested attribute apart, into an object of unknowns.
func proposedElement(collection *shape.Shape, prior, config cty.Value) cty.Value {
	if s := collection.Elem; !config.IsKnown() && collection.Form == tfshim.NestedAttribute {
		return values.Record(s, func(i int) cty.Value { return values.Member(s, config, i) })
	}
	return Proposed(collection.Elem, prior, config)
}

func proposedMember(s *shape.Shape, prior, config cty.Value) cty.Value {
	switch {
	case s.IsBlock():
		return Proposed(s, prior, config)
	case s.Computed && config.IsNull():
		// A nested value with a part that only a user can set was configured, and has now been removed.
		if s.Optional && s.Form == tfshim.NestedAttribute && holdsConfigured(s, prior) {
			return config
		}
		return prior
	case s.Form == tfshim.NestedAttribute:
		return Proposed(s, prior, config)
	}
	return config
}

// holdsConfigured reports whether a nested value has an attribute that is set and not computed.
func holdsConfigured(s *shape.Shape, v cty.Value) bool {
	if !values.Present(v) {
		return false
	}
	if s.Elem != nil {
		for _, elem := range v.AsValueSlice() {
			if holdsConfigured(s.Elem, elem) {
				return true
			}
		}
	}
	for i, member := range s.Members {
		value := values.Member(s, v, i)
		if !value.IsNull() && !member.Computed || member.Form == tfshim.NestedAttribute && holdsConfigured(member, value) {
			return true
		}
	}
	return false
}
