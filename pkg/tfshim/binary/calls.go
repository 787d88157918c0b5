package binary

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/trestle-iac/trestle/internal/adapter/pluginwire"
)

// call makes the RPC that has the given name in protocol 6.
func call[Response, Request any](ctx context.Context, p *provider, name string, request *Request) (*Response, error) {
	child, err := p.connect()
	if err != nil {
		return nil, err
	}
	method, err := child.protocol.Method(name)
	if err != nil {
		return nil, err
	}
	response := method.Response.New().Interface()
	if err := child.invoke(ctx, method, pluginwire.Encode(request, method.Request), response); err != nil {
		return nil, err
	}
	return pluginwire.Decode[Response](response)
}

// StopProvider asks the provider to finish its calls early. It does not start a provider only to stop it.
func (p *provider) StopProvider(ctx context.Context, r *tfprotov6.StopProviderRequest) (*tfprotov6.StopProviderResponse, error) {
	if child := p.running(); child == nil || child.exited() {
		return &tfprotov6.StopProviderResponse{}, nil
	}
	return call[tfprotov6.StopProviderResponse](ctx, p, "StopProvider", r)
}

func (p *provider) ValidateProviderConfig(ctx context.Context, r *tfprotov6.ValidateProviderConfigRequest) (*tfprotov6.ValidateProviderConfigResponse, error) {
	return call[tfprotov6.ValidateProviderConfigResponse](ctx, p, "ValidateProviderConfig", r)
}

func (p *provider) ConfigureProvider(ctx context.Context, r *tfprotov6.ConfigureProviderRequest) (*tfprotov6.ConfigureProviderResponse, error) {
	return call[tfprotov6.ConfigureProviderResponse](ctx, p, "ConfigureProvider", r)
}

func (p *provider) ValidateResourceConfig(ctx context.Context, r *tfprotov6.ValidateResourceConfigRequest) (*tfprotov6.ValidateResourceConfigResponse, error) {
	return call[tfprotov6.ValidateResourceConfigResponse](ctx, p, "ValidateResourceConfig", r)
}

func (p *provider) UpgradeResourceState(ctx context.Context, r *tfprotov6.UpgradeResourceStateRequest) (*tfprotov6.UpgradeResourceStateResponse, error) {
	return call[tfprotov6.UpgradeResourceStateResponse](ctx, p, "UpgradeResourceState", r)
}

func (p *provider) UpgradeResourceIdentity(ctx context.Context, r *tfprotov6.UpgradeResourceIdentityRequest) (*tfprotov6.UpgradeResourceIdentityResponse, error) {
	return call[tfprotov6.UpgradeResourceIdentityResponse](ctx, p, "UpgradeResourceIdentity", r)
}

func (p *provider) ReadResource(ctx context.Context, r *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	return call[tfprotov6.ReadResourceResponse](ctx, p, "ReadResource", r)
}

func (p *provider) PlanResourceChange(ctx context.Context, r *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	return call[tfprotov6.PlanResourceChangeResponse](ctx, p, "PlanResourceChange", r)
}

func (p *provider) ApplyResourceChange(ctx context.Context, r *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	return call[tfprotov6.ApplyResourceChangeResponse](ctx, p, "ApplyResourceChange", r)
}

func (p *provider) ImportResourceState(ctx context.Context, r *tfprotov6.ImportResourceStateRequest) (*tfprotov6.ImportResourceStateResponse, error) {
	return call[tfprotov6.ImportResourceStateResponse](ctx, p, "ImportResourceState", r)
}

func (p *provider) ValidateDataResourceConfig(ctx context.Context, r *tfprotov6.ValidateDataResourceConfigRequest) (*tfprotov6.ValidateDataResourceConfigResponse, error) {
	return call[tfprotov6.ValidateDataResourceConfigResponse](ctx, p, "ValidateDataResourceConfig", r)
}

func (p *provider) ReadDataSource(ctx context.Context, r *tfprotov6.ReadDataSourceRequest) (*tfprotov6.ReadDataSourceResponse, error) {
	return call[tfprotov6.ReadDataSourceResponse](ctx, p, "ReadDataSource", r)
}

func (p *provider) ValidateEphemeralResourceConfig(ctx context.Context, r *tfprotov6.ValidateEphemeralResourceConfigRequest) (*tfprotov6.ValidateEphemeralResourceConfigResponse, error) {
	return call[tfprotov6.ValidateEphemeralResourceConfigResponse](ctx, p, "ValidateEphemeralResourceConfig", r)
}

func (p *provider) OpenEphemeralResource(ctx context.Context, r *tfprotov6.OpenEphemeralResourceRequest) (*tfprotov6.OpenEphemeralResourceResponse, error) {
	return call[tfprotov6.OpenEphemeralResourceResponse](ctx, p, "OpenEphemeralResource", r)
}

func (p *provider) RenewEphemeralResource(ctx context.Context, r *tfprotov6.RenewEphemeralResourceRequest) (*tfprotov6.RenewEphemeralResourceResponse, error) {
	return call[tfprotov6.RenewEphemeralResourceResponse](ctx, p, "RenewEphemeralResource", r)
}

func (p *provider) CloseEphemeralResource(ctx context.Context, r *tfprotov6.CloseEphemeralResourceRequest) (*tfprotov6.CloseEphemeralResourceResponse, error) {
	return call[tfprotov6.CloseEphemeralResourceResponse](ctx, p, "CloseEphemeralResource", r)
}

func (p *provider) CallFunction(ctx context.Context, r *tfprotov6.CallFunctionRequest) (*tfprotov6.CallFunctionResponse, error) {
	return call[tfprotov6.CallFunctionResponse](ctx, p, "CallFunction", r)
}
