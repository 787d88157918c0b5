package harness

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

// member is one case of a batch.
type member struct {
	// name is the case's resource type.
	name string
	// state is the case's entry among the resources of a state file, or nil.
	state    json.RawMessage
	requests chan<- *request
	// applied is the last configuration that was applied to the stored object, or nil if it came from elsewhere.
	applied *Step
	// privateLost says that a failure has cost OpenTofu the object's private state.
	privateLost bool
}

// request is a command of one case, waiting for a run of OpenTofu.
type request struct {
	*member
	command
	provider *instance
	// earlierCalls is how many calls the witness held before this request.
	earlierCalls int

	// The router sets these. lastCall orders the cases of a run by their latest call.
	lastCall                              atomic.Int64
	plansChange, rounded, mixed, panicked bool
	// prior is the stored object, as the provider has upgraded it.
	prior *tfprotov6.DynamicValue

	outcome outcome
	err     error
	done    chan struct{}
}

func (m *member) run(ctx context.Context, cmd command) (outcome, error) {
	if m.privateLost {
		return outcome{action: forgotten}, nil
	}
	if cmd.Op != Import {
		return m.ask(ctx, cmd)
	}
	// Pulumi stores an imported object before it plans, as `tofu import` does and an import block does not.
	m.state, m.applied = nil, nil
	if result, err := m.ask(ctx, cmd); err != nil || result.action != same {
		return result, err
	}
	cmd.Op = Apply
	result, err := m.ask(ctx, cmd)
	if result.action == failed && !cmd.witness.applied() {
		m.state = nil // `pulumi up` stores nothing if its preview fails.
	}
	return result, err
}

func (m *member) ask(ctx context.Context, cmd command) (outcome, error) {
	provider, err := cmd.start(ctx)
	if err != nil {
		return outcome{}, err
	}
	req := &request{member: m, command: cmd, provider: provider, earlierCalls: len(cmd.witness.calls), done: make(chan struct{})}
	before := m.state
	m.requests <- req
	<-req.done
	if req.err != nil || req.outcome.action.endsCase() {
		return req.outcome, req.err
	}
	if lost, err := req.losesIntent(ctx, before != nil); lost || err != nil {
		return outcome{action: rewritten}, err
	}
	if cmd.Op == Apply && req.outcome.action != failed {
		m.applied = &cmd.Step
	}
	m.privateLost = req.lostPrivateState(before)
	return req.outcome, nil
}

// runKind is what the requests in one run must share.
type runKind struct {
	arguments string
	// sdk keeps the two libraries apart, because their providers announce different capabilities.
	sdk bool
	// alone is the name of a case that imports, or whose provider has a configuration.
	alone string
}

// OpenTofu runs the cases under the tofu on PATH. Starting tofu costs more than planning a resource, so each run
// serves every case that is waiting for the same command. The cases must share no cloud.
func OpenTofu(ctx context.Context, cases ...Case) ([]Transcript, error) {
	if _, err := exec.LookPath("tofu"); err != nil {
		return nil, fmt.Errorf("a live cross-test needs OpenTofu: %w", err)
	}
	transcripts, errs := make([]Transcript, len(cases)), make([]error, len(cases))
	requests := make(chan *request) // nil says that a case has ended
	for i, c := range cases {
		go func() {
			defer func() { requests <- nil }()
			m := member{name: fmt.Sprintf("cross_case%d", i), requests: requests}
			transcripts[i], errs[i] = run(c, func(cmd command) (outcome, error) { return m.run(ctx, cmd) })
		}()
	}
	serveRequests(ctx, requests, len(cases))
	return transcripts, errors.Join(errs...)
}

// serveRequests waits until no case is running, and then serves the largest group of those that wait.
func serveRequests(ctx context.Context, requests <-chan *request, running int) {
	waiting := map[runKind][]*request{}
	for {
		for ; running > 0; running-- {
			if req := <-requests; req != nil {
				waiting[req.kind()] = append(waiting[req.kind()], req)
			}
		}
		if len(waiting) == 0 {
			return
		}
		kind := slices.MaxFunc(slices.Collect(maps.Keys(waiting)), func(a, b runKind) int {
			// A case that runs alone goes first, so that it rejoins the others.
			return cmp.Or(cmp.Compare(a.alone, b.alone), len(waiting[a])-len(waiting[b]))
		})
		batch := waiting[kind]
		delete(waiting, kind)
		settle(ctx, batch)
		running = len(batch)
		for _, req := range batch {
			close(req.done)
		}
	}
}

func (req *request) kind() runKind {
	kind := runKind{arguments: strings.Join(req.arguments(), " "), sdk: req.Subject.SDKv2 != nil}
	p := req.provider.schema.Provider
	if req.Op == Import || p != nil && p.Block != nil && len(p.Block.Attributes)+len(p.Block.BlockTypes) > 0 {
		kind.alone = req.name
	}
	return kind
}

// settle gives each request its outcome. An error in planning stops a run before anything changes, so the run is
// repeated without the cases at fault. If OpenTofu names none, as when it crashes, the suspects are run apart.
func settle(ctx context.Context, batch []*request) {
	if len(batch) == 0 {
		return
	}
	report, err := runTofu(ctx, batch)
	if err != nil {
		for _, req := range batch {
			req.err = err
		}
		return
	}
	var unsettled []*request
	for _, req := range batch {
		if result, settled := report.outcome(req, len(batch) == 1); settled {
			req.outcome = result
		} else {
			req.witness.calls = req.witness.calls[:req.earlierCalls]
			unsettled = append(unsettled, req)
		}
	}
	if len(unsettled) == len(batch) {
		// The suspects are the cases that OpenTofu had in hand last.
		slices.SortFunc(unsettled, func(a, b *request) int { return cmp.Compare(b.lastCall.Load(), a.lastCall.Load()) })
		suspects := min(2*parallelism, len(batch)/2)
		settle(ctx, unsettled[:suspects])
		unsettled = unsettled[suspects:]
	}
	settle(ctx, unsettled)
}
