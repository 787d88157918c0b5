package harness

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"
)

// report is what one run of tofu said, by resource type. An error that names no case is under "".
type report struct {
	// planned says that the plan was made without an error.
	planned bool
	crashed bool
	actions map[string]Action
	errors  map[string]string
}

var caseName = regexp.MustCompile(`cross_case\d+`)

func readReport(output []byte) *report {
	r := &report{actions: map[string]Action{}, errors: map[string]string{}}
	applying := false
	for text := range bytes.Lines(output) {
		var message struct {
			Type   string
			Change struct {
				Action Action
			}
			Diagnostic struct{ Severity, Summary, Detail string }
		}
		if json.Unmarshal(text, &message) != nil {
			continue
		}
		name := string(caseName.Find(text))
		switch action := message.Change.Action; {
		case message.Type == "planned_change" && action != "import" && action != "noop":
			r.actions[name] = action
		case message.Type == "apply_start" || message.Type == "apply_errored":
			applying = true
		case message.Diagnostic.Severity == "error":
			r.errors[name] += strings.Join(strings.Fields(message.Diagnostic.Summary+": "+message.Diagnostic.Detail), " ") + " "
		}
	}
	r.planned = applying || len(r.errors) == 0
	return r
}

func (r *report) outcome(req *request, alone bool) (result outcome, settled bool) {
	reason := r.errors[req.name]
	if alone {
		reason += r.errors[""]
	}
	switch {
	case r.crashed && alone:
		return outcome{action: crashed}, true
	case req.rounded:
		return outcome{action: rounded}, true
	case req.mixed:
		return outcome{action: mixed}, true
	case reason != "":
		return outcome{action: failed, reason: reason}, true
	case r.actions[req.name] == "", r.actions[req.name] == update && !req.plansChange:
		// OpenTofu calls it an update when only its own marks of sensitivity change. The provider is not told.
		return outcome{action: same}, r.planned
	}
	return outcome{action: r.actions[req.name]}, r.planned
}
