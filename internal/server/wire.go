package server

import (
	"errors"
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/pulumi/state"
	"github.com/trestle-iac/trestle/internal/terraform/values"
)

var wireOptions = plugin.MarshalOptions{KeepUnknowns: true, KeepSecrets: true, KeepResources: true}

// inputs reads inputs from a request. A failure is left in c.err.
func (c *call) inputs(onWire *structpb.Struct) resource.PropertyMap {
	return c.read(onWire, values.MaxDepth)
}

// stored reads stored outputs or inputs from a request. They may be deeper than a program's, since a refresh writes
// what the provider returns. A failure is left in c.err.
func (c *call) stored(onWire *structpb.Struct) resource.PropertyMap {
	return c.read(onWire, state.MaxDepth)
}

func (c *call) read(onWire *structpb.Struct, maxDepth int) resource.PropertyMap {
	properties := make(resource.PropertyMap, len(onWire.GetFields()))
	for key, field := range onWire.GetFields() {
		v, err := fromWire(field, maxDepth)
		if err != nil && c.err == nil {
			c.err = fmt.Errorf("%s: %w", key, err)
		}
		properties[resource.PropertyKey(key)] = v
	}
	if c.root != nil {
		c.masker.Learn(c.root, properties)
	}
	return properties
}

var errTooDeep = errors.New("too deep")

// fromWire reads a value of bounded depth.
func fromWire(v *structpb.Value, maxDepth int) (resource.PropertyValue, error) {
	read, err := readWire(v, maxDepth)
	if errors.Is(err, errTooDeep) {
		err = fmt.Errorf("nested more than %d levels deep", maxDepth)
	}
	if err != nil {
		return resource.NewNullProperty(), err
	}
	return read, nil
}

// readWire leaves only unknowns, assets and references to Pulumi's reader, which copies an object again at every
// level above it.
func readWire(v *structpb.Value, levels int) (read resource.PropertyValue, err error) {
	if levels == 0 {
		return read, errTooDeep
	}
	switch kind := v.GetKind().(type) {
	case nil, *structpb.Value_NullValue:
		return read, nil
	case *structpb.Value_BoolValue:
		return resource.NewProperty(kind.BoolValue), nil
	case *structpb.Value_NumberValue:
		return resource.NewProperty(kind.NumberValue), nil
	case *structpb.Value_StringValue:
		if len(kind.StringValue) != len(plugin.UnknownStringValue) {
			return resource.NewProperty(kind.StringValue), nil
		}
	case *structpb.Value_ListValue:
		elems := make([]resource.PropertyValue, len(kind.ListValue.GetValues()))
		for i := 0; i < len(elems) && err == nil; i++ {
			elems[i], err = readWire(kind.ListValue.Values[i], levels-1)
		}
		return resource.NewProperty(elems), err
	case *structpb.Value_StructValue:
		fields := kind.StructValue.GetFields()
		members := make(resource.PropertyMap, len(fields))
		for key, field := range fields {
			if members[resource.PropertyKey(key)], err = readWire(field, levels-1); err != nil {
				return read, err
			}
		}
		if element, present := members["value"]; present && fields[resource.SigKey].GetStringValue() == resource.SecretSig {
			return resource.MakeSecret(element), nil
		}
		if fields[resource.SigKey] == nil {
			return resource.NewProperty(members), nil
		}
	}
	special, err := plugin.UnmarshalPropertyValue("", v, wireOptions)
	if err != nil {
		return read, err
	}
	return *special, nil
}

// wire writes properties for a response.
func wire(properties resource.PropertyMap) *structpb.Struct {
	fields := make(map[string]*structpb.Value, len(properties))
	for key, v := range properties {
		fields[marshal.ValidText(string(key))] = writeWire(v)
	}
	return &structpb.Struct{Fields: fields}
}

// wireSize returns the bytes that a value takes in a response.
func wireSize(v resource.PropertyValue) int { return proto.Size(writeWire(v)) }

func writeWire(v resource.PropertyValue) *structpb.Value {
	switch given := v.V.(type) {
	case string:
		return structpb.NewStringValue(marshal.ValidText(given))
	case *resource.Secret:
		return structpb.NewStructValue(wire(resource.PropertyMap{resource.SigKey: resource.NewProperty(resource.SecretSig), "value": given.Element}))
	case resource.PropertyMap:
		return structpb.NewStructValue(wire(given))
	case []resource.PropertyValue:
		elems := make([]*structpb.Value, len(given))
		for i, elem := range given {
			elems[i] = writeWire(elem)
		}
		return structpb.NewListValue(&structpb.ListValue{Values: elems})
	}
	written, err := plugin.MarshalPropertyValue("", v, wireOptions)
	if err != nil {
		panic(err) // what is left came from the wire, or is a null, a bool or a number
	}
	return written
}
