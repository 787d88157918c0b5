package binary

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"github.com/hashicorp/go-plugin/runner"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/trestle-iac/trestle/internal/adapter/pluginwire"
)

// child is a provider's process and the connection to it. An attached provider has only a path, a conn and a protocol.
type child struct {
	path   string
	output *output

	client   *plugin.Client
	process  *process
	conn     *grpc.ClientConn
	protocol pluginwire.Protocol
}

var handshake = plugin.HandshakeConfig{
	MagicCookieKey:   "TF_PLUGIN_MAGIC_COOKIE",
	MagicCookieValue: "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
}

// A silent program gets startTime to show that it is a provider, and a second more for each loadRate bytes of it.
var startTime = time.Minute

const loadRate = 10 << 20

// maxSocketDir leaves room for go-plugin's name for a socket in the 103 bytes that macOS allows its path.
const maxSocketDir = 103 - len("/plugin4294967295")

func startChild(path string, log func(string)) (*child, error) {
	stat, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	c := &child{path: path, output: newOutput(log)}
	var socketDir string
	c.client = plugin.NewClient(&plugin.ClientConfig{
		HandshakeConfig:  handshake,
		VersionedPlugins: map[int]plugin.PluginSet{5: {}, 6: {}},
		AllowedProtocols: []plugin.Protocol{plugin.ProtocolGRPC},
		AutoMTLS:         os.Getenv("TF_DISABLE_PLUGIN_TLS") == "",
		StartTimeout:     startTime + time.Duration(stat.Size()/loadRate)*time.Second,
		Logger:           hclog.NewNullLogger(),
		SyncStdout:       c.output.stream(),
		SyncStderr:       c.output.stream(),
		GRPCDialOptions:  []grpc.DialOption{grpc.WithIdleTimeout(0)},
		RunnerFunc: func(_ hclog.Logger, template *exec.Cmd, dir string) (runner.Runner, error) {
			env := append(logEnvironment(c.path, c.output.level), template.Env...)
			// The provider then puts its socket in the temporary folder itself, as it does under Terraform.
			if len(dir) > maxSocketDir {
				env = append(env, plugin.EnvUnixSocketDir+"=")
			}
			socketDir, c.process = dir, newProcess(c.path, env, c.output.stream())
			return c.process, nil
		},
	})
	err = c.dial()
	// The one connection lasts, so its socket can go now. Later, this process may be killed with no time to tidy up.
	_ = os.RemoveAll(socketDir)
	if config := c.client.ReattachConfig(); config != nil && len(socketDir) > maxSocketDir && config.Addr.Network() == "unix" {
		_ = os.Remove(config.Addr.String())
	}
	if err != nil {
		c.close()
		return nil, c.startError(err)
	}
	return c, nil
}

func (c *child) dial() error {
	client, err := c.client.Client()
	if err != nil {
		return err
	}
	grpcClient, ok := client.(*plugin.GRPCClient)
	if !ok {
		return errors.New("it does not speak gRPC")
	}
	c.conn, c.protocol = grpcClient.Conn, pluginwire.Protocol(c.client.NegotiatedVersion())
	// The call opens the connection. A provider need not have the health service that it asks, so any answer will do.
	if err := client.Ping(); status.Code(err) == codes.Unavailable {
		return err
	}
	return nil
}

func (c *child) close() {
	if c.client == nil {
		_ = c.conn.Close()
		return
	}
	c.client.Kill()
}

func (c *child) exited() bool { return c.client != nil && c.client.Exited() }

func (c *child) startError(err error) error {
	cause, _, _ := strings.Cut(err.Error(), "\n")
	line, unrecognized := strings.CutPrefix(cause, "Unrecognized remote plugin message: ")
	var execErr *fs.PathError
	switch {
	case errors.Is(err, fs.ErrPermission):
		cause = "it is not executable"
	case errors.As(err, &execErr):
		cause = fmt.Sprintf("it is not a program that this machine can run (%v)", execErr.Err)
	case unrecognized && line != "":
		cause = fmt.Sprintf("it printed %.200q in place of the plugin handshake", line)
	case unrecognized:
		cause = fmt.Sprintf("it ended (%s) without the plugin handshake", c.process.state)
	}
	return fmt.Errorf("%s did not start as a Terraform provider of protocol 5 or 6: %s%s", c.path, cause, c.output.last())
}

// invoke makes a call that outlasts the cancellation of its context.
func (c *child) invoke(ctx context.Context, method pluginwire.Method, request, response proto.Message) error {
	return c.explain(c.conn.Invoke(context.WithoutCancel(ctx), method.Path, request, response))
}

// invokeRaw makes a call that has no arguments, and returns its response still encoded.
func (c *child) invokeRaw(ctx context.Context, name string) ([]byte, error) {
	method, err := c.protocol.Method(name)
	if err != nil {
		return nil, err
	}
	// To an empty message every field is unknown, and unknown fields are kept as they came.
	var response emptypb.Empty
	err = c.invoke(ctx, method, &emptypb.Empty{}, &response)
	return response.ProtoReflect().GetUnknown(), err
}

func (c *child) schemas() (pluginwire.Schemas, error) {
	schemas := pluginwire.Schemas{Protocol: c.protocol}
	var err error
	if schemas.Provider, err = c.invokeRaw(context.Background(), "GetProviderSchema"); err == nil {
		// Providers that predate identities have no such call.
		if schemas.Identities, err = c.invokeRaw(context.Background(), "GetResourceIdentitySchemas"); unimplemented(err) {
			err = nil
		}
	}
	return schemas, err
}

func unimplemented(err error) bool { return status.Code(err) == codes.Unimplemented }

// exitTime is how long after its connection breaks a process may take to end and finish its output.
const exitTime = 5 * time.Second

// explain replaces a broken connection's error with what became of the process.
func (c *child) explain(err error) error {
	if status.Code(err) != codes.Unavailable {
		return err
	}
	if c.process == nil {
		return fmt.Errorf("%s does not answer: %w", c.path, err)
	}
	select {
	case <-c.process.exited:
		return fmt.Errorf("%s ended unexpectedly (%s)%s", filepath.Base(c.path), c.process.state, c.output.last())
	case <-time.After(exitTime):
		return fmt.Errorf("%s does not answer: %w%s", filepath.Base(c.path), err, c.output.last())
	}
}
