package protocol

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/trestle-iac/trestle/internal/adapter/protoschema"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

func (m *mux) MoveResourceState(ctx context.Context, r *tfprotov6.MoveResourceStateRequest) (*tfprotov6.MoveResourceStateResponse, error) {
	owner, err := m.owner(tfshim.Resources, r.TargetTypeName)
	if err != nil {
		return nil, err
	}
	return protoschema.MoveState(ctx, owner, r)
}
