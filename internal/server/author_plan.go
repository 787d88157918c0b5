package server

import (
	"errors"
	"fmt"
	"maps"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/shape/legacy"
	"github.com/trestle-iac/trestle/internal/terraform/values"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
)

// transformPlan runs the author's edits of a planned state: a ported SDKv2 provider's own, and then TransformPlan.
func (o *operation) transformPlan(planned, config cty.Value) (cty.Value, error) {
	transform, portedEdit := o.catalog.Info.TransformPlan, legacy.PlanEditOf(o.catalog.Info.P, o.resource.TerraformName)
	if transform == nil && portedEdit == nil {
		return planned, nil
	}
	root := o.resource.Root
	args := info.PlanTransformArgs{
		TerraformName:  o.resource.TerraformName,
		Planned:        values.ListsToSets(root, planned),
		Inputs:         withoutNulls(marshal.Plain(marshal.Decoder{}.Value(root, config))).ObjectValue(),
		ProviderConfig: marshal.PlainMap(*o.server.config.Load()),
	}
	var err error
	if portedEdit != nil {
		args.Planned, err = portedEdit(o.ctx, args.TerraformName, args.Planned, args.Inputs, args.ProviderConfig)
	}
	if err == nil && transform != nil {
		args.Planned, err = transform(o.ctx, args)
	}
	if err == nil && (!values.Present(args.Planned) || args.Planned.Type().TestConformance(root.Field.Type()) != nil) {
		err = errors.New("it returned no object of the resource's type")
	}
	if err != nil {
		return planned, fmt.Errorf("the package's edit of the plan failed: %w", err)
	}
	return values.SetsToLists(root, args.Planned), nil
}

// withoutNulls leaves out the properties that a program has not set.
func withoutNulls(v resource.PropertyValue) resource.PropertyValue {
	v = marshal.Rewrite(v, withoutNulls)
	maps.DeleteFunc(marshal.Object(v), func(_ resource.PropertyKey, member resource.PropertyValue) bool { return member.IsNull() })
	return v
}
