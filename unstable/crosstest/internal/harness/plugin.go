package harness

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/trestle-iac/trestle/internal/server"
	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/unstable/crosstest/internal/program"
)

// The names that every case has in Pulumi.
const (
	packageName = "cross"
	token       = "cross:index:Thing"
	project     = "live"
	stack       = "test"
	urn         = "urn:pulumi:" + stack + "::" + project + "::" + token + "::" + program.ResourceName
)

// bridged is a command in Pulumi's terms.
type bridged struct {
	info    *info.Provider
	root    *shape.Shape
	witness *witness
	config  resource.PropertyMap
	// resource is nil for a refresh or a destroy.
	resource *program.Resource
}

func (c command) bridge(ctx context.Context) (*bridged, error) {
	provider, err := c.start(ctx)
	if err != nil {
		return nil, err
	}
	b := &bridged{witness: c.witness}
	if b.info, err = c.Subject.describe(watched{provider.shim(), c.witness}); err != nil {
		return nil, err
	}
	config, err := shape.CompileConfig(b.info)
	if err != nil {
		return nil, err
	}
	if b.config, err = program.Inputs(config.Root, c.Subject.Config); err != nil {
		return nil, err
	}
	compiled, err := shape.CompileResource(b.info, c.Subject.Type)
	if err != nil {
		return nil, err
	}
	if b.root = compiled.Root; c.Op == Refresh || c.Op == Destroy {
		return b, nil
	}
	b.resource = &program.Resource{Type: token, ImportID: c.ImportID, Timeout: c.Timeout}
	if b.resource.Inputs, err = program.Inputs(b.root, c.Config); err != nil {
		return nil, err
	}
	if c.Inputs != nil {
		b.resource.Inputs = c.Inputs
	}
	b.resource.IgnoreChanges, err = program.IgnoreChanges(b.root, c.IgnoreChanges)
	return b, err
}

// looseSchema gives the YAML host the names of the inputs and no types, so that only Trestle judges their values.
func (b *bridged) looseSchema() ([]byte, error) {
	inputs := map[resource.PropertyKey]any{}
	for _, member := range b.root.Members {
		if member.Name != "id" {
			inputs[member.Name] = map[string]string{"$ref": "pulumi.json#/Any"}
		}
	}
	return json.Marshal(map[string]any{
		"name": packageName, "resources": map[string]any{token: map[string]any{"inputProperties": inputs}},
	})
}

// runningPlugin is Trestle, serving one command on loopback.
type runningPlugin struct {
	port    int
	stop    func()
	witness *witness

	// unchanged says that the last Diff found no change.
	unchanged atomic.Bool

	mutex sync.Mutex
	// requests lists the RPCs about the resource.
	requests []string
	// shown is as in an outcome.
	shown []string
}

func (b *bridged) serve() (*runningPlugin, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	p := &runningPlugin{port: listener.Addr().(*net.TCPAddr).Port, witness: b.witness}
	grpcServer := grpc.NewServer(grpc.UnaryInterceptor(p.trace))
	pulumirpc.RegisterResourceProviderServer(grpcServer, server.New(server.Options{
		Package: server.Package{Name: packageName, Version: b.info.Version, Info: b.info, Schema: b.looseSchema},
		Log:     func(_ context.Context, _ diag.Severity, _ resource.URN, message string) { p.show(message) },
	}))
	go func() { _ = grpcServer.Serve(listener) }() // If it fails, the client reports that it cannot connect.
	p.stop = grpcServer.Stop
	return p, nil
}

func (p *runningPlugin) show(texts ...string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.shown = append(p.shown, texts...)
}

// trace notes each RPC about the resource, with the arguments that say how the engine meant it.
func (p *runningPlugin) trace(ctx context.Context, req any, call *grpc.UnaryServerInfo, next grpc.UnaryHandler) (any, error) {
	request := path.Base(call.FullMethod)
	if request == "Read" && p.witness.op == Import {
		// An import must return inputs, and Trestle finds the smallest by trying them on the provider.
		defer p.witness.trials()()
	}
	if slices.Contains([]string{"Check", "Diff", "Create", "Read", "Update", "Delete"}, request) {
		if r, ok := req.(*pulumirpc.CheckRequest); ok && len(r.GetOlds().GetFields()) > 0 {
			request += " with old inputs"
		}
		if r, ok := req.(interface{ GetId() string }); ok {
			request += " of " + r.GetId()
		}
		if r, ok := req.(interface{ GetPreview() bool }); ok && r.GetPreview() {
			request += " as a preview"
		}
		if r, ok := req.(interface{ GetIgnoreChanges() []string }); ok && len(r.GetIgnoreChanges()) > 0 {
			request += fmt.Sprintf(" ignoring %v", r.GetIgnoreChanges())
		}
		if r, ok := req.(interface{ GetTimeout() float64 }); ok && r.GetTimeout() != 0 {
			request += fmt.Sprintf(" within %vs", r.GetTimeout())
		}
		p.mutex.Lock()
		p.requests = append(p.requests, request)
		p.mutex.Unlock()
	}
	resp, err := next(ctx, req)
	if diff, ok := resp.(*pulumirpc.DiffResponse); ok {
		p.unchanged.Store(diff.GetChanges() == pulumirpc.DiffResponse_DIFF_NONE)
		p.show(slices.Collect(maps.Keys(diff.GetDetailedDiff()))...)
	}
	if written, ok := resp.(interface{ GetProperties() *structpb.Struct }); ok && strings.Contains(request, "as a preview") && err == nil {
		var outputs resource.PropertyMap
		outputs, err = plugin.UnmarshalProperties(written.GetProperties(), plugin.MarshalOptions{KeepSecrets: true, KeepUnknowns: true})
		p.show(textOf(resource.NewProperty(outputs), false))
	}
	return resp, err
}

// YAML writes the Pulumi program of a step, under that provider.
func (s Step) YAML(subject *Subject) (string, error) {
	s.Subject = subject
	w, err := newWitness(s)
	if err != nil {
		return "", err
	}
	b, err := command{Step: s, witness: w}.bridge(context.Background())
	if err != nil {
		return "", err
	}
	return program.YAML(project, b.resource)
}
