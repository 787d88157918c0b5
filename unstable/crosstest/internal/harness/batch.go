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
	"sync/atomic"
)

// request is a command of one case, waiting for a run of OpenTofu.
type request struct {
	command
	// name is the case's resource type in the batch.
	name string
	// state is the case's entry among the resources of a state file, or nil.
	state    *json.RawMessage
	provider *instance
	// lastCall orders the cases of a run by their latest call.
	lastCall atomic.Int64

	outcome outcome
	err     error
	done    chan struct{}
}

// runKind is what the requests in one run must share.
type runKind struct {
	arguments string
	// sdk keeps the two libraries apart, because their providers announce different capabilities.
	sdk bool
	// alone is the name of a case whose provider has a configuration.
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
			var state json.RawMessage
			transcripts[i], errs[i] = run(c, func(cmd command) (outcome, error) {
				provider, err := cmd.start(ctx)
				if err != nil {
					return outcome{}, err
				}
				if cmd.Op == Import {
					state = nil
				}
				req := &request{
					command: cmd, name: fmt.Sprintf("cross_case%d", i), state: &state, provider: provider,
					done: make(chan struct{}),
				}
				requests <- req
				<-req.done
				return req.outcome, req.err
			})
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
			return len(waiting[a]) - len(waiting[b])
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
	kind := runKind{arguments: req.arguments(), sdk: req.Subject.SDKv2 != nil}
	if p := req.provider.schema.Provider; p != nil && p.Block != nil && len(p.Block.Attributes)+len(p.Block.BlockTypes) > 0 {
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
			req.witness.begin(req.witness.configType, req.witness.resourceType)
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
