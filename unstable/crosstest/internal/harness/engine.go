package harness

import (
	"context"
	"errors"
	"fmt"

	"github.com/pulumi/pulumi/pkg/v3/resource/plugin"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/trestle-iac/trestle/unstable/crosstest/internal/program"
)

// Trestle runs a case through Trestle's RPCs, in the order in which Pulumi's engine makes them. It uses the engine's
// own gRPC client, so values cross the wire as they do in use.
func Trestle(ctx context.Context, c Case) (Transcript, error) {
	var e engine
	return run(c, func(cmd command) (outcome, error) {
		b, err := cmd.bridge(ctx)
		if err != nil {
			return outcome{}, err
		}
		return e.command(ctx, cmd.Op, b)
	})
}

// command starts the plugin, runs one command against it, and stops it.
func (e *engine) command(ctx context.Context, op Op, b *bridged) (_ outcome, err error) {
	running, err := b.serve()
	if err != nil {
		return outcome{}, err
	}
	defer running.stop()
	conn, err := grpc.NewClient(fmt.Sprintf("passthrough:///127.0.0.1:%d", running.port),
		grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		return outcome{}, err
	}
	defer func() { err = errors.Join(err, conn.Close()) }()
	e.provider = plugin.NewProviderWithClient(nil, pulumirpc.NewResourceProviderClient(conn), false)
	result, failure := e.run(ctx, op, b)
	if failure != nil {
		result = outcome{action: failed, reason: failure.Error()}
	}
	result.requests, result.shown = running.requests, running.shown
	return result, nil
}

// stored is the resource's entry in a stack's state.
type stored struct {
	id              resource.ID
	inputs, outputs property.Map
	ignoreChanges   []string
	timeout         float64
	initErrors      bool
}

// engine models what Pulumi's engine does with one resource that has the option deleteBeforeReplace.
type engine struct {
	provider plugin.Provider
	// old is nil while the stack has no resource.
	old *stored
}

var randomSeed = []byte("crosstest")

func (e *engine) run(ctx context.Context, op Op, b *bridged) (outcome, error) {
	if err := e.configure(ctx, resource.FromResourcePropertyMap(b.config)); err != nil {
		return outcome{}, err
	}
	switch {
	case b.resource == nil && e.old == nil:
		return outcome{action: same}, nil
	case op == Refresh:
		return e.refresh(ctx)
	case op == Destroy:
		return outcome{action: remove}, e.delete(ctx)
	case op == Import:
		e.old = nil
	}
	// `pulumi up` previews first, and stops there on an error.
	old := e.old
	action, err := e.declare(ctx, b.resource, true)
	if e.old = old; err == nil && op != Preview {
		action, err = e.declare(ctx, b.resource, false)
	}
	return outcome{action: action}, err
}

func (e *engine) configure(ctx context.Context, config property.Map) error {
	if _, err := e.provider.Handshake(ctx, plugin.ProviderHandshakeRequest{
		ConfigureWithUrn: true, SupportsViews: true, SupportsRefreshBeforeUpdate: true, InvokeWithPreview: true,
		AcceptsByteString: true, SendsOldOutputsToCheck: true,
	}); err != nil {
		return err
	}
	name, providerType := "default", tokens.Type("pulumi:providers:"+packageName)
	providerURN := resource.NewURN(stack, project, "", providerType, name)
	checked, err := e.provider.CheckConfig(ctx, plugin.CheckConfigRequest{URN: providerURN, News: config, AllowUnknowns: true})
	if err != nil {
		return err
	}
	if len(checked.Failures) > 0 {
		return fmt.Errorf("%v", checked.Failures)
	}
	_, err = e.provider.Configure(ctx, plugin.ConfigureRequest{
		URN: &providerURN, Name: &name, Type: &providerType, Inputs: checked.Properties,
	})
	return err
}

// declare is the engine's answer to the resource's declaration in a program.
func (e *engine) declare(ctx context.Context, goal *program.Resource, preview bool) (Action, error) {
	if goal.ImportID != "" {
		if err := e.adopt(ctx, goal); err != nil {
			return failed, err
		}
	}
	old := e.old
	if old == nil {
		inputs, err := e.check(ctx, goal, nil, preview)
		if err != nil {
			return failed, err
		}
		return create, e.create(ctx, goal, inputs, preview)
	}
	inputs, err := e.check(ctx, goal, old, preview)
	if err != nil {
		return failed, err
	}
	diff, err := e.diff(ctx, old, inputs, goal.IgnoreChanges, preview)
	if err != nil {
		return failed, err
	}
	switch {
	case diff.Changes == plugin.DiffSome && diff.Replace():
		// The engine checks a replacement afresh, with nothing ignored.
		if inputs, err = e.check(ctx, goal, nil, preview); err == nil && !preview {
			err = e.delete(ctx)
		}
		if err != nil {
			return failed, err
		}
		return replace, e.create(ctx, goal, inputs, preview)
	case diff.Changes == plugin.DiffSome:
		return update, e.update(ctx, goal, inputs, preview)
	case old.initErrors:
		// The engine updates a resource whose last operation failed, whatever Diff says.
		return same, e.update(ctx, goal, inputs, preview)
	}
	e.store(goal, old.id, inputs, old.outputs)
	return same, nil
}

