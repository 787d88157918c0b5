package client

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/trestle-iac/trestle/internal/adapter/protoschema"
)

// Move has the resource take over a stored object of another type, as a moved block does. The address is that of the
// provider of that type.
func (c Client) Move(ctx context.Context, address, sourceType string, source Stored) (Object, error) {
	request := &tfprotov6.MoveResourceStateRequest{
		SourceProviderAddress: address, SourceTypeName: sourceType, TargetTypeName: c.Entity.TerraformName,
		SourceSchemaVersion: source.Version, SourceState: &tfprotov6.RawState{JSON: source.JSON}, SourcePrivate: source.Private,
	}
	if source.Identity != nil {
		request.SourceIdentity = &tfprotov6.RawState{JSON: source.Identity.JSON}
		request.SourceIdentitySchemaVersion = source.Identity.Version
	}
	response, err := call(ctx, func(ctx context.Context, r *tfprotov6.MoveResourceStateRequest) (*tfprotov6.MoveResourceStateResponse, error) {
		return protoschema.MoveState(ctx, c.Server, r)
	}, request)
	if err != nil {
		return Object{}, err
	}
	value, err := c.decodeState(response.TargetState, response.Diagnostics)
	if err == nil && value.IsNull() {
		err = errors.New("the provider returned no state")
	}
	return Object{Value: value, Private: response.TargetPrivate, Identity: response.TargetIdentity}, err
}
