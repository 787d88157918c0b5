package server

import (
	"errors"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/trestle-iac/trestle/internal/pulumi/diff"
	"github.com/trestle-iac/trestle/internal/pulumi/inputs"
	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/pulumi/state"
	"github.com/trestle-iac/trestle/internal/terraform/client"
)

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
