package binary

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

func (p *provider) MoveResourceState(ctx context.Context, r *tfprotov6.MoveResourceStateRequest) (*tfprotov6.MoveResourceStateResponse, error) {
	return call[tfprotov6.MoveResourceStateResponse](ctx, p, "MoveResourceState", r)
}
