package diff

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/match"
	"github.com/trestle-iac/trestle/internal/terraform/values"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// Distance counts the primitive values in which a plan differs from its prior. It is zero only if they are equal.
func Distance(s *shape.Shape, prior, planned cty.Value) int {
	if values.Equal(prior, planned) {
		return 0
	}
	distance := 0
	switch {
	case !planned.IsKnown():
	case s.IsSequence():
		null := cty.NullVal(s.Elem.Type)
		priors, elems := values.Elements(prior), values.Elements(planned)
		partners := match.Edited(s, elems, priors)
		for i, partner := range partners {
			if partner == match.None {
				distance += Distance(s.Elem, null, elems[i])
			} else {
				distance += Distance(s.Elem, priors[partner], elems[i])
			}
		}
		for _, j := range unpaired(match.Invert(partners, len(priors))) {
			distance += Distance(s.Elem, priors[j], null)
		}
	case s.Kind == tfshim.Object:
		for i, member := range s.Members {
			distance += Distance(member, values.Member(s, prior, i), values.Member(s, planned, i))
		}
	}
	return max(1, distance)
}
