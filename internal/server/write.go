package server

import (
	"cmp"
	"context"
	"errors"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/zclconf/go-cty/cty"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/trestle-iac/trestle/internal/pulumi/secrets"
	"github.com/trestle-iac/trestle/internal/pulumi/state"
	"github.com/trestle-iac/trestle/internal/terraform/client"
	"github.com/trestle-iac/trestle/internal/terraform/lifecycle"
)

// Create makes an object. One that fails halfway is recorded as tainted.
func (s *Server) Create(ctx context.Context, request *pulumirpc.CreateRequest) (*pulumirpc.CreateResponse, error) {
	return operate(ctx, s, request, func(o *operation) (*pulumirpc.CreateResponse, error) {
		news := o.inputs(request.GetProperties())
		config, err := o.config(news)
		if err = cmp.Or(o.err, err); err != nil {
			return nil, err
		}
		c, err := o.plan(o.provider.Absent(), config, nil)
		if err != nil {
			return nil, err
		}
		marks := marksOf(news)
		if request.GetPreview() {
			return &pulumirpc.CreateResponse{Properties: wire(o.preview(c.planned.Value, marks))}, nil
		}

		result, err := o.apply(c, timeout{"create", request.GetTimeout()})
		if result.Value.IsNull() {
			return nil, err
		}
		outputs := o.store(result, state.Status{Tainted: err != nil}, marks)
		id := o.idOf(result.Value, outputs, news)
		if err != nil {
			return nil, o.partial(err, id, outputs, news)
		}
		return &pulumirpc.CreateResponse{Id: id, Properties: wire(outputs), RefreshBeforeUpdate: o.refreshesBeforeUpdate()}, nil
	})
}

// Update changes an object in place. With nothing planned, it only stores the outputs again.
func (s *Server) Update(ctx context.Context, request *pulumirpc.UpdateRequest) (*pulumirpc.UpdateResponse, error) {
	return operate(ctx, s, request, func(o *operation) (*pulumirpc.UpdateResponse, error) {
		olds, oldInputs, news := o.outputs(request.GetOlds()), o.inputs(request.GetOldInputs()), o.inputs(request.GetNews())
		// Old state may lack the contents of an asset that it shares with the new inputs.
		o.learnAssets(news)
		stored, err := o.open(request.GetId(), olds)
		if err != nil {
			return nil, err
		}
		clear(o.assets.Used) // only the new inputs' assets are kept
		config, err := o.config(news)
		if err != nil {
			return nil, err
		}
		c, err := o.planUpdate(stored, config, request.GetIgnoreChanges())
		if err != nil {
			return nil, err
		}
		if c.prior.Value.IsNull() || len(c.replacing) > 0 {
			return nil, errors.New("the provider now plans to replace this resource, where it had planned an update; " +
				"nothing was changed, so preview and update again")
		}
		marks := marksOf(news)
		marks.former = secrets.Former(oldInputs, olds, news)
		if request.GetPreview() {
			return &pulumirpc.UpdateResponse{Properties: wire(o.preview(c.planned.Value, marks))}, nil
		}

		result := c.prior
		if !c.isNone() {
			if result, err = o.apply(c, timeout{"update", request.GetTimeout()}); result.Value.IsNull() {
				result = c.prior
			}
		}
		if err != nil {
			// The result of a failure may hold old values and new ones.
			marks.places = append(marks.places, oldInputs)
		}
		outputs := o.store(result, state.Status{Tainted: stored.Tainted, Stale: err != nil}, marks)
		if err != nil {
			return nil, o.partial(err, request.GetId(), outputs, news)
		}
		return &pulumirpc.UpdateResponse{Properties: wire(outputs), RefreshBeforeUpdate: o.refreshesBeforeUpdate()}, nil
	})
}

// Delete destroys an object. If its plans are made from a fresh read, so is this, and one that is gone is left.
func (s *Server) Delete(ctx context.Context, request *pulumirpc.DeleteRequest) (*emptypb.Empty, error) {
	return operate(ctx, s, request, func(o *operation) (*emptypb.Empty, error) {
		o.inputs(request.GetOldInputs()) // for their secrets, which an error may quote
		stored, err := o.open(request.GetId(), o.outputs(request.GetProperties()))
		if err != nil {
			return nil, err
		}
		if stored.Stale || o.refreshesBeforeUpdate() {
			if stored.Object, err = o.provider.Read(o.ctx, stored.Object); err != nil || stored.Value.IsNull() {
				return &emptypb.Empty{}, err
			}
		}
		null := o.provider.Absent().Value
		c := change{prior: stored.Object, config: null, planned: client.Plan{Object: client.Object{Value: null, Private: stored.Private, Identity: stored.Identity}}}
		// Only a plan tells whether a provider behind the protocol takes its timeouts as the SDK does.
		if o.resource.Schema.PlansDestroy || request.GetTimeout() > 0 && !o.resource.Schema.LinkedSDK {
			if c.planned, err = o.provider.Plan(o.ctx, stored.Object, null, null); err != nil {
				return nil, err
			}
			if !c.planned.Value.IsNull() {
				return nil, errors.New("the provider planned to keep an object that is to be deleted, which is a bug in the provider")
			}
		}
		if c, err = o.withTimeout(c, timeout{"delete", request.GetTimeout()}); err != nil {
			return nil, err
		}
		result, _, err := o.provider.Apply(o.ctx, c.prior.Value, c.planned.Object, null)
		if err == nil && !result.Value.IsNull() {
			err = errors.New("the provider returned an object after deleting it, which is a bug in the provider")
		}
		return &emptypb.Empty{}, err
	})
}

// apply carries out a create or an update, and checks the result. The object is null only with an error.
func (o *operation) apply(c change, limit timeout) (client.Object, error) {
	root := o.resource.Root
	timed, err := o.withTimeout(c, limit)
	if err != nil {
		return o.provider.Absent(), err
	}
	result, legacy, err := o.provider.Apply(o.ctx, timed.prior.Value, timed.planned.Object, timed.config)
	if !result.Value.IsKnown() || result.Value.IsNull() {
		return o.provider.Absent(), cmp.Or(err, errors.New("the provider returned no object and no error, which is a bug in the provider"))
	}
	breaches := lifecycle.CheckKnown(root, result.Value)
	if len(breaches) > 0 {
		result.Value = cty.UnknownAsNull(result.Value)
	} else if !legacy {
		breaches = lifecycle.CheckResult(root, timed.planned.Value, result.Value)
	}
	if err == nil {
		err = o.blame("an inconsistent result", breaches)
	}
	result.Value = o.withoutTimeout(result.Value, c, timed)
	return result, err
}

func (o *operation) partial(cause error, id string, outputs, inputs resource.PropertyMap) error {
	return &partialError{cause: cause, object: &pulumirpc.ErrorResourceInitFailed{
		Id: id, Properties: wire(outputs), Inputs: wire(inputs), RefreshBeforeUpdate: o.refreshesBeforeUpdate(),
	}}
}
