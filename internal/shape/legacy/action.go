package legacy

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// runner is reached only for an action that Names has listed, and so only if the provider is one.
func (p *provider) runner() tfshim.ActionRunner { return p.Provider.(tfshim.ActionRunner) }

func (p *provider) ValidateActionConfig(ctx context.Context, r *tfprotov6.ValidateActionConfigRequest) (*tfprotov6.ValidateActionConfigResponse, error) {
	return p.runner().ValidateActionConfig(ctx, r)
}

func (p *provider) PlanAction(ctx context.Context, r *tfprotov6.PlanActionRequest) (*tfprotov6.PlanActionResponse, error) {
	return p.runner().PlanAction(ctx, r)
}

func (p *provider) InvokeAction(ctx context.Context, r *tfprotov6.InvokeActionRequest) (*tfprotov6.InvokeActionServerStream, error) {
	return p.runner().InvokeAction(ctx, r)
}
