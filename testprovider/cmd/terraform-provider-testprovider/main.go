// Command terraform-provider-testprovider serves both halves of the test provider as an ordinary Terraform plugin.
package main

import (
	"context"
	"log"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"
	"github.com/hashicorp/terraform-plugin-mux/tf5to6server"
	"github.com/hashicorp/terraform-plugin-mux/tf6muxserver"

	"github.com/trestle-iac/trestle/testprovider/frameworkprovider"
	"github.com/trestle-iac/trestle/testprovider/sdkprovider"
)

func main() {
	if err := serve(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func serve(ctx context.Context) error {
	sdk, err := tf5to6server.UpgradeServer(ctx, sdkprovider.New().GRPCProvider)
	if err != nil {
		return err
	}
	mux, err := tf6muxserver.NewMuxServer(ctx,
		func() tfprotov6.ProviderServer { return sdk }, providerserver.NewProtocol6(frameworkprovider.New()))
	if err != nil {
		return err
	}
	return tf6server.Serve("registry.opentofu.org/trestle/testprovider", mux.ProviderServer)
}
