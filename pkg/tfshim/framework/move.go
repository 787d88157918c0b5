package framework

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/trestle-iac/trestle/internal/adapter/protoschema"
)

func (a *adapter) MoveResourceState(ctx context.Context, r *tfprotov6.MoveResourceStateRequest) (*tfprotov6.MoveResourceStateResponse, error) {
	return protoschema.MoveState(ctx, a.Provider, r)
}
