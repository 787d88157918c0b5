// Package server answers Pulumi's provider RPCs. It strings together the steps of a value's way, from the inputs of a
// request to the outputs of its response; plan.go and write.go show them in order.
package server

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/provider"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/pulumi/secrets"
	"github.com/trestle-iac/trestle/internal/terraform/client"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
)

// Package is a Pulumi package and the Terraform provider behind it.
type Package struct {
	Name, Version string
	// Info is nil in a plugin that is yet to be parameterised.
	Info *info.Provider
	// Schema returns the package's schema as JSON.
	Schema func() ([]byte, error)
}

// Logger writes to Pulumi's log.
type Logger func(ctx context.Context, severity diag.Severity, urn resource.URN, message string)

// Options says what a Server serves.
type Options struct {
	Package Package
	// Log takes messages until the engine attaches. It may be nil.
	Log Logger
	// Parameterize, if set, chooses the package at run time. The Logger that it is given masks secrets.
	Parameterize func(context.Context, *pulumirpc.ParameterizeRequest, Logger) (Package, error)
}

// Server is a Pulumi provider. It is safe for concurrent use.
type Server struct {
	pulumirpc.UnimplementedResourceProviderServer

	options  Options
	catalog  atomic.Pointer[catalog]
	logger   atomic.Pointer[Logger]
	debugLog debugBatch
	masker   *secrets.Masker
	leases   leases

	// journal is replaced when an engine connects, since a plugin that was started by hand serves many runs.
	journal      atomic.Pointer[journal]
	importNotes  importNotes
	placeholders placeholders

	// host is the engine, once it has connected.
	host atomic.Pointer[provider.HostClient]

	// config is the provider's configuration, once it is configured.
	config atomic.Pointer[resource.PropertyMap]
	// settings holds the texts of config, by which its secrets are followed.
	settings atomic.Pointer[secrets.Settings]

	parameterizing sync.Mutex
	// running is cancelled, and replaced, by Cancel.
	running atomic.Pointer[run]
}

type run struct {
	ctx    context.Context
	cancel context.CancelFunc
}

func newRun() *run {
	ctx, cancel := context.WithCancel(context.Background())
	return &run{ctx: ctx, cancel: cancel}
}

// New returns a Server. It does no work until it is called.
func New(options Options) *Server {
	s := &Server{options: options, masker: secrets.NewMasker()}
	s.catalog.Store(newCatalog(options.Package))
	s.running.Store(newRun())
	s.journal.Store(newJournal())
	s.config.Store(&resource.PropertyMap{})
	if options.Log != nil {
		s.logger.Store(&options.Log)
	}
	return s
}

// Serve runs a Server as a plugin, until the engine is gone.
func Serve(options Options) error {
	tuneCollector(heapSize())
	s := New(options)
	defer func() { _ = s.release() }() // with the engine gone, there is no one to tell of a failure
	ctx, stopServing := context.WithCancel(context.Background())
	defer stopServing()
	// Serving ends only when every call has, so it is abandoned if the provider of a lost engine does not stop.
	ended := make(chan error, 2)
	go func() {
		ended <- provider.MainContext(ctx, options.Package.Name, func(host *provider.HostClient) (pulumirpc.ResourceProviderServer, error) {
			s.captureStandardLog() // not sooner, as Pulumi's start-up takes it for itself
			if host != nil {
				s.attach(host)
				go s.stopWithEngine(ctx, host.EngineConn().Target(), stopServing, func() { ended <- errors.New("the provider did not stop") })
			}
			return s, nil
		})
	}()
	return <-ended
}

func (s *Server) attach(host *provider.HostClient) {
	s.host.Store(host)
	s.logTo(host)
}

// Handshake says what the provider accepts.
func (s *Server) Handshake(context.Context, *pulumirpc.ProviderHandshakeRequest) (*pulumirpc.ProviderHandshakeResponse, error) {
	s.journal.Store(newJournal())
	return &pulumirpc.ProviderHandshakeResponse{AcceptSecrets: true, SupportsAutonamingConfiguration: true}, nil
}

// GetPluginInfo gives the plugin's version.
func (s *Server) GetPluginInfo(context.Context, *emptypb.Empty) (*pulumirpc.PluginInfo, error) {
	return &pulumirpc.PluginInfo{Version: s.options.Package.Version}, nil
}

// Attach connects a plugin that was started by hand to the engine's log.
func (s *Server) Attach(_ context.Context, request *pulumirpc.PluginAttach) (*emptypb.Empty, error) {
	host, err := provider.NewHostClient(request.GetAddress())
	if err != nil {
		return nil, fmt.Errorf("attaching to the engine: %w", err)
	}
	s.attach(host)
	return &emptypb.Empty{}, nil
}

// Parameterize chooses the package of a plugin that can serve any.
func (s *Server) Parameterize(ctx context.Context, request *pulumirpc.ParameterizeRequest) (*pulumirpc.ParameterizeResponse, error) {
	if s.options.Parameterize == nil {
		return s.UnimplementedResourceProviderServer.Parameterize(ctx, request)
	}
	s.parameterizing.Lock()
	defer s.parameterizing.Unlock()
	return handle(ctx, s, "", "", func(c *call) (*pulumirpc.ParameterizeResponse, error) {
		if c.catalog.Info != nil {
			return nil, fmt.Errorf("this plugin already serves the package %s", c.catalog.Name)
		}
		chosen, err := s.options.Parameterize(c.ctx, request, s.log)
		if err != nil {
			return nil, err
		}
		s.catalog.Store(newCatalog(chosen))
		return &pulumirpc.ParameterizeResponse{Name: chosen.Name, Version: chosen.Version}, nil
	})
}

// Cancel stops the operations that are under way, and closes the ephemeral resources. The engine sends it on Ctrl-C
// and at the end of every run.
func (s *Server) Cancel(ctx context.Context, _ *emptypb.Empty) (*emptypb.Empty, error) {
	s.running.Swap(newRun()).cancel()
	s.checkUnguarded(ctx)
	return handle(ctx, s, "", "", func(c *call) (*emptypb.Empty, error) {
		var err error
		if c.catalog.Info != nil {
			err = client.Stop(c.ctx, c.catalog.Info.P)
		}
		return &emptypb.Empty{}, errors.Join(err, s.release())
	})
}

// release ends what must not outlive the run: ephemeral resources, and the files of secret assets.
func (s *Server) release() error {
	return errors.Join(marshal.RemoveSecretFiles(), s.leases.closeAll())
}
