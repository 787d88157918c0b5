package crosstest

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/unstable/crosstest/internal/gen"
	"github.com/trestle-iac/trestle/unstable/crosstest/internal/harness"
)

func TestGeneratedWithSecrets(t *testing.T) {
	t.Parallel()
	const seed, cases = 1, 60
	checked := 0
	for n := range cases {
		result, err := harness.Secrets(t.Context(), gen.Nth(seed, n).Build(), n)
		require.NoError(t, err)
		assert.Empty(t, result.Problem, "To see it alone: make crosstest-secrets SEED=%d FIRST=%d CASES=1", seed, n)
		for _, times := range result.Checked {
			checked += times
		}
	}
	assert.Greater(t, checked, 10*cases, "too few secrets were looked for")
}
