package legacy

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/trestle-iac/trestle/pkg/tfshim"
)

func (p *provider) GenerateResourceConfig(ctx context.Context, r *tfprotov6.GenerateResourceConfigRequest) (*tfprotov6.GenerateResourceConfigResponse, error) {
	if generator, ok := p.Provider.(tfshim.ConfigGenerator); ok {
		return generator.GenerateResourceConfig(ctx, r)
	}
	return &tfprotov6.GenerateResourceConfigResponse{}, nil
}
