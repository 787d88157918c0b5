package anyprovider

import (
	"strings"
	"testing"
	"time"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/structpb"
)

const (
	thingToken = "acme:index/thing:Thing"
	same       = pulumirpc.DiffResponse_DIFF_NONE
)

func TestAutoNaming(t *testing.T) {
	s := managing(t, "acme", thingToken)
	named := s.create(nil, 0)
	assert.Regexp(t, `^main-[0-9a-f]{7}$`, named.output("name"))
	assert.Equal(t, "thing-1", named.id)
	assert.Equal(t, "thing-1", named.output("thingId"))
	assert.Equal(t, same, s.diff(named, nil).Changes)

	prefix := object{"namePrefix": "p-"}
	prefixed := s.create(prefix, 0)
	assert.NotContains(t, prefixed.inputs.Fields, "name")
	assert.Equal(t, "p-1", prefixed.output("name"))
	assert.Equal(t, same, s.diff(prefixed, prefix).Changes)
}

func TestWriteOnlyReachesConfigAlone(t *testing.T) {
	s := managing(t, "acme", thingToken)
	created := s.create(object{"passwordWo": "first", "passwordVersion": 1}, 0)
	assert.Equal(t, "5", created.seen("password length"))
	assert.Nil(t, created.output("passwordWo"))
	assert.Equal(t, same, s.diff(created, object{"passwordWo": "second", "passwordVersion": 1}).Changes)

	updated := s.update(created, object{"passwordWo": "second", "passwordVersion": 2}, 0)
	assert.Equal(t, "6", updated.seen("password length"))
	assert.NotContains(t, updated.outputs.String(), "second")
}

func TestMissingMembersOfAnAttributeModeBlockAreNull(t *testing.T) {
	s := managing(t, "acme", thingToken)
	inputs := object{"ingresses": []any{object{"port": 80}}}
	created := s.create(inputs, 0)
	assert.Equal(t, "true", created.seen("description is null"))
	assert.Equal(t, same, s.diff(created, inputs).Changes)
}

func TestCrashInConfigureShowsItsOutput(t *testing.T) {
	assert.ErrorContains(t, added(t, link(t, "acme")).configure(object{"crash": true}), "panic: the gearbox is gone")
}

func TestFailedCreateKeepsPartialState(t *testing.T) {
	s := managing(t, "acme", thingToken)
	partial, err := s.tryCreate(object{"mode": "fail"}, 0)
	require.ErrorContains(t, err, "it broke halfway")
	assert.Equal(t, "thing-1", partial.id)
	assert.NotEmpty(t, s.diff(partial, object{"mode": "fail"}).Replaces, "a tainted object is replaced")
}

func TestCancelStopsTheProviderAndKeepsPartialState(t *testing.T) {
	s := managing(t, "acme", thingToken)
	go func() {
		assert.Eventually(t, func() bool { return strings.Contains(s.logged(), "debug: [INFO] waiting") }, time.Minute, 10*time.Millisecond)
		_, _ = s.Cancel(t.Context(), &emptypb.Empty{})
	}()
	partial, err := s.tryCreate(object{"mode": "wait"}, 0)
	require.ErrorContains(t, err, "context canceled")
	assert.Equal(t, "thing-1", partial.id)
}

func TestTimeouts(t *testing.T) {
	for _, c := range []struct {
		name                   string
		timeouts               any
		custom                 float64
		create, update, delete string
	}{
		{"the schema's", nil, 0, "1h0m0s", "2h0m0s", "3h0m0s"},
		{"customTimeouts", nil, 90, "1m30s", "1m30s", "1m30s"},
		{"the input", object{"create": "5m", "delete": "7m"}, 0, "5m0s", "2h0m0s", "7m0s"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := managing(t, "acme", thingToken)
			created := s.create(object{"timeouts": c.timeouts}, c.custom)
			assert.Equal(t, c.create, created.seen("timeout"))
			assert.Equal(t, same, s.diff(created, object{"timeouts": c.timeouts}).Changes)

			changed := object{"timeouts": c.timeouts, "mode": "other"}
			updated := s.update(created, changed, c.custom)
			assert.Equal(t, c.update, updated.seen("timeout"))
			assert.Equal(t, same, s.diff(updated, changed).Changes)

			_, err := s.Delete(t.Context(), &pulumirpc.DeleteRequest{
				Urn: s.urn, Id: updated.id, Properties: updated.outputs, OldInputs: updated.inputs, Timeout: c.custom,
			})
			require.NoError(t, err)
			assert.Contains(t, s.logged(), "delete had "+c.delete)
		})
	}
}

func TestTimeoutsInputSurvivesAnEditOfState(t *testing.T) {
	s := managing(t, "testprovider", "testprovider:index/worker:Worker")
	inputs := object{"script": "one", "timeouts": object{"create": "15m"}}
	created := s.create(inputs, 0)
	assert.Equal(t, same, s.diff(created, inputs).Changes)

	created.outputs.Fields["script"] = structpb.NewStringValue("edited")
	created.outputs.Fields["timeouts"] = structpb.NewNullValue()
	read, err := s.Read(t.Context(), &pulumirpc.ReadRequest{Urn: s.urn, Id: created.id, Properties: created.outputs, Inputs: created.inputs})
	require.NoError(t, err)
	assert.Equal(t, "one", read.Properties.AsMap()["script"])
}
