package protoschema

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// GenerateConfig calls GenerateResourceConfig. A server that lacks the call answers with no config.
func GenerateConfig(ctx context.Context, server tfshim.Server, r *tfprotov6.GenerateResourceConfigRequest) (*tfprotov6.GenerateResourceConfigResponse, error) {
	if generator, ok := server.(tfshim.ConfigGenerator); ok {
		return generator.GenerateResourceConfig(ctx, r)
	}
	return &tfprotov6.GenerateResourceConfigResponse{}, nil
}
