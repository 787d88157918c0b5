// Package harness runs a case under OpenTofu, under a model of Pulumi's engine, or under the Pulumi CLI, and writes
// down what the provider saw and what was decided. Two runs agree if their transcripts are equal.
package harness

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/trestle-iac/trestle/unstable/crosstest/internal/memory"
	"github.com/trestle-iac/trestle/unstable/crosstest/internal/program"
)

// Case is the life of one resource.
type Case struct {
	Subject *Subject
	Steps   []Step
}

// Op is the kind of a step.
type Op string

// The first five are commands of the tool under test. The rest change what the next command finds.
const (
	Apply   Op = "apply"
	Preview Op = "preview"
	Refresh Op = "refresh"
	Import  Op = "import"
	Destroy Op = "destroy"

	Upgrade        Op = "upgrade"
	Drift          Op = "drift"
	Vanish         Op = "vanish"
	FailNext       Op = "fail"
	CustomTimeouts Op = "timeouts"
	Do             Op = "do"
)

// Step is one event in a case. Each Op reads only the fields that it needs.
type Step struct {
	Op Op
	// Config is the body of the resource's block, in HCL.
	Config        string
	IgnoreChanges []string
	// Inputs, unless they are nil, are the Pulumi program's, in place of those derived from Config.
	Inputs   resource.PropertyMap
	ImportID string
	Subject  *Subject
	Timeout  time.Duration
	Do       func()
	// EndIfRewritten asks for the case to end at this step if Pulumi's engine cannot express its IgnoreChanges.
	EndIfRewritten bool
}

// Action is what a tool decided to do.
type Action string

// The actions. A refresh that finds the object gone is a delete.
const (
	same    Action = "same"
	create  Action = "create"
	update  Action = "update"
	replace Action = "replace"
	remove  Action = "delete"
	failed  Action = "error"
)

// command is one run of a tool. An import first forgets the resource.
type command struct {
	Step
	// readFirst asks for Terraform's read before the plan. Trestle decides on that by itself.
	readFirst bool
	cloud     *memory.Cloud
	witness   *witness
}

type outcome struct {
	action Action
	// reason explains an error. Tools word theirs differently, so it is not compared.
	reason string
	// drift says that Pulumi showed a refresh as a change.
	drift bool
	// requests are the RPCs that Pulumi made.
	requests []string
	// shown is what Trestle gave Pulumi to display: log messages, the paths of diffs, and a preview's outputs.
	shown []string
}

// A tool keeps the state of one resource. An error is a fault of the harness or of the case, not an outcome.
type tool func(command) (outcome, error)

// runner takes a tool through a case.
type runner struct {
	tool       tool
	transcript Transcript
	cloud      memory.Cloud
	subject    *Subject
	timeout    time.Duration
	// program is the last step that was applied, or nil if there is none for this version of the provider.
	program *Step
	// unsettled says that the last apply failed, and halfUpdated that an update did and nothing was written since.
	unsettled, halfUpdated bool
	// unsaved says that OpenTofu rewrote its state in a step that changed nothing, as Pulumi never does.
	unsaved bool
	// adopted says that the object was imported, and has not been written since.
	adopted bool
}

func run(c Case, t tool) (Transcript, error) {
	r := runner{tool: t, subject: c.Subject}
	for i, step := range c.Steps {
		err := r.step(fmt.Sprintf("%d %s", i+1, step.Op), step)
		if errors.Is(err, errEnded) {
			break
		}
		if err != nil {
			return Transcript{}, fmt.Errorf("step %d (%s): %w", i+1, step.Op, err)
		}
	}
	return r.transcript, nil
}

func (r *runner) step(label string, step Step) error {
	switch step.Op {
	case Upgrade:
		r.subject, r.program = step.Subject, nil
	case Drift:
		fields, err := program.Parse(step.Config)
		if err != nil {
			return err
		}
		r.cloud.Drift(fields)
	case Vanish:
		r.cloud.Vanish()
	case FailNext:
		r.cloud.FailNext()
	case CustomTimeouts:
		r.timeout = step.Timeout
	case Do:
		step.Do()
	case Refresh:
		return r.refresh(label)
	case Preview:
		_, _, err := r.command(label, step)
		return err
	default:
		return r.write(label, step)
	}
	return nil
}

func (r *runner) write(label string, step Step) error {
	if step.Op == Import {
		r.unsaved, r.halfUpdated, r.adopted = false, false, true
	}
	result, w, err := r.command(label, step)
	if err != nil {
		return err
	}
	if step.Op == Import || step.Op == Destroy {
		r.program = nil
	}
	if result.action == failed && !w.applied() {
		return nil
	}
	r.unsettled = result.action == failed
	r.adopted = r.adopted && !w.has(createCall, updateCall)
	r.halfUpdated = r.unsettled && (w.has(updateCall) || r.halfUpdated && !w.has(createCall))
	r.unsaved = result.action == same || !w.has(createCall, updateCall)
	if step.Op == Destroy {
		return nil
	}
	r.program = &Step{Op: Preview, Config: step.Config, Inputs: step.Inputs, IgnoreChanges: step.IgnoreChanges}
	_, _, err = r.command(label+" next", *r.program)
	return err
}

func (r *runner) refresh(label string) error {
	result, _, err := r.command(label, Step{Op: Refresh})
	if err != nil || result.action == failed {
		return err
	}
	r.unsaved, r.halfUpdated = false, false
	if r.program == nil {
		return nil
	}
	next, _, err := r.command(label+" next", *r.program)
	// Drift is what the next plan would put right. OpenTofu has no such notion, so Pulumi is held to its own plan.
	if result.drift && next.action == same && !r.unsettled {
		r.transcript.add(label+" drift", "shown, though the next plan is empty")
	}
	return err
}

func (r *runner) command(label string, step Step) (outcome, *witness, error) {
	step.Subject, step.Timeout = r.subject, r.timeout
	w, err := newWitness(step)
	if err != nil {
		return outcome{}, nil, err
	}
	result, err := r.tool(command{Step: step, readFirst: r.halfUpdated, cloud: &r.cloud, witness: w})
	if err != nil {
		return outcome{}, nil, err
	}
	r.transcript.add(label, string(result.action))
	if result.action.endsCase() {
		return result, w, errEnded
	}
	r.transcript.requests = append(r.transcript.requests, line{label + ": RPCs", strings.Join(result.requests, ", ")})
	if result.reason != "" {
		r.transcript.reasons = append(r.transcript.reasons, label+": "+result.reason)
	}
	for _, call := range w.comparable(result.action, r.unsaved) {
		for _, l := range call.lines {
			if l.key == "Timeout" && step.Op == Destroy && call.name == sdkDelete && r.adopted && r.timeout != 0 {
				continue // Terraform learns of a timeouts block only in a write. Pulumi gives Delete the option.
			}
			r.transcript.add(label+": "+call.name+"."+l.key, l.value)
		}
	}
	return result, w, nil
}
