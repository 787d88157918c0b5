package provider

import (
	"bytes"
	"context"
	"hash/maphash"
	"sync"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// Reading bench_echo changes Stale, in any of its strings, to Fresh. They are of one length, so the change can be made
// in the encoded state.
const (
	Stale = "stale"
	Fresh = "fresh"
)

// Echo returns a provider that answers with the bytes that it was sent, so that nearly all of a call's cost is the
// bridge's. Its resource, bench_echo, has a name, the set of bench_set, a map and a list of named blocks.
func Echo() tfprotov6.ProviderServer { return &echo{seed: maphash.MakeSeed()} }

type echo struct {
	// ProviderServer is nil. It stands for the calls that the benchmark never causes.
	tfprotov6.ProviderServer
	seed maphash.Seed
	// upgraded maps the hash of a state in JSON to that state in MessagePack.
	upgraded sync.Map
}

func echoSchema() *tfprotov6.Schema {
	rule := &tfprotov6.SchemaBlock{Attributes: []*tfprotov6.SchemaAttribute{
		{Name: "name", Type: tftypes.String, Required: true},
		{Name: "port", Type: tftypes.Number, Required: true},
		{Name: "hosts", Type: tftypes.List{ElementType: tftypes.String}, Optional: true},
	}}
	return &tfprotov6.Schema{Block: &tfprotov6.SchemaBlock{
		Attributes: []*tfprotov6.SchemaAttribute{
			{Name: "name", Type: tftypes.String, Required: true},
			{Name: "tags", Type: tftypes.Map{ElementType: tftypes.String}, Optional: true},
		},
		BlockTypes: []*tfprotov6.SchemaNestedBlock{
			{TypeName: "rules", Nesting: tfprotov6.SchemaNestedBlockNestingModeSet, Block: rule},
			{TypeName: "steps", Nesting: tfprotov6.SchemaNestedBlockNestingModeList, Block: &tfprotov6.SchemaBlock{Attributes: rule.Attributes[:1]}},
		},
	}}
}

func (*echo) GetMetadata(context.Context, *tfprotov6.GetMetadataRequest) (*tfprotov6.GetMetadataResponse, error) {
	return &tfprotov6.GetMetadataResponse{Resources: []tfprotov6.ResourceMetadata{{TypeName: "bench_echo"}}}, nil
}

func (*echo) GetProviderSchema(context.Context, *tfprotov6.GetProviderSchemaRequest) (*tfprotov6.GetProviderSchemaResponse, error) {
	return &tfprotov6.GetProviderSchemaResponse{
		Provider:        &tfprotov6.Schema{Block: &tfprotov6.SchemaBlock{}},
		ResourceSchemas: map[string]*tfprotov6.Schema{"bench_echo": echoSchema()},
	}, nil
}

func (*echo) GetResourceIdentitySchemas(
	context.Context, *tfprotov6.GetResourceIdentitySchemasRequest,
) (*tfprotov6.GetResourceIdentitySchemasResponse, error) {
	return &tfprotov6.GetResourceIdentitySchemasResponse{}, nil
}

func (*echo) ValidateProviderConfig(context.Context, *tfprotov6.ValidateProviderConfigRequest) (*tfprotov6.ValidateProviderConfigResponse, error) {
	return &tfprotov6.ValidateProviderConfigResponse{}, nil
}

func (*echo) ConfigureProvider(context.Context, *tfprotov6.ConfigureProviderRequest) (*tfprotov6.ConfigureProviderResponse, error) {
	return &tfprotov6.ConfigureProviderResponse{}, nil
}

func (*echo) StopProvider(context.Context, *tfprotov6.StopProviderRequest) (*tfprotov6.StopProviderResponse, error) {
	return &tfprotov6.StopProviderResponse{}, nil
}

func (*echo) ValidateResourceConfig(context.Context, *tfprotov6.ValidateResourceConfigRequest) (*tfprotov6.ValidateResourceConfigResponse, error) {
	return &tfprotov6.ValidateResourceConfigResponse{}, nil
}

// UpgradeResourceState does real work only the first time that it sees a state, which is in the warm-up.
func (e *echo) UpgradeResourceState(_ context.Context, request *tfprotov6.UpgradeResourceStateRequest) (*tfprotov6.UpgradeResourceStateResponse, error) {
	key := maphash.Bytes(e.seed, request.RawState.JSON)
	if known, ok := e.upgraded.Load(key); ok {
		return &tfprotov6.UpgradeResourceStateResponse{UpgradedState: known.(*tfprotov6.DynamicValue)}, nil
	}
	value, err := request.RawState.Unmarshal(echoSchema().ValueType())
	if err != nil {
		return nil, err
	}
	encoded, err := tfprotov6.NewDynamicValue(value.Type(), value)
	if err != nil {
		return nil, err
	}
	e.upgraded.Store(key, &encoded)
	return &tfprotov6.UpgradeResourceStateResponse{UpgradedState: &encoded}, nil
}

func (*echo) PlanResourceChange(_ context.Context, request *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	return &tfprotov6.PlanResourceChangeResponse{PlannedState: request.ProposedNewState}, nil
}

func (*echo) ApplyResourceChange(_ context.Context, request *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	return &tfprotov6.ApplyResourceChangeResponse{NewState: request.PlannedState}, nil
}

func (*echo) ReadResource(_ context.Context, request *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	drifted := bytes.ReplaceAll(request.CurrentState.MsgPack, []byte(Stale), []byte(Fresh))
	return &tfprotov6.ReadResourceResponse{NewState: &tfprotov6.DynamicValue{MsgPack: drifted}}, nil
}
