package stacks

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/trestle-iac/trestle/unstable/crosstest/internal/harness"
	"github.com/trestle-iac/trestle/unstable/crosstest/internal/stacks/cloud"
)

// answer is what OpenTofu made of one step of one stack.
type answer struct {
	// requested holds the labels that OpenTofu was told to replace.
	requested []string
	planned   actions
	// ending says why OpenTofu itself failed, so that it has no answer from this step on. It is empty if it did not.
	ending ending
	// contents describes the cloud after the step.
	contents []string
}

type ending string

const (
	// refused says that the cloud refused OpenTofu.
	refused ending = "refused"
	// inconsistent says that OpenTofu rejected the plan that the SDK made during the apply.
	inconsistent ending = "inconsistent"
)

const inconsistentPlan = "Provider produced inconsistent final plan"

// actions holds what a tool did to each resource, by label. Updates are left out: their effect is in the cloud's contents.
type actions map[string]action

type action string

const (
	created  action = "create"
	replaced action = "replace"
	deleted  action = "delete"
)

// batch runs many stacks as one configuration against one cloud, since starting tofu costs more than a stack does.
type batch struct {
	dir     string
	cloud   cloud.Cloud
	stacks  []Stack
	answers [][]answer
}

// prefixOf keeps the names of the stacks in a batch apart, and stackIn finds the stack and the label in such a name.
func prefixOf(stack int) string { return fmt.Sprintf("stack%d_", stack) }

var stackIn = regexp.MustCompile(`stack(\d+)_([a-z]+)`)

func locate(text string) (stack int, label string, found bool) {
	match := stackIn.FindStringSubmatch(text)
	if match == nil {
		return 0, "", false
	}
	stack, err := strconv.Atoi(match[1])
	return stack, match[2], err == nil
}

// underOpenTofu returns the answers for each stack, up to and including the first step that has an ending.
func underOpenTofu(ctx context.Context, stacks []Stack) (_ [][]answer, err error) {
	b := &batch{stacks: stacks, answers: make([][]answer, len(stacks))}
	if b.dir, err = os.MkdirTemp("", "crosstest"); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.dir)) }()
	for n := 0; ; n++ {
		var running []int
		for i, s := range stacks {
			if n < len(s.steps) && len(b.answers[i]) == n && (n == 0 || b.answers[i][n-1].ending == "") {
				running = append(running, i)
			}
		}
		if len(running) == 0 {
			return b.answers, nil
		}
		if err := b.step(ctx, n, running); err != nil {
			return nil, fmt.Errorf("step %d under OpenTofu: %w", n+1, err)
		}
	}
}

func (b *batch) step(ctx context.Context, n int, running []int) error {
	if err := b.keepInState(running); err != nil {
		return err
	}
	var before, after strings.Builder
	refresh, flags := false, []string{"-refresh=false"}
	for _, i := range running {
		s, prefix := b.stacks[i], prefixOf(i)
		drifted, err := s.prepare(n, &b.cloud, prefix)
		if err != nil {
			return err
		}
		refresh = refresh || drifted
		a := answer{planned: actions{}}
		for _, d := range s.steps[n] {
			if old := s.before(n).find(d.label); old != nil && b.mustReplace(d, prefix+old.Name) {
				a.requested, flags = append(a.requested, d.label), append(flags, "-replace="+d.terraformAddress(prefix))
			}
		}
		b.answers[i] = append(b.answers[i], a)
		before.WriteString(s.before(n).hcl(nil, prefix))
		after.WriteString(s.steps[n].hcl(s.before(n), prefix))
	}
	// The stacks that have not drifted are refreshed too, and find nothing.
	if refresh {
		if _, err := b.apply(ctx, before.String(), "-refresh-only"); err != nil {
			return err
		}
	}
	messages, err := b.apply(ctx, after.String(), flags...)
	if err != nil {
		return err
	}
	for _, m := range messages {
		i, label, found := locate(m.Change.Resource.Addr)
		if found && m.Type == "planned_change" && slices.Contains([]action{created, replaced, deleted}, m.Change.Action) {
			b.answers[i][n].planned[label] = m.Change.Action
		}
	}
	_, refusals := b.cloud.TakeLog()
	for _, refusal := range refusals {
		if i, _, found := locate(refusal.Name); found {
			b.answers[i][n].ending = refused
		}
	}
	for _, m := range messages {
		isRefusal := func(r cloud.Refusal) bool { return r.Error() == m.Diagnostic.Summary }
		if m.Diagnostic.Severity != "error" || slices.ContainsFunc(refusals, isRefusal) {
			continue
		}
		i, _, found := locate(m.Diagnostic.Detail)
		if !found || m.Diagnostic.Summary != inconsistentPlan {
			return fmt.Errorf("%s: %s", m.Diagnostic.Summary, m.Diagnostic.Detail)
		}
		b.answers[i][n].ending = inconsistent
	}
	for _, i := range running {
		b.answers[i][n].contents = b.cloud.Contents(prefixOf(i))
	}
	return nil
}

