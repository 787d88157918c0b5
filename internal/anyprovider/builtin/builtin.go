// Package builtin serves terraform_data. Terraform and OpenTofu have that resource in their own programs, so there is no
// provider's binary for it, and many states hold one.
package builtin

import (
	"context"

	"github.com/google/uuid"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/trestle-iac/trestle/pkg/tfshim"
	"github.com/trestle-iac/trestle/pkg/tfshim/protocol"
)

// The provider's source as a state has it, and its name. It has no releases, so its Version is Trestle's choice.
const (
	Source  = "terraform.io/builtin/terraform"
	Name    = "terraform"
	Version = "1.0.0"
)

const (
	dataType = "terraform_data"
	id       = "id"
	input    = "input"
	output   = "output"
	triggers = "triggers_replace"
)

var dataSchema = &tfprotov6.Schema{Block: &tfprotov6.SchemaBlock{
	Description: "Keeps a value in the stack. It stands for no real object.",
	Attributes: []*tfprotov6.SchemaAttribute{
		{Name: id, Type: tftypes.String, Computed: true},
		{Name: input, Type: tftypes.DynamicPseudoType, Optional: true, Description: "Any value."},
		{Name: output, Type: tftypes.DynamicPseudoType, Computed: true, Description: "The input, once it has been stored."},
		{Name: triggers, Type: tftypes.DynamicPseudoType, Optional: true, Description: "Any value. A change to it replaces the resource."},
	},
}}

// Provider is the built-in provider.
type Provider struct{ tfshim.Provider }

// New returns the provider.
func New() Provider { return Provider{protocol.NewProvider6(server{})} }

// Close does nothing, as there is no process.
func (Provider) Close() {}

// server leaves out the calls for what it does not declare, such as data sources and identities.
type server struct{ tfprotov6.ProviderServer }

// data holds an object's attributes. It is nil if there is no object.
type data map[string]tftypes.Value

func decode(encoded *tfprotov6.DynamicValue) (attributes data, err error) {
	v, err := encoded.Unmarshal(dataSchema.ValueType())
	if err != nil || v.IsNull() {
		return nil, err
	}
	err = v.As((*map[string]tftypes.Value)(&attributes))
	return attributes, err
}

func (d data) encode() (*tfprotov6.DynamicValue, error) {
	t := dataSchema.ValueType()
	encoded, err := tfprotov6.NewDynamicValue(t, tftypes.NewValue(t, map[string]tftypes.Value(d)))
	return &encoded, err
}

func (server) PlanResourceChange(_ context.Context, request *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	response := &tfprotov6.PlanResourceChangeResponse{PlannedState: request.ProposedNewState}
	planned, err := decode(request.ProposedNewState)
	if planned == nil {
		return response, err
	}
	prior, err := decode(request.PriorState)
	if err != nil {
		return nil, err
	}
	unknownOutput := tftypes.NewValue(planned[input].Type(), tftypes.UnknownValue)
	switch {
	case prior == nil || !prior[triggers].Equal(planned[triggers]):
		planned[id], planned[output] = tftypes.NewValue(tftypes.String, tftypes.UnknownValue), unknownOutput
		if planned[input].IsNull() {
			planned[output] = planned[input]
		}
		if prior != nil {
			response.RequiresReplace = []*tftypes.AttributePath{tftypes.NewAttributePath().WithAttributeName(triggers)}
		}
	case !prior[input].Equal(planned[input]):
		planned[output] = unknownOutput
	}
	response.PlannedState, err = planned.encode()
	return response, err
}

func (server) ApplyResourceChange(_ context.Context, request *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	response := &tfprotov6.ApplyResourceChangeResponse{NewState: request.PlannedState}
	made, err := decode(request.PlannedState)
	if made == nil {
		return response, err
	}
	if !made[id].IsKnown() {
		made[id] = tftypes.NewValue(tftypes.String, uuid.NewString())
	}
	if !made[output].IsKnown() {
		made[output] = made[input]
	}
	response.NewState, err = made.encode()
	return response, err
}

