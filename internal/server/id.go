package server

import (
	"errors"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/pulumi/secrets"
	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/values"
)

// The IDs of a resource that has none, and of one whose own would give a secret away.
const (
	missingID = "missing ID"
	secretID  = "secret ID"
)

// idOf returns the Pulumi ID of an object. Pulumi stores it in clear; the provider is given the one in the outputs.
func (o *operation) idOf(value cty.Value, outputs, inputs resource.PropertyMap) string {
	id := ownID(o.resource, value)
	if compute := o.resource.Info.ComputeID; compute != nil {
		computed, err := guard(func() (resource.ID, error) { return compute(o.ctx, marshal.PlainMap(outputs)) })
		if err == nil && computed == "" {
			err = errors.New("the ID is empty")
		}
		if err != nil {
			o.warnf("ComputeID failed, so the provider's own ID is used: %v", err)
		} else {
			id = string(computed)
		}
	}
	sensitive := secrets.Carry(inputs, marshal.Object(marshal.Decoder{}.Value(o.resource.Root, value)))
	if id == missingID || !secrets.Collect(inputs, sensitive, o.credentials()).Except(inputs).Reveals(id) {
		return id
	}
	if o.resource.ID == nil || !o.resource.ID.Secret {
		o.warnf("this resource's ID holds a secret, and Pulumi stores IDs in clear, so its ID is %q. "+
			"If other resources need the ID, do not make the input that it comes from secret.", secretID)
	}
	return secretID
}

// credentials returns the provider's settings with only the sensitive ones marked. A setting that is merely given as
// a secret, such as a project or a region, is part of most IDs, and hiding those would leave no stack that works.
func (o *operation) credentials() resource.PropertyMap {
	config, err := o.catalog.config()
	if err != nil {
		return nil
	}
	return secrets.MarkFields(config.Root, marshal.Plain(resource.NewProperty(*o.server.config.Load()))).ObjectValue()
}

// ownID returns an object's "id" as text.
func ownID(r *shape.Resource, value cty.Value) string {
	if r.ID == nil || !r.ID.IsPrimitive() || value.IsNull() {
		return missingID
	}
	if id := textOf(value.GetAttr("id")); id != "" {
		return id
	}
	return missingID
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
