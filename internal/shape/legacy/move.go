package legacy

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/trestle-iac/trestle/pkg/tfshim"
)

func (p *provider) MoveResourceState(ctx context.Context, r *tfprotov6.MoveResourceStateRequest) (*tfprotov6.MoveResourceStateResponse, error) {
	if mover, ok := p.Provider.(tfshim.StateMover); ok {
		return mover.MoveResourceState(ctx, r)
	}
	return nil, errors.New("the resource does not support moves")
}
