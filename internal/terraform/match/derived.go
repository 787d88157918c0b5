package match

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/values"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// Derived pairs each configured element of a set with the first prior element that could have come from it, as
// Terraform does to carry computed values into a plan.
func Derived(elem *shape.Shape, config, prior []cty.Value) []int {
	p := newPairing(elem, config, prior)
	p.byRule(rule{
		pins: func(member *shape.Shape, v cty.Value) bool {
			return member.Kind == tfshim.Set || member.Form == tfshim.Attribute && !leftToProvider(member, v)
		},
		key:         values.Key,
		enters:      func(member *shape.Shape, _ cty.Value) bool { return member.Form != tfshim.Attribute },
		smallerFits: true,
		fits:        func(config, prior cty.Value) bool { return couldHaveProduced(elem, config, prior, true) },
	})
	return p.partners
}

func leftToProvider(s *shape.Shape, config cty.Value) bool { return s.Computed && config.IsNull() }

// couldHaveProduced reports whether every part of prior is as configured, or is a plain computed attribute that is not.
// Sets inside must be equal, since their elements cannot be told apart. Only prior's parts are looked at, so config
// may have more blocks, or a block where prior has none.
func couldHaveProduced(s *shape.Shape, config, prior cty.Value, structured bool) bool {
	switch {
	case values.Equal(config, prior):
		return true
	case s.Kind == tfshim.Set:
		return false
	case !structured:
		return leftToProvider(s, config)
	case !values.Present(prior):
		return true
	case config.IsNull():
		return prior.LengthInt() == 0
	}
	switch s.Kind {
	case tfshim.Object:
		for i, member := range s.Members {
			if !couldHaveProduced(member, values.Member(s, config, i), values.Member(s, prior, i), member.Form != tfshim.Attribute) {
				return false
			}
		}
	case tfshim.List, tfshim.Map:
		for it := prior.ElementIterator(); it.Next(); {
			key, elem := it.Element()
			if has := config.HasIndex(key); has.IsKnown() && has.False() || !couldHaveProduced(s.Elem, config.Index(key), elem, true) {
				return false
			}
		}
	default:
		return false
	}
	return true
}
