package tfbridge_test

import (
	"bufio"
	"context"
	"log"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/hashicorp/terraform-plugin-log/tflog"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/trestle-iac/trestle/internal/testing/enginetest"
	"github.com/trestle-iac/trestle/pkg/tfbridge"
	"github.com/trestle-iac/trestle/pkg/tfshim/sdkv2"
)

const (
	// asPlugin makes the test binary a provider's binary.
	asPlugin     = "TRESTLE_TEST_AS_PLUGIN"
	thingToken   = "acme:index/thing:Thing"
	pluginSchema = `{"name": "acme-cloud", "types": {"acme-cloud:index:Extra": {"type": "object", "isOverlay": true}}}`
)

func TestMain(m *testing.M) {
	if os.Getenv(asPlugin) == "" {
		m.Run()
		return
	}
	thing := &schema.Resource{
		Schema: map[string]*schema.Schema{"api_key": {Type: schema.TypeString, Optional: true, Sensitive: true}},
		CreateContext: func(ctx context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			d.SetId("id-1")
			log.Printf("[WARN] standard %s", d.Get("api_key"))
			log.Print("no level")
			tflog.Info(ctx, "structured", map[string]any{"key": d.Get("api_key")})
			return diag.Diagnostics{{Severity: diag.Warning, Summary: "Deprecated"}}
		},
	}
	tfbridge.Main("acme-cloud", "", tfbridge.ProviderInfo{
		P:    sdkv2.NewProvider(&schema.Provider{ResourcesMap: map[string]*schema.Resource{"acme_thing": thing}}),
		Name: "acme", Version: "1.2.3",
		Resources: map[string]*tfbridge.ResourceInfo{"acme_thing": {Tok: thingToken}},
	}, []byte(pluginSchema))
}

func plugin(t *testing.T, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), os.Args[0], args...)
	cmd.Env = append(os.Environ(), asPlugin+"=true")
	return cmd
}

// serve starts the plugin, which must write nothing to its standard error, and connects to it.
func serve(t *testing.T, args ...string) pulumirpc.ResourceProviderClient {
	cmd, stderr := plugin(t, args...), &strings.Builder{}
	cmd.Stderr = stderr
	stdout, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Wait() // the end of the test's context has killed it
		require.Empty(t, stderr.String())
	})
	port, err := bufio.NewReader(stdout).ReadString('\n')
	require.NoError(t, err)
	conn, err := grpc.NewClient("passthrough:///127.0.0.1:"+strings.TrimSpace(port), grpc.WithTransportCredentials(insecure.NewCredentials()))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, conn.Close()) })
	return pulumirpc.NewResourceProviderClient(conn)
}

// engineLog is the part of Pulumi's engine that takes messages.
type engineLog struct {
	pulumirpc.UnimplementedEngineServer
	mu    sync.Mutex
	lines []string
}

func (e *engineLog) Log(_ context.Context, request *pulumirpc.LogRequest) (*emptypb.Empty, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	_, name, _ := strings.Cut(request.GetUrn(), thingToken)
	e.lines = append(e.lines, request.GetSeverity().String()+name+" "+request.GetMessage())
	return &emptypb.Empty{}, nil
}

func listen(t *testing.T) (engine *engineLog, address string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	engine, server := &engineLog{}, grpc.NewServer()
	pulumirpc.RegisterEngineServer(server, engine)
	go func() { _ = server.Serve(listener) }() // it ends with Stop
	t.Cleanup(server.Stop)
	return engine, listener.Addr().String()
}

func TestWarningsAndLogsReachTheEngine(t *testing.T) {
	t.Setenv("TF_LOG", "INFO")
	for name, connect := range map[string]func(t *testing.T, address string) pulumirpc.ResourceProviderClient{
		"started by the engine": func(t *testing.T, address string) pulumirpc.ResourceProviderClient { return serve(t, address) },
		"attached": func(t *testing.T, address string) pulumirpc.ResourceProviderClient {
			provider := serve(t)
			_, err := provider.Attach(t.Context(), &pulumirpc.PluginAttach{Address: address})
			require.NoError(t, err)
			return provider
		},
	} {
		t.Run(name, func(t *testing.T) {
			engine, address := listen(t)
			provider := connect(t, address)
			_, err := provider.Configure(t.Context(), &pulumirpc.ConfigureRequest{})
			require.NoError(t, err)
			_, err = provider.Create(t.Context(), &pulumirpc.CreateRequest{
				Urn: string(enginetest.URN(thingToken, "web")), Properties: enginetest.Wire(t, enginetest.Properties(t, "{apiKey: !secret hunter2}")),
			})
			require.NoError(t, err)
			engine.mu.Lock()
			defer engine.mu.Unlock()
			require.Subset(t, engine.lines, []string{
				"WARNING [WARN] standard [secret]", "DEBUG no level", "INFO::web [INFO] structured key=[secret]", "WARNING::web Deprecated",
			})
			require.NotContains(t, strings.Join(engine.lines, "\n"), "hunter2")
		})
	}
}

func TestServedSchema(t *testing.T) {
	for _, minimal := range []string{"", "true"} {
		t.Setenv("PULUMI_ACME_CLOUD_MINIMAL_SCHEMA", minimal)
		response, err := serve(t).GetSchema(t.Context(), &pulumirpc.GetSchemaRequest{})
		require.NoError(t, err)
		if minimal == "" {
			require.Equal(t, pluginSchema, response.GetSchema())
		} else {
			require.Contains(t, response.GetSchema(), `"name":"acme-cloud"`)
			require.NotContains(t, response.GetSchema(), "Extra")
		}
	}
}

func TestCommands(t *testing.T) {
	inputs := filepath.Join(t.TempDir(), "inputs.json")
	require.NoError(t, os.WriteFile(inputs, []byte(`{"apiKey": "hunter2"}`), 0o600))
	for _, tc := range []struct {
		args           []string
		stdout, stderr string
		status         int
	}{
		{args: []string{"--help"}, stdout: "explain [--json] TOKEN INPUTS.json"},
		{args: []string{"-version"}, stdout: "1.2.3\n"},
		{args: []string{"-get-provider-info"}, stdout: `"tok":"` + thingToken + `"`},
		{args: []string{"explain", "--json", thingToken, inputs}, stdout: `"api_key": "[secret]"`},
		{args: []string{"explain"}, stderr: "error: usage: explain [--json] [--pre-check] [--config SETTINGS.json] TOKEN INPUTS.json\n", status: 1},
	} {
		cmd, stderr := plugin(t, tc.args...), &strings.Builder{}
		cmd.Stderr = stderr
		stdout, _ := cmd.Output() // the status is checked
		require.Equal(t, tc.status, cmd.ProcessState.ExitCode(), tc.args)
		require.Contains(t, string(stdout), tc.stdout)
		require.Equal(t, tc.stderr, stderr.String())
	}
}
