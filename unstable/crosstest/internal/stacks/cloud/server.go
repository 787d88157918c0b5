package cloud

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-mux/tf5to6server"
	"github.com/hashicorp/terraform-plugin-mux/tf6muxserver"
)

// Server returns the whole provider, as its binary would serve it. None of Trestle's code is in it.
func (c *Cloud) Server(ctx context.Context) (tfprotov6.ProviderServer, error) {
	sdk, err := tf5to6server.UpgradeServer(ctx, c.SDKv2().GRPCProvider)
	if err != nil {
		return nil, err
	}
	mux, err := tf6muxserver.NewMuxServer(ctx, func() tfprotov6.ProviderServer { return sdk }, providerserver.NewProtocol6(c.Framework()))
	if err != nil {
		return nil, err
	}
	return mux.ProviderServer(), nil
}
