package info

import (
	"context"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/zclconf/go-cty/cty"
)

// PlanTransform returns the planned state to use in place of the provider's. It must have the same type.
type PlanTransform func(context.Context, PlanTransformArgs) (cty.Value, error)

// PlanTransformArgs is what a PlanTransform is given.
type PlanTransformArgs struct {
	// TerraformName is the resource's type, such as acme_thing.
	TerraformName string
	// Planned is the state that the provider has planned for a create or an update, in Terraform's names.
	Planned cty.Value
	// Inputs and ProviderConfig have Pulumi's names, and no secret marks.
	Inputs, ProviderConfig resource.PropertyMap
}
