package shim

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"github.com/zclconf/go-cty/cty/msgpack"

	"github.com/trestle-iac/trestle/internal/adapter/protoschema"
	"github.com/trestle-iac/trestle/internal/shape/legacy"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// ImportFunc returns the stubs from which View.Refresh can read the objects that have an ID. The resource and the
// configured provider are those of its Resource, so the first and last arguments say nothing new.
type ImportFunc func(name, id string, meta any) ([]InstanceState, error)

// InstanceState is an object as the provider knows it.
type InstanceState interface {
	// Type is the Terraform name of the object's resource.
	Type() string
	// ID is the attribute "id", or "" if there is none.
	ID() string
	// Object returns the attributes, by Terraform name, as bools, float64s, strings, slices and maps. Null is nil.
	Object(SchemaMap) (map[string]any, error)
}

type state struct {
	imported tfprotov6.ImportedResource
	value    cty.Value
}

func (m member) Importer() ImportFunc {
	if m.category != tfshim.Resources {
		return nil
	}
	return func(_, id string, _ any) (states []InstanceState, err error) {
		name := legacy.RealName(m.provider, m.category, m.name)
		response, err := m.provider.ImportResourceState(context.Background(), &tfprotov6.ImportResourceStateRequest{
			TypeName: name, ID: id, ClientCapabilities: &tfprotov6.ImportResourceStateClientCapabilities{},
		})
		if err == nil {
			err = protoschema.Error(response.Diagnostics)
		}
		if err != nil {
			return nil, fmt.Errorf("importing a %s: %w", name, err)
		}
		for _, imported := range response.ImportedResources {
			stub, err := newState(m.provider, *imported)
			if err != nil {
				return nil, fmt.Errorf("importing a %s: %w", name, err)
			}
			if stub != nil {
				states = append(states, stub)
			}
		}
		return states, nil
	}
}

// Refresh reads an object through the configured provider, and returns nil if it is gone. The state, which is from an
// ImportFunc or an earlier Refresh, says which resource it is of. A read takes no config.
func (v View) Refresh(ctx context.Context, name string, prior InstanceState, _ ResourceConfig) (InstanceState, error) {
	before, isOwn := prior.(state)
	if !isOwn {
		return nil, fmt.Errorf("reading a %s: the state is not from Importer or Refresh", name)
	}
	response, err := v.provider.ReadResource(ctx, &tfprotov6.ReadResourceRequest{
		TypeName: before.Type(), CurrentState: before.imported.State, Private: before.imported.Private,
		CurrentIdentity: before.imported.Identity, ClientCapabilities: &tfprotov6.ReadResourceClientCapabilities{},
	})
	if err == nil {
		err = protoschema.Error(response.Diagnostics)
	}
	if err != nil {
		return nil, fmt.Errorf("reading a %s: %w", name, err)
	}
	return newState(v.provider, tfprotov6.ImportedResource{
		TypeName: before.Type(), State: response.NewState, Private: response.Private, Identity: response.NewIdentity,
	})
}

// newState returns nil for a null object.
func newState(p Provider, imported tfprotov6.ImportedResource) (InstanceState, error) {
	described, err := p.Schema(tfshim.Resources, imported.TypeName)
	if err != nil || imported.State == nil {
		return nil, err
	}
	var value cty.Value
	if len(imported.State.MsgPack) > 0 {
		value, err = msgpack.Unmarshal(imported.State.MsgPack, described.Root.Type())
	} else {
		value, err = ctyjson.Unmarshal(imported.State.JSON, described.Root.Type())
	}
	if err != nil || value.IsNull() {
		return nil, err
	}
	if !value.IsWhollyKnown() {
		return nil, errors.New("the provider returned an unknown value, which is a bug in the provider")
	}
	return state{imported, value}, nil
}

func (s state) Type() string { return s.imported.TypeName }

func (s state) ID() string {
	id, _ := plain(s.value.AsValueMap()["id"]).(string)
	return id
}

func (s state) Object(SchemaMap) (map[string]any, error) { return plain(s.value).(map[string]any), nil }

func plain(v cty.Value) any {
	switch t := v.Type(); {
	case v.IsNull():
		return nil
	case t == cty.String:
		return v.AsString()
	case t == cty.Bool:
		return v.True()
	case t == cty.Number:
		number, _ := v.AsBigFloat().Float64()
		return number
	case t.IsObjectType() || t.IsMapType():
		entries := map[string]any{}
		for key, entry := range v.AsValueMap() {
			entries[key] = plain(entry)
		}
		return entries
	}
	elements := []any{}
	for _, element := range v.AsValueSlice() {
		elements = append(elements, plain(element))
	}
	return elements
}
