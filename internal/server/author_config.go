package server

import (
	"errors"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/values"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// preConfigure returns the author's callbacks on the configuration as one, or nil if there are none.
func (c *call) preConfigure() info.PreConfigureCallback {
	plain, withLogger := c.catalog.Info.PreConfigureCallback, c.catalog.Info.PreConfigureCallbackWithLogger
	if plain == nil && withLogger == nil {
		return nil
	}
	return func(vars resource.PropertyMap, config tfshim.ResourceConfig) (err error) {
		if plain != nil {
			err = plain(vars, config)
		}
		if err == nil && withLogger != nil {
			err = withLogger(c.ctx, c.server.host.Load(), vars, config)
		}
		return asProblems(err)
	}
}

// asProblems turns a callback's CheckFailureError into what Pulumi shows against properties. Other errors stay.
func asProblems(err error) error {
	failed, _ := errors.AsType[info.CheckFailureError](err)
	if pointer, ok := errors.AsType[*info.CheckFailureError](err); ok && pointer != nil {
		failed = *pointer
	}
	if len(failed.Failures) == 0 {
		return err
	}
	problems := make(shape.Problems, len(failed.Failures))
	for i, failure := range failed.Failures {
		path, notAPath := resource.ParsePropertyPath(failure.Property)
		if notAPath != nil {
			path = resource.PropertyPath{failure.Property}
		}
		problems[i] = shape.Problem{Path: path, Cause: failure.Reason}
	}
	return problems
}

// withoutExtraConfig returns a configuration as the Terraform provider takes it.
func withoutExtraConfig(settings *shape.Entity, config cty.Value) (*shape.Entity, cty.Value) {
	own := settings.Upstream
	if own == nil || !values.Present(config) {
		return settings, config
	}
	return own, values.Record(own.Root, func(i int) cty.Value { return config.GetAttr(own.Root.Members[i].TerraformName) })
}
