package stacks

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"google.golang.org/grpc"

	"github.com/trestle-iac/trestle/unstable/crosstest/internal/stacks/cloud"
)

// BatchSize balances the cost of starting tofu against that of the state file, which it rewrites for each resource.
const BatchSize = 50

// Fault is a kind of difference.
type Fault string

// The kinds of difference, the worst first.
const (
	// Lost says that the state names an object that is gone or undone after a run that succeeded, or that the cloud
	// has an object that the state no longer names.
	Lost Fault = "lost"
	// Contents says that a run succeeded, and left another cloud than OpenTofu did.
	Contents Fault = "contents"
	// Failed says that a run failed where it need not.
	Failed Fault = "failed"
	// Actions says that other resources were created, replaced or deleted than under OpenTofu.
	Actions Fault = "actions"
)

// Result is the outcome of one stack under both tools.
type Result struct {
	// Fault is empty if the stack shows no difference. Otherwise Difference describes the first.
	Fault      Fault
	Difference string
	// Ending says why the later steps were not compared. It is empty if all were.
	Ending string
	// Counts tallies what came of the compared steps, and Features what those steps asked for.
	Counts, Features map[string]int
}

// Check runs the stacks under the tofu on PATH, as one batch, and then under Pulumi's engine.
func Check(ctx context.Context, stacks []Stack) ([]Result, error) {
	answers, err := underOpenTofu(ctx, stacks)
	if err != nil {
		return nil, err
	}
	results := make([]Result, len(stacks))
	for i, s := range stacks {
		if results[i], err = s.compare(ctx, answers[i]); err != nil {
			return nil, fmt.Errorf("%w, in this stack:\n%s", err, s)
		}
	}
	return results, nil
}

// comparison takes a deployment through its steps, and holds each to OpenTofu's answer.
type comparison struct {
	deployment
	Result
	// calls holds the cloud's log of the current step.
	calls []string
}

func (s Stack) compare(ctx context.Context, answers []answer, serving ...grpc.ServerOption) (Result, error) {
	c := &comparison{deployment: deployment{Stack: s, serving: serving}, Result: Result{Counts: map[string]int{}, Features: map[string]int{}}}
	for n, a := range answers {
		if err := c.step(ctx, n, a); err != nil {
			return Result{}, fmt.Errorf("step %d under Pulumi: %w", n+1, err)
		}
		if c.Fault != "" {
			c.Difference = fmt.Sprintf("Step %d: %s\nThe cloud saw: %s\n", n+1, c.Difference, strings.Join(c.calls, "; "))
			break
		}
		if a.ending == "" {
			for _, feature := range s.features(n) {
				c.Features[feature]++
			}
		}
	}
	return c.Result, nil
}

// differ records a difference, unless there is one already.
func (c *comparison) differ(fault Fault, format string, args ...any) {
	if c.Fault == "" {
		c.Fault, c.Difference = fault, fmt.Sprintf(format, args...)
	}
}

func (c *comparison) step(ctx context.Context, n int, a answer) error {
	program, before := c.steps[n], c.before(n)
	drifted, err := c.prepare(n, &c.cloud, "")
	if err != nil {
		return err
	}
	c.cloud.TakeLog()
	c.calls = nil
	if drifted {
		if _, _, err := c.write(ctx, refresh, nil, nil); err != nil || c.Fault != "" {
			return err
		}
	}
	if err := c.taint(ctx, program); err != nil {
		return err
	}
	op, previewed := destroy, run{done: a.planned}
	if len(program) > 0 {
		op = up
		if previewed, err = c.run(ctx, preview, program, before); err != nil {
			return err
		}
		if previewed.failure != "" {
			c.differ(Failed, "the preview failed: %s", previewed.failure)
			return nil
		}
	}
	result, refusal, err := c.write(ctx, op, program, before)
	if err != nil || c.Fault != "" {
		return err
	}
	switch {
	case a.ending != "":
		c.Ending = string(a.ending)
	case refusal != nil:
		err = c.retry(ctx, refusal, result, program, before)
		c.compareContents(a)
	default:
		c.compareContents(a)
		c.compareActions(a, result, program)
	}
	if !maps.Equal(previewed.done, a.planned) {
		c.differ(Actions, "OpenTofu planned %v, and Pulumi previewed %v", a.planned, previewed.done)
	}
	return err
}

// write runs an operation that may change the state, and checks that it lost nothing. It may fail only with the cloud's
// refusal, which it then returns.
func (c *comparison) write(ctx context.Context, op operation, program, before step) (run, *cloud.Refusal, error) {
	result, err := c.run(ctx, op, program, before)
	if err != nil {
		return run{}, nil, err
	}
	calls, refusals := c.cloud.TakeLog()
	c.calls = append(c.calls, calls...)
	if err := c.checkState(ctx, result.failure == "" && op != refresh); err != nil || result.failure == "" {
		return result, nil, err
	}
	shown := slices.IndexFunc(refusals, func(r cloud.Refusal) bool { return strings.Contains(result.failure, r.Error()) })
	if shown < 0 {
		c.differ(Failed, "the run failed, and not with a refusal from the cloud: %s", result.failure)
		return result, nil, nil
	}
	return result, &refusals[shown], nil
}

