package client

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// Action is a Client whose Entity is an action.
type Action struct {
	Client
	Runner tfshim.ActionRunner
}

// Validate checks an action's config, which may have unknown values.
func (a Action) Validate(ctx context.Context, config cty.Value) error {
	response, err := call(ctx, a.Runner.ValidateActionConfig, &tfprotov6.ValidateActionConfigRequest{
		ActionType: a.Entity.TerraformName, Config: encode(a.Entity.Root, config),
	})
	if err != nil {
		return err
	}
	return a.report(response.Diagnostics)
}

// Plan lets the configured provider object to an action, without running it. The config may have unknown values.
func (a Action) Plan(ctx context.Context, config cty.Value) error {
	response, err := call(ctx, a.Runner.PlanAction, &tfprotov6.PlanActionRequest{
		ActionType: a.Entity.TerraformName, Config: encode(a.Entity.Root, config),
		ClientCapabilities: &tfprotov6.PlanActionClientCapabilities{},
	})
	if err != nil {
		return err
	}
	if err := a.report(response.Diagnostics); err != nil || response.Deferred == nil {
		return err
	}
	return errors.New("the provider deferred the action without being allowed to, which is a bug in the provider")
}

// Invoke runs an action, and hands each of its messages to progress as it comes.
func (a Action) Invoke(ctx context.Context, config cty.Value, progress func(string)) (err error) {
	stream, err := call(ctx, a.Runner.InvokeAction, &tfprotov6.InvokeActionRequest{
		ActionType: a.Entity.TerraformName, Config: encode(a.Entity.Root, config),
		ClientCapabilities: &tfprotov6.InvokeActionClientCapabilities{},
	})
	if err != nil {
		return err
	}
	defer recoverProvider(&err)
	for event := range stream.Events {
		switch event := event.Type.(type) {
		case tfprotov6.ProgressInvokeActionEventType:
			progress(event.Message)
		case tfprotov6.CompletedInvokeActionEventType:
			return a.report(event.Diagnostics)
		}
	}
	return errors.New("the provider did not say whether the action succeeded, which is a bug in the provider")
}
