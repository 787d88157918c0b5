package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/zclconf/go-cty/cty"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/trestle-iac/trestle/internal/pulumi/diff"
	"github.com/trestle-iac/trestle/internal/pulumi/inputs"
	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/client"
	"github.com/trestle-iac/trestle/internal/terraform/lifecycle"
	"github.com/trestle-iac/trestle/internal/terraform/values"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// action is an RPC on the resource of a Terraform action. There is no object behind it: the stack keeps only the inputs
// of the last run that succeeded, so a run that fails is due again.
//
// A change is an update, never a replacement. The engine replaces the dependents of a replaced resource if they might
// change, and the action would then run with the inputs that it has already had.
type action struct {
	*call
	provider client.Action
}

func (c *catalog) indexActions() map[string]func() (*shape.Entity, error) {
	index := map[string]func() (*shape.Entity, error){}
	if c.Info == nil {
		return index
	}
	for name, author := range c.Info.Actions {
		if author != nil && author.Tok != "" {
			index[string(author.Tok)] = sync.OnceValues(func() (*shape.Entity, error) { return shape.CompileAction(c.Info, name) })
		}
	}
	return index
}

// serveAction answers a request about an action's resource, with the response of that request's RPC.
func (c *call) serveAction(compile func() (*shape.Entity, error), request resourceRequest) (proto.Message, error) {
	runner, runsActions := c.catalog.Info.P.(tfshim.ActionRunner)
	if !runsActions {
		return nil, errors.New("the package maps this action, but its provider runs no actions")
	}
	entity, err := compile()
	if err != nil {
		return nil, err
	}
	c.root = entity.Root
	a := action{call: c, provider: client.Action{Client: c.client(entity), Runner: runner}}
	switch request := request.(type) {
	case *pulumirpc.CheckRequest:
		return a.check(request)
	case *pulumirpc.DiffRequest:
		changes := a.changes(a.stored(request.GetOldInputs()), a.stored(request.GetNews()))
		return diffResponse(changes), a.err
	case *pulumirpc.CreateRequest:
		return a.create(request)
	case *pulumirpc.UpdateRequest:
		return a.update(request)
	case *pulumirpc.DeleteRequest:
		return &emptypb.Empty{}, nil
	case *pulumirpc.ReadRequest:
		if request.GetProperties().GetFields()[string(shape.ActionRunID)] != nil {
			return &pulumirpc.ReadResponse{Id: request.GetId(), Properties: request.GetProperties(), Inputs: request.GetInputs()}, nil
		}
	}
	return nil, errors.New("this is an action, so there is nothing to import, get or list")
}

// withoutTriggers returns the inputs that the provider knows.
func withoutTriggers(all resource.PropertyMap) resource.PropertyMap {
	own := maps.Clone(all)
	delete(own, shape.ActionTriggers)
	return own
}

func (a action) config(all resource.PropertyMap, mode marshal.Mode) (cty.Value, error) {
	config, err := configOf(a.root, withoutTriggers(all), mode, marshal.NewAssets())
	return config, cmp.Or(a.err, err)
}

func (a action) check(request *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	news := a.inputs(request.GetNews())
	defaults := inputs.Defaults{URN: a.urn, Seed: request.GetRandomSeed(), Old: withoutTriggers(a.stored(request.GetOlds())), Record: true}
	checked, problems := a.withDefaults(defaults, a.root, withoutTriggers(news))
	problems = append(problems, a.placeholderProblems(a.root, checked, defaults.Old)...)
	config, err := a.config(checked, marshal.Strict)
	if err = cmp.Or(problems.Err(), err); err == nil {
		err = a.provider.Validate(a.ctx, lifecycle.OpenUnknownBlocks(a.root, config))
	}
	if triggers, given := news[shape.ActionTriggers]; given {
		checked[shape.ActionTriggers] = triggers
	}
	failures, err := a.inputFailures(err)
	return &pulumirpc.CheckResponse{Inputs: wire(checked), Failures: failures}, err
}

// changes compares inputs as the provider gets them, so neither the order of a set nor a value's secrecy is a change.
func (a action) changes(olds, news resource.PropertyMap) (changes []diff.Change) {
	report := func(key resource.PropertyKey) {
		change := diff.Change{Path: resource.PropertyPath{string(key)}, InOldInputs: true}
		if !olds.HasValue(key) {
			change.Kind = diff.Add
		} else if !news.HasValue(key) {
			change.Kind = diff.Delete
		}
		changes = append(changes, change)
	}
	// Check has passed the new inputs. What no longer fits among the old ones is null.
	before, _ := a.config(olds, marshal.Lenient)
	after, _ := a.config(news, marshal.Lenient)
	for i, member := range a.root.Members {
		if current := values.Member(a.root, after, i); !current.IsWhollyKnown() || !values.Equal(values.Member(a.root, before, i), current) {
			report(member.Name)
		}
	}
	if triggers := news[shape.ActionTriggers]; triggers.ContainsUnknowns() || !marshal.Plain(olds[shape.ActionTriggers]).DeepEquals(marshal.Plain(triggers)) {
		report(shape.ActionTriggers)
	}
	return changes
}

func (a action) create(request *pulumirpc.CreateRequest) (*pulumirpc.CreateResponse, error) {
	outputs, err := a.run(a.inputs(request.GetProperties()), request.GetPreview(), request.GetTimeout())
	if request.GetPreview() {
		return &pulumirpc.CreateResponse{Properties: outputs}, err
	}
	return &pulumirpc.CreateResponse{Id: a.provider.Entity.TerraformName + "-" + rand.Text()[:8], Properties: outputs}, err
}

func (a action) update(request *pulumirpc.UpdateRequest) (*pulumirpc.UpdateResponse, error) {
	news := a.inputs(request.GetNews())
	// The engine may force an update with no change.
	if len(a.changes(a.stored(request.GetOldInputs()), news)) == 0 {
		return &pulumirpc.UpdateResponse{Properties: request.GetOlds()}, a.err
	}
	outputs, err := a.run(news, request.GetPreview(), request.GetTimeout())
	return &pulumirpc.UpdateResponse{Properties: outputs}, err
}

// run plans the action and, outside a preview, invokes it. It returns the resource's outputs.
func (a action) run(news resource.PropertyMap, preview bool, timeoutSeconds float64) (*structpb.Struct, error) {
	config, err := a.config(news, marshal.Lenient)
	if err == nil {
		err = a.provider.Plan(a.ctx, config)
	}
	if err != nil || preview {
		return wire(resource.PropertyMap{shape.ActionRunID: resource.MakeComputed(resource.NewProperty(""))}), err
	}
	ctx := a.ctx
	if timeoutSeconds > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Duration(timeoutSeconds*float64(time.Second)))
		defer cancel()
	}
	err = a.provider.Invoke(ctx, config, func(message string) { a.log(a.ctx, diag.Info, message) })
	if deadline, limited := ctx.Deadline(); err != nil && limited && !time.Now().Before(deadline) {
		err = fmt.Errorf("the action ran past its customTimeouts of %g seconds: %w", timeoutSeconds, err)
	}
	return wire(resource.PropertyMap{shape.ActionRunID: resource.NewProperty(rand.Text())}), err
}
