//go:build linux

package bench

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/testing/livetest"
)

// pairs is an estate in which each ID refers to the pet that has its index.
const pairs = `
terraform {
  required_providers {
    random = { source = "registry.terraform.io/hashicorp/random" }
  }
}

resource "random_pet" "name" {
  count   = 1
  keepers = { slot = "slot-${count.index}" }
}

resource "random_id" "tag" {
  count       = 1
  byte_length = 4
  keepers     = { pet = random_pet.name[count.index].id }
}
`

// adoptionGrowthTable sets the growth of `trestle adopt` against that of n log n.
func (s *session) adoptionGrowthTable() {
	const row, small, large = "adopt/growth", 1000, 10_000
	if !s.wants(row) || *profileFlag {
		return
	}
	e := livetest.NewEstate(s, "")
	e.Write("main.tf", pairs)
	e.Tofu("init")
	e.Tofu("apply", "-auto-approve")
	pair := e.Tofu("state", "pull")
	s.adopt(e, pair, 2) // fills the caches
	smallMade, smallWhole := s.adopt(e, pair, small)
	largeMade, largeWhole := s.adopt(e, pair, large)

	limit := large * math.Log(large) / (small * math.Log(small))
	t := s.table(nil, "Work", "Time", "Growth", "CPU time", "Growth", "Peak", "Growth", "n log n", "Within it")
	add := func(work string, a, b sample) {
		t.add(row, work, duration(a.wall)+" to "+duration(b.wall), ratio(b.wall, a.wall), duration(a.cpu)+" to "+duration(b.cpu), ratio(b.cpu, a.cpu),
			figure(a.peak)+" to "+megabytes(b.peak), ratio(b.peak, a.peak), ratio(limit, 1), verdict(b.wall <= limit*a.wall && b.peak <= limit*a.peak))
	}
	add("1,000 to 10,000 resources, until the stack is made", smallMade, largeMade)
	add("The same, with Pulumi's preview", smallWhole, largeWhole)
}

// adopt adopts a state of some size. It returns the cost up to the preview, and that of the whole command.
func (s *session) adopt(e *livetest.Estate, pair string, size int) (made, whole sample) {
	cmd := e.Command(e.Dir, "trestle", "adopt", "--state", "-", "--out", filepath.Join(s.TempDir(), fmt.Sprint("of-", size)), ".")
	var report, progress bytes.Buffer
	cmd.Stdin, cmd.Stdout = bytes.NewReader(s.multiplied(pair, size/2)), &report
	steps, err := cmd.StderrPipe()
	require.NoError(s, err)
	s.forgetOwnPeak()
	start := time.Now()
	require.NoError(s, cmd.Start())
	for lines := bufio.NewScanner(steps); lines.Scan(); {
		if fmt.Fprintln(&progress, lines.Text()); lines.Text() == "Previewing" {
			made = sample{wall: milliseconds(time.Since(start)), cpu: cpuWithChildren(cmd.Process.Pid), peak: peak(cmd.Process.Pid)}
		}
	}
	require.NoError(s, cmd.Wait(), "%s%s", &progress, &report)
	require.Contains(s, report.String(), fmt.Sprintf("Adopted %d resources", size))
	require.Contains(s, report.String(), "The preview is empty.")
	require.NotZero(s, made.peak, "%s", &progress)
	state := cmd.ProcessState
	return made, sample{
		wall: milliseconds(time.Since(start)), cpu: milliseconds(state.UserTime() + state.SystemTime()),
		peak: float64(state.SysUsage().(*syscall.Rusage).Maxrss) * 1024 / 1e6,
	}
}

// cpuWithChildren returns the CPU time of a process and of its children that have ended, in milliseconds.
func cpuWithChildren(pid int) (total float64) {
	const tick = 10
	for field := range strings.FieldsSeq(procField(fmt.Sprintf("/proc/%d/stat", pid), `\) (?:\S+ ){11}(\d+ \d+ \d+ \d+)`)) {
		ticks, _ := strconv.ParseFloat(field, 64)
		total += ticks * tick
	}
	return total
}

// multiplied returns the state of one pair with more pairs. OpenTofu would take far longer to apply them than they take
// to adopt.
func (s *session) multiplied(pair string, count int) []byte {
	var state object
	require.NoError(s, json.Unmarshal([]byte(pair), &state))
	for _, r := range state["resources"].(list) {
		block := r.(object)
		first, err := json.Marshal(block["instances"].(list)[0])
		require.NoError(s, err)
		instances := make(list, count)
		for i := range instances {
			var instance object
			require.NoError(s, json.Unmarshal(first, &instance))
			attributes, pet := instance["attributes"].(object), fmt.Sprint("pet-", i)
			if instance["index_key"], instances[i] = i, instance; block["type"] == "random_pet" {
				attributes["id"], attributes["keepers"] = pet, object{"slot": fmt.Sprint("slot-", i)}
			} else {
				attributes["keepers"] = object{"pet": pet}
			}
		}
		block["instances"] = instances
	}
	text, err := json.Marshal(state)
	require.NoError(s, err)
	return text
}

// adoptedPreviewTable compares a preview of an adopted estate with OpenTofu's plan of the same.
func (s *session) adoptedPreviewTable() {
	const row = "adopt/preview"
	if !s.wants(row) || *profileFlag {
		return
	}
	e, _, _ := livetest.ApplyShop(s)
	project, _ := e.Adopt("infra")
	timed := func(dir, summary, program string, args ...string) contender {
		return func() sample { return timeCommand(e.Command(dir, program, args...), summary) }
	}
	samples := interleave(5, 0,
		timed(project.Dir, " unchanged", "pulumi", "preview", "--expect-no-changes", "--non-interactive"),
		timed(e.Dir, "No changes.", "tofu", "plan", "-refresh=false", "-detailed-exitcode", "-no-color"))
	if own, tofu := samples[0], samples[1]; s.succeeded(row, own, tofu) {
		s.table(nil, "Work", "`tofu plan -refresh=false`", "`pulumi preview`", "Ratio", "Target", "Holds").add(row,
			"The adopted estate of the live test, unchanged", duration(tofu.wall), duration(own.wall), ratio(own.wall, tofu.wall),
			"0.33x", verdict(3*own.wall <= tofu.wall))
	}
}

func timeCommand(cmd *exec.Cmd, summary string) sample {
	start := time.Now()
	output, err := cmd.CombinedOutput()
	if err != nil || !bytes.Contains(output, []byte(summary)) {
		return sample{err: fmt.Errorf("%s ended with %v and without %q:\n%s", cmd, cmd.ProcessState, summary, output[max(0, len(output)-2000):])}
	}
	return sample{wall: milliseconds(time.Since(start))}
}
