package harness

import (
	"context"
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"

	"github.com/trestle-iac/trestle/unstable/crosstest/internal/program"
)

// Invocation is one run of the Pulumi CLI, in the stack "test" of the project "live".
type Invocation struct {
	// Program is the text of Pulumi.yaml.
	Program string
	// Env is the variable that makes the CLI attach to Trestle.
	Env  string
	Args []string
}

// PulumiCLI runs a case under the real engine. invoke returns the events of a run, and whether it failed.
func PulumiCLI(ctx context.Context, c Case, invoke func(Invocation) ([]apitype.EngineEvent, error)) (Transcript, error) {
	return run(c, func(cmd command) (outcome, error) {
		b, err := cmd.bridge(ctx)
		if err != nil {
			return outcome{}, err
		}
		text, err := program.YAML(project, b.resource)
		if err != nil {
			return outcome{}, err
		}
		running, err := b.serve()
		if err != nil {
			return outcome{}, err
		}
		defer running.stop()
		env := fmt.Sprintf("PULUMI_DEBUG_PROVIDERS=%s:%d", packageName, running.port)
		args := []string{"up", "--yes"}
		switch cmd.Op {
		case Preview:
			args = []string{"preview"}
		case Refresh, Destroy:
			args = []string{string(cmd.Op), "--yes", "--skip-preview"}
		case Import:
			if _, err := invoke(Invocation{text, env, []string{"state", "delete", "--yes", urn}}); err != nil {
				return outcome{}, err
			}
		}
		events, failure := invoke(Invocation{text, env, args})
		result := decided(cmd.Op, events)
		if result.action == update && running.unchanged.Load() {
			result.action = same // The engine updates a resource whose last operation failed, whatever Diff says.
		}
		if failure != nil {
			result = outcome{action: failed, reason: failure.Error()}
		}
		result.requests = running.requests
		return result, nil
	})
}

func decided(op Op, events []apitype.EngineEvent) outcome {
	var steps []Action
	for _, event := range events {
		if done := event.ResOutputsEvent; done != nil && done.Metadata.URN == urn {
			steps = append(steps, Action(done.Metadata.Op))
		}
	}
	if op == Refresh && !slices.Contains(steps, remove) {
		return outcome{action: same, drift: slices.Contains(steps, update)}
	}
	for _, action := range []Action{replace, create, update, remove} {
		if slices.Contains(steps, action) {
			return outcome{action: action}
		}
	}
	return outcome{action: same}
}

// RequestDifference describes the first RPC in which the model of the engine departs from the CLI, if there is one.
func RequestDifference(cli, model Transcript) string {
	return difference("The CLI", Transcript{lines: cli.requests}, "The model", Transcript{lines: model.requests})
}
