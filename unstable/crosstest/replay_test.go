package crosstest

import (
	"io"
	"log"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/unstable/crosstest/internal/gen"
	"github.com/trestle-iac/trestle/unstable/crosstest/internal/harness"
)

func TestMain(m *testing.M) {
	log.SetOutput(io.Discard) // The SDK logs every diff.
	m.Run()
}

// scenario is a named case, with what OpenTofu decides in it.
type scenario struct {
	subject Subject
	steps   []Step
	actions string
}

func scenarios() map[string]scenario {
	all := maps.Clone(sdkScenarios)
	maps.Copy(all, frameworkScenarios)
	return all
}

func recording(scenario string) string {
	return filepath.Join("testdata", "scenarios", scenario+".txt")
}

func TestScenarios(t *testing.T) {
	for name, s := range scenarios() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			assert.Equal(t, s.actions, Replay(t, recording(name), s.subject, s.steps...))
		})
	}
}

// Each line of generatedRecording is the digest of OpenTofu's transcript for one case of recordedSeed.
const (
	generatedRecording = "testdata/generated.txt"
	recordedSeed       = 0
	recordedCases      = 200
)

func TestGenerated(t *testing.T) {
	text, err := os.ReadFile(generatedRecording)
	require.NoError(t, err)
	digests := strings.Split(strings.TrimSpace(string(text)), "\n")
	require.Len(t, digests, recordedCases)
	for n, digest := range digests {
		transcript, err := harness.Trestle(t.Context(), gen.Nth(recordedSeed, n).Build())
		require.NoError(t, err)
		_, actions, _ := strings.Cut(digest, " ")
		assert.Equal(t, digest, transcript.AsFarAs(actions).Digest(), "To see how it differs: make crosstest SEED=%d FIRST=%d CASES=1", recordedSeed, n)
	}
}