func (server) UpgradeResourceState(_ context.Context, request *tfprotov6.UpgradeResourceStateRequest) (*tfprotov6.UpgradeResourceStateResponse, error) {
	t := dataSchema.ValueType()
	v, err := request.RawState.Unmarshal(t)
	if err != nil {
		return nil, err
	}
	upgraded, err := tfprotov6.NewDynamicValue(t, v)
	return &tfprotov6.UpgradeResourceStateResponse{UpgradedState: &upgraded}, err
}

func (server) ReadResource(_ context.Context, request *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	return &tfprotov6.ReadResourceResponse{NewState: request.CurrentState}, nil
}

func (server) ImportResourceState(_ context.Context, request *tfprotov6.ImportResourceStateRequest) (*tfprotov6.ImportResourceStateResponse, error) {
	null := tftypes.NewValue(tftypes.DynamicPseudoType, nil)
	state, err := data{id: tftypes.NewValue(tftypes.String, request.ID), input: null, output: null, triggers: null}.encode()
	return &tfprotov6.ImportResourceStateResponse{ImportedResources: []*tfprotov6.ImportedResource{{TypeName: dataType, State: state}}}, err
}

func (server) MoveResourceState(context.Context, *tfprotov6.MoveResourceStateRequest) (*tfprotov6.MoveResourceStateResponse, error) {
	return &tfprotov6.MoveResourceStateResponse{Diagnostics: refusal("takes the state of no other type")}, nil
}

func (server) GenerateResourceConfig(context.Context, *tfprotov6.GenerateResourceConfigRequest) (*tfprotov6.GenerateResourceConfigResponse, error) {
	return &tfprotov6.GenerateResourceConfigResponse{Diagnostics: refusal("suggests no configuration")}, nil
}

func refusal(what string) []*tfprotov6.Diagnostic {
	return []*tfprotov6.Diagnostic{{Severity: tfprotov6.DiagnosticSeverityError, Summary: dataType + " " + what}}
}

func (server) GetMetadata(context.Context, *tfprotov6.GetMetadataRequest) (*tfprotov6.GetMetadataResponse, error) {
	return &tfprotov6.GetMetadataResponse{Resources: []tfprotov6.ResourceMetadata{{TypeName: dataType}}}, nil
}

func (server) GetProviderSchema(context.Context, *tfprotov6.GetProviderSchemaRequest) (*tfprotov6.GetProviderSchemaResponse, error) {
	return &tfprotov6.GetProviderSchemaResponse{
		Provider: &tfprotov6.Schema{Block: &tfprotov6.SchemaBlock{}}, ResourceSchemas: map[string]*tfprotov6.Schema{dataType: dataSchema},
	}, nil
}

func (server) GetResourceIdentitySchemas(context.Context, *tfprotov6.GetResourceIdentitySchemasRequest) (*tfprotov6.GetResourceIdentitySchemasResponse, error) {
	return &tfprotov6.GetResourceIdentitySchemasResponse{}, nil
}

func (server) ValidateProviderConfig(context.Context, *tfprotov6.ValidateProviderConfigRequest) (*tfprotov6.ValidateProviderConfigResponse, error) {
	return &tfprotov6.ValidateProviderConfigResponse{}, nil
}

func (server) ConfigureProvider(context.Context, *tfprotov6.ConfigureProviderRequest) (*tfprotov6.ConfigureProviderResponse, error) {
	return &tfprotov6.ConfigureProviderResponse{}, nil
}

func (server) StopProvider(context.Context, *tfprotov6.StopProviderRequest) (*tfprotov6.StopProviderResponse, error) {
	return &tfprotov6.StopProviderResponse{}, nil
}

func (server) ValidateResourceConfig(context.Context, *tfprotov6.ValidateResourceConfigRequest) (*tfprotov6.ValidateResourceConfigResponse, error) {
	return &tfprotov6.ValidateResourceConfigResponse{}, nil
}
