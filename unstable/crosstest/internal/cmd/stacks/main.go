// Command stacks runs generated stacks under OpenTofu and under Pulumi's engine, and fails on any difference.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"runtime/debug"

	"github.com/trestle-iac/trestle/unstable/crosstest/internal/harness"
	"github.com/trestle-iac/trestle/unstable/crosstest/internal/stacks"
)

func main() {
	seed := flag.Int("seed", 1, "the seed of the stacks")
	first := flag.Int("first", 0, "the number of the first stack")
	count := flag.Int("cases", 100, "how many stacks to run")
	shrink := flag.Int("shrink", 1, "how many of the failures to shrink and print")
	ambiguous := flag.Bool("ambiguous", false, "also generate the references that a provider cannot trace")
	flag.Parse()
	log.SetOutput(io.Discard) // The SDK logs every diff.
	debug.SetGCPercent(400)
	if err := run(context.Background(), *seed, *first, *count, *shrink, *ambiguous); err != nil {
		fmt.Fprintln(os.Stderr, "crosstest-stacks:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, seed, first, count, shrink int, ambiguous bool) error {
	if count < 1 {
		return fmt.Errorf("the number of stacks must be at least 1, not %d", count)
	}
	var failures []int
	failed := map[int]stacks.Result{}
	faults, endings, counts, features := harness.Tally{}, harness.Tally{}, harness.Tally{}, harness.Tally{}
	for start, end := first, first+count; start < end; start += stacks.BatchSize {
		var batch []stacks.Stack
		for n := start; n < min(start+stacks.BatchSize, end); n++ {
			batch = append(batch, stacks.Nth(seed, n, ambiguous))
		}
		results, err := stacks.Check(ctx, batch)
		if err != nil {
			return err
		}
		for i, result := range results {
			counts.Add(result.Counts)
			features.Add(result.Features)
			if result.Ending != "" {
				endings[result.Ending]++
			}
			if result.Fault != "" {
				faults[string(result.Fault)]++
				failures, failed[start+i] = append(failures, start+i), result
				fmt.Printf("Stack %d differs (%s).\n%s\n", start+i, result.Fault, result.Difference)
			}
		}
		fmt.Printf("Seed %d: %d stacks run. Differences: %s. Ended early: %s.\n", seed, start+len(batch)-first, faults, endings)
	}
	fmt.Printf("Asked for: %s\nCompared: %s\n", features, counts)
	for _, n := range failures[:max(0, min(shrink, len(failures)))] {
		fmt.Printf("\nShrinking stack %d.\n", n)
		small, result, err := stacks.Shrink(ctx, stacks.Nth(seed, n, ambiguous), failed[n])
		if err != nil {
			return err
		}
		fmt.Printf("%s\n%s", result.Difference, small)
	}
	if len(failures) > 0 {
		return fmt.Errorf("these stacks of seed %d differ from OpenTofu: %v", seed, failures)
	}
	return nil
}
