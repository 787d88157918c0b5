package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/zclconf/go-cty/cty"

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
		if err = cmp.Or(o.err, err, o.checkInputSize(news)); err != nil {
			return nil, err
		}
		c, err := o.plan(o.provider.Absent(), config, nil)
		if err != nil {
			return nil, err
		}
		from := secrets.Sources{Inputs: news}
		if request.GetPreview() {
			return &pulumirpc.CreateResponse{Properties: wire(o.preview(c.planned.Value, from))}, nil
		}

		result, err := o.apply(c, timeout{"create", request.GetTimeout()})
		limit := maxOutputSize
		if err != nil {
			limit = maxFailureSize
			if o.journal().hasPredecessor(o.urn) {
				err = fmt.Errorf("%w\nThis object replaces one that still exists, which may be the cause. %s", err, deleteFirstHint)
			}
		}
		if result.Value.IsNull() {
			return nil, err
		}
		outputs := o.storeWithin(limit, result, state.Status{Instance: rand.Text(), Tainted: err != nil}, from)
		id := o.idOf(result.Value, outputs, news)
		state.BindID(o.resource, outputs, id)
		if err != nil {
			return nil, o.partial(err, id, outputs)
		}
		created := o.record(id, news, outputs)
		created.isNew = true
		o.journal().noteWrite(created)
		return &pulumirpc.CreateResponse{Id: id, Properties: wire(outputs), RefreshBeforeUpdate: o.refreshesBeforeUpdate()}, nil
	})
}

// Update changes an object in place. With nothing planned, it only stores the outputs again.
func (s *Server) Update(ctx context.Context, request *pulumirpc.UpdateRequest) (*pulumirpc.UpdateResponse, error) {
	return operate(ctx, s, request, func(o *operation) (*pulumirpc.UpdateResponse, error) {
		old, news := o.record(request.GetId(), o.stored(request.GetOldInputs()), o.stored(request.GetOlds())), o.inputs(request.GetNews())
		// Old state may lack the contents of an asset that it shares with the new inputs.
		o.learnAssets(news)
		stored, err := o.loadPrior(old)
		if err != nil {
			return nil, err
		}
		clear(o.assets.Used) // only the new inputs' assets are kept
		config, err := o.config(news)
		if err = cmp.Or(err, o.checkInputSize(news)); err != nil {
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
		from := secrets.Sources{Inputs: news, OldInputs: old.inputs, OldOutputs: old.outputs}
		if request.GetPreview() {
			return &pulumirpc.UpdateResponse{Properties: wire(o.preview(c.planned.Value, from))}, nil
		}

		result, limit := c.prior, maxOutputSize
		if !c.isNone() {
			if result, err = o.apply(c, timeout{"update", request.GetTimeout()}); result.Value.IsNull() {
				result = c.prior
			}
		}
		if err != nil {
			limit = maxFailureSize
		}
		outputs := o.storeWithin(limit, result, state.Status{Instance: stored.Instance, Tainted: stored.Tainted, Stale: err != nil}, from)
		state.BindID(o.resource, outputs, old.id)
		if err != nil {
			return nil, o.partial(err, old.id, outputs)
		}
		updated := o.record(old.id, news, outputs)
		updated.ignoreChanges = request.GetIgnoreChanges()
		o.journal().noteWrite(updated)
		return &pulumirpc.UpdateResponse{Properties: wire(outputs), RefreshBeforeUpdate: o.refreshesBeforeUpdate()}, nil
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
