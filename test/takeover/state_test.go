package takeover

import (
	"encoding/json"
	"regexp"
	"slices"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/sig"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/trestle-iac/trestle/internal/testing/enginetest"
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
func written(t testing.TB, stored apitype.ResourceV3) resource.PropertyMap {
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
	return enginetest.Unwire(t, wire(t, inputs))
}

// rewrite copies a stored value with its secrets in the form of the wire, and lets edit change each object.
func rewrite(t testing.TB, value any, edit func(properties)) any {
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

func wire(t testing.TB, stored properties) *structpb.Struct {
	converted, err := structpb.NewStruct(rewrite(t, stored, func(properties) {}).(properties))
	require.NoError(t, err)
	return converted
}

// adopt gives an engine a recorded resource. A switch should be silent, and the engine fails the test on a warning.
func adopt(e *enginetest.Engine, stored apitype.ResourceV3) *enginetest.Resource {
	return &enginetest.Resource{
		Engine: e, URN: stored.URN, ID: string(stored.ID),
		Inputs: enginetest.Unwire(e.T, wire(e.T, stored.Inputs)), Outputs: enginetest.Unwire(e.T, wire(e.T, stored.Outputs)),
	}
}

// requireSame requires an empty preview of a resource's unchanged program, and that its name stays.
func requireSame(r *enginetest.Resource, stored apitype.ResourceV3) {
	require.Equal(r.T, r.Inputs["name"], r.RequireSame(written(r.T, stored))["name"], r.URN)
}

// refreshed requires that a refresh finds the same object, with no drift.
func refreshed(r *enginetest.Resource) *enginetest.Resource {
	id := r.ID
	require.Empty(r.T, r.Refresh(), r.URN)
	require.Equal(r.T, id, r.ID)
	return r
}
