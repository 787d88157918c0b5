package testprovider_test

import (
	"context"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/trestle-iac/trestle/internal/server"
	"github.com/trestle-iac/trestle/testprovider"
)

type (
	object  = map[string]any
	list    = []any
	changes = map[string]string
)

var (
	wire    = plugin.MarshalOptions{KeepSecrets: true, KeepUnknowns: true}
	unknown = resource.MakeComputed(resource.NewProperty(""))
)

func secret(text string) resource.PropertyValue {
	return resource.MakeSecret(resource.NewProperty(text))
}

// engine calls a configured test provider in the order that Pulumi's engine does.
type engine struct {
	*testing.T
	rpc    pulumirpc.ResourceProviderServer
	folder string
}

func start(t *testing.T) engine {
	info := testprovider.Info()
	e := engine{T: t, folder: t.TempDir(), rpc: server.New(server.Options{
		Package: server.Package{Name: testprovider.Name, Version: testprovider.Version, Info: &info},
		Log: func(_ context.Context, severity diag.Severity, _ resource.URN, message string) {
			if severity == diag.Warning || severity == diag.Error {
				t.Errorf("unexpected %s: %s", severity, message)
			}
		},
	})}
	_, err := e.rpc.Configure(t.Context(), &pulumirpc.ConfigureRequest{
		Args: e.encode(object{"directory": e.folder}), AcceptSecrets: true, SendsOldInputs: true, SendsOldInputsToDelete: true,
	})
	require.NoError(t, err)
	return e
}

func (e engine) encode(properties object) *structpb.Struct {
	encoded, err := plugin.MarshalProperties(resource.NewPropertyMapFromMap(properties), wire)
	require.NoError(e, err)
	return encoded
}

func (e engine) decode(encoded *structpb.Struct) resource.PropertyMap {
	properties, err := plugin.UnmarshalProperties(encoded, wire)
	require.NoError(e, err)
	return properties
}

func (e engine) invoke(token string, args object) resource.PropertyMap {
	resp, err := e.rpc.Invoke(e.Context(), &pulumirpc.InvokeRequest{Tok: token, Args: e.encode(args)})
	require.NoError(e, err)
	require.Empty(e, resp.Failures)
	return e.decode(resp.Return)
}

// files returns the paths of the stored objects of a kind.
func (e engine) files(kind string) []string {
	paths, err := filepath.Glob(filepath.Join(e.folder, kind, "*.json"))
	require.NoError(e, err)
	return paths
}

// stored returns the only object of a kind.
func (e engine) stored(kind string) (stored object) {
	require.Len(e, e.files(kind), 1)
	data, err := os.ReadFile(e.files(kind)[0])
	require.NoError(e, err)
	require.NoError(e, json.Unmarshal(data, &stored))
	return stored
}

// drift edits the only object of a kind behind the provider's back.
func (e engine) drift(kind string, edit func(object)) {
	stored := e.stored(kind)
	edit(stored)
	data, err := json.Marshal(stored)
	require.NoError(e, err)
	require.NoError(e, os.WriteFile(e.files(kind)[0], data, 0o600))
}

// managed is a resource in a stack.
type managed struct {
	engine
	urn, id         string
	inputs, outputs *structpb.Struct
	// timeout is the option customTimeouts, in seconds.
	timeout float64
}

func (e engine) declare(token, name string) *managed {
	return &managed{engine: e, urn: string(resource.NewURN("test", "project", "", tokens.Type(token), name))}
}

func (m *managed) check(inputs object) *structpb.Struct {
	resp, err := m.rpc.Check(m.Context(), &pulumirpc.CheckRequest{
		Urn: m.urn, Olds: m.inputs, News: m.encode(inputs), RandomSeed: []byte(m.urn),
	})
	require.NoError(m, err)
	require.Empty(m, resp.Failures)
	return resp.Inputs
}

func (m *managed) create(inputs object) *managed {
	checked := m.check(inputs)
	resp, err := m.rpc.Create(m.Context(), &pulumirpc.CreateRequest{Urn: m.urn, Properties: checked, Timeout: m.timeout})
	require.NoError(m, err)
	m.id, m.inputs, m.outputs = resp.Id, checked, resp.Properties
	return m
}

func (m *managed) plan(inputs object) *pulumirpc.DiffResponse {
	resp, err := m.rpc.Diff(m.Context(), &pulumirpc.DiffRequest{
		Urn: m.urn, Id: m.id, Olds: m.outputs, OldInputs: m.inputs, News: m.check(inputs),
	})
	require.NoError(m, err)
	return resp
}

// oldSide returns the properties in which Pulumi looks up the old value of the only change.
func (m *managed) oldSide(inputs object) (path string, properties *structpb.Struct) {
	detailed := m.plan(inputs).DetailedDiff
	require.Len(m, detailed, 1)
	if path = slices.Collect(maps.Keys(detailed))[0]; detailed[path].InputDiff {
		return path, m.inputs
	}
	return path, m.outputs
}

// diff returns the kind of each change by path, and nil if there is none.
func (m *managed) diff(inputs object) changes {
	resp := m.plan(inputs)
	if resp.Changes == pulumirpc.DiffResponse_DIFF_NONE {
		return nil
	}
	kinds := changes{}
	for path, change := range resp.DetailedDiff {
		kinds[path] = change.Kind.String()
	}
	return kinds
}

func (m *managed) update(inputs object) error {
	checked := m.check(inputs)
	resp, err := m.rpc.Update(m.Context(), &pulumirpc.UpdateRequest{
		Urn: m.urn, Id: m.id, Olds: m.outputs, OldInputs: m.inputs, News: checked, Timeout: m.timeout,
	})
	if err == nil {
		m.inputs, m.outputs = checked, resp.Properties
	}
	return err
}

// read refreshes the resource, or imports it if it has only an ID.
func (m *managed) read() {
	resp, err := m.rpc.Read(m.Context(), &pulumirpc.ReadRequest{Urn: m.urn, Id: m.id, Properties: m.outputs, Inputs: m.inputs})
	require.NoError(m, err)
	m.id, m.inputs, m.outputs = resp.Id, resp.Inputs, resp.Properties
}

func (m *managed) requireCleanRefresh() {
	before := m.decode(m.inputs)
	m.read()
	require.Equal(m, before, m.decode(m.inputs))
}

// imported imports the resource's object afresh, and requires that the inputs it yields plan no change.
func (m *managed) imported() *managed {
	twin := &managed{engine: m.engine, urn: m.urn, id: m.id}
	twin.read()
	program := object{}
	for name, input := range m.decode(twin.inputs) {
		program[string(name)] = input
	}
	require.Nil(m, twin.diff(program))
	return twin
}

func (m *managed) delete() {
	_, err := m.rpc.Delete(m.Context(), &pulumirpc.DeleteRequest{Urn: m.urn, Id: m.id, Properties: m.outputs, OldInputs: m.inputs})
	require.NoError(m, err)
}

// at returns the value at a Pulumi property path.
func (e engine) at(encoded *structpb.Struct, path string) resource.PropertyValue {
	parsed, err := resource.ParsePropertyPath(path)
	require.NoError(e, err)
	value, _ := parsed.Get(resource.NewProperty(e.decode(encoded)))
	return value
}
