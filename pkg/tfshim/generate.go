package tfshim

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

// ConfigGenerator is a Provider that can suggest the config of an existing object. All of Trestle's adapters are.
type ConfigGenerator interface {
	// GenerateResourceConfig answers with no Config if the provider has no suggestion.
	GenerateResourceConfig(context.Context, *tfprotov6.GenerateResourceConfigRequest) (*tfprotov6.GenerateResourceConfigResponse, error)
}