func (e *engine) store(goal *program.Resource, id resource.ID, inputs, outputs property.Map) {
	e.old = &stored{
		id: id, inputs: inputs, outputs: outputs, ignoreChanges: goal.IgnoreChanges, timeout: goal.Timeout.Seconds(),
	}
}

func (e *engine) check(ctx context.Context, goal *program.Resource, old *stored, preview bool) (property.Map, error) {
	req := plugin.CheckRequest{
		URN: urn, NewInputs: resource.FromResourcePropertyMap(goal.Inputs), AllowUnknowns: preview, RandomSeed: randomSeed,
	}
	if old != nil {
		req.NewInputs = resource.FromResourcePropertyMap(ignoreChanges(goal, resource.ToResourcePropertyMap(old.inputs), goal.IgnoreChanges...))
		req.OldInputs, req.OldOutputs = old.inputs, old.outputs
	}
	resp, err := e.provider.Check(ctx, req)
	if err == nil && len(resp.Failures) > 0 {
		err = fmt.Errorf("%v", resp.Failures)
	}
	return resp.Properties, err
}

// errUndecided is a fault in any diff but the one that ends a refresh.
var errUndecided = errors.New("the diff left the decision to the engine")

func (e *engine) diff(ctx context.Context, old *stored, inputs property.Map, ignore []string, preview bool) (plugin.DiffResult, error) {
	diff, err := e.provider.Diff(ctx, plugin.DiffRequest{
		URN: urn, ID: old.id, OldInputs: old.inputs, OldOutputs: old.outputs, NewInputs: inputs,
		AllowUnknowns: preview, IgnoreChanges: ignore,
	})
	if err == nil && diff.Changes == plugin.DiffUnknown {
		err = errUndecided
	}
	return diff, err
}

func (e *engine) create(ctx context.Context, goal *program.Resource, inputs property.Map, preview bool) error {
	resp, err := e.provider.Create(ctx, plugin.CreateRequest{
		URN: urn, Properties: inputs, Timeout: goal.Timeout.Seconds(), Preview: preview,
	})
	if err == nil || resp.Status == resource.StatusPartialFailure {
		e.store(goal, resp.ID, inputs, resp.Properties)
		e.old.initErrors = err != nil
	}
	return err
}

func (e *engine) update(ctx context.Context, goal *program.Resource, inputs property.Map, preview bool) error {
	old := e.old
	resp, err := e.provider.Update(ctx, plugin.UpdateRequest{
		URN: urn, ID: old.id, OldInputs: old.inputs, OldOutputs: old.outputs, NewInputs: inputs,
		Timeout: goal.Timeout.Seconds(), IgnoreChanges: goal.IgnoreChanges, Preview: preview,
	})
	if err == nil {
		e.store(goal, old.id, inputs, resp.Properties)
	} else if resp.Status == resource.StatusPartialFailure {
		e.store(goal, old.id, old.inputs, resp.Properties)
		e.old.initErrors = true
	}
	return err
}

func (e *engine) delete(ctx context.Context) error {
	_, err := e.provider.Delete(ctx, plugin.DeleteRequest{
		URN: urn, ID: e.old.id, Inputs: e.old.inputs, Outputs: e.old.outputs, Timeout: e.old.timeout,
	})
	if err == nil {
		e.old = nil
	}
	return err
}

func (e *engine) refresh(ctx context.Context) (outcome, error) {
	old := e.old
	resp, err := e.provider.Read(ctx, plugin.ReadRequest{URN: urn, ID: old.id, Inputs: old.inputs, State: old.outputs})
	if err != nil {
		return outcome{}, err
	}
	if resp.ID == "" || resp.Outputs == nil {
		e.old = nil
		return outcome{action: remove}, nil
	}
	refreshed := *old
	refreshed.id, refreshed.outputs, refreshed.initErrors = resp.ID, *resp.Outputs, false
	if resp.Inputs != nil {
		refreshed.inputs = *resp.Inputs
	}
	diff, err := e.diff(ctx, &refreshed, old.inputs, old.ignoreChanges, false)
	drift := diff.Changes == plugin.DiffSome
	if errors.Is(err, errUndecided) {
		drift = !refreshed.inputs.Equals(old.inputs) // The engine then compares the inputs itself.
	} else if err != nil {
		return outcome{}, err
	}
	e.old = &refreshed
	return outcome{action: same, drift: drift}, nil
}

// adopt serves the resource option import.
func (e *engine) adopt(ctx context.Context, goal *program.Resource) error {
	resp, err := e.provider.Read(ctx, plugin.ReadRequest{URN: urn, ID: resource.ID(goal.ImportID)})
	if err != nil {
		return err
	}
	if resp.Outputs == nil || resp.Inputs == nil {
		return errors.New("there is nothing to import")
	}
	e.store(goal, resp.ID, *resp.Inputs, *resp.Outputs)
	return nil
}
