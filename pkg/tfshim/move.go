package tfshim

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

// StateMover is a Provider whose resources may take over the state of another type. All of Trestle's adapters are,
// except sdkv2, since the SDK has no such feature.
type StateMover interface {
	MoveResourceState(context.Context, *tfprotov6.MoveResourceStateRequest) (*tfprotov6.MoveResourceStateResponse, error)
}
