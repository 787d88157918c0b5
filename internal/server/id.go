package server

import (
	"errors"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/pulumi/secrets"
	"github.com/trestle-iac/trestle/internal/pulumi/state"
	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/values"
)

// idOf returns the Pulumi ID of an object. It is the real one unless that would give a sensitive field away, since
// Pulumi stores IDs in clear. The provider is always given the one in the outputs.
func (o *operation) idOf(value cty.Value, outputs, inputs resource.PropertyMap) string {
	root, id := o.resource.Root, o.realID(value, outputs)
	from := secrets.Sources{Inputs: inputs, Settings: o.server.settings.Load()}
	switch {
	case id == state.MissingID:
	case o.resource.ID != nil && o.resource.ID.Secret && id == ownID(o.resource, value):
		id = state.SecretID
	case secrets.IDIsSensitive(root, id, outputs, from):
		id = state.SecretID
		o.warnf("this resource's ID holds a secret from a sensitive field, and Pulumi stores IDs in clear, so its ID is %q. "+
			"Other resources cannot use that; give them %s.", state.SecretID, o.outputsForID(state.SecretID, outputs))
	default:
		if shown := secrets.ShownByID(root, id, outputs, from); len(shown) > 0 {
			o.warnf("this resource's ID holds a secret, from %s. Pulumi stores and shows IDs in clear, so that value "+
				"is not hidden there.", quotedNames(shown))
		}
	}
	o.notePlaceholder(id, outputs)
	return id
}

// realID returns the ID that the author computes, or else the object's own.
func (o *operation) realID(value cty.Value, outputs resource.PropertyMap) string {
	compute := o.resource.Info.ComputeID
	if compute == nil {
		return ownID(o.resource, value)
	}
	computed, err := guard(func() (resource.ID, error) { return compute(o.ctx, marshal.PlainMap(outputs)) })
	if err == nil && computed == "" {
		err = errors.New("the ID is empty")
	}
	if err != nil {
		o.warnf("ComputeID failed, so the provider's own ID is used: %v", err)
		return ownID(o.resource, value)
	}
	return string(computed)
}

// ownID returns an object's "id" as text.
func ownID(r *shape.Resource, value cty.Value) string {
	if r.ID == nil || !r.ID.IsPrimitive() || value.IsNull() {
		return state.MissingID
	}
	if id := textOf(value.GetAttr("id")); id != "" {
		return id
	}
	return state.MissingID
}

func textOf(primitive cty.Value) string {
	if !values.Present(primitive) {
		return ""
	}
	text, err := convert.Convert(primitive, cty.String)
	if err != nil {
		return ""
	}
	return marshal.ValidText(text.AsString())
}
