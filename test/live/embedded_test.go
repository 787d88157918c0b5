//go:build live

package live

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"testing"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/trestle-iac/trestle/internal/gen/schemagen"
	"github.com/trestle-iac/trestle/internal/testing/livetest"
	"github.com/trestle-iac/trestle/pkg/tfbridge"
	"github.com/trestle-iac/trestle/testprovider"
)

const imageToken = "testprovider:index/image:Image"

// hybrid adds a resource to an embedded server. Like that of Pulumi's Docker package, it has no Handshake.
type hybrid struct {
	pulumirpc.ResourceProviderServer
}

func (hybrid) Handshake(context.Context, *pulumirpc.ProviderHandshakeRequest) (*pulumirpc.ProviderHandshakeResponse, error) {
	return nil, status.Error(codes.Unimplemented, "no handshake")
}

func (h hybrid) Check(ctx context.Context, request *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	if request.GetType() == imageToken {
		return &pulumirpc.CheckResponse{Inputs: request.GetNews()}, nil
	}
	return h.ResourceProviderServer.Check(ctx, request)
}

func (h hybrid) Diff(ctx context.Context, request *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	if request.GetType() == imageToken {
		return &pulumirpc.DiffResponse{Changes: pulumirpc.DiffResponse_DIFF_UNKNOWN}, nil
	}
	return h.ResourceProviderServer.Diff(ctx, request)
}

func (h hybrid) Create(ctx context.Context, request *pulumirpc.CreateRequest) (*pulumirpc.CreateResponse, error) {
	if request.GetType() == imageToken {
		return &pulumirpc.CreateResponse{Id: "built", Properties: request.GetProperties()}, nil
	}
	return h.ResourceProviderServer.Create(ctx, request)
}

func (h hybrid) Read(ctx context.Context, request *pulumirpc.ReadRequest) (*pulumirpc.ReadResponse, error) {
	if request.GetType() == imageToken {
		return &pulumirpc.ReadResponse{Id: request.GetId(), Inputs: request.GetInputs(), Properties: request.GetProperties()}, nil
	}
	return h.ResourceProviderServer.Read(ctx, request)
}

func hybridPlugin(t *testing.T) pulumirpc.ResourceProviderServer {
	info := testprovider.Info()
	tag := map[string]schema.PropertySpec{"tag": {TypeSpec: schema.TypeSpec{Type: "string"}}}
	info.ExtraResources = map[string]schema.ResourceSpec{
		imageToken: {ObjectTypeSpec: schema.ObjectTypeSpec{Type: "object", Properties: tag}, InputProperties: tag},
	}
	spec, err := schemagen.Generate(info.Name, info.Version, &info, nil)
	require.NoError(t, err)
	schemaJSON, err := json.Marshal(spec)
	require.NoError(t, err)
	return hybrid{tfbridge.NewProvider(t.Context(), nil, info.Name, "", info.P, info, schemaJSON)}
}

// An embedded server is sent no secret marks, and must neither lose a secret nor see a change in one.
func TestLiveAnEmbeddedServerKeepsSecrets(t *testing.T) {
	t.Parallel()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	plugin := grpc.NewServer()
	pulumirpc.RegisterResourceProviderServer(plugin, hybridPlugin(t))
	go func() { _ = plugin.Serve(listener) }() // If it fails, the CLI reports that it cannot connect.
	t.Cleanup(plugin.Stop)

	p := livetest.NewProject(t, fmt.Sprintf("PULUMI_DEBUG_PROVIDERS=testprovider:%d", listener.Addr().(*net.TCPAddr).Port))
	p.Run("config", "set", "testprovider:directory", t.TempDir())
	const program = `resources:
  image:
    type: testprovider:Image
    properties: {tag: {"fn::secret": tag-hush-hush}}
  site:
    type: testprovider:Distribution
    properties: {signingKey: key-hush-hush, comment: {"fn::secret": %s-hush-hush}, aliases: [{"fn::secret": alias-hush-hush}, plain]}
  edge:
    type: testprovider:Worker
    properties: {script: {"fn::secret": script-hush-hush}, deployKey: deploy-hush-hush}`
	p.Program(fmt.Sprintf(program, "first"))
	p.Up().Require(t, livetest.Changes{"image": "create", "site": "create", "edge": "create"})
	p.Preview().Require(t, nil)
	p.Program(fmt.Sprintf(program, "second"))
	p.Up().Require(t, livetest.Changes{"site": "update"})
	p.Refresh().Require(t, nil)
	p.Preview().Require(t, nil)
	p.RequireNotStored("hush-hush")
}
