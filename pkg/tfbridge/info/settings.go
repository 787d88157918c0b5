package info

import (
	"context"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/provider"

	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// Config is a setting that only the Pulumi package has. Callbacks and Default.Config see it, and the Terraform
// provider does not.
type Config struct {
	// Schema describes the setting. It must be set.
	Schema *tfshim.Field
	// Info may override it, as it does a field of the provider's.
	Info *Schema
}

// PreConfigureCallbackWithLogger is a PreConfigureCallback that can log, with the logger of its context. The host is
// the engine, or nil if none is attached. Secrets are not removed from what is sent straight to it.
type PreConfigureCallbackWithLogger func(
	ctx context.Context, host *provider.HostClient, vars resource.PropertyMap, config tfshim.ResourceConfig,
) error

// CheckFailureError is an error of a PreConfigureCallback or PreCheckCallback that Pulumi shows against properties.
type CheckFailureError struct {
	Failures []CheckFailureErrorElement
}

// CheckFailureErrorElement is one failure.
type CheckFailureErrorElement struct {
	Reason string
	// Property is a Pulumi property path, or empty for a failure of the whole.
	Property string
}

func (e CheckFailureError) Error() string {
	lines := make([]string, len(e.Failures))
	for i, failure := range e.Failures {
		lines[i] = failure.Reason
		if failure.Property != "" {
			lines[i] = failure.Property + ": " + failure.Reason
		}
	}
	return strings.Join(lines, "\n")
}
