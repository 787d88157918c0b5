//go:build linux

package bench

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/trestle-iac/trestle/internal/testing/livetest"
	"github.com/trestle-iac/trestle/test/bench/probe"
	"github.com/trestle-iac/trestle/test/bench/provider"
)

// engine takes a plugin's log, and answers its checks of health.
type engine struct {
	pulumirpc.UnimplementedEngineServer
}

func (engine) Log(_ context.Context, request *pulumirpc.LogRequest) (*emptypb.Empty, error) {
	if request.GetSeverity() == pulumirpc.LogSeverity_ERROR {
		fmt.Fprintln(os.Stderr, request.GetMessage())
	}
	return &emptypb.Empty{}, nil
}

func startEngine(t testing.TB) (address string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	server := grpc.NewServer()
	pulumirpc.RegisterEngineServer(server, engine{})
	grpc_health_v1.RegisterHealthServer(server, health.NewServer())
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	return listener.Addr().String()
}

// plugin is a running plugin process.
type plugin struct {
	pulumirpc.ResourceProviderClient
	pid     int
	started time.Time
	// probe is set by startProbed.
	probe probe.Client
	// stop kills the process and its children.
	stop func()
}

// start starts a plugin as Pulumi does, in a clean environment, and shakes hands with it.
func (s *session) start(program string, env ...string) *plugin {
	var stderr bytes.Buffer
	cmd := exec.Command(program, s.engine)
	cmd.Dir, cmd.Stderr = s.TempDir(), &stderr
	cmd.Env = slices.Concat(livetest.Environ(s), []string{"TMPDIR=" + cmd.Dir}, env)
	cmd.SysProcAttr, cmd.WaitDelay = &syscall.SysProcAttr{Setpgid: true}, time.Second
	stdout, err := cmd.StdoutPipe()
	require.NoError(s, err)

	p := &plugin{started: time.Now()}
	require.NoError(s, cmd.Start())
	p.pid = cmd.Process.Pid
	p.stop = sync.OnceFunc(func() {
		// A child may have left the process group.
		for _, child := range childrenOf(p.pid) {
			_ = syscall.Kill(child, syscall.SIGKILL)
		}
		_ = syscall.Kill(-p.pid, syscall.SIGKILL)
		_ = cmd.Wait()
	})
	s.Cleanup(p.stop)

	silence := time.AfterFunc(30*time.Second, p.stop)
	var port uint16
	_, err = fmt.Fscanln(bufio.NewReader(stdout), &port)
	silence.Stop()
	if err != nil {
		p.stop()
		s.Fatalf("%s is not a Pulumi plugin: it printed no port: %v\n%s", program, err, &stderr)
	}
	go func() { _, _ = io.Copy(io.Discard, stdout) }()

	connection, err := grpc.NewClient(fmt.Sprint("127.0.0.1:", port),
		grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)))
	require.NoError(s, err)
	s.Cleanup(func() { _ = connection.Close() })
	p.ResourceProviderClient = pulumirpc.NewResourceProviderClient(connection)
	_, err = p.Handshake(s.Context(), &pulumirpc.ProviderHandshakeRequest{EngineAddress: s.engine})
	if status.Code(err) != codes.Unimplemented {
		require.NoError(s, err, program)
	}
	return p
}

func childrenOf(pid int) (children []int) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, thread := range threads {
		text, _ := os.ReadFile(thread)
		for _, field := range strings.Fields(string(text)) {
			if child, err := strconv.Atoi(field); err == nil {
				children = append(children, child)
			}
		}
	}
	return children
}

// startProbed is start for a program that has a probe.
func (s *session) startProbed(program string, env ...string) *plugin {
	socket := filepath.Join(s.TempDir(), "probe")
	p := s.start(program, append(env, probe.Variable+"="+socket)...)
	var err error
	p.probe, err = probe.Dial(socket)
	require.NoError(s, err)
	return p
}

// configured configures a plugin that links the benchmark's provider.
func (s *session) configured(p *plugin) *plugin {
	_, err := p.Configure(s.Context(), &pulumirpc.ConfigureRequest{
		Args: wire(object{}), AcceptSecrets: true, AcceptResources: true, SendsOldInputs: true, SendsOldInputsToDelete: true,
	})
	require.NoError(s, err)
	return p
}

// addPeer works out a peer's kind. Only a linked provider has resources before it is given a parameter.
func (s *session) addPeer(path string) {
	if !filepath.IsAbs(path) {
		path = filepath.Join(livetest.Root(), path)
	}
	p := s.start(path)
	defer p.stop()
	var schema struct {
		Name      string
		Resources map[string]json.RawMessage
	}
	if response, err := p.GetSchema(s.Context(), &pulumirpc.GetSchemaRequest{}); err == nil && strings.TrimSpace(response.GetSchema()) != "" {
		require.NoError(s, json.Unmarshal([]byte(response.GetSchema()), &schema), "the schema of %s", path)
	}
	switch {
	case len(schema.Resources) == 0:
		s.anyPeers = append(s.anyPeers, path)
	case schema.Name == provider.Name:
		s.linkedPeers = append(s.linkedPeers, path)
	default:
		s.Fatalf("%s serves the package %q. A PEER is an any-provider plugin, or links test/bench/provider", path, schema.Name)
	}
}
