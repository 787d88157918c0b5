package anyprovider

import (
	"strings"
	"testing"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/trestle-iac/trestle/internal/testing/enginetest"
)

const thingToken = "acme:index/thing:Thing"

func declareThing(t *testing.T) *enginetest.Resource { return declare(t, "acme", thingToken) }

func TestAutoNaming(t *testing.T) {
	named := declareThing(t).Up("{}")
	assert.Regexp(t, `^main-[0-9a-f]{7}$`, named.Output("name"))
	assert.Equal(t, "thing-1", named.ID)
	assert.Equal(t, "thing-1", named.Output("thingId"))
	assert.Empty(t, named.Diff("{}"))

	prefixed := named.Declare(thingToken, "prefixed").Up("{namePrefix: p-}")
	assert.NotContains(t, prefixed.Inputs, resource.PropertyKey("name"))
	assert.Equal(t, "p-1", prefixed.Output("name"))
	assert.Empty(t, prefixed.Diff("{namePrefix: p-}"))
}

func TestNoAutonamingLeavesANameToTheProvider(t *testing.T) {
	s := added(t, link(t, "acme"), "--no-autonaming")
	require.NoError(t, s.Configure("{}"))
	require.Equal(t, "<absent>", s.Declare(thingToken, "main").Up("{}").Input("name"))
}

func TestWriteOnlyReachesConfigAlone(t *testing.T) {
	r := declareThing(t).Up("{passwordWo: first, passwordVersion: 1}")
	assert.Equal(t, `"5"`, r.Output(`seen["password length"]`))
	assert.False(t, r.Outputs.HasValue("passwordWo"))
	assert.Empty(t, r.Diff("{passwordWo: second, passwordVersion: 1}"))

	r.Up("{passwordWo: second, passwordVersion: 2}")
	assert.Equal(t, `"6"`, r.Output(`seen["password length"]`))
	assert.NotContains(t, enginetest.Wire(t, r.Outputs).String(), "second")
}

func TestMissingMembersOfAnAttributeModeBlockAreNull(t *testing.T) {
	const program = "{ingresses: [{port: 80}]}"
	r := declareThing(t).Up(program)
	assert.Equal(t, `"true"`, r.Output(`seen["description is null"]`))
	assert.Empty(t, r.Diff(program))
}

func TestCrashInConfigureShowsItsOutput(t *testing.T) {
	assert.ErrorContains(t, added(t, link(t, "acme")).Configure("{crash: true}"), "panic: the gearbox is gone")
}

func TestFailedCreateKeepsPartialState(t *testing.T) {
	r := declareThing(t)
	require.ErrorContains(t, r.TryUp("{mode: fail}"), "it broke halfway")
	assert.Equal(t, "thing-1", r.ID)
	_, diff, err := r.Plan("{mode: fail}")
	require.NoError(t, err)
	assert.NotEmpty(t, diff.GetReplaces(), "a tainted object is replaced")
}

func TestCancelStopsTheProviderAndKeepsPartialState(t *testing.T) {
	r := declareThing(t)
	go func() {
		waiting := func() bool { return strings.Contains(strings.Join(r.Take(diag.Debug), "\n"), "[INFO] waiting") }
		assert.Eventually(t, waiting, time.Minute, 10*time.Millisecond)
		_, _ = r.Server.Cancel(t.Context(), &emptypb.Empty{})
	}()
	require.ErrorContains(t, r.TryUp("{mode: wait}"), "context canceled")
	assert.Equal(t, "thing-1", r.ID)
}

func TestTimeouts(t *testing.T) {
	for _, c := range []struct {
		name, timeouts         string
		custom                 float64
		create, update, delete string
	}{
		{"the schema's", "null", 0, "1h0m0s", "2h0m0s", "3h0m0s"},
		{"customTimeouts", "null", 90, "1m30s", "1m30s", "1m30s"},
		{"the input", "{create: 5m, delete: 7m}", 0, "5m0s", "2h0m0s", "7m0s"},
	} {
		t.Run(c.name, func(t *testing.T) {
			r, program := declareThing(t), "timeouts: "+c.timeouts
			r.Timeout = c.custom
			assert.Equal(t, `"`+c.create+`"`, r.Up(program).Output("seen.timeout"))
			assert.Empty(t, r.Diff(program))

			program += "\nmode: other"
			assert.Equal(t, `"`+c.update+`"`, r.Up(program).Output("seen.timeout"))
			assert.Empty(t, r.Diff(program))

			require.NoError(t, r.Destroy())
			assert.Contains(t, warnings(r.Engine), "delete had "+c.delete)
		})
	}
}

func TestTimeoutsInputSurvivesAnEditOfState(t *testing.T) {
	const program = "{script: one, timeouts: {create: 15m}}"
	r := declare(t, "testprovider", "testprovider:index/worker:Worker").Up(program)
	assert.Empty(t, r.Diff(program))

	r.Outputs["script"], r.Outputs["timeouts"] = resource.NewProperty("edited"), resource.NewNullProperty()
	require.NoError(t, r.Read())
	assert.Equal(t, "one", r.Output("script"))
	assert.Equal(t, `{create: "15m"}`, r.Input("timeouts"))
	assert.Contains(t, strings.Join(r.Take(diag.Warning), "\n"), "the stored outputs [timeouts] do not fit")
}
