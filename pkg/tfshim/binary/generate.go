package binary

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

func (p *provider) GenerateResourceConfig(ctx context.Context, r *tfprotov6.GenerateResourceConfigRequest) (*tfprotov6.GenerateResourceConfigResponse, error) {
	if !p.Capabilities.GenerateResourceConfig {
		return &tfprotov6.GenerateResourceConfigResponse{}, nil
	}
	return call[tfprotov6.GenerateResourceConfigResponse](ctx, p, "GenerateResourceConfig", r)
}
