package crosstest

import (
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/unstable/crosstest/internal/harness"
)

// WithInfo returns the subject under a package's overrides: those of the resource with a Terraform name, and the
// package's own, such as auto-naming. The provider is still the subject's, not the package's P.
//
// OpenTofu knows nothing of them. To test an override that adds or changes a value, use WithInputs.
func (s Subject) WithInfo(provider info.Provider, name string) Subject {
	if s.subject == nil {
		return s
	}
	overridden := *s.subject
	overridden.Overrides = &harness.Overrides{Info: provider, Name: name}
	return Subject{&overridden}
}

// WithInputs gives Pulumi a program's inputs for an Apply, a Preview or an Import, in place of those derived from the
// step's HCL. The HCL then says what the overrides must make of them.
func WithInputs(step Step, inputs resource.PropertyMap) Step {
	step.step.Inputs = inputs.Copy() // This is never nil.
	return step
}
