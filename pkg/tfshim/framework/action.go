package framework

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// runner is the adapter of the Framework's server, which always has the calls.
func (a *adapter) runner() tfshim.ActionRunner { return a.Provider.(tfshim.ActionRunner) }

func (a *adapter) ValidateActionConfig(ctx context.Context, r *tfprotov6.ValidateActionConfigRequest) (*tfprotov6.ValidateActionConfigResponse, error) {
	return a.runner().ValidateActionConfig(ctx, r)
}

func (a *adapter) PlanAction(ctx context.Context, r *tfprotov6.PlanActionRequest) (*tfprotov6.PlanActionResponse, error) {
	return a.runner().PlanAction(ctx, r)
}

func (a *adapter) InvokeAction(ctx context.Context, r *tfprotov6.InvokeActionRequest) (*tfprotov6.InvokeActionServerStream, error) {
	return a.runner().InvokeAction(ctx, r)
}
