package binary

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/trestle-iac/trestle/internal/pluginwire"
)

// call makes the RPC that has the given name in protocol 6.
func call[Response, Request any](ctx context.Context, p *Provider, name string, request *Request) (*Response, error) {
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
func (p *Provider) StopProvider(ctx context.Context, r *tfprotov6.StopProviderRequest) (*tfprotov6.StopProviderResponse, error) {
	if child := p.running(); child == nil || child.client.Exited() {
		return &tfprotov6.StopProviderResponse{}, nil
	}
	return call[tfprotov6.StopProviderResponse](ctx, p, "StopProvider", r)
}

// ValidateProviderConfig calls the provider.
func (p *Provider) ValidateProviderConfig(ctx context.Context, r *tfprotov6.ValidateProviderConfigRequest) (*tfprotov6.ValidateProviderConfigResponse, error) {
	return call[tfprotov6.ValidateProviderConfigResponse](ctx, p, "ValidateProviderConfig", r)
}

// ConfigureProvider calls the provider.
func (p *Provider) ConfigureProvider(ctx context.Context, r *tfprotov6.ConfigureProviderRequest) (*tfprotov6.ConfigureProviderResponse, error) {
	return call[tfprotov6.ConfigureProviderResponse](ctx, p, "ConfigureProvider", r)
}

// ValidateResourceConfig calls the provider.
func (p *Provider) ValidateResourceConfig(ctx context.Context, r *tfprotov6.ValidateResourceConfigRequest) (*tfprotov6.ValidateResourceConfigResponse, error) {
	return call[tfprotov6.ValidateResourceConfigResponse](ctx, p, "ValidateResourceConfig", r)
}

// UpgradeResourceState calls the provider.
func (p *Provider) UpgradeResourceState(ctx context.Context, r *tfprotov6.UpgradeResourceStateRequest) (*tfprotov6.UpgradeResourceStateResponse, error) {
	return call[tfprotov6.UpgradeResourceStateResponse](ctx, p, "UpgradeResourceState", r)
}

// UpgradeResourceIdentity calls the provider.
func (p *Provider) UpgradeResourceIdentity(ctx context.Context, r *tfprotov6.UpgradeResourceIdentityRequest) (*tfprotov6.UpgradeResourceIdentityResponse, error) {
	return call[tfprotov6.UpgradeResourceIdentityResponse](ctx, p, "UpgradeResourceIdentity", r)
}

// ReadResource calls the provider.
func (p *Provider) ReadResource(ctx context.Context, r *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	return call[tfprotov6.ReadResourceResponse](ctx, p, "ReadResource", r)
}

// PlanResourceChange calls the provider.
func (p *Provider) PlanResourceChange(ctx context.Context, r *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	return call[tfprotov6.PlanResourceChangeResponse](ctx, p, "PlanResourceChange", r)
}

// ApplyResourceChange calls the provider.
func (p *Provider) ApplyResourceChange(ctx context.Context, r *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	return call[tfprotov6.ApplyResourceChangeResponse](ctx, p, "ApplyResourceChange", r)
}

// ImportResourceState calls the provider.
func (p *Provider) ImportResourceState(ctx context.Context, r *tfprotov6.ImportResourceStateRequest) (*tfprotov6.ImportResourceStateResponse, error) {
	return call[tfprotov6.ImportResourceStateResponse](ctx, p, "ImportResourceState", r)
}

// ValidateDataResourceConfig calls the provider.
func (p *Provider) ValidateDataResourceConfig(ctx context.Context, r *tfprotov6.ValidateDataResourceConfigRequest) (*tfprotov6.ValidateDataResourceConfigResponse, error) {
	return call[tfprotov6.ValidateDataResourceConfigResponse](ctx, p, "ValidateDataResourceConfig", r)
}

// ReadDataSource calls the provider.
func (p *Provider) ReadDataSource(ctx context.Context, r *tfprotov6.ReadDataSourceRequest) (*tfprotov6.ReadDataSourceResponse, error) {
	return call[tfprotov6.ReadDataSourceResponse](ctx, p, "ReadDataSource", r)
}

// ValidateEphemeralResourceConfig calls the provider.
func (p *Provider) ValidateEphemeralResourceConfig(ctx context.Context, r *tfprotov6.ValidateEphemeralResourceConfigRequest) (*tfprotov6.ValidateEphemeralResourceConfigResponse, error) {
	return call[tfprotov6.ValidateEphemeralResourceConfigResponse](ctx, p, "ValidateEphemeralResourceConfig", r)
}

// OpenEphemeralResource calls the provider.
func (p *Provider) OpenEphemeralResource(ctx context.Context, r *tfprotov6.OpenEphemeralResourceRequest) (*tfprotov6.OpenEphemeralResourceResponse, error) {
	return call[tfprotov6.OpenEphemeralResourceResponse](ctx, p, "OpenEphemeralResource", r)
}

// RenewEphemeralResource calls the provider.
func (p *Provider) RenewEphemeralResource(ctx context.Context, r *tfprotov6.RenewEphemeralResourceRequest) (*tfprotov6.RenewEphemeralResourceResponse, error) {
	return call[tfprotov6.RenewEphemeralResourceResponse](ctx, p, "RenewEphemeralResource", r)
}

// CloseEphemeralResource calls the provider.
func (p *Provider) CloseEphemeralResource(ctx context.Context, r *tfprotov6.CloseEphemeralResourceRequest) (*tfprotov6.CloseEphemeralResourceResponse, error) {
	return call[tfprotov6.CloseEphemeralResourceResponse](ctx, p, "CloseEphemeralResource", r)
}

// CallFunction calls the provider.
func (p *Provider) CallFunction(ctx context.Context, r *tfprotov6.CallFunctionRequest) (*tfprotov6.CallFunctionResponse, error) {
	return call[tfprotov6.CallFunctionResponse](ctx, p, "CallFunction", r)
}
