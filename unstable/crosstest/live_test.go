//go:build live

package crosstest

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/testing/livetest"
	"github.com/trestle-iac/trestle/unstable/crosstest/internal/gen"
	"github.com/trestle-iac/trestle/unstable/crosstest/internal/harness"
)

func requireRecorded(t *testing.T, file, text string) {
	t.Helper()
	if os.Getenv(recordVariable) == "1" {
		record(t, file, text)
	}
	recorded, err := os.ReadFile(file)
	require.NoError(t, err)
	assert.Equal(t, text, string(recorded), "%s is not current. Run `make crosstest-record`.", file)
}

func TestLiveRecordingsOfScenarios(t *testing.T) {
	all := scenarios()
	names := slices.Sorted(maps.Keys(all))
	var cases []harness.Case
	for _, name := range names {
		cases = append(cases, newCase(all[name].subject, all[name].steps))
	}
	transcripts, err := harness.OpenTofu(t.Context(), cases...)
	require.NoError(t, err)
	for i, name := range names {
		requireRecorded(t, recording(name), transcripts[i].String())
		assert.Equal(t, all[name].actions, transcripts[i].Actions(), "%s: %v", name, transcripts[i].Reasons())
	}
}

func TestLiveRecordingsOfGeneratedCases(t *testing.T) {
	var cases []gen.Case
	for n := range recordedCases {
		cases = append(cases, gen.Nth(recordedSeed, n))
	}
	var digests strings.Builder
	for batch := range slices.Chunk(cases, gen.BatchSize) {
		results, err := gen.Check(t.Context(), batch)
		require.NoError(t, err)
		for _, result := range results {
			assert.Empty(t, result.Difference)
			digests.WriteString(result.OpenTofu.Digest() + "\n")
		}
	}
	requireRecorded(t, generatedRecording, digests.String())
}

// underCLI holds the Pulumi CLI to OpenTofu's transcript, and the model of the engine to the CLI's RPCs.
func underCLI(t *testing.T, c harness.Case) {
	t.Parallel()
	project := livetest.NewProject(t)
	env := slices.Clip(project.Env)
	cli, err := harness.PulumiCLI(t.Context(), c, func(run harness.Invocation) ([]apitype.EngineEvent, error) {
		require.NoError(t, os.WriteFile(filepath.Join(project.Dir, "Pulumi.yaml"), []byte(run.Program), 0o600))
		project.Env = append(env, run.Env) //nolint:gocritic // Each run has a port of its own.
		result, err := project.Try(run.Args...)
		return result.Events, err
	})
	require.NoError(t, err)
	model, err := harness.Trestle(t.Context(), c)
	require.NoError(t, err)
	assert.Empty(t, harness.Difference(underOpenTofu(t, c), cli))
	assert.Empty(t, harness.RequestDifference(cli, model))
}

func TestLiveUnderThePulumiCLI(t *testing.T) {
	t.Run("every kind of step", func(t *testing.T) {
		underCLI(t, newCase(timed(), []Step{
			CustomTimeouts(time.Minute), FailNext(), Apply(`note = "a"`), Apply(`note = "a"`),
			Preview(`name = local.unknown`), FailNext(), Apply(`note = "b"`), Apply(`note = "b"`),
			Drift(`note = "c"`), Refresh(), Apply("name = \"a\"\nnote = \"d\"", "note"),
			Import("it", "name = \"a\"\nnote = \"e\""), Destroy(),
		}))
	})
	for _, n := range []int{0, 1, 2, 3} {
		t.Run("generated "+strconv.Itoa(n), func(t *testing.T) { underCLI(t, gen.Nth(recordedSeed, n).Build()) })
	}
}
