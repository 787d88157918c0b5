package protoschema

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// MoveState calls MoveResourceState, or fails if the server lacks the call.
func MoveState(ctx context.Context, server tfshim.Server, r *tfprotov6.MoveResourceStateRequest) (*tfprotov6.MoveResourceStateResponse, error) {
	if mover, ok := server.(tfshim.StateMover); ok {
		return mover.MoveResourceState(ctx, r)
	}
	return nil, errors.New("the resource does not support moves")
}
