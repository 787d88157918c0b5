package stacks

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"os"
	"strings"
	"sync"

	"github.com/blang/semver"
	"github.com/pulumi/pulumi/pkg/v3/engine"
	"github.com/pulumi/pulumi/pkg/v3/resource/deploy"
	"github.com/pulumi/pulumi/pkg/v3/resource/deploy/deploytest"
	"github.com/pulumi/pulumi/pkg/v3/resource/plugin"
	"github.com/pulumi/pulumi/pkg/v3/resource/stack"
	"github.com/pulumi/pulumi/pkg/v3/secrets/b64"
	"github.com/pulumi/pulumi/pkg/v3/util/cancel"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag/colors"
	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/config"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/trestle-iac/trestle/internal/server"
	"github.com/trestle-iac/trestle/unstable/crosstest/internal/stacks/cloud"
)

// deployment is a stack under Pulumi's engine, with a cloud of its own.
type deployment struct {
	Stack
	cloud cloud.Cloud
	// checkpoint is the stack's state as JSON, or nil before the first run.
	checkpoint []byte
	// serving holds options for the plugin's gRPC server, by which a test can cripple it.
	serving []grpc.ServerOption
}

// operation is a command of the Pulumi CLI.
type operation int

const (
	preview operation = iota
	up
	refresh
	destroy
)

// run is what came of an operation.
type run struct {
	// failure holds the errors that the user is shown. It is empty if the CLI would exit with 0.
	failure string
	done    actions
	// createdFirst holds the labels of the resources whose replacement began with the create.
	createdFirst map[string]bool
}

// state reads the checkpoint afresh, as each run of the CLI does.
func (d *deployment) state(ctx context.Context) (*deploy.Snapshot, error) {
	var stored apitype.DeploymentV3
	if d.checkpoint != nil {
		if err := json.Unmarshal(d.checkpoint, &stored); err != nil {
			return nil, err
		}
	}
	return stack.DeserializeDeploymentV3(ctx, stored, b64.Base64SecretsProvider)
}

func (d *deployment) save(ctx context.Context, snapshot *deploy.Snapshot) error {
	snapshot, err := snapshot.NormalizeURNReferences()
	if err != nil {
		return err
	}
	snapshot.SecretsManager = b64.NewBase64SecretsManager()
	stored, err := stack.SerializeDeployment(ctx, snapshot, false)
	if err != nil {
		return err
	}
	d.checkpoint, err = json.Marshal(stored)
	return err
}

// taint does what `pulumi state taint` does, to each resource of the program that asks for it.
func (d *deployment) taint(ctx context.Context, program step) error {
	snapshot, err := d.state(ctx)
	if err != nil {
		return err
	}
	for _, stored := range snapshot.Resources {
		if declared := program.find(labelIn(stored.URN.Name())); declared != nil && declared.event == taint && !stored.Delete {
			stored.Taint = true
		}
	}
	return d.save(ctx, snapshot)
}

