// Command secrets runs generated cases under Trestle with and without Pulumi secrets. It fails if a secret is shown or
// stored in clear, or if the provider can tell the two runs apart.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"runtime/debug"

	"github.com/trestle-iac/trestle/unstable/crosstest/internal/gen"
	"github.com/trestle-iac/trestle/unstable/crosstest/internal/harness"
)

func main() {
	seed := flag.Int("seed", 1, "the seed of the cases")
	first := flag.Int("first", 0, "the number of the first case")
	count := flag.Int("cases", 200, "how many cases to run")
	flag.Parse()
	log.SetOutput(io.Discard) // The SDK logs every diff.
	debug.SetGCPercent(400)
	if err := run(context.Background(), *seed, *first, *count); err != nil {
		fmt.Fprintln(os.Stderr, "secrets:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, seed, first, count int) error {
	if count < 1 {
		return fmt.Errorf("the number of cases must be at least 1, not %d", count)
	}
	var failures []int
	erratic, checked := 0, map[string]int{}
	for n := first; n < first+count; n++ {
		result, err := harness.Secrets(ctx, gen.Nth(seed, n).Build(), n)
		if err != nil {
			return fmt.Errorf("case %d: %w", n, err)
		}
		if result.Problem != "" {
			failures = append(failures, n)
			fmt.Printf("Case %d fails with secrets.\n%s\n", n, result.Problem)
		}
		if result.Erratic {
			erratic++
		}
		for outcome, times := range result.Checked {
			checked[outcome] += times
		}
	}
	fmt.Printf("Seed %d: %d cases run with secrets, %d fail, %d erratic.\nSecrets looked for: %v\n", seed, count, len(failures), erratic, checked)
	if len(failures) > 0 {
		return fmt.Errorf("these cases of seed %d fail with secrets: %v", seed, failures)
	}
	return nil
}
