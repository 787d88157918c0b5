package server

import (
	"cmp"
	"context"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/trestle-iac/trestle/internal/pulumi/inputs"
	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/pulumi/secrets"
	"github.com/trestle-iac/trestle/internal/terraform/lifecycle"
)

// Check adds Pulumi-side defaults to a resource's inputs, and validates them. No other RPC rejects inputs.
func (s *Server) Check(ctx context.Context, request *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	return operate(ctx, s, request, func(o *operation) (*pulumirpc.CheckResponse, error) {
		defaults := inputs.Defaults{
			URN: o.urn, Seed: request.GetRandomSeed(), Old: o.stored(request.GetOlds()), Record: true, Autonaming: o.autonaming(request.GetAutonaming()),
		}
		given := o.inputs(request.GetNews())
		o.tellOfImport(given)
		news, err := o.preCheck(given)
		if err != nil {
			failures, err := o.inputFailures(err)
			return &pulumirpc.CheckResponse{Inputs: request.GetNews(), Failures: failures}, err
		}

		if err := o.placeholderProblems(o.resource.Root, news, defaults.Old).Err(); err != nil {
			failures, err := o.inputFailures(err)
			return &pulumirpc.CheckResponse{Inputs: wire(news), Failures: failures}, err
		}
		checked, err := o.checkWithNames(news, defaults)
		if err == nil {
			o.journal().noteCheck(o.urn, checked, len(defaults.Old) > 0)
		}
		failures, err := o.inputFailures(o.withNameHints(err, checked))
		return &pulumirpc.CheckResponse{Inputs: wire(checked), Failures: failures}, err
	})
}

func (o *operation) preCheck(news resource.PropertyMap) (resource.PropertyMap, error) {
	callback := o.resource.Info.PreCheckCallback
	if o.err != nil || callback == nil {
		return news, o.err
	}
	config := *o.server.config.Load()
	edited, err := callback(o.ctx, marshal.PlainMap(news), marshal.PlainMap(config))
	edited, _ = o.mark(o.resource.Root, edited, secrets.Sources{Inputs: news})
	return edited, asProblems(err)
}

func (o *operation) check(news resource.PropertyMap, defaults inputs.Defaults) (resource.PropertyMap, error) {
	root := o.resource.Root
	checked, problems := o.withDefaults(defaults, root, news)
	if len(problems) > 0 {
		return checked, problems
	}
	config, err := configOf(root, checked, marshal.Strict, o.assets)
	if err = cmp.Or(err, o.checkInputSize(checked)); err != nil {
		return checked, err
	}
	return checked, o.provider.ValidateResource(o.ctx, lifecycle.OpenUnknownBlocks(root, config))
}
