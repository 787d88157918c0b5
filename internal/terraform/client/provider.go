package client

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// terraformVersion is the version that providers are told. It is that of the OpenTofu that Trestle is tested against.
const terraformVersion = "1.11.5"

// ValidateProvider validates the provider's configuration.
func (c Client) ValidateProvider(ctx context.Context, config cty.Value) error {
	response, err := call(ctx, c.Server.ValidateProviderConfig, &tfprotov6.ValidateProviderConfigRequest{Config: encode(c.Entity.Root, config)})
	if err != nil {
		return err
	}
	return c.report(response.Diagnostics)
}

// Configure configures the provider.
func (c Client) Configure(ctx context.Context, config cty.Value) error {
	response, err := call(ctx, c.Server.ConfigureProvider, &tfprotov6.ConfigureProviderRequest{
		TerraformVersion: terraformVersion, Config: encode(c.Entity.Root, config),
		ClientCapabilities: &tfprotov6.ConfigureProviderClientCapabilities{},
	})
	if err != nil {
		return err
	}
	return c.report(response.Diagnostics)
}

// Stop asks a provider to end the operations that are under way.
func Stop(ctx context.Context, server tfshim.Server) error {
	response, err := call(ctx, server.StopProvider, &tfprotov6.StopProviderRequest{})
	if err == nil && response.Error != "" {
		return errors.New(response.Error)
	}
	return err
}
