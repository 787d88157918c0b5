//go:build linux

package bench

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/trestle-iac/trestle/test/bench/probe"
)

// A contender that takes longer than slowTime is sampled only once.
const slowTime = time.Minute

// sample is the cost of doing a row's work once. Times are in milliseconds, and memory in megabytes.
type sample struct {
	wall, cpu, allocated, objects float64
	peak, childPeak               float64
	err                           error
}

// contender takes a sample of one way to do a row's work.
type contender func() sample

// preparation does what must not be timed, and returns the call that is. The call checks its answer.
type preparation func() (call func() error, err error)

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

// unobserved is the usage of a process that has no probe.
func unobserved() (probe.Usage, error) { return probe.Usage{}, nil }

// batched warms a call up, and returns a contender whose sample is the mean of a batch of calls. A batch lasts
// long enough to have its share of garbage collection.
func batched(batch time.Duration, prepare preparation, usage func() (probe.Usage, error)) contender {
	call, err := prepare()
	if err == nil {
		err = call()
	}
	return func() sample {
		if err != nil {
			return sample{err: err}
		}
		before, beforeErr := usage()
		start, calls := time.Now(), 0.0
		for ; err == nil && time.Since(start) < batch; calls++ {
			err = call()
		}
		wall := time.Since(start)
		after, afterErr := usage()
		return sample{
			wall: milliseconds(wall) / calls, cpu: milliseconds(after.CPU-before.CPU) / calls,
			allocated: float64(after.Bytes-before.Bytes) / 1e6 / calls, objects: float64(after.Objects-before.Objects) / calls,
			err: errors.Join(err, beforeErr, afterErr),
		}
	}
}

// interleave samples the contenders in turn, each round starting with the next one, and returns their medians. It
// runs for some rounds at least, and then until each contender has had about the given time.
func interleave(rounds int, each time.Duration, contenders ...contender) []sample {
	if *roundsFlag > 0 {
		rounds, each = *roundsFlag, 0
	}
	samples := make([][]sample, len(contenders))
	end := time.Now().Add(each * time.Duration(len(contenders)))
	for round := 0; round < rounds || time.Now().Before(end); round++ {
		sampled := false
		for turn := range contenders {
			i := (round + turn) % len(contenders)
			if !slices.ContainsFunc(samples[i], func(s sample) bool { return s.err != nil || s.wall > milliseconds(slowTime) }) {
				samples[i], sampled = append(samples[i], contenders[i]()), true
			}
		}
		if !sampled {
			break
		}
	}
	medians := make([]sample, len(contenders))
	for i := range medians {
		medians[i] = median(samples[i])
	}
	return medians
}

// median takes each figure's own median. A peak is the highest, and an error in any sample is kept.
func median(samples []sample) sample {
	of := func(figure func(sample) float64) float64 {
		sorted := slices.SortedFunc(slices.Values(samples), func(a, b sample) int { return cmp.Compare(figure(a), figure(b)) })
		return (figure(sorted[(len(sorted)-1)/2]) + figure(sorted[len(sorted)/2])) / 2
	}
	result := sample{
		wall: of(func(s sample) float64 { return s.wall }), cpu: of(func(s sample) float64 { return s.cpu }),
		allocated: of(func(s sample) float64 { return s.allocated }), objects: of(func(s sample) float64 { return s.objects }),
	}
	for _, s := range samples {
		result.peak, result.childPeak = max(result.peak, s.peak), max(result.childPeak, s.childPeak)
		result.err = errors.Join(result.err, s.err)
	}
	return result
}
