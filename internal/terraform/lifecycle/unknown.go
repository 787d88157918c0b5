package lifecycle

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/values"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// OpenUnknownBlocks returns config for validation, with each unknown block as a block of unknowns. That is all
// that HCL can say, and the Framework takes the attributes of an unknown block for missing.
func OpenUnknownBlocks(s *shape.Shape, config cty.Value) cty.Value {
	if !s.IsBlock() || config.IsWhollyKnown() {
		return config
	}
	if config.IsKnown() || s.Kind != tfshim.Object {
		return values.Rewrite(s, config, OpenUnknownBlocks)
	}
	return values.Record(s, func(i int) cty.Value {
		member := s.Members[i]
		if !member.IsConfigurable() {
			return cty.NullVal(member.Type)
		}
		return OpenUnknownBlocks(member, cty.UnknownVal(member.Type))
	})
}
