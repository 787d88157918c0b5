package protocol

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/trestle-iac/trestle/internal/adapter/protoschema"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

func (p *provider) runner(name string) tfprotov6.ActionServer {
	if p.actions == nil {
		return refusal{protoschema.NotFound(tfshim.Actions, name)}
	}
	return p.actions
}

func (p *provider) ValidateActionConfig(ctx context.Context, r *tfprotov6.ValidateActionConfigRequest) (*tfprotov6.ValidateActionConfigResponse, error) {
	return p.runner(r.ActionType).ValidateActionConfig(ctx, r)
}

func (p *provider) PlanAction(ctx context.Context, r *tfprotov6.PlanActionRequest) (*tfprotov6.PlanActionResponse, error) {
	return p.runner(r.ActionType).PlanAction(ctx, r)
}

func (p *provider) InvokeAction(ctx context.Context, r *tfprotov6.InvokeActionRequest) (*tfprotov6.InvokeActionServerStream, error) {
	return p.runner(r.ActionType).InvokeAction(ctx, r)
}

func (m *mux) runner(name string) tfprotov6.ActionServer {
	owner, err := m.owner(tfshim.Actions, name)
	if err != nil {
		return refusal{err}
	}
	return owner.(tfshim.ActionRunner) // findOwners asks no other for its actions
}

func (m *mux) ValidateActionConfig(ctx context.Context, r *tfprotov6.ValidateActionConfigRequest) (*tfprotov6.ValidateActionConfigResponse, error) {
	return m.runner(r.ActionType).ValidateActionConfig(ctx, r)
}

func (m *mux) PlanAction(ctx context.Context, r *tfprotov6.PlanActionRequest) (*tfprotov6.PlanActionResponse, error) {
	return m.runner(r.ActionType).PlanAction(ctx, r)
}

func (m *mux) InvokeAction(ctx context.Context, r *tfprotov6.InvokeActionRequest) (*tfprotov6.InvokeActionServerStream, error) {
	return m.runner(r.ActionType).InvokeAction(ctx, r)
}

// refusal fails every call about an action.
type refusal struct{ err error }

func (r refusal) ValidateActionConfig(context.Context, *tfprotov6.ValidateActionConfigRequest) (*tfprotov6.ValidateActionConfigResponse, error) {
	return nil, r.err
}

func (r refusal) PlanAction(context.Context, *tfprotov6.PlanActionRequest) (*tfprotov6.PlanActionResponse, error) {
	return nil, r.err
}

func (r refusal) InvokeAction(context.Context, *tfprotov6.InvokeActionRequest) (*tfprotov6.InvokeActionServerStream, error) {
	return nil, r.err
}
