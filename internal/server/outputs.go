package server

import (
	"fmt"
	"maps"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/pulumi/secrets"
	"github.com/trestle-iac/trestle/internal/pulumi/state"
	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/client"
	"github.com/trestle-iac/trestle/internal/terraform/lifecycle"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// mark puts the secrets back on a result, and returns their texts too. Every RPC's result passes through here.
func (c *call) mark(root *shape.Shape, result resource.PropertyMap, from secrets.Sources) (resource.PropertyMap, *secrets.Texts) {
	from.Settings = c.server.settings.Load()
	marked, texts := secrets.Mark(root, result, from)
	c.masker.Learn(root, marked)
	return marked, texts
}

// markInputs marks the secrets in inputs that were made from outputs.
func (o *operation) markInputs(made, outputs, given resource.PropertyMap) resource.PropertyMap {
	made, _ = o.mark(o.resource.Root, made, secrets.Sources{Inputs: given, Outputs: outputs})
	return made
}

// outputsOf converts a value, with the author's edits.
func (o *operation) outputsOf(value cty.Value) resource.PropertyMap {
	decoder := marshal.Decoder{KeepNulls: o.resource.Schema.LinkedSDK, Assets: o.assets}
	outputs := decoder.Value(o.resource.Root, value).ObjectValue()
	transform := o.resource.Info.TransformOutputs
	if transform == nil {
		return outputs
	}
	edited, err := guard(func() (resource.PropertyMap, error) { return transform(o.ctx, marshal.PlainMap(outputs)) })
	if err != nil {
		o.warnf("TransformOutputs failed, so the outputs are stored as the provider returned them: %v", err)
		return outputs
	}
	edited, _ = secrets.Mark(o.resource.Root, edited, secrets.Sources{Original: outputs})
	return edited
}

// guard runs an author's callback after the cloud has changed, when no failure may lose the state.
func guard[Result any](callback func() (Result, error)) (result Result, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	return callback()
}

// store returns the outputs that hold an object. It cannot fail, as the object may be all that is known of a resource.
func (o *operation) store(object client.Object, status state.Status, from secrets.Sources) resource.PropertyMap {
	value := lifecycle.WithoutWriteOnly(o.resource.Root, object.Value)
	identity, err := o.provider.StoredIdentity(object)
	if err != nil {
		o.warnf("the resource's identity is not stored: %v", err)
	}
	outputs, texts := o.mark(o.resource.Root, o.outputsOf(value), from)
	record := state.Record{Status: status, Version: o.resource.Schema.Version, Private: object.Private, Identity: identity}
	return state.Seal(o.resource, outputs, value, record, o.assets, texts)
}

// preview returns the outputs of a plan.
func (o *operation) preview(planned cty.Value, from secrets.Sources) resource.PropertyMap {
	root := o.resource.Root
	outputs := o.outputsOf(lifecycle.WithoutWriteOnly(root, planned))
	outputs = keepUnknowns(root, resource.NewProperty(from.Inputs), resource.NewProperty(outputs)).ObjectValue()
	outputs, _ = o.mark(root, outputs, from)
	return outputs
}

// keepUnknowns makes an output unknown where its input is. The SDK plans an unknown block as an empty one.
func keepUnknowns(s *shape.Shape, input, output resource.PropertyValue) resource.PropertyValue {
	input = marshal.Bare(input)
	switch {
	case !input.ContainsUnknowns() || s.WriteOnly || output.IsComputed():
		return output
	case output.IsSecret():
		return resource.MakeSecret(keepUnknowns(s, input, output.SecretValue().Element))
	case input.IsComputed():
		return input
	case s.Flat:
		return keepUnknowns(s.Elem, input, output)
	case s.Kind == tfshim.Object && input.IsObject() && output.IsObject():
		members := maps.Clone(output.ObjectValue())
		for key, given := range input.ObjectValue() {
			if member := s.Member(key); member != nil && !member.Hidden && given.ContainsUnknowns() {
				members[key] = keepUnknowns(member, given, members[key])
			}
		}
		return resource.NewProperty(members)
	case s.Kind == tfshim.List && output.IsArray() && len(marshal.Array(input)) == len(output.ArrayValue()):
		elems := make([]resource.PropertyValue, len(output.ArrayValue()))
		for i, elem := range output.ArrayValue() {
			elems[i] = keepUnknowns(s.Elem, input.ArrayValue()[i], elem)
		}
		return resource.NewProperty(elems)
	case s.Kind == tfshim.Set || !output.ContainsUnknowns():
		// Until every element is known, so is neither a set's size nor its order.
		return marshal.Unknown()
	}
	return output
}
