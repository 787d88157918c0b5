package binary

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	p6 "github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// serveBare serves the provider's calls alone, as a provider does that is not built on go-plugin.
func serveBare(server p6.ProviderServer) {
	onlyProvider := func(ctx context.Context, request any, call *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
		if strings.HasPrefix(call.FullMethod, "/grpc.health.") {
			return nil, status.Error(codes.Unimplemented, "unknown service")
		}
		return handle(ctx, request)
	}
	provider := &tf6server.GRPCProviderPlugin{GRPCProvider: func() p6.ProviderServer { return server }}
	plugin.Serve(&plugin.ServeConfig{
		HandshakeConfig:  handshake,
		VersionedPlugins: map[int]plugin.PluginSet{6: {"provider": provider}},
		GRPCServer: func(options []grpc.ServerOption) *grpc.Server {
			return grpc.NewServer(append(options, grpc.UnaryInterceptor(onlyProvider))...)
		},
	})
}

func TestProviderNeedsNoHealthService(t *testing.T) {
	_, err := act(open(t, link(t, "terraform-provider-bare"), Options{}), "count")
	require.NoError(t, err)
}

func TestLongTemporaryFolder(t *testing.T) {
	path := link(t, "terraform-provider-six")
	base, err := os.MkdirTemp("", "")
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(base) })
	for _, length := range []int{60, 66, 72, 80} {
		folder := filepath.Join(base, strings.Repeat("x", max(1, length-len(base)-1)))
		require.NoError(t, os.MkdirAll(folder, 0o700))
		t.Setenv("TMPDIR", folder)
		_, err := act(open(t, path, Options{}), "count")
		require.NoError(t, err, length)
		left, err := os.ReadDir(folder)
		require.NoError(t, err)
		require.Empty(t, left, "a plugin that is killed leaves no socket")
	}
}

func TestAttach(t *testing.T) {
	t.Setenv("TF_LOG", "off")
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	started, ended := make(chan *plugin.ReattachConfig), make(chan struct{})
	go func() {
		_ = tf6server.Serve("x", func() p6.ProviderServer { return &fake{} }, tf6server.WithDebug(ctx, started, ended),
			tf6server.WithGoPluginLogger(hclog.NewNullLogger()), tf6server.WithLoggingSink(t))
	}()
	config := <-started
	printed, err := json.Marshal(map[string]any{"registry.terraform.io/acme/x": map[string]any{
		"Protocol": "grpc", "ProtocolVersion": 6, "Pid": config.Pid, "Test": true,
		"Addr": map[string]string{"Network": config.Addr.Network(), "String": config.Addr.String()},
	}})
	require.NoError(t, err)
	t.Setenv(attachVariable, string(printed))

	var last Provider
	for source, want := range map[string]bool{
		"x": true, "Acme/x": true, "registry.opentofu.org/acme/x": true, "y": false, "other/x": false, "example.invalid/acme/x": false,
	} {
		p, found, err := Attach(source)
		require.NoError(t, err)
		require.Equal(t, want, found, source)
		if found {
			if last != nil {
				last.Close()
			}
			last = p
			describe(t, p)
			_, err = act(p, "count")
			require.NoError(t, err)
		}
	}
	defer last.Close()

	stop()
	<-ended
	_, err = act(last, "count")
	require.ErrorContains(t, err, "registry.terraform.io/acme/x does not answer")
	_, _, err = Attach("x")
	require.ErrorContains(t, err, "attaching to the provider in TF_REATTACH_PROVIDERS")
	t.Setenv(attachVariable, "'{}'")
	_, _, err = Attach("x")
	require.ErrorContains(t, err, "is not the JSON")
}
