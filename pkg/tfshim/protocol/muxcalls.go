package protocol

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// route makes a call on the member that has the name.
func route[Request, Response any](ctx context.Context, m *mux, category tfshim.Category, name string, request *Request,
	call func(tfshim.Server, context.Context, *Request) (*Response, error),
) (*Response, error) {
	owner, err := m.owner(category, name)
	if err != nil {
		return nil, err
	}
	return call(owner, ctx, request)
}

func (m *mux) ValidateResourceConfig(ctx context.Context, r *tfprotov6.ValidateResourceConfigRequest) (*tfprotov6.ValidateResourceConfigResponse, error) {
	return route(ctx, m, tfshim.Resources, r.TypeName, r, tfshim.Server.ValidateResourceConfig)
}

func (m *mux) UpgradeResourceState(ctx context.Context, r *tfprotov6.UpgradeResourceStateRequest) (*tfprotov6.UpgradeResourceStateResponse, error) {
	return route(ctx, m, tfshim.Resources, r.TypeName, r, tfshim.Server.UpgradeResourceState)
}

func (m *mux) UpgradeResourceIdentity(ctx context.Context, r *tfprotov6.UpgradeResourceIdentityRequest) (*tfprotov6.UpgradeResourceIdentityResponse, error) {
	return route(ctx, m, tfshim.Resources, r.TypeName, r, tfshim.Server.UpgradeResourceIdentity)
}

func (m *mux) ReadResource(ctx context.Context, r *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	return route(ctx, m, tfshim.Resources, r.TypeName, r, tfshim.Server.ReadResource)
}

func (m *mux) PlanResourceChange(ctx context.Context, r *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	return route(ctx, m, tfshim.Resources, r.TypeName, r, tfshim.Server.PlanResourceChange)
}

func (m *mux) ApplyResourceChange(ctx context.Context, r *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	return route(ctx, m, tfshim.Resources, r.TypeName, r, tfshim.Server.ApplyResourceChange)
}

func (m *mux) ImportResourceState(ctx context.Context, r *tfprotov6.ImportResourceStateRequest) (*tfprotov6.ImportResourceStateResponse, error) {
	return route(ctx, m, tfshim.Resources, r.TypeName, r, tfshim.Server.ImportResourceState)
}

func (m *mux) ValidateDataResourceConfig(ctx context.Context, r *tfprotov6.ValidateDataResourceConfigRequest) (*tfprotov6.ValidateDataResourceConfigResponse, error) {
	return route(ctx, m, tfshim.DataSources, r.TypeName, r, tfshim.Server.ValidateDataResourceConfig)
}

func (m *mux) ReadDataSource(ctx context.Context, r *tfprotov6.ReadDataSourceRequest) (*tfprotov6.ReadDataSourceResponse, error) {
	return route(ctx, m, tfshim.DataSources, r.TypeName, r, tfshim.Server.ReadDataSource)
}

func (m *mux) ValidateEphemeralResourceConfig(ctx context.Context, r *tfprotov6.ValidateEphemeralResourceConfigRequest) (*tfprotov6.ValidateEphemeralResourceConfigResponse, error) {
	return route(ctx, m, tfshim.EphemeralResources, r.TypeName, r, tfshim.Server.ValidateEphemeralResourceConfig)
}

func (m *mux) OpenEphemeralResource(ctx context.Context, r *tfprotov6.OpenEphemeralResourceRequest) (*tfprotov6.OpenEphemeralResourceResponse, error) {
	return route(ctx, m, tfshim.EphemeralResources, r.TypeName, r, tfshim.Server.OpenEphemeralResource)
}

func (m *mux) RenewEphemeralResource(ctx context.Context, r *tfprotov6.RenewEphemeralResourceRequest) (*tfprotov6.RenewEphemeralResourceResponse, error) {
	return route(ctx, m, tfshim.EphemeralResources, r.TypeName, r, tfshim.Server.RenewEphemeralResource)
}

func (m *mux) CloseEphemeralResource(ctx context.Context, r *tfprotov6.CloseEphemeralResourceRequest) (*tfprotov6.CloseEphemeralResourceResponse, error) {
	return route(ctx, m, tfshim.EphemeralResources, r.TypeName, r, tfshim.Server.CloseEphemeralResource)
}

func (m *mux) ValidateListResourceConfig(ctx context.Context, r *tfprotov6.ValidateListResourceConfigRequest) (*tfprotov6.ValidateListResourceConfigResponse, error) {
	return route(ctx, m, tfshim.ListResources, r.TypeName, r, tfshim.Server.ValidateListResourceConfig)
}

func (m *mux) ListResource(ctx context.Context, r *tfprotov6.ListResourceRequest) (*tfprotov6.ListResourceServerStream, error) {
	return route(ctx, m, tfshim.ListResources, r.TypeName, r, tfshim.Server.ListResource)
}

func (m *mux) CallFunction(ctx context.Context, r *tfprotov6.CallFunctionRequest) (*tfprotov6.CallFunctionResponse, error) {
	return route(ctx, m, tfshim.Functions, r.Name, r, tfshim.Server.CallFunction)
}
