package lifecycle

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/values"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// Replacing returns those of a provider's RequiresReplace paths that force a replacement: the ones whose value really
// changes or may yet change, and write-only ones, whose change only the provider can see. A place that comes or goes
// with its parent changes, even if its value is null. A path that neither object has is a breach.
func Replacing(s *shape.Shape, prior, planned cty.Value, requiresReplace []cty.Path) (replacing []cty.Path, breaches []Breach) {
	if prior.IsNull() {
		return nil, nil
	}
	for _, path := range requiresReplace {
		before, notBefore := hcl.ApplyPath(prior, path, nil)
		after, notAfter := hcl.ApplyPath(planned, path, nil)
		switch {
		case notBefore.HasErrors() && notAfter.HasErrors():
			breaches = append(breaches, breach(path, "a replacement is asked for here, but neither the state nor the plan has this place")...)
		case notBefore.HasErrors() || notAfter.HasErrors() || isWriteOnly(s, path) || !values.Equal(before, after):
			replacing = append(replacing, path)
		}
	}
	return replacing, breaches
}

// isWriteOnly says whether a path leads to a write-only attribute. Such an attribute is null, so it has no inside.
func isWriteOnly(s *shape.Shape, path cty.Path) bool {
	for _, step := range path {
		if attribute, named := step.(cty.GetAttrStep); named && s.Kind == tfshim.Object {
			s = s.TerraformMember(attribute.Name)
		} else {
			s = s.Elem
		}
		if s == nil {
			return false
		}
	}
	return s.WriteOnly
}
