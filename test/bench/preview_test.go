//go:build linux

package bench

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/testing/livetest"
	"github.com/trestle-iac/trestle/test/bench/provider"
)

const previewSize = 1000

// previewTable compares previews under the Pulumi CLI with one whose plugin does nothing.
func (s *session) previewTable() {
	const row = "preview/1000"
	if !s.wants(row) {
		return
	}
	if *profileFlag {
		s.printf("# %s makes the calls of diff/3; profile that row\n", row)
		return
	}
	var contenders []contender
	for _, program := range slices.Concat([]string{s.idle, s.trestle}, s.linkedPeers) {
		contenders = append(contenders, s.previewWith(program))
	}
	samples := interleave(3, 0, contenders...)
	if floor, own := samples[0], samples[1]; s.succeeded(row, floor, own) {
		s.table(s.linkedPeers, "Work", "CLI alone", "Trestle", "Ratio", "Added for each resource").add(row, append([]string{
			"`pulumi preview` of 1,000 unchanged resources, each with a set of 3 blocks",
			duration(floor.wall), duration(own.wall), ratio(own.wall, floor.wall), duration((own.wall - floor.wall) / previewSize),
		}, s.peerCells(row, samples[2:], against(floor))...)...)
	}
}

// previewWith deploys a stack with a plugin, and returns the contender that previews it.
func (s *session) previewWith(program string) contender {
	resources := object{}
	for i := range previewSize {
		name := fmt.Sprint("set", i)
		resources[name] = object{"type": sdkSet.token, "properties": setInputs(3, everywhere(name))}
	}
	text, err := json.MarshalIndent(object{"resources": resources}, "", " ")
	require.NoError(s, err)

	// Otherwise the whole state is written after each resource is created.
	project := livetest.NewProject(s, "PULUMI_SKIP_CHECKPOINTS=true")
	project.Plugin(provider.Name, program)
	project.Program(string(text))
	// The project's own commands keep a log of events, which would be timed too.
	pulumi := func(summary string, args ...string) sample {
		cmd := exec.Command(livetest.Tool(s, "pulumi"), append(args, "--non-interactive", "--color=never")...)
		cmd.Dir, cmd.Env = project.Dir, project.Env
		start := time.Now()
		output, err := cmd.CombinedOutput()
		if err != nil || !strings.Contains(string(output), summary) {
			return sample{err: fmt.Errorf("%s ended with %v and without %q:\n%s", cmd, cmd.ProcessState, summary, output[max(0, len(output)-2000):])}
		}
		return sample{wall: milliseconds(time.Since(start))}
	}
	// The stack counts as a resource.
	if deployed := pulumi(fmt.Sprint(previewSize+1, " created"), "up", "--yes", "--skip-preview"); deployed.err != nil {
		return func() sample { return deployed }
	}
	return func() sample {
		return pulumi(fmt.Sprint(previewSize+1, " unchanged"), "preview", "--expect-no-changes")
	}
}
