package sdkv2

import (
	"context"

	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/lifecycle"
	"github.com/trestle-iac/trestle/internal/terraform/values"
)

// Diff runs the SDK's classic diff of a resource's new inputs against its outputs. A new resource has the ID "".
// A CustomizeDiff is given meta, and may be called more than once.
//
// The result is nil exactly when the provider's plan would change nothing. To that end the SDK sees normalised values,
// in which computed fields keep their prior values, and a diff that only swaps nulls for zero values is dropped.
func (r *Resource) Diff(
	ctx context.Context, id resource.ID, outputs, inputs resource.PropertyMap, meta any,
) (_ *terraform.InstanceDiff, err error) {
	defer recoverTo(&err)
	config, err := r.normalized(inputs)
	if err != nil {
		return nil, err
	}
	prior, state := cty.NullVal(config.Type()), &terraform.InstanceState{}
	if id != "" {
		if prior, state, err = r.prior(id, outputs); err != nil {
			return nil, err
		}
	}
	proposed := lifecycle.Proposed(r.shape, values.SetsToLists(r.shape, prior), values.SetsToLists(r.shape, config))
	if state.RawConfig, err = r.toSDK(config); err != nil {
		return nil, err
	}
	if state.RawPlan, err = r.toSDK(values.ListsToSets(r.shape, proposed)); err != nil {
		return nil, err
	}
	if id != "" {
		inPlace, err := r.sdk.SimpleDiff(ctx, state, r.config(proposed), meta)
		if err != nil {
			return nil, err
		}
		if changes, err := r.changes(inPlace, state, prior); err != nil || !changes {
			return nil, err
		}
		// A replacement keeps no computed value.
		if !inPlace.RequiresNew() {
			config = proposed
		}
	}
	return r.sdk.Diff(ctx, state, r.config(config), meta)
}

func (r *Resource) config(value cty.Value) *terraform.ResourceConfig {
	return newConfig(toInputs(r.root, value, asConfig).(map[string]any))
}

// changes reports whether applying a diff gives a state that the SDK can tell from the prior one.
func (r *Resource) changes(diff *terraform.InstanceDiff, state *terraform.InstanceState, prior cty.Value) (bool, error) {
	if diff.Empty() {
		return false, nil
	}
	attributes, err := diff.Apply(state.Attributes, r.sdk.CoreConfigSchema())
	if err != nil {
		return false, err
	}
	planned, err := r.unflatten(state.ID, attributes)
	if err != nil {
		return false, err
	}
	before, after := values.SetsToLists(r.shape, r.withoutTimeouts(prior)), values.SetsToLists(r.shape, planned)
	return !values.Equal(zerosAsNulls(r.shape, before), zerosAsNulls(r.shape, after)), nil
}

func zerosAsNulls(s *shape.Shape, v cty.Value) cty.Value {
	if values.IsZero(v) {
		return cty.NullVal(v.Type())
	}
	return values.Rewrite(s, v, zerosAsNulls)
}
