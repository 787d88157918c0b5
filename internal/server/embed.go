package server

import (
	"context"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/provider"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
)

// Embed returns a Server for a plugin that has resources of its own beside it. The host may be nil.
//
// Such a plugin passes the Server's answers on as its own. Its resources may strip secret marks and not put them back,
// so the Server does not ask for marks, and the engine keeps the job of restoring them.
func Embed(host *provider.HostClient, options Options) pulumirpc.ResourceProviderServer {
	s := New(options)
	if host != nil {
		s.captureStandardLog()
		s.attach(host)
	}
	return embedded{s}
}

type embedded struct{ *Server }

func (e embedded) Handshake(ctx context.Context, request *pulumirpc.ProviderHandshakeRequest) (*pulumirpc.ProviderHandshakeResponse, error) {
	response, err := e.Server.Handshake(ctx, request)
	if err == nil {
		response.AcceptSecrets = false
	}
	return response, err
}

func (e embedded) Configure(ctx context.Context, request *pulumirpc.ConfigureRequest) (*pulumirpc.ConfigureResponse, error) {
	response, err := e.Server.Configure(ctx, request)
	if err == nil {
		response.AcceptSecrets = false
	}
	return response, err
}
