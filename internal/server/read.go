package server

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/trestle-iac/trestle/internal/pulumi/diff"
	"github.com/trestle-iac/trestle/internal/pulumi/inputs"
	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/pulumi/secrets"
	"github.com/trestle-iac/trestle/internal/pulumi/state"
	"github.com/trestle-iac/trestle/internal/terraform/client"
)

// Read refreshes a stored object, or finds one by its ID. An empty response says that there is none.
func (s *Server) Read(ctx context.Context, request *pulumirpc.ReadRequest) (*pulumirpc.ReadResponse, error) {
	return operate(ctx, s, request, func(o *operation) (*pulumirpc.ReadResponse, error) {
		outputs, given := o.outputs(request.GetProperties()), o.inputs(request.GetInputs())
		if o.err != nil {
			return nil, o.err
		}
		limit := timeout{"read", request.GetTimeout()}
		if o.isStored(request.GetId(), outputs) {
			return o.refresh(request.GetId(), outputs, given, limit)
		}
		return o.find(request.GetId(), outputs, given, limit)
	})
}

// isStored tells outputs from the properties that a program gives to look a resource up.
func (o *operation) isStored(id string, outputs resource.PropertyMap) bool {
	keys := []resource.PropertyKey{marshal.DeltaKey, marshal.MetaKey, "id"}
	if o.resource.ID != nil {
		keys = append(keys, o.resource.ID.Name)
	}
	return id == missingID || slices.ContainsFunc(keys, outputs.HasValue)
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
	stored, err := o.open(id, olds)
	if err != nil {
		return nil, err
	}
	o.learnAssets(oldInputs)
	fresh, err := o.read(stored.Object, limit)
	if err != nil || fresh.Value.IsNull() {
		return &pulumirpc.ReadResponse{}, err
	}
	outputs := o.store(fresh, state.Status{Tainted: stored.Tainted}, marks{inputs: oldInputs, places: []resource.PropertyMap{oldInputs, olds}})
	// Only Read can change an ID, which an update or a state upgrader may have changed before.
	own := ownID(o.resource, fresh.Value)
	isOwn := o.resource.Info.ComputeID == nil && own != missingID && id != missingID && id != secretID
	if own != ownID(o.resource, stored.Value) || isOwn && own != id {
		id = o.idOf(fresh.Value, outputs, oldInputs)
	}
	drifted := inputs.Drifted(o.resource.Root, oldInputs, stored.Value, fresh.Value)
	if !drifted.DeepEquals(oldInputs) {
		drifted = o.markInputs(drifted, outputs, oldInputs)
	}
	return o.readResponse(id, outputs, drifted), nil
}

// markInputs marks the secrets in inputs that were made from outputs.
func (o *operation) markInputs(made, outputs, given resource.PropertyMap) resource.PropertyMap {
	made = secrets.MarkFields(o.resource.Root, resource.NewProperty(made)).ObjectValue()
	return secrets.Collect(outputs).Except(given).MarkCopies(secrets.Carry(given, made))
}

// find imports an object. If the provider has no importer, the properties of a look-up may be enough to read it by.
func (o *operation) find(id string, properties, given resource.PropertyMap, limit timeout) (*pulumirpc.ReadResponse, error) {
	stub, err := o.provider.Import(o.ctx, id)
	if err != nil && len(properties) > 0 {
		guessed, openErr := o.open(id, o.withID(properties, id))
		if openErr != nil {
			return nil, errors.Join(err, openErr)
		}
		stub, err = guessed.Object, nil
	}
	if err != nil || stub.Value.IsNull() {
		return &pulumirpc.ReadResponse{}, err
	}
	found, err := o.read(stub, limit)
	if err != nil || found.Value.IsNull() {
		return &pulumirpc.ReadResponse{}, err
	}
	outputs := o.store(found, state.Status{}, marks{inputs: given, places: []resource.PropertyMap{given, properties}})
	if own := o.idOf(found.Value, outputs, given); own != missingID {
		id = own
	}
	imported, verdict := inputs.Imported(o.resource.Root, found.Value, func(candidate resource.PropertyMap) inputs.Verdict {
		return o.judge(found, candidate)
	})
	if verdict.Invalid > 0 && len(properties) == 0 {
		o.warnf("the imported inputs do not validate as they are; the provider may not return a required value")
	}
	return o.readResponse(id, outputs, o.markInputs(imported, outputs, given)), nil
}

// withID makes the properties of a look-up into outputs of the current schema.
func (o *operation) withID(properties resource.PropertyMap, id string) resource.PropertyMap {
	outputs := properties.Copy()
	if o.resource.ID != nil {
		outputs[o.resource.ID.Name] = resource.NewProperty(id)
	}
	outputs[marshal.MetaKey] = state.VersionMeta(o.resource)
	return outputs
}

// judge asks the provider what it would make of some inputs for an object. Its warnings are not the user's concern.
func (o *operation) judge(object client.Object, candidate resource.PropertyMap) inputs.Verdict {
	trial := *o
	trial.provider.Warn = func(marshal.Problem) {}
	config, err := configOf(o.resource.Root, candidate, marshal.Written, o.assets)
	if err == nil {
		err = trial.provider.ValidateResource(o.ctx, config)
	}
	var c change
	if err == nil {
		c, err = trial.plan(object, config, nil)
	}
	if err != nil {
		var problems marshal.Problems
		errors.As(err, &problems)
		return inputs.Verdict{Invalid: max(1, len(problems))}
	}
	return inputs.Verdict{Replacing: len(c.replacing), Changing: diff.Distance(o.resource.Root, c.prior.Value, c.planned.Value)}
}

func (o *operation) readResponse(id string, outputs, inputs resource.PropertyMap) *pulumirpc.ReadResponse {
	return &pulumirpc.ReadResponse{Id: id, Properties: wire(outputs), Inputs: wire(inputs), RefreshBeforeUpdate: o.refreshesBeforeUpdate()}
}