// mustReplace reports whether the step asks for a replacement that the provider would not plan by itself.
func (b *batch) mustReplace(d declaration, oldName string) bool {
	if d.event.forcesReplacement() || d.replaceOnChanges == nil {
		return d.event.forcesReplacement()
	}
	current, exists := b.cloud.Lookup(oldName)
	return exists && d.replaceOnChanges.value(current.Fields) != d.replaceOnChanges.value(d.Fields)
}

// message is part of a line of tofu's -json output.
type message struct {
	Type   string
	Change struct {
		Resource struct{ Addr string }
		Action   action
	}
	Diagnostic struct{ Severity, Summary, Detail string }
}

// apply leaves the errors of single resources among the messages. Any other failure of tofu is an error.
func (b *batch) apply(ctx context.Context, resources string, flags ...string) ([]message, error) {
	module := fmt.Sprintf("terraform {\nrequired_providers {\n%s = { source = %q }\n}\n}\n%s", cloud.ProviderName, harness.ProviderSource, resources)
	if err := os.WriteFile(filepath.Join(b.dir, "main.tf"), []byte(module), 0o600); err != nil {
		return nil, err
	}
	provider, err := b.cloud.Server(ctx)
	if err != nil {
		return nil, err
	}
	cmd, stop, err := harness.AttachedTofu(ctx, b.dir, provider, append([]string{"apply", "-json", "-auto-approve", "-lock=false", "-backup=-"}, flags...)...)
	if err != nil {
		return nil, err
	}
	defer stop()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, exit := cmd.Output()
	var messages []message
	var errs []error
	applying := false
	for line := range bytes.Lines(stdout) {
		var m message
		if err := json.Unmarshal(line, &m); err != nil {
			return nil, fmt.Errorf("tofu wrote %q: %w", line, err)
		}
		messages, applying = append(messages, m), applying || m.Type == "apply_errored" || m.Diagnostic.Summary == inconsistentPlan
		if m.Diagnostic.Severity == "error" {
			errs = append(errs, fmt.Errorf("%s: %s", m.Diagnostic.Summary, m.Diagnostic.Detail))
		}
	}
	if exit != nil && (!applying || len(errs) == 0) {
		return nil, fmt.Errorf("tofu: %w\n%s", errors.Join(exit, errors.Join(errs...)), &stderr)
	}
	return messages, nil
}

// keepInState makes OpenTofu forget the stacks that have ended.
func (b *batch) keepInState(running []int) error {
	file := filepath.Join(b.dir, "terraform.tfstate")
	text, err := os.ReadFile(file)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	var state struct {
		Version   int               `json:"version"`
		Serial    int               `json:"serial"`
		Lineage   string            `json:"lineage"`
		Resources []json.RawMessage `json:"resources"`
	}
	if err := errors.Join(err, json.Unmarshal(text, &state)); err != nil {
		return err
	}
	state.Resources = slices.DeleteFunc(state.Resources, func(entry json.RawMessage) bool {
		i, _, _ := locate(string(entry))
		return !slices.Contains(running, i)
	})
	if text, err = json.Marshal(state); err != nil {
		return err
	}
	return os.WriteFile(file, text, 0o600)
}