// checkState holds the state to the cloud. The state must name every object that the stack has made. After an update
// that has succeeded, every object that it names must also be there.
func (c *comparison) checkState(ctx context.Context, succeeded bool) error {
	snapshot, err := c.state(ctx)
	if err != nil {
		return err
	}
	objects := slices.DeleteFunc(c.cloud.Objects(), func(o cloud.Object) bool { return o.Reset })
	unnamed := slices.DeleteFunc(slices.Clone(objects), func(o cloud.Object) bool { return c.declarationOf(o.Name).external })
	for _, stored := range snapshot.Resources {
		if providers.IsProviderType(stored.Type) || stored.PendingReplacement {
			continue
		}
		declared, id := c.declarationOf(stored.URN.Name()), string(stored.ID)
		key := cloud.Fields{Name: textOf(stored.Outputs, declared.NameAttribute()), Parent: textOf(stored.Outputs, "parent")}
		unnamed = slices.DeleteFunc(unnamed, func(o cloud.Object) bool { return o.Is(declared.Kind, id, key) })
		if succeeded && !slices.ContainsFunc(objects, func(o cloud.Object) bool { return o.Answers(declared.Kind, id, key) }) {
			c.differ(Lost, "the run succeeded, and the state names the %s %s (ID %s), which is gone or undone", declared.Kind, key.Name, id)
		}
	}
	for _, o := range unnamed {
		c.differ(Lost, "the state no longer names the %s %s (ID %s), which is still in the cloud", o.Kind, o.Name, o.ID)
	}
	return nil
}

func textOf(outputs resource.PropertyMap, name string) string {
	text, _ := outputs[resource.PropertyKey(name)].V.(string)
	return text
}

// declarationOf returns the first declaration of the resource with that address, or of the object with that name.
func (s Stack) declarationOf(name string) declaration {
	for _, program := range s.steps {
		if d := program.find(labelIn(name)); d != nil {
			return *d
		}
	}
	return declaration{}
}

// mayCreateFirst reports whether the engine began a resource's replacement with the create, and the case allows that.
// In Terraform's order it does so only for --replace and a taint, where the engine asks no provider for the order.
func (s Stack) mayCreateFirst(label string, result run, program step) bool {
	d := program.find(label)
	return result.createdFirst[label] && d != nil && !d.deleteBeforeReplace && (!s.terraformOrder || d.event.forcesReplacement())
}

// createdFirstBehind returns the resource whose replacement explains a refusal by having created first, or nil. It is
// the one that was refused, or the one that uses it.
func (s Stack) createdFirstBehind(refusal cloud.Refusal, result run, program step) *declaration {
	for _, name := range []string{refusal.Name, refusal.User} {
		if s.mayCreateFirst(labelIn(name), result, program) {
			return program.find(labelIn(name))
		}
	}
	return nil
}

// retry does what the user does after such a failure: it sets deleteBeforeReplace on the resource that was refused, and
// runs `pulumi up` again. That may get as far as another resource that needs the option.
func (c *comparison) retry(ctx context.Context, refusal *cloud.Refusal, result run, program, before step) (err error) {
	program = program.clone()
	for refusal != nil && err == nil {
		blamed := c.createdFirstBehind(*refusal, result, program)
		if blamed == nil {
			c.differ(Failed, "the cloud refused what it allowed OpenTofu, and not because a create came first: %s", result.failure)
			return nil
		}
		if blamed.deleteBeforeReplace = true; refusal.User == "" {
			c.Counts["name-taken"]++
		} else {
			c.Counts["in-use"]++
		}
		for i, d := range program {
			if result.done[d.label] != "" {
				program[i].event = ""
			}
		}
		result, refusal, err = c.write(ctx, up, program, before)
	}
	return err
}

func (c *comparison) compareContents(a answer) {
	c.Counts["steps"]++
	if contents := c.cloud.Contents(""); !slices.Equal(contents, a.contents) {
		c.differ(Contents, "the clouds differ.\nOpenTofu left:\n  %s\nPulumi left:\n  %s", strings.Join(a.contents, "\n  "), strings.Join(contents, "\n  "))
	}
}

// compareActions allows one departure. Terraform replaces a dependent whose input is unknown in the plan. If the engine
// makes the parent before it diffs the dependent, the input is known by then, and it may not have changed.
func (c *comparison) compareActions(a answer, result run, program step) {
	expected, spared := maps.Clone(a.planned), map[string]bool{}
	madeFirst := func(parent string) bool {
		return spared[parent] || a.planned[parent] == created || c.mayCreateFirst(parent, result, program)
	}
	for _, d := range program {
		if a.planned[d.label] == replaced && result.done[d.label] == "" && !slices.Contains(a.requested, d.label) && slices.ContainsFunc(d.parents(), madeFirst) {
			spared[d.label] = true
			delete(expected, d.label)
			c.Counts["spared"]++
		}
		if result.createdFirst[d.label] && !c.mayCreateFirst(d.label, result, program) {
			c.differ(Actions, "%s was to be deleted first, and its successor was created first", d.label)
		}
		if result.done[d.label] == replaced {
			c.Counts["replacements"]++
		}
	}
	if !maps.Equal(result.done, expected) {
		c.differ(Actions, "OpenTofu did %v, and Pulumi did %v", a.planned, result.done)
	}
}
