package anyprovider

import (
	"context"
	"encoding/json"
	"strings"
	"sync"
	"testing"

	pschema "github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/trestle-iac/trestle/internal/server"
)

type object = map[string]any

// session plays the engine's part towards one plugin.
type session struct {
	*server.Server
	t   *testing.T
	urn string

	mutex sync.Mutex
	log   strings.Builder
}

func start(t *testing.T, pluginPath string) *session {
	s := &session{t: t}
	plugin := New(pluginPath, "1.2.3")
	t.Cleanup(plugin.Close)
	options := plugin.Options()
	options.Log = func(_ context.Context, severity diag.Severity, _ resource.URN, message string) {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.log.WriteString(string(severity) + ": " + message + "\n")
	}
	s.Server = server.New(options)
	return s
}

func (s *session) logged() string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.log.String()
}

func (s *session) add(args ...string) (*pulumirpc.ParameterizeResponse, error) {
	return s.Parameterize(s.t.Context(), &pulumirpc.ParameterizeRequest{
		Parameters: &pulumirpc.ParameterizeRequest_Args{Args: &pulumirpc.ParameterizeRequest_ParametersArgs{Args: args}},
	})
}

func (s *session) load(name, version string, stored []byte) (*pulumirpc.ParameterizeResponse, error) {
	return s.Parameterize(s.t.Context(), &pulumirpc.ParameterizeRequest{Parameters: &pulumirpc.ParameterizeRequest_Value{
		Value: &pulumirpc.ParameterizeRequest_ParametersValue{Name: name, Version: version, Value: stored},
	}})
}

func added(t *testing.T, args ...string) *session {
	s := start(t, "pulumi-resource-trestle")
	_, err := s.add(args...)
	require.NoError(t, err)
	return s
}

func (s *session) schema() (spec pschema.PackageSpec) {
	response, err := s.GetSchema(s.t.Context(), &pulumirpc.GetSchemaRequest{})
	require.NoError(s.t, err)
	require.NoError(s.t, json.Unmarshal([]byte(response.Schema), &spec))
	return spec
}

func (s *session) wire(properties object) *structpb.Struct {
	encoded, err := structpb.NewStruct(properties)
	require.NoError(s.t, err)
	return encoded
}

func (s *session) configure(config object) error {
	_, err := s.Configure(s.t.Context(), &pulumirpc.ConfigureRequest{Args: s.wire(config), AcceptSecrets: true})
	return err
}

// managing returns a configured session for one resource of a provider.
func managing(t *testing.T, provider, token string) *session {
	t.Setenv("TESTPROVIDER_DIR", t.TempDir())
	s := added(t, link(t, provider))
	s.urn = "urn:pulumi:stack::project::" + token + "::main"
	require.NoError(t, s.configure(nil))
	return s
}

// stored is a resource as the engine holds it.
type stored struct {
	id              string
	inputs, outputs *structpb.Struct
}

func (r stored) output(name string) any { return r.outputs.AsMap()[name] }

func (r stored) seen(key string) any { return r.output("seen").(object)[key] }

func (s *session) check(old stored, inputs object) *structpb.Struct {
	checked, err := s.Check(s.t.Context(), &pulumirpc.CheckRequest{Urn: s.urn, Olds: old.inputs, News: s.wire(inputs), RandomSeed: []byte("seed")})
	require.NoError(s.t, err)
	require.Empty(s.t, checked.Failures)
	return checked.Inputs
}

func (s *session) diff(old stored, inputs object) *pulumirpc.DiffResponse {
	response, err := s.Diff(s.t.Context(), &pulumirpc.DiffRequest{
		Urn: s.urn, Id: old.id, Olds: old.outputs, OldInputs: old.inputs, News: s.check(old, inputs),
	})
	require.NoError(s.t, err)
	return response
}

// tryCreate returns, with an error, the partial state that came with it.
func (s *session) tryCreate(inputs object, timeout float64) (stored, error) {
	checked := s.check(stored{}, inputs)
	created, err := s.Create(s.t.Context(), &pulumirpc.CreateRequest{Urn: s.urn, Properties: checked, Timeout: timeout})
	for _, detail := range status.Convert(err).Details() {
		if partial, ok := detail.(*pulumirpc.ErrorResourceInitFailed); ok {
			return stored{partial.Id, checked, partial.Properties}, err
		}
	}
	return stored{created.GetId(), checked, created.GetProperties()}, err
}

func (s *session) create(inputs object, timeout float64) stored {
	created, err := s.tryCreate(inputs, timeout)
	require.NoError(s.t, err)
	return created
}

func (s *session) update(old stored, inputs object, timeout float64) stored {
	checked := s.check(old, inputs)
	updated, err := s.Update(s.t.Context(), &pulumirpc.UpdateRequest{
		Urn: s.urn, Id: old.id, Olds: old.outputs, OldInputs: old.inputs, News: checked, Timeout: timeout,
	})
	require.NoError(s.t, err)
	return stored{old.id, checked, updated.Properties}
}
