package takeover

import (
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/sig"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/trestle-iac/trestle/internal/server"
	"github.com/trestle-iac/trestle/test/takeover/stacks"
)

type properties = map[string]any

const (
	deltaKey    = "__pulumi_raw_state_delta"
	defaultsKey = "__defaults"
)

// eachAge runs a test on a fixture as it was recorded, and as older versions of the bridge would have left it.
func eachAge(t *testing.T, fixture string, test func(*testing.T, stacks.Recording)) {
	for age, hasDelta := range map[string]bool{"as recorded": true, "without the delta": false} {
		t.Run(age, func(t *testing.T) {
			recording := stacks.Load(t, fixture)
			for _, stored := range recording.Resources {
				if !hasDelta {
					delete(stored.Outputs, deltaKey)
				}
			}
			test(t, recording)
		})
	}
}

// managed returns the resources that a provider manages.
func managed(t *testing.T, recording stacks.Recording) []apitype.ResourceV3 {
	resources := slices.DeleteFunc(slices.Clone(recording.Resources), func(r apitype.ResourceV3) bool { return r.Type.Package() == "pulumi" })
	require.NotEmpty(t, resources)
	return resources
}

// written returns a resource's inputs as its program gives them, without what the bridge filled in.
func written(t *testing.T, stored apitype.ResourceV3) properties {
	inputs := rewrite(t, stored.Inputs, func(object properties) {
		filled, _ := object[defaultsKey].([]any)
		for _, name := range append(filled, defaultsKey) {
			delete(object, name.(string))
		}
	}).(properties)
	// Any-provider state does not say which names were generated.
	if name, _ := inputs["name"].(string); regexp.MustCompile(`^` + stored.URN.Name() + `-[0-9a-f]{7}$`).MatchString(name) {
		delete(inputs, "name")
	}
	return inputs
}

// rewrite copies a stored value with its secrets in the form of the wire, and lets edit change each object.
func rewrite(t *testing.T, value any, edit func(properties)) any {
	switch value := value.(type) {
	case []any:
		elements := make([]any, len(value))
		for i, element := range value {
			elements[i] = rewrite(t, element, edit)
		}
		return elements
	case properties:
		if text, exported := value["plaintext"].(string); exported && value[sig.Key] == sig.Secret {
			var secret any
			require.NoError(t, json.Unmarshal([]byte(text), &secret))
			return properties{sig.Key: sig.Secret, "value": rewrite(t, secret, edit)}
		}
		object := properties{}
		for key, member := range value {
			object[key] = rewrite(t, member, edit)
		}
		edit(object)
		return object
	}
	return value
}

func wire(t *testing.T, stored properties) *structpb.Struct {
	converted, err := structpb.NewStruct(rewrite(t, stored, func(properties) {}).(properties))
	require.NoError(t, err)
	return converted
}

// engine calls a server as Pulumi's engine does. A warning fails the test, since a switch should be silent.
type engine struct {
	t      *testing.T
	server *server.Server
}

func newEngine(t *testing.T, options server.Options) engine {
	options.Log = func(_ context.Context, severity diag.Severity, urn resource.URN, message string) {
		if severity == diag.Warning || severity == diag.Error {
			t.Errorf("%s: %s: %s", severity, urn, message)
		}
	}
	return engine{t, server.New(options)}
}

func (e engine) configure(config properties) engine {
	_, err := e.server.Configure(e.t.Context(), &pulumirpc.ConfigureRequest{Args: wire(e.t, config)})
	require.NoError(e.t, err)
	return e
}

// preview checks and diffs a program's inputs.
func (e engine) preview(stored apitype.ResourceV3, inputs properties) (checked properties, diff *pulumirpc.DiffResponse) {
	t := e.t
	check, err := e.server.Check(t.Context(), &pulumirpc.CheckRequest{
		Urn: string(stored.URN), Olds: wire(t, stored.Inputs), News: wire(t, inputs), RandomSeed: []byte("another run"),
	})
	require.NoError(t, err)
	require.Empty(t, check.GetFailures(), stored.URN)
	checked = check.GetInputs().AsMap()
	return checked, e.diff(stored, checked)
}

func (e engine) diff(stored apitype.ResourceV3, checked properties) *pulumirpc.DiffResponse {
	t := e.t
	diff, err := e.server.Diff(t.Context(), &pulumirpc.DiffRequest{
		Urn: string(stored.URN), Id: string(stored.ID), Olds: wire(t, stored.Outputs), OldInputs: wire(t, stored.Inputs), News: wire(t, checked),
	})
	require.NoError(t, err)
	return diff
}

// requireSame requires an empty preview of a resource's unchanged program, and that its name stays.
func (e engine) requireSame(stored apitype.ResourceV3, inputs properties) {
	checked, diff := e.preview(stored, inputs)
	require.Equal(e.t, pulumirpc.DiffResponse_DIFF_NONE, diff.GetChanges(), "%s: %v", stored.URN, diff.GetDetailedDiff())
	require.Equal(e.t, stored.Inputs["name"], checked["name"], stored.URN)
}

// refresh returns a resource as it is stored after a refresh, which must find no drift.
func (e engine) refresh(stored apitype.ResourceV3) apitype.ResourceV3 {
	t := e.t
	read, err := e.server.Read(t.Context(), &pulumirpc.ReadRequest{
		Urn: string(stored.URN), Id: string(stored.ID), Properties: wire(t, stored.Outputs), Inputs: wire(t, stored.Inputs),
	})
	require.NoError(t, err)
	require.Equal(t, string(stored.ID), read.GetId())
	fresh := stored
	fresh.Inputs, fresh.Outputs = read.GetInputs().AsMap(), read.GetProperties().AsMap()
	require.Empty(t, e.diff(fresh, stored.Inputs).GetDetailedDiff(), stored.URN)
	return fresh
}

func (e engine) destroy(stored apitype.ResourceV3) {
	t := e.t
	_, err := e.server.Delete(t.Context(), &pulumirpc.DeleteRequest{
		Urn: string(stored.URN), Id: string(stored.ID), Properties: wire(t, stored.Outputs), OldInputs: wire(t, stored.Inputs),
	})
	require.NoError(t, err)
}
