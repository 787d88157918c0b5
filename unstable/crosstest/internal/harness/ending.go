package harness

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// These end a case early, because from there on the tools are not answering the same question. Each is decided from
// the case and from OpenTofu's run, never from what Trestle does.
const (
	// crashed says that OpenTofu itself panicked.
	crashed Action = "crash"
	// forgotten says that OpenTofu lost the private state: the provider panicked in an update, or failed to delete a
	// tainted object that was being replaced.
	forgotten Action = "forgotten"
	// rounded says that OpenTofu rounded a stored integer, as it does when it drops a field that the schema has lost.
	rounded Action = "rounded"
	// mixed says that the SDK panicked in the delete of a replacement, only because OpenTofu gave that delete the
	// private state that was planned for the new object.
	mixed Action = "mixed"
	// rewritten says that Pulumi's engine, in ignoring changes, destroys what Terraform would act on. OpenTofu does have
	// an answer here, so a case has to ask for this ending.
	rewritten Action = "rewritten"
)

func (a Action) endsCase() bool {
	return a == crashed || a == forgotten || a == rounded || a == mixed || a == rewritten
}

var errEnded = errors.New("the case ended early")

// Ending says why the case ended early, or is empty if every step was compared.
func (t Transcript) Ending() Action {
	if len(t.lines) == 0 {
		return ""
	}
	if last := t.lines[len(t.lines)-1]; last.isAction() && Action(last.value).endsCase() {
		return Action(last.value)
	}
	return ""
}

// UnaskedEnding describes an early ending in OpenTofu's transcript that the case has not asked for. It is empty if
// there is none, or if the case ended because OpenTofu has no answer.
func UnaskedEnding(c Case, tofu Transcript) string {
	if tofu.Ending() != rewritten {
		return ""
	}
	label := tofu.lines[len(tofu.lines)-1].key
	number, _, _ := strings.Cut(label, " ")
	n, err := strconv.Atoi(number)
	if err != nil || n < 1 || n > len(c.Steps) {
		return fmt.Sprintf("the recording ends at %q, which is not a step of this case", label)
	}
	// A refresh is followed by a plan of the last configuration that was applied.
	asking := c.Steps[n-1]
	if asking.Op == Refresh {
		for _, step := range c.Steps[:n-1] {
			if step.Op == Apply || step.Op == Import {
				asking = step
			}
		}
	}
	if asking.EndIfRewritten {
		return ""
	}
	return fmt.Sprintf("nothing is compared from step %s on, because Pulumi's engine cannot ignore %s there as Terraform does. "+
		"To accept that, wrap the step that ignores it in EndIfRewritten", label, strings.Join(asking.IgnoreChanges, ", "))
}

// lostPrivateState reports whether OpenTofu has dropped the private state of an object in one of the two failures
// that make it do so. before is the case's entry in the state file before the request.
func (req *request) lostPrivateState(before json.RawMessage) bool {
	old, now := storedInstance(before), storedInstance(req.state)
	if req.outcome.action != failed || req.state == nil || old.Private == "" || now.Private != "" || req.witness.has(createCall) {
		return false
	}
	return req.panicked && req.witness.has(updateCall) || old.Status == "tainted" && req.witness.has(deleteCall)
}

// instanceEntry is part of what a state file says about an object.
type instanceEntry struct{ Status, Private string }

func storedInstance(resource json.RawMessage) instanceEntry {
	var entry struct{ Instances []instanceEntry }
	if json.Unmarshal(resource, &entry) != nil || len(entry.Instances) == 0 {
		return instanceEntry{}
	}
	return entry.Instances[0]
}
