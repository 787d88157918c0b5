package server

import (
	"context"
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/trestle-iac/trestle/internal/pulumi/inputs"
	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/pulumi/secrets"
	"github.com/trestle-iac/trestle/internal/pulumi/state"
	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/client"
	"github.com/trestle-iac/trestle/internal/terraform/values"
)

// Foreign is an object as a Terraform state has it.
type Foreign struct {
	client.Stored
	Tainted bool
	// MarkSensitive puts a cty mark on each part of the state that Terraform holds sensitive.
	MarkSensitive func(cty.Value) cty.Value
	// Written names the arguments and blocks that the configuration sets. It is nil if that is not known.
	Written map[string]bool
}

// Adoption is a Foreign object on its way into a stack. No RPC makes one: `trestle adopt` calls Describe, decides how
// the program will give each input, and then calls Store.
type Adoption struct {
	Resource *shape.Resource
	// Description's inputs have their secrets marked.
	inputs.Description

	urn     resource.URN
	object  client.Object
	tainted bool
	// sensitive holds the outputs with the marks that Terraform had.
	sensitive resource.PropertyMap
}

// Describe chooses the inputs of a Foreign object. The provider is asked to upgrade, validate and plan, and never to
// read or change the object.
func (s *Server) Describe(ctx context.Context, urn resource.URN, foreign Foreign) (*Adoption, error) {
	return operate(ctx, s, &pulumirpc.ReadRequest{Urn: string(urn)}, func(o *operation) (*Adoption, error) {
		root := o.resource.Root
		if foreign.Version > o.resource.Schema.Version {
			return nil, fmt.Errorf("the state has schema version %d, but the locked version of the provider knows only up to %d",
				foreign.Version, o.resource.Schema.Version)
		}
		// The provider's errors may quote the state.
		var untyped ctyjson.SimpleJSONValue
		if untyped.UnmarshalJSON(foreign.JSON) == nil {
			o.masker.Learn(root, marshal.Object(marshal.Untyped(foreign.MarkSensitive(untyped.Value))))
		}
		object, err := o.provider.Upgrade(ctx, foreign.Stored)
		if err != nil {
			return nil, err
		}
		a := &Adoption{Resource: o.resource, Description: inputs.Imported(o.ctx, o.provider, object), urn: urn, tainted: foreign.Tainted}
		if foreign.Written != nil {
			a.Description = inputs.AsWritten(o.ctx, o.provider, object, a.Description, foreign.Written)
		}
		// An upgrade within one version may still tidy the state. What is stored is what Terraform stored.
		a.object = object
		if exact, isExact := o.provider.DecodeStored(foreign.Stored); isExact {
			a.object.Value = exact
		}
		a.sensitive = marshal.Object(marshal.Decoder{}.Value(root, foreign.MarkSensitive(a.object.Value)))
		a.Inputs, _ = o.mark(root, a.Inputs, secrets.Sources{Original: a.sensitive})
		return a, nil
	})
}

// Adopted is a resource as a stack stores it.
type Adopted struct {
	ID              string
	Inputs, Outputs resource.PropertyMap
}

// Store returns what a stack holds for an Adoption, whose program gives it these inputs.
func (s *Server) Store(ctx context.Context, a *Adoption, given resource.PropertyMap) (*Adopted, error) {
	return operate(ctx, s, &pulumirpc.ReadRequest{Urn: string(a.urn)}, func(o *operation) (*Adopted, error) {
		checked, _ := o.withDefaults(inputs.Defaults{URN: a.urn, Record: true, SkipAutoNames: true}, o.resource.Root, given)
		outputs := o.store(a.object, state.Status{Tainted: a.tainted}, secrets.Sources{Inputs: checked, Original: a.sensitive})
		id := o.idOf(a.object.Value, outputs, checked)
		state.BindID(o.resource, outputs, id)
		return &Adopted{ID: id, Inputs: checked, Outputs: outputs}, nil
	})
}

// AdoptSettings checks a provider's settings and configures it with them. It returns them as a stack stores them.
func (s *Server) AdoptSettings(ctx context.Context, urn resource.URN, settings resource.PropertyMap) (resource.PropertyMap, error) {
	name := string(urn)
	checked, err := s.CheckConfig(ctx, &pulumirpc.CheckRequest{Urn: name, News: wire(settings)})
	if err != nil {
		return nil, err
	}
	var problems shape.Problems
	for _, failure := range checked.GetFailures() {
		problem := shape.Problem{Cause: failure.GetReason()}
		problem.Path, _ = resource.ParsePropertyPath(failure.GetProperty()) // a failure of the whole has no path
		problems = append(problems, problem)
	}
	if len(problems) > 0 {
		return nil, problems
	}
	if _, err := s.Configure(ctx, &pulumirpc.ConfigureRequest{Urn: &name, Args: checked.GetInputs()}); err != nil {
		return nil, err
	}
	stored := resource.PropertyMap{}
	for key, field := range checked.GetInputs().GetFields() {
		if stored[resource.PropertyKey(key)], err = fromWire(field, values.MaxDepth); err != nil {
			return nil, err
		}
	}
	return stored, nil
}

// DecodeSettings returns the settings among a provider's stored inputs, as a program would give them.
func DecodeSettings(root *shape.Shape, stored resource.PropertyMap) resource.PropertyMap {
	settings, _ := decodeConfig(root, stored) // CheckConfig has accepted them
	return settings
}
