//go:build live

package live

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/testing/livetest"
)

// mailboxProject returns a project with one mailbox on version 1 of its provider, and a function that lists the real ones.
func mailboxProject(t *testing.T) (*livetest.Project, func() []string) {
	cloud := t.TempDir()
	p := livetest.NewProject(t, "MAILBOX_DIR="+cloud)
	p.Plugin("mailbox", livetest.Build(t, "test/live/testdata/mailbox/mailbox-v1"))
	p.Program(`{resources: {box: {type: "mailbox:Box", properties: {owner: me}}}}`)
	return p, func() (ids []string) {
		entries, _ := os.ReadDir(cloud)
		for _, entry := range entries {
			ids = append(ids, entry.Name())
		}
		return ids
	}
}

func TestLiveUpgradeReplacesUnlessItReadsFirst(t *testing.T) {
	t.Parallel()
	p, boxes := mailboxProject(t)
	p.Up().Require(t, creates("box"))
	before := boxes()

	p.Plugin("mailbox", livetest.Build(t, "test/live/testdata/mailbox/mailbox-v2"))
	p.Preview().Require(t, changes{"box": "replace"})

	p.Env = append(p.Env, "MAILBOX_REFRESH=true")
	p.Preview().Require(t, nil)
	p.Up().Require(t, nil)
	require.Equal(t, before, boxes())
}

// requireReplacement requires that the one mailbox is in the stack, and that the next update replaces it.
func requireReplacement(t *testing.T, p *livetest.Project, boxes func() []string) {
	t.Helper()
	broken := string(p.Resources()["box"].ID)
	require.Equal(t, []string{broken}, boxes())

	p.Env = append(p.Env, "MAILBOX_CREATE=")
	p.Up().Require(t, changes{"box": "replace"})
	require.Len(t, boxes(), 1)
	require.NotContains(t, boxes(), broken)
	p.Preview().Require(t, nil)
}

func TestLiveFailedCreateIsReplacedEvenAfterARefresh(t *testing.T) {
	t.Parallel()
	p, boxes := mailboxProject(t)
	p.Env = append(p.Env, "MAILBOX_CREATE=fail")
	_, err := p.Try("up", "--yes", "--skip-preview")
	require.ErrorContains(t, err, "the mailbox never became ready")
	// As under Terraform, a taint is no drift.
	p.Refresh().Require(t, nil)
	requireReplacement(t, p, boxes)
}

func TestLiveInterruptReachesTheProvider(t *testing.T) {
	t.Parallel()
	p, boxes := mailboxProject(t)
	var printed strings.Builder
	up := exec.CommandContext(t.Context(), livetest.Tool(t, "pulumi"), "up", "--yes", "--skip-preview", "--non-interactive")
	up.Dir, up.Env, up.Stdout, up.Stderr = p.Dir, append([]string{}, p.Env...), &printed, &printed
	up.Env = append(up.Env, "MAILBOX_CREATE=hang")
	require.NoError(t, up.Start())
	require.Eventually(t, func() bool { return len(boxes()) == 1 }, 5*time.Minute, 100*time.Millisecond, "the create never began")

	require.NoError(t, up.Process.Signal(os.Interrupt))
	require.Error(t, up.Wait())
	require.Contains(t, printed.String(), "stopped waiting for the mailbox: context canceled")
	requireReplacement(t, p, boxes)
}
