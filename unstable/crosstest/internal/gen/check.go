package gen

import (
	"context"
	"fmt"

	"github.com/trestle-iac/trestle/unstable/crosstest/internal/harness"
)

// BatchSize balances the cost of starting tofu against that of the state file, which it rewrites for each resource.
const BatchSize = 200

// Result is the outcome of one case under both tools.
type Result struct {
	OpenTofu harness.Transcript
	// Difference is empty if Trestle did the same.
	Difference string
}

// Check runs the cases under OpenTofu, as one batch, and under Trestle.
func Check(ctx context.Context, cases []Case) ([]Result, error) {
	built := make([]harness.Case, len(cases))
	for i, c := range cases {
		built[i] = c.Build()
	}
	transcripts, err := harness.OpenTofu(ctx, built...)
	if err != nil {
		return nil, err
	}
	results := make([]Result, len(cases))
	for i, c := range built {
		trestle, err := harness.Trestle(ctx, c)
		if err != nil {
			return nil, err
		}
		results[i] = Result{transcripts[i], harness.Difference(transcripts[i], trestle)}
	}
	return results, nil
}

// Report shrinks a case that shows a difference, and writes it out for a person to act on.
func Report(ctx context.Context, c Case, name string) (string, error) {
	var err error
	small := Shrink(c, func(candidates []Case) []bool {
		failed := make([]bool, len(candidates))
		if err == nil {
			var results []Result
			results, err = Check(ctx, candidates)
			for i, result := range results {
				failed[i] = result.Difference != ""
			}
		}
		return failed
	})
	if err != nil {
		return "", err
	}
	results, err := Check(ctx, []Case{small})
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%s\n%s\n%s", results[0].Difference, small.Test(name), small.Programs()), nil
}
