package server

import (
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/pulumi/secrets"
	"github.com/trestle-iac/trestle/internal/pulumi/state"
	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/client"
	"github.com/trestle-iac/trestle/internal/terraform/values"
)

// The limits on the size of one resource, in bytes. docs/state.md gives them to users.
const (
	// maxInputSize lets a plan, which holds the inputs three times, fit in the 256 MiB that a provider's binary takes.
	maxInputSize = 80 << 20
	// maxOutputSize lets a Diff, which holds the outputs and two sets of inputs, fit in the 400 MiB that Pulumi takes.
	maxOutputSize = 200 << 20
	// maxFailureSize lets the outputs of a failure fit, in base64, in a gRPC trailer of 16 MiB. A larger one breaks the
	// connection, and with it every call that is under way.
	maxFailureSize = 8 << 20
)

// measure returns about the size of a value on the wire, never less, and its depth.
func measure(v resource.PropertyValue) (size, depth int) {
	const framing = 16
	add := func(key resource.PropertyKey, part resource.PropertyValue) {
		partSize, partDepth := measure(part)
		size, depth = size+len(key)+partSize, max(depth, partDepth)
	}
	switch given := v.V.(type) {
	case string:
		size = len(given)
	case *resource.Secret:
		size = len(resource.SigKey) + len(resource.SecretSig) + framing
		add("value", given.Element)
	case []resource.PropertyValue:
		for _, elem := range given {
			add("", elem)
		}
	case resource.PropertyMap:
		for key, member := range given {
			add(key, member)
		}
	case *resource.Asset, *resource.Archive:
		size = wireSize(v)
	}
	return size + framing, depth + 1
}

// checkInputSize refuses inputs past the limit, and names the largest. The contents of assets that the provider takes
// as strings count too, so the inputs have been converted by now.
func (o *operation) checkInputSize(inputs resource.PropertyMap) error {
	total, most, largest := 0, 0, resource.PropertyPath(nil)
	for key, v := range inputs {
		size, _ := measure(v)
		if total += size; size > most {
			most, largest = size, resource.PropertyPath{string(key)}
		}
	}
	for _, contents := range o.assets.Used {
		if total += len(contents); len(contents) > most {
			most, largest = len(contents), nil
		}
	}
	if total <= maxInputSize {
		return nil
	}
	return shape.Problems{{Path: largest, Cause: fmt.Sprintf("the inputs take %d MiB, and the limit for one resource is %d MiB; "+
		"give the provider large contents as the path of a file", total>>20+1, maxInputSize>>20)}}
}

// storeWithin is store for outputs that must reach the engine. While they are too large or too deep for that, it
// leaves out the attribute most to blame. Such an attribute is taken from the inputs, or read again, when it is needed.
func (o *operation) storeWithin(limit int, object client.Object, status state.Status, from secrets.Sources) resource.PropertyMap {
	root := o.resource.Root
	status.Omitted = nil
	for {
		outputs := o.store(object, status, from)
		size, depth := measure(resource.NewProperty(outputs))
		blamed, most := -1, 0
		for i, member := range root.Members {
			if size <= limit && depth <= state.MaxDepth {
				break
			}
			v := values.Member(root, object.Value, i)
			if member == o.resource.ID || v.IsNull() {
				continue
			}
			weight, levels := measure(marshal.Decoder{}.Value(member, v))
			if size <= limit {
				weight = levels
			}
			if weight > most {
				blamed, most = i, weight
			}
		}
		if blamed < 0 {
			return outputs
		}
		o.warnf("%s is too large or too deeply nested for Pulumi to store here, so it is left out of the outputs", root.Members[blamed].Name)
		status.Stale, status.Omitted = true, append(status.Omitted, root.Members[blamed].TerraformName)
		whole := object.Value
		object.Value = values.Record(root, func(i int) cty.Value {
			if i == blamed {
				return cty.NullVal(root.Members[i].Type)
			}
			return values.Member(root, whole, i)
		})
		if size > limit {
			clear(o.assets.Used) // their contents are stored beside the outputs
		}
	}
}

// withOmitted returns a stored value with the attributes that storeWithin left out, as far as the inputs have them.
func (o *operation) withOmitted(value cty.Value, omitted []string, inputs resource.PropertyMap) cty.Value {
	if len(omitted) == 0 {
		return value
	}
	root := o.resource.Root
	config, _ := o.config(inputs) // what does not convert is null
	return values.Record(root, func(i int) cty.Value {
		if given := values.Member(root, config, i); slices.Contains(omitted, root.Members[i].TerraformName) && given.IsWhollyKnown() {
			return given
		}
		return values.Member(root, value, i)
	})
}
