package server

import (
	"bytes"
	"context"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/trestle-iac/trestle/internal/pulumi/inputs"
	"github.com/trestle-iac/trestle/internal/pulumi/secrets"
	"github.com/trestle-iac/trestle/internal/pulumi/state"
	"github.com/trestle-iac/trestle/internal/terraform/client"
	"github.com/trestle-iac/trestle/internal/terraform/values"
)

// Read refreshes a stored object, or finds one by its ID. An empty response says that there is none.
func (s *Server) Read(ctx context.Context, request *pulumirpc.ReadRequest) (*pulumirpc.ReadResponse, error) {
	return operate(ctx, s, request, func(o *operation) (*pulumirpc.ReadResponse, error) {
		outputs, given := o.stored(request.GetProperties()), o.stored(request.GetInputs())
		if o.err != nil {
			return nil, o.err
		}
		limit := timeout{"read", request.GetTimeout()}
		if o.isStored(request.GetId(), outputs, given) {
			return o.refresh(request.GetId(), outputs, given, limit)
		}
		o.journal().noteRead(o.urn, nil)
		return o.find(request.GetId(), outputs, given, limit)
	})
}

func (o *operation) read(object client.Object, limit timeout) (client.Object, error) {
	if limit.seconds > 0 && !o.resource.Schema.LinkedSDK && !bytes.Contains(object.Private, []byte(sdkTimeoutsKey)) {
		o.warnOfNo(limit)
		limit.seconds = 0
	}
	if limit.seconds <= 0 {
		return o.provider.Read(o.ctx, object)
	}
	timed := object
	timed.Private = limit.inPrivate(object.Private)
	fresh, err := o.provider.Read(o.ctx, timed)
	fresh.Private = object.Private // the SDK's read only passes it through
	return fresh, err
}

func (o *operation) refresh(id string, olds, oldInputs resource.PropertyMap, limit timeout) (*pulumirpc.ReadResponse, error) {
	stored, err := o.loadPrior(o.record(id, oldInputs, olds))
	if err != nil {
		return nil, err
	}
	o.learnAssets(oldInputs)
	fresh, err := o.read(stored.Object, limit)
	if err != nil || fresh.Value.IsNull() {
		return &pulumirpc.ReadResponse{}, err
	}
	o.journal().noteRead(o.urn, &refreshed{oldInputs: oldInputs, drifted: !values.Equal(stored.Value, fresh.Value)})
	status := state.Status{Instance: stored.Instance, Tainted: stored.Tainted}
	outputs := o.storeWithin(maxOutputSize, fresh, status, secrets.Sources{Inputs: oldInputs, Original: olds})
	// Only Read can change an ID, which an update or a state upgrader may have changed before.
	own := ownID(o.resource, fresh.Value)
	if own != ownID(o.resource, stored.Value) || o.usesOwnID(id) && own != state.MissingID && own != id {
		id = o.idOf(fresh.Value, outputs, oldInputs)
	}
	drifted := inputs.Drifted(o.resource.Root, oldInputs, stored.Value, fresh.Value)
	if !drifted.DeepEquals(oldInputs) {
		drifted = o.markInputs(drifted, outputs, oldInputs)
	}
	return o.readResponse(id, outputs, drifted), nil
}

func (o *operation) readResponse(id string, outputs, inputs resource.PropertyMap) *pulumirpc.ReadResponse {
	state.BindID(o.resource, outputs, id)
	return &pulumirpc.ReadResponse{Id: id, Properties: wire(outputs), Inputs: wire(inputs), RefreshBeforeUpdate: o.refreshesBeforeUpdate()}
}
