package server

import (
	"cmp"
	"context"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/pulumi/inputs"
	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/pulumi/secrets"
	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/client"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// Invoke reads a data source, opens an ephemeral resource, or calls a provider-defined function.
// With an unknown argument, as Terraform, it only validates, and returns nothing.
func (s *Server) Invoke(ctx context.Context, request *pulumirpc.InvokeRequest) (*pulumirpc.InvokeResponse, error) {
	return handle(ctx, s, "", request.GetTok(), func(c *call) (*pulumirpc.InvokeResponse, error) {
		args := c.inputs(request.GetArgs())
		target, err := c.catalog.function(request.GetTok())
		if err != nil || c.err != nil {
			return nil, cmp.Or(err, c.err)
		}
		invoke := c.invokeEntity
		if target.category == tfshim.Functions {
			invoke = c.invokeDefined
		}
		result, rejected, err := invoke(target, args)
		if rejected != nil {
			failures, err := c.failures(rejected)
			return &pulumirpc.InvokeResponse{Failures: failures}, err
		}
		return &pulumirpc.InvokeResponse{Return: wire(result)}, err
	})
}

// arguments returns a function's arguments with their defaults and secrets, and the config that they stand for.
func (c *call) arguments(root *shape.Shape, given resource.PropertyMap) (resource.PropertyMap, cty.Value, error) {
	args, problems := c.withDefaults(inputs.Defaults{}, root, given)
	problems = append(problems, c.placeholderProblems(root, args, nil)...)
	config, err := configOf(root, args, marshal.Strict, nil)
	return args, config, cmp.Or(problems.Err(), err)
}

func (c *call) invokeEntity(target function, given resource.PropertyMap) (result resource.PropertyMap, rejected, err error) {
	entity, err := target.entity()
	if err != nil {
		return nil, nil, err
	}
	provider := c.client(entity)
	validate, get := provider.ValidateDataSource, provider.ReadDataSource
	if target.category == tfshim.EphemeralResources {
		validate = provider.ValidateEphemeral
		get = func(_ context.Context, config cty.Value) (cty.Value, error) { return c.openEphemeral(provider, config) }
	}
	args, config, rejected := c.arguments(entity.Root, given)
	if rejected == nil {
		rejected = validate(c.ctx, config)
	}
	if rejected != nil || !config.IsWhollyKnown() {
		return nil, rejected, nil
	}
	value, err := get(c.ctx, config)
	if err != nil {
		return nil, nil, err
	}
	// Programs index into sets, so these keep the order that Pulumi's own bridge gives them.
	result = marshal.Decoder{KeepNulls: entity.Schema.LinkedSDK, HashOrder: true}.Value(entity.Root, value).ObjectValue()
	if target.category == tfshim.EphemeralResources {
		result = marshal.Rewrite(resource.NewProperty(result), marshal.Secret).ObjectValue()
	}
	result, _ = c.mark(entity.Root, result, secrets.Sources{Inputs: args})
	if target.category == tfshim.DataSources && c.catalog.Info.PlainDataSourceResults {
		result = marshal.PlainMap(result)
	}
	return result, nil, nil
}

// invokeDefined returns an object result as its properties, and any other as "result".
// As in Terraform, the result is secret if any argument is.
func (c *call) invokeDefined(target function, given resource.PropertyMap) (result resource.PropertyMap, rejected, err error) {
	defined, err := target.defined()
	if err != nil {
		return nil, nil, err
	}
	args, config, rejected := c.arguments(defined.Arguments, given)
	if rejected != nil || !config.IsWhollyKnown() {
		return nil, rejected, nil
	}
	value, err := client.CallFunction(c.ctx, c.catalog.Info.P, defined, config)
	if err != nil {
		return nil, nil, err
	}
	returned := marshal.Decoder{}.Value(defined.Result, value)
	if defined.Result.Kind != tfshim.Object {
		returned = resource.NewProperty(resource.PropertyMap{"result": returned})
	}
	if args.ContainsSecrets() {
		returned = marshal.Rewrite(returned, marshal.Secret)
	}
	result, _ = c.mark(defined.Result, marshal.Object(returned), secrets.Sources{})
	return result, nil, nil
}
