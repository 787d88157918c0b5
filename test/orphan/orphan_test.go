//go:build live

package orphan

import (
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/trestle-iac/trestle/internal/testing/livetest"
)

// patience is less than the five minutes after which Pulumi's SDK looks for the engine by itself.
const patience = 3 * time.Minute

func TestLiveAProviderStopsWithTheCLI(t *testing.T) {
	// Under nohup the CLI would inherit that SIGHUP is ignored. A signal that is handled here has its default effect there.
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	t.Cleanup(func() { signal.Stop(hangups) })

	for name, tc := range map[string]struct {
		program, manner string
		// signal goes to the CLI's process group. A terminal that closes sends SIGHUP there.
		signal    syscall.Signal
		processes int
	}{
		"a binary, killed":             {binaryName, "attentive", syscall.SIGKILL, 2},
		"a binary that does not stop":  {binaryName, "deaf", syscall.SIGHUP, 2},
		"linked, its terminal closed":  {linkedName, "attentive", syscall.SIGHUP, 1},
		"linked, and it does not stop": {linkedName, "deaf", syscall.SIGKILL, 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := project(t, tc.program, tc.manner)
			cli := exec.Command(livetest.Tool(t, "pulumi"), "up", "--yes", "--skip-preview", "--non-interactive")
			cli.Dir, cli.Env, cli.SysProcAttr = p.Dir, p.Env, &syscall.SysProcAttr{Setsid: true}
			require.NoError(t, cli.Start())
			session := cli.Process.Pid
			// Pulumi's language host outlives the CLI too.
			t.Cleanup(func() {
				for _, pid := range running(session, "") {
					_ = syscall.Kill(pid, syscall.SIGKILL)
				}
			})
			exists := func(name string) bool {
				_, err := os.Stat(filepath.Join(p.Dir, name))
				return err == nil
			}
			providers := func() []int { return append(running(session, "pulumi-resource-"), running(session, binaryName)...) }
			require.Eventually(t, func() bool { return exists("started") }, patience, 100*time.Millisecond)
			require.GreaterOrEqual(t, len(providers()), tc.processes) // the CLI runs one more plugin, for the schema

			require.NoError(t, syscall.Kill(-session, tc.signal))
			require.Error(t, cli.Wait())
			require.Eventually(t, func() bool { return len(providers()) == 0 }, patience, 100*time.Millisecond)
			require.Equal(t, tc.manner == "attentive", exists("stopped"))
			require.Contains(t, p.Export(), "pending_operations")
		})
	}
}

func TestLiveABinaryDiesInACreate(t *testing.T) {
	t.Parallel()
	_, err := project(t, binaryName, "dying").Try("up", "--yes", "--skip-preview")
	require.ErrorContains(t, err, binaryName+" ended unexpectedly (exit status 3)")
	require.ErrorContains(t, err, "the object may exist, though it is not in the stack. Look for it before you run again.")
}

// project returns a project with one job, whose provider is this test binary under the given name.
func project(t *testing.T, name, manner string) *livetest.Project {
	self, err := os.Executable()
	require.NoError(t, err)
	p := livetest.NewProject(t)
	if name == linkedName {
		p.Plugin("slow", self)
	} else {
		link := filepath.Join(t.TempDir(), binaryName)
		require.NoError(t, os.Symlink(self, link))
		p.AddPackage(livetest.Build(t, "cmd/pulumi-resource-trestle"), link)
	}
	p.Program(`resources: {job: {type: "` + jobToken + `", properties: {manner: ` + manner + `}}}`)
	return p
}

// running lists the live processes of a session whose program's name has a prefix. A zombie has no command line.
func running(session int, prefix string) (pids []int) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		if own, err := unix.Getsid(pid); err != nil || own != session {
			continue
		}
		line, _ := os.ReadFile(filepath.Join("/proc", entry.Name(), "cmdline"))
		if program, _, _ := strings.Cut(string(line), "\x00"); program != "" && strings.HasPrefix(filepath.Base(program), prefix) {
			pids = append(pids, pid)
		}
	}
	return pids
}
