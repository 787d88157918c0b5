package server

import (
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/pulumi/inputs"
	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/pulumi/secrets"
	"github.com/trestle-iac/trestle/internal/pulumi/state"
	"github.com/trestle-iac/trestle/internal/terraform/client"
	"github.com/trestle-iac/trestle/internal/terraform/lifecycle"
	"github.com/trestle-iac/trestle/internal/terraform/values"
	"github.com/trestle-iac/trestle/pkg/normalize"
)

// isStored tells a refresh, which gives a resource's outputs, from an import or a look-up.
func (o *operation) isStored(id string, outputs, given resource.PropertyMap) bool {
	switch {
	case outputs.HasValue(marshal.DeltaKey) || outputs.HasValue(marshal.MetaKey):
		return true
	// The engine sends the state of a look-up twice, as the outputs and as the inputs.
	case len(outputs) == 0 || outputs.DeepEqualsIncludeUnknowns(given):
		return false
	}
	return id == state.MissingID || outputs.HasValue("id") || o.resource.ID != nil && outputs.HasValue(o.resource.ID.Name)
}

// find reads an object that is not in the stack: for an import, or for a look-up, which a program writes as get.
// The engine sends the same request for an import as for a look-up that gives no state, so both get inputs.
func (o *operation) find(id string, properties, given resource.PropertyMap, limit timeout) (*pulumirpc.ReadResponse, error) {
	// A test of whether a resource exists gives its state as the inputs alone.
	if len(properties) == 0 {
		properties = given
	}
	// In a preview, the outputs that are left out are unknown.
	if properties.ContainsUnknowns() {
		return &pulumirpc.ReadResponse{Id: id, Properties: wire(nil)}, nil
	}
	found, err := o.locate(id, properties, limit)
	if err != nil || found.Value.IsNull() {
		return &pulumirpc.ReadResponse{}, err
	}
	outputs := o.storeWithin(maxOutputSize, found, state.Status{}, secrets.Sources{Inputs: given, Original: properties})
	if own := o.idOf(found.Value, outputs, given); own != state.MissingID {
		id = own
	}
	if len(properties) > 0 {
		return o.readResponse(id, outputs, o.markInputs(properties, outputs, given)), nil
	}
	description := inputs.Imported(o.ctx, o.provider, found)
	o.server.importNotes.keep(o.urn, description)
	return o.readResponse(id, outputs, o.markInputs(description.Inputs, outputs, given)), nil
}

// locate reads an object from the importer's stub, with the properties of a look-up laid over it. Where the importer
// cannot help, it reads from the ID and those properties alone.
func (o *operation) locate(id string, properties resource.PropertyMap, limit timeout) (client.Object, error) {
	known, err := o.lookUpState(properties)
	if err != nil {
		return client.Object{}, err
	}
	if id == state.MissingID || id == state.SecretID {
		if len(properties) == 0 {
			return client.Object{}, fmt.Errorf("%q only stands in for an ID; give the provider's import ID, or the state to look the resource up by", id)
		}
		return o.read(client.Object{Value: o.overlay(o.provider.Absent().Value, known)}, limit)
	}

	stub, err := o.provider.Import(o.ctx, id)
	switch {
	case err == nil && (stub.Value.IsNull() || len(properties) == 0):
	case err == nil:
		stub.Value = o.overlay(stub.Value, known)
	case len(properties) > 0:
		stub = client.Object{Value: o.overlay(o.onlyID(id), known)}
	case client.LacksImporter(err) && o.resource.ID != nil:
		return o.readByID(id, err, limit)
	default:
		return client.Object{}, err
	}
	if stub.Value.IsNull() {
		return stub, nil
	}
	return o.read(stub, limit)
}

// readByID reads a resource that has no importer. Programs written for Pulumi's own bridge count on that for a linked
// SDKv2 resource. The read of any other may need more than an ID, so it is trusted only if it finds something.
func (o *operation) readByID(id string, noImporter error, limit timeout) (client.Object, error) {
	root := o.resource.Root
	found, err := o.read(client.Object{Value: o.overlay(o.onlyID(id), o.provider.Absent().Value)}, limit)
	if o.resource.Schema.LinkedSDK {
		return found, err
	}
	if err != nil {
		return found, fmt.Errorf("%w\nReading it by its ID alone failed too: %w", noImporter, err)
	}
	for i, member := range root.Members {
		if member != o.resource.ID && !values.IsZero(values.Member(root, found.Value, i)) {
			return found, nil
		}
	}
	return found, fmt.Errorf("%w\nReading it by its ID alone found nothing; a look-up can give the state that the provider needs", noImporter)
}

// lookUpState converts the properties of a look-up. Pulumi's own property "id" only repeats the request's ID.
func (o *operation) lookUpState(properties resource.PropertyMap) (cty.Value, error) {
	properties = properties.Copy()
	delete(properties, "id")
	known, problems := marshal.ToTerraform(o.resource.Root, resource.NewProperty(properties), marshal.TypesOnly, o.assets)
	return lifecycle.WithoutWriteOnly(o.resource.Root, known), problems.Err()
}

// onlyID returns a state that has nothing but an ID, if the resource has a place for one.
func (o *operation) onlyID(id string) cty.Value {
	root := o.resource.Root
	return values.Record(root, func(i int) cty.Value {
		if member := root.Members[i]; member == o.resource.ID && member.IsPrimitive() {
			if value, fits := marshal.Primitive(member.Kind, resource.NewProperty(id)); fits {
				return value
			}
		}
		return cty.NullVal(root.Members[i].Type)
	})
}

// overlay returns a state to read from: the top-level values of known, and those of base where it has none.
func (o *operation) overlay(base, known cty.Value) cty.Value {
	root := o.resource.Root
	return normalize.Blocks(root.Field, values.Record(root, func(i int) cty.Value {
		if v := values.Member(root, known, i); !v.IsNull() {
			return v
		}
		return values.Member(root, base, i)
	}))
}
