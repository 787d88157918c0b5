package server

import (
	"fmt"
	"maps"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/pulumi/state"
	"github.com/trestle-iac/trestle/internal/terraform/client"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
)

// prior is a stored object, upgraded to the provider's schema.
type prior struct {
	client.Object
	state.Status
	// movedFrom is the Terraform type that wrote the state, if the provider has moved it from another.
	movedFrom string
}

// record returns the stack's record of this operation's resource.
func (o *operation) record(id string, inputs, outputs resource.PropertyMap) *record {
	return &record{urn: o.urn, resource: o.resource, id: id, inputs: inputs, outputs: outputs}
}

// loadPrior decodes the stored state, and has the provider upgrade it, or move it if it is of another type.
func (o *operation) loadPrior(old *record) (prior, error) {
	if o.err != nil {
		return prior{}, o.err
	}
	if source, mayAdopt := o.sourceType(old); source != "" {
		if moved, err := o.move(old, source); err == nil || !mayAdopt {
			return moved, err
		}
	}
	author := o.resource.Info
	outputs, version, err := o.migrate(old.outputs)
	if err != nil {
		return prior{}, err
	}
	stored, err := state.Open(o.resource, old.id, outputs, version, o.assets)
	if err != nil {
		return prior{}, err
	}
	if len(stored.Misfits) > 0 && author.TransformFromState == nil && author.PreStateUpgradeHook == nil {
		o.warnf("the stored outputs %v do not fit %s, as happens when state is edited by hand; the outputs are used",
			stored.Misfits, marshal.DeltaKey)
	}
	object, err := o.provider.Upgrade(o.ctx, stored.Stored)
	if err != nil {
		return prior{}, err
	}
	object.Value = o.withOmitted(o.assets.Restore(o.resource.Root, object.Value), stored.Omitted, old.inputs)
	stored.Stale = stored.Stale || o.journal().exposure.isHarmed(old)
	return prior{Object: object, Status: stored.Status}, nil
}

// migrate runs the author's callbacks on stored outputs, and returns them with their schema version.
func (o *operation) migrate(stored resource.PropertyMap) (outputs resource.PropertyMap, version int64, err error) {
	outputs = stored
	if transform := o.resource.Info.TransformFromState; transform != nil {
		if outputs, err = transform(o.ctx, marshal.PlainMap(outputs)); err != nil {
			return nil, 0, fmt.Errorf("TransformFromState: %w", err)
		}
		outputs = withBookkeeping(outputs, stored)
	}
	// Without __meta, the version is told by whether there was a delta.
	versioned := outputs
	if !outputs.HasValue(marshal.MetaKey) {
		versioned = stored
	}
	if version, err = state.Version(o.resource, versioned, o.catalog.Info.EnableZeroDefaultSchemaVersion); err != nil {
		return nil, 0, err
	}
	if hook := o.resource.Info.PreStateUpgradeHook; hook != nil {
		version, outputs, err = hook(info.PreStateUpgradeHookArgs{
			PriorState: marshal.PlainMap(outputs), PriorStateSchemaVersion: version, ResourceSchemaVersion: o.resource.Schema.Version,
		})
		if err != nil {
			return nil, 0, fmt.Errorf("PreStateUpgradeHook: %w", err)
		}
		outputs = withBookkeeping(outputs, stored)
	}
	return outputs, version, nil
}

// withBookkeeping puts back what a callback that builds a new map has left out. A callback may drop the delta.
func withBookkeeping(edited, stored resource.PropertyMap) resource.PropertyMap {
	outputs := resource.PropertyMap{}
	for _, key := range []resource.PropertyKey{marshal.MetaKey, marshal.ExtrasKey} {
		if v, present := stored[key]; present {
			outputs[key] = v
		}
	}
	maps.Copy(outputs, edited)
	return outputs
}
