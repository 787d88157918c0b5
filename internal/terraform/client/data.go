package client

import (
	"context"
	"errors"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/values"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// ValidateDataSource validates a data source's config.
func (c Client) ValidateDataSource(ctx context.Context, config cty.Value) error {
	response, err := call(ctx, c.Server.ValidateDataResourceConfig, &tfprotov6.ValidateDataResourceConfigRequest{
		TypeName: c.Entity.TerraformName, Config: encode(c.Entity.Root, config),
	})
	if err != nil {
		return err
	}
	return c.report(response.Diagnostics)
}

// ReadDataSource reads a data source.
func (c Client) ReadDataSource(ctx context.Context, config cty.Value) (cty.Value, error) {
	response, err := call(ctx, c.Server.ReadDataSource, &tfprotov6.ReadDataSourceRequest{
		TypeName: c.Entity.TerraformName, Config: encode(c.Entity.Root, config),
		ClientCapabilities: &tfprotov6.ReadDataSourceClientCapabilities{},
	})
	if err != nil {
		return cty.NilVal, err
	}
	return c.result(response.State, response.Diagnostics)
}

func (c Client) result(encoded *tfprotov6.DynamicValue, diagnostics []*tfprotov6.Diagnostic) (cty.Value, error) {
	value, err := c.decodeState(encoded, diagnostics)
	if err == nil && value.IsNull() {
		err = errors.New("the provider returned no result, which is a bug in the provider")
	}
	return value, err
}

// Lease is an open ephemeral resource.
type Lease struct {
	Private []byte
	// RenewAt is zero if the lease needs no renewal.
	RenewAt time.Time
}

// ValidateEphemeral validates an ephemeral resource's config.
func (c Client) ValidateEphemeral(ctx context.Context, config cty.Value) error {
	response, err := call(ctx, c.Server.ValidateEphemeralResourceConfig, &tfprotov6.ValidateEphemeralResourceConfigRequest{
		TypeName: c.Entity.TerraformName, Config: encode(c.Entity.Root, config),
	})
	if err != nil {
		return err
	}
	return c.report(response.Diagnostics)
}

// Open opens an ephemeral resource.
func (c Client) Open(ctx context.Context, config cty.Value) (cty.Value, Lease, error) {
	response, err := call(ctx, c.Server.OpenEphemeralResource, &tfprotov6.OpenEphemeralResourceRequest{
		TypeName: c.Entity.TerraformName, Config: encode(c.Entity.Root, config),
		ClientCapabilities: &tfprotov6.OpenEphemeralResourceClientCapabilities{},
	})
	if err != nil {
		return cty.NilVal, Lease{}, err
	}
	value, err := c.result(response.Result, response.Diagnostics)
	return value, Lease{Private: response.Private, RenewAt: response.RenewAt}, err
}

// Renew extends a lease.
func (c Client) Renew(ctx context.Context, lease Lease) (Lease, error) {
	response, err := call(ctx, c.Server.RenewEphemeralResource, &tfprotov6.RenewEphemeralResourceRequest{
		TypeName: c.Entity.TerraformName, Private: lease.Private,
	})
	if err != nil {
		return Lease{}, err
	}
	return Lease{Private: response.Private, RenewAt: response.RenewAt}, c.report(response.Diagnostics)
}

// Close ends a lease.
func (c Client) Close(ctx context.Context, lease Lease) error {
	response, err := call(ctx, c.Server.CloseEphemeralResource, &tfprotov6.CloseEphemeralResourceRequest{
		TypeName: c.Entity.TerraformName, Private: lease.Private,
	})
	if err != nil {
		return err
	}
	return c.report(response.Diagnostics)
}

// List validates a query, and calls yield with each object of the listed shape until it returns false.
func (c Client) List(ctx context.Context, query cty.Value, listed *shape.Shape, limit int64, yield func(name string, object Object) bool) (err error) {
	validation, err := call(ctx, c.Server.ValidateListResourceConfig, &tfprotov6.ValidateListResourceConfigRequest{
		TypeName: c.Entity.TerraformName, Config: encode(c.Entity.Root, query),
	})
	if err == nil {
		err = c.report(validation.Diagnostics)
	}
	if err != nil {
		return err
	}
	stream, err := call(ctx, c.Server.ListResource, &tfprotov6.ListResourceRequest{
		TypeName: c.Entity.TerraformName, Config: encode(c.Entity.Root, query), IncludeResource: true, Limit: limit,
	})
	if err != nil || stream.Results == nil {
		return err
	}
	defer recoverProvider(&err)
	for result := range stream.Results {
		if err := c.report(result.Diagnostics); err != nil {
			return err
		}
		value, err := decode(listed, result.Resource)
		if err != nil {
			return err
		}
		// An event may carry only a warning.
		if (result.Identity != nil || !value.IsNull()) && !yield(result.DisplayName, Object{Value: value, Identity: result.Identity}) {
			break
		}
	}
	return nil
}

// CallFunction calls a provider-defined function with an object of arguments.
func CallFunction(ctx context.Context, server tfshim.Server, function *shape.Function, arguments cty.Value) (cty.Value, error) {
	request := &tfprotov6.CallFunctionRequest{Name: function.TerraformName}
	for i, parameter := range function.Order {
		argument := arguments.GetAttr(parameter.TerraformName)
		if i < len(function.Schema.Parameters) {
			request.Arguments = append(request.Arguments, encode(parameter, argument))
			continue
		}
		for _, further := range values.Elements(argument) {
			request.Arguments = append(request.Arguments, encode(parameter.Elem, further))
		}
	}
	response, err := call(ctx, server.CallFunction, request)
	if err != nil {
		return cty.NilVal, err
	}
	if response.Error != nil {
		problem := shape.Problem{Cause: response.Error.Text}
		if at := response.Error.FunctionArgument; at != nil && *at >= 0 && len(function.Order) > 0 {
			problem = shape.ProblemAt(function.Order[min(int(*at), len(function.Order)-1)], problem.Cause)
		}
		return cty.NilVal, shape.Problems{problem}
	}
	return decode(function.Result, response.Result)
}
