package gen

import (
	"context"
	"fmt"
	"slices"

	"github.com/trestle-iac/trestle/unstable/crosstest/internal/harness"
)

// BatchSize balances the cost of starting tofu against that of the state file, which it rewrites for each resource.
const BatchSize = 200

// Result is the outcome of one case under both tools.
type Result struct {
	// OpenTofu is its transcript, as far as it can be compared.
	OpenTofu harness.Transcript
	// Difference is empty if Trestle did the same, and the case has no ending that it did not ask for.
	Difference string
	// Erratic says that the case does not run the same way twice under OpenTofu, so that there is nothing to compare.
	Erratic bool
}

// Ending says why the case was not compared to its end. It is empty if it was.
func (r Result) Ending() string {
	if r.Erratic {
		return "erratic"
	}
	return string(r.OpenTofu.Ending())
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
		results[i] = Result{OpenTofu: transcripts[i], Difference: harness.UnaskedEnding(c, transcripts[i])}
		if difference := harness.Difference(transcripts[i], trestle); difference != "" {
			if results[i].Erratic, err = erratic(ctx, c, transcripts[i], trestle); err != nil {
				return nil, err
			} else if !results[i].Erratic {
				results[i].Difference = difference
			}
		}
	}
	return results, nil
}

// erratic reports whether a case varies from run to run under both tools. The SDK walks Go maps, and in a few corners
// its result depends on their order.
func erratic(ctx context.Context, c harness.Case, tofu, trestle harness.Transcript) (bool, error) {
	const repeats = 16
	for range repeats {
		again, err := harness.Trestle(ctx, c)
		if err != nil {
			return false, err
		}
		if again.Digest() != trestle.Digest() {
			others, err := harness.OpenTofu(ctx, slices.Repeat([]harness.Case{c}, repeats)...)
			return slices.ContainsFunc(others, func(other harness.Transcript) bool { return other.Digest() != tofu.Digest() }), err
		}
	}
	return false, nil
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
