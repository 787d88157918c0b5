//go:build linux

package bench

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"time"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/testing/livetest"
)

const (
	awsBinary = "terraform-provider-aws"
	// memoryTarget is the most that the plugin may hold during GetSchema, in megabytes.
	memoryTarget = 600
)

// binaryRow is a use of the AWS provider's binary by an any-provider plugin. The provider is never configured.
type binaryRow struct {
	name, work string
	// cold rows get the schema, with an empty cache.
	cold bool
	// share is the target, as a part of the peer's time.
	share  float64
	rounds int
}

var binaryRows = []binaryRow{
	{name: "aws/start", work: "Start to end of Parameterize, warm cache", share: 0.5, rounds: 7},
	{name: "aws/schema", work: "Start to end of GetSchema, empty cache", cold: true, share: 0.1, rounds: 3},
}

func (s *session) binaryTable() {
	t := s.table(s.anyPeers, "Work", "Trestle", "Plugin's peak", "Child's peak", "Ratio to peer", "Target", "Holds")
	for _, row := range binaryRows {
		if s.wants(row.name) {
			s.binaryRow(t, row)
		}
	}
}

func (s *session) binaryRow(t *table, row binaryRow) {
	if *profileFlag {
		program := livetest.Build(s, "test/bench/cmd/pulumi-resource-profiled")
		p := s.startProbed(program, row.home(s, program)())
		defer p.stop()
		s.profile(row.name, p, func() error { return row.use(s.Context(), p, livetest.Tool(s, awsBinary)) })
		return
	}
	var contenders []contender
	for _, program := range slices.Concat([]string{livetest.Build(s, "cmd/pulumi-resource-trestle")}, s.anyPeers) {
		home := row.home(s, program)
		contenders = append(contenders, func() sample { return row.sample(s, program, home()) })
	}
	samples := interleave(row.rounds, 0, contenders...)
	own, peers := samples[0], samples[1:]
	if !s.succeeded(row.name, own) {
		return
	}

	target, toPeer, holds := fmt.Sprintf("%vx", row.share), "no peer", "time needs `PEER`"
	if len(peers) > 0 && peers[0].err == nil {
		toPeer, holds = fmt.Sprintf("%.3fx", own.wall/peers[0].wall), "time "+verdict(own.wall <= row.share*peers[0].wall)
	}
	if row.cold {
		target += fmt.Sprintf(", plugin under %d MB", memoryTarget)
		holds += ", memory " + verdict(own.peak < memoryTarget)
	}
	t.add(row.name, append(
		[]string{row.work, duration(own.wall), megabytes(own.peak), childPeak(own), toPeer, target, holds},
		s.peerCells(row.name, peers, func(peer sample) string {
			return fmt.Sprintf("%s; plugin %s, child %s", duration(peer.wall), megabytes(peer.peak), childPeak(peer))
		})...)...)
}

func childPeak(s sample) string {
	if s.childPeak == 0 {
		return "not started"
	}
	return megabytes(s.childPeak)
}

// home returns the source of the HOME setting for a program's samples. Caches are kept under it.
func (r binaryRow) home(s *session, program string) func() string {
	if r.cold {
		return func() string { return "HOME=" + s.TempDir() }
	}
	warm := "HOME=" + s.TempDir()
	r.sample(s, program, warm) // a failure shows again in the samples that count
	return func() string { return warm }
}

func (r binaryRow) use(ctx context.Context, p *plugin, binary string) error {
	_, err := p.Parameterize(ctx, &pulumirpc.ParameterizeRequest{Parameters: &pulumirpc.ParameterizeRequest_Args{
		Args: &pulumirpc.ParameterizeRequest_ParametersArgs{Args: []string{binary}},
	}})
	if err != nil || !r.cold {
		return err
	}
	response, err := p.GetSchema(ctx, &pulumirpc.GetSchemaRequest{})
	if err == nil && !strings.Contains(response.GetSchema(), `"aws:index/vpc:Vpc"`) {
		err = errors.New("the schema lacks aws:index/vpc:Vpc")
	}
	return err
}

func (r binaryRow) sample(s *session, program, home string) sample {
	binary := livetest.Tool(s, awsBinary)
	p := s.start(program, home)
	defer p.stop()
	return observe(p, func() error { return r.use(s.Context(), p, binary) })
}

// observe returns the time from a plugin's start to the end of some work, and the peaks of its memory and its children's.
func observe(p *plugin, work func() error) (taken sample) {
	done := make(chan sample)
	go func() {
		err := work()
		done <- sample{wall: milliseconds(time.Since(p.started)), err: err}
	}()
	// A child may end before the work does, so its peak is read while it runs.
	children := 0.0
	for finished := false; !finished; {
		select {
		case taken = <-done:
			finished = true
		case <-time.After(100 * time.Millisecond):
		}
		children = max(children, childrenPeak(p.pid))
	}
	taken.peak, taken.childPeak = peak(p.pid), children
	if taken.peak == 0 {
		taken.err = errors.Join(taken.err, errors.New("/proc has no peak memory for the plugin"))
	}
	return taken
}

// peak returns the most memory that a process has had resident, in megabytes, or 0 if it has ended.
func peak(pid int) float64 {
	kibibytes, _ := strconv.ParseFloat(procField(fmt.Sprintf("/proc/%d/status", pid), `VmHWM:\s*(\d+)`), 64)
	return kibibytes * 1024 / 1e6
}

func childrenPeak(pid int) (total float64) {
	for _, child := range childrenOf(pid) {
		total += peak(child)
	}
	return total
}

// forgetOwnPeak shrinks this process and resets its peak, which Linux would count in that of a child that has ended.
func (s *session) forgetOwnPeak() {
	debug.FreeOSMemory()
	require.NoError(s, os.WriteFile("/proc/self/clear_refs", []byte("5"), 0))
}
