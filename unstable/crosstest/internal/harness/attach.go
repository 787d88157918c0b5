package harness

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"
	testing "github.com/mitchellh/go-testing-interface"
	"google.golang.org/grpc"
)

// ProviderSource is never looked up, because OpenTofu attaches to a running provider.
const ProviderSource = "trestle.test/crosstest/cross"

// AttachedTofu returns a tofu command that runs in dir with a clean environment, and attaches to the provider.
// Call stop when the command has ended.
func AttachedTofu(ctx context.Context, dir string, provider tfprotov6.ProviderServer, args ...string) (cmd *exec.Cmd, stop func(), err error) {
	settings := filepath.Join(dir, "tofurc")
	if err := os.WriteFile(settings, nil, 0o600); err != nil {
		return nil, nil, err
	}
	reattach, stop, err := serve(provider)
	if err != nil {
		return nil, nil, err
	}
	cmd = exec.CommandContext(ctx, "tofu", args...)
	cmd.Dir = dir
	cmd.Env = []string{
		"HOME=" + dir, "TMPDIR=" + dir, "TF_CLI_CONFIG_FILE=" + settings, "CHECKPOINT_DISABLE=1",
		"TF_REATTACH_PROVIDERS=" + reattach,
		"GOGC=400", // The process is short-lived, and otherwise spends much of its time collecting.
	}
	return cmd, stop, nil
}

// serve listens on loopback, and returns the value of TF_REATTACH_PROVIDERS.
func serve(provider tfprotov6.ProviderServer) (reattach string, stop func(), err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}
	server := grpc.NewServer()
	plugin := tf6server.GRPCProviderPlugin{
		Name:         ProviderSource,
		GRPCProvider: func() tfprotov6.ProviderServer { return provider },
		Opts:         []tf6server.ServeOpt{tf6server.WithLoggingSink(&testing.RuntimeT{})}, // silent without TF_LOG
	}
	registered := plugin.GRPCServer(nil, server)
	go func() { _ = server.Serve(listener) }() // If it fails, OpenTofu reports that it cannot connect.
	encoded, err := json.Marshal(map[string]any{ProviderSource: map[string]any{
		"Protocol": "grpc", "ProtocolVersion": 6, "Pid": os.Getpid(), "Test": true,
		"Addr": map[string]string{"Network": "tcp", "String": listener.Addr().String()},
	}})
	if err := errors.Join(registered, err); err != nil {
		server.Stop()
		return "", nil, err
	}
	return string(encoded), server.Stop, nil
}
