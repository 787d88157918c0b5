//go:build unix

package livetest

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/require"
)

// Changes gives, by resource name, what was done or planned: "create", "update", "replace", "delete" or "import".
// After a refresh, "update" is drift and "delete" an object that has vanished.
type Changes map[string]apitype.OpType

// Result is what a command printed and did.
type Result struct {
	Stdout, Stderr string
	// Changes leaves out unchanged resources, the stack itself, and providers unless one is updated or replaced.
	Changes Changes
	// Events are the engine's events, with the detailed diffs and diagnostics.
	Events []apitype.EngineEvent
}

// Require fails the test, showing what was printed, unless exactly these changes were made. Nil means none.
func (r Result) Require(t testing.TB, want Changes) Result {
	t.Helper()
	if len(want)+len(r.Changes) > 0 {
		require.Equal(t, want, r.Changes, "%s%s", r.Stdout, r.Stderr)
	}
	return r
}

func (r *Result) readEvents(path string) error {
	log, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	r.Changes = Changes{}
	for decoder := json.NewDecoder(bytes.NewReader(log)); decoder.More(); {
		var event apitype.EngineEvent
		if err := decoder.Decode(&event); err != nil {
			return err
		}
		r.Events = append(r.Events, event)
		switch {
		case event.ResourcePreEvent != nil:
			r.record(event.ResourcePreEvent.Metadata)
		case event.ResOutputsEvent != nil: // A refresh tells its outcome only here.
			r.record(event.ResOutputsEvent.Metadata)
		}
	}
	return nil
}

func (r *Result) record(step apitype.StepEventMetadata) {
	switch step.Op {
	case apitype.OpUpdate, apitype.OpReplace:
	case apitype.OpCreate, apitype.OpDelete, apitype.OpImport:
		if strings.HasPrefix(step.Type, "pulumi:") {
			return
		}
	default:
		return
	}
	r.Changes[resource.URN(step.URN).Name()] = step.Op
}
