//go:build sdks

package estate

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/trestle-iac/trestle/internal/testing/livetest"
)

// TestAdoptedProgramsCompile gives adopted programs to each language's compiler, and previews those in TypeScript and Go.
// It downloads npm packages and Go modules.
func TestAdoptedProgramsCompile(t *testing.T) {
	for name, apply := range map[string]func(*testing.T) *livetest.Estate{
		"shop":    func(t *testing.T) *livetest.Estate { e, _, _ := livetest.ApplyShop(t); return e },
		"awkward": awkward,
	} {
		t.Run(name, func(t *testing.T) {
			e := apply(t)
			adopt := func(language string) *livetest.Project {
				p, _ := e.Adopt("in-"+language, "--language", language, "--skip-preview")
				return p
			}
			typescript, python, golang := adopt("typescript"), adopt("python"), adopt("go")
			t.Run("typescript", func(t *testing.T) {
				runIn(t, typescript.Dir, "npm", "install", "--no-audit", "--no-fund", "--prefer-offline")
				runIn(t, typescript.Dir, "node_modules/.bin/tsc")
				requireEmptyPreview(t, typescript, "node", "node_modules/@pulumi/pulumi/cmd/run")
			})
			t.Run("python", func(t *testing.T) { runIn(t, python.Dir, "python3", "-W", "error", "-m", "compileall", "-q", ".") })
			t.Run("go", func(t *testing.T) {
				// With Trestle's versions of the libraries, few need to be downloaded or compiled again.
				runIn(t, golang.Dir, "go", "work", "init", ".", livetest.Root())
				runIn(t, golang.Dir, "go", "build", "-o", "program", ".")
				requireEmptyPreview(t, golang, filepath.Join(golang.Dir, "program"))
			})
		})
	}
}

func runIn(t *testing.T, dir, program string, args ...string) {
	cmd := exec.Command(program, args...)
	cmd.Dir = dir
	livetest.Run(t, cmd)
}

// requireEmptyPreview previews a compiled program under the real engine. The tools have a language host only for
// YAML, so the test starts the program itself, as the Automation API does.
func requireEmptyPreview(t *testing.T, p *livetest.Project, command ...string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	server := grpc.NewServer()
	pulumirpc.RegisterLanguageRuntimeServer(server, &launcher{dir: p.Dir, command: command})
	go func() { _ = server.Serve(listener) }()
	defer server.Stop()
	result, err := p.Try("preview", "--diff", "--expect-no-changes", "--client="+listener.Addr().String())
	require.NoError(t, err)
	require.Regexp(t, `\d\d unchanged`, result.Stdout)
}

// launcher is a language host that only runs a command.
type launcher struct {
	pulumirpc.UnimplementedLanguageRuntimeServer
	dir     string
	command []string
}

func (*launcher) GetPluginInfo(context.Context, *emptypb.Empty) (*pulumirpc.PluginInfo, error) {
	return &pulumirpc.PluginInfo{Version: "1.0.0"}, nil
}

func (*launcher) GetRequiredPackages(context.Context, *pulumirpc.GetRequiredPackagesRequest) (*pulumirpc.GetRequiredPackagesResponse, error) {
	return &pulumirpc.GetRequiredPackagesResponse{}, nil
}

func (l *launcher) Run(ctx context.Context, request *pulumirpc.RunRequest) (*pulumirpc.RunResponse, error) {
	config, _ := json.Marshal(request.GetConfig())
	secretKeys, _ := json.Marshal(append([]string{}, request.GetConfigSecretKeys()...))
	// Node.js takes flags where Go takes the environment.
	cmd := exec.CommandContext(ctx, l.command[0], slices.Concat(l.command[1:], []string{
		"--monitor", request.GetMonitorAddress(), "--project", request.GetProject(), "--stack", request.GetStack(), "--dry-run", "bin/index.js",
	})...)
	cmd.Dir = l.dir
	cmd.Env = append(os.Environ(),
		"PULUMI_ENGINE="+request.GetArgs()[0], // the CLI gives a client its address as the program's argument
		"PULUMI_MONITOR="+request.GetMonitorAddress(), "PULUMI_PROJECT="+request.GetProject(), "PULUMI_STACK="+request.GetStack(),
		"PULUMI_DRY_RUN="+strconv.FormatBool(request.GetDryRun()), "PULUMI_CONFIG="+string(config), "PULUMI_CONFIG_SECRET_KEYS="+string(secretKeys),
	)
	if printed, err := cmd.CombinedOutput(); err != nil {
		return &pulumirpc.RunResponse{Error: fmt.Sprintf("%v\n%s", err, printed)}, nil
	}
	return &pulumirpc.RunResponse{}, nil
}