// run returns an error only for a fault of the harness.
func (d *deployment) run(ctx context.Context, op operation, program, before step) (_ run, err error) {
	base, err := d.state(ctx)
	if err != nil {
		return run{}, err
	}
	trestle, stop, err := d.startPlugin(ctx)
	if err != nil {
		return run{}, err
	}
	defer func() { err = errors.Join(err, stop()) }()
	language := deploytest.NewLanguageRuntime(func(_ plugin.RunInfo, monitor *deploytest.ResourceMonitor) error {
		return (&registrar{monitor: monitor, program: program, before: before, preview: op == preview}).run()
	})
	host := closedOnce(deploytest.NewPluginHost(nil, nil, language, deploytest.NewProviderLoader(cloud.ProviderName, semver.MustParse(packageVersion),
		func() (plugin.Provider, error) { return trestle, nil }, deploytest.WithoutGrpc, deploytest.WithHandshake)))
	defer func() { err = errors.Join(err, host.Close()) }()

	// The engine refuses a URN that an alias is about to bring into the stack, but takes a pattern.
	var targets []string
	for _, declared := range program {
		if declared.event == replaceFlag {
			targets = append(targets, "**::"+declared.address())
		}
	}
	options := engine.UpdateOptions{
		Parallel: 16, SkipPluginPreInstall: true, ReplaceTargets: deploy.NewUrnTargets(targets),
		HostFactory: func(context.Context, diag.Sink, diag.Sink, plugin.DebugContext) (plugin.Host, error) {
			return host, nil
		},
	}
	update := engine.UpdateInfo{
		Root:    os.TempDir(),
		Project: &workspace.Project{Name: projectName, Runtime: workspace.NewProjectRuntimeInfo("test", nil)},
		Target: &deploy.Target{
			Name: tokens.MustParseStackName(stackName), Config: config.Map{}, Decrypter: config.Base64Crypter, Snapshot: base,
		},
	}
	command := engine.Update
	switch op {
	case refresh:
		command = engine.Refresh
	case destroy:
		command = engine.Destroy
	}

	events, summary := make(chan engine.Event), make(chan run)
	go func() { summary <- summarize(events) }()
	journal := engine.NewTestJournal()
	cancellation, source := cancel.NewContext(ctx)
	defer source.Terminate()
	_, _, failure := command(update, &engine.Context{Cancel: cancellation, Events: events, SnapshotManager: journal}, options, op == preview)
	close(events)
	result := <-summary
	if failure == nil {
		result.failure = ""
	} else {
		result.failure += failure.Error()
	}
	if err := journal.Close(); err != nil || op == preview {
		return result, err
	}
	snapshot, err := journal.Snap(base)
	if err != nil {
		return run{}, err
	}
	return result, d.save(ctx, snapshot)
}

// sharedHost may be closed by the engine and by the harness at the same time, which deploytest's host does not survive.
type sharedHost struct {
	plugin.Host
	close func() error
}

func closedOnce(host plugin.Host) plugin.Host { return &sharedHost{host, sync.OnceValue(host.Close)} }

func (h *sharedHost) Close() error { return h.close() }

func summarize(events <-chan engine.Event) run {
	result := run{done: actions{}, createdFirst: map[string]bool{}}
	deletedFirst := map[string]bool{}
	for event := range events {
		switch payload := event.Payload().(type) {
		case engine.DiagEventPayload:
			if payload.Severity == diag.Error {
				result.failure += strings.TrimSpace(colors.Never.Colorize(payload.Message)) + "\n"
			}
		case engine.ResourcePreEventPayload:
			label := labelIn(payload.Metadata.URN.Name())
			switch op := payload.Metadata.Op; {
			case op == deploy.OpDeleteReplaced:
				deletedFirst[label] = true
			case op == deploy.OpCreateReplacement && !deletedFirst[label]:
				result.createdFirst[label] = true
			}
		case engine.ResourceOutputsEventPayload:
			label := labelIn(payload.Metadata.URN.Name())
			switch op := payload.Metadata.Op; {
			case providers.IsProviderType(payload.Metadata.Type):
			case op == deploy.OpCreate:
				result.done[label] = created
			case op == deploy.OpCreateReplacement:
				result.done[label] = replaced
			case (op == deploy.OpDelete || op == deploy.OpDeleteReplaced) && result.done[label] == "":
				// A dependent that goes with its parent is not created again if it has left the program.
				result.done[label] = deleted
			}
		}
	}
	return result
}

// startPlugin serves Trestle on loopback. Like the CLI, each run starts its own, which remembers nothing of the last.
func (d *deployment) startPlugin(ctx context.Context) (_ plugin.Provider, stop func() error, _ error) {
	bridged, err := d.bridge(ctx, &d.cloud)
	if err != nil {
		return nil, nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, nil, err
	}
	conn, err := grpc.NewClient("passthrough:///"+listener.Addr().String(), grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		return nil, nil, errors.Join(err, listener.Close())
	}
	grpcServer := grpc.NewServer(d.serving...)
	pulumirpc.RegisterResourceProviderServer(grpcServer, server.New(server.Options{
		Package: server.Package{Name: bridged.Name, Version: bridged.Version, Info: bridged},
		Log:     func(context.Context, diag.Severity, resource.URN, string) {},
	}))
	go func() { _ = grpcServer.Serve(listener) }() // If it fails, the client reports that it cannot connect.
	return plugin.NewProviderWithClient(nil, pulumirpc.NewResourceProviderClient(conn), false), func() error {
		defer grpcServer.Stop()
		return conn.Close()
	}, nil
}
