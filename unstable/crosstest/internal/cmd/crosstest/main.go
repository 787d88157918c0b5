// Command crosstest runs generated cases under OpenTofu and under Trestle, and fails on any difference.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"runtime/debug"
	"strings"

	"github.com/trestle-iac/trestle/unstable/crosstest/internal/gen"
	"github.com/trestle-iac/trestle/unstable/crosstest/internal/harness"
)

func main() {
	seed := flag.Int("seed", 1, "the seed of the cases")
	first := flag.Int("first", 0, "the number of the first case")
	count := flag.Int("cases", 200, "how many cases to run")
	shrink := flag.Int("shrink", 1, "how many of the failures to shrink and print")
	flag.Parse()
	log.SetOutput(io.Discard) // The SDK logs every diff.
	debug.SetGCPercent(400)
	if err := run(context.Background(), *seed, *first, *count, *shrink); err != nil {
		fmt.Fprintln(os.Stderr, "crosstest:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, seed, first, count, shrink int) error {
	if count < 1 {
		return fmt.Errorf("the number of cases must be at least 1, not %d", count)
	}
	var failures []int
	actions, endings := harness.Tally{}, harness.Tally{}
	for start, end := first, first+count; start < end; start += gen.BatchSize {
		var cases []gen.Case
		for n := start; n < min(start+gen.BatchSize, end); n++ {
			cases = append(cases, gen.Nth(seed, n))
		}
		results, err := gen.Check(ctx, cases)
		if err != nil {
			return err
		}
		for i, result := range results {
			for action := range strings.FieldsSeq(result.OpenTofu.Actions()) {
				actions[action]++
			}
			if ending := result.Ending(); ending != "" {
				endings[ending]++
				delete(actions, ending)
			}
			if result.Difference != "" {
				failures = append(failures, start+i)
				fmt.Printf("Case %d differs.\n%s\n", start+i, result.Difference)
			}
		}
		fmt.Printf("Seed %d: %d cases run, %d differ. Ended early: %s.\n", seed, start+len(cases)-first, len(failures), endings)
	}
	fmt.Println("Outcomes:", actions)
	for _, n := range failures[:max(0, min(shrink, len(failures)))] {
		fmt.Printf("\nShrinking case %d.\n", n)
		report, err := gen.Report(ctx, gen.Nth(seed, n), fmt.Sprintf("Seed%dCase%d", seed, n))
		if err != nil {
			return err
		}
		fmt.Print(report)
	}
	if len(failures) > 0 {
		return fmt.Errorf("these cases of seed %d differ from OpenTofu: %v", seed, failures)
	}
	return nil
}
