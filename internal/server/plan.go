package server

import (
	"errors"
	"fmt"

	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/pulumi/inputs"
	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/client"
	"github.com/trestle-iac/trestle/internal/terraform/lifecycle"
	"github.com/trestle-iac/trestle/internal/terraform/values"
)

// change is a planned create, update or replacement.
type change struct {
	prior   client.Object
	planned client.Plan
	// config is what the user wrote, with nothing ignored.
	config    cty.Value
	ignored   lifecycle.Ignored
	replacing []cty.Path
}

func (c change) isNone() bool {
	return len(c.replacing) == 0 && values.Equal(c.prior.Value, c.planned.Value)
}

// plan takes Terraform's steps from a prior object and a config to a checked plan.
func (o *operation) plan(prior client.Object, config cty.Value, ignored lifecycle.Ignored) (change, error) {
	root := o.resource.Root
	c := change{prior: prior, config: lifecycle.KeepDynamicTypes(root, prior.Value, config), ignored: ignored}
	config = ignored.Config(root, prior.Value, c.config)

	var err error
	if c.planned, err = o.provider.Plan(o.ctx, prior, lifecycle.Proposed(root, prior.Value, config), config); err != nil {
		return c, err
	}
	var breaches, strays []lifecycle.Breach
	switch {
	case !values.Present(c.planned.Value):
		return c, errors.New("the provider planned no object, which is a bug in the provider")
	case c.planned.Legacy:
		c.planned.Value = ignored.Planned(root, prior.Value, c.planned.Value)
	default:
		breaches = lifecycle.CheckPlan(root, prior.Value, config, c.planned.Value)
	}
	if c.planned.Value, err = o.transformPlan(c.planned.Value, config); err != nil {
		return c, err
	}
	c.replacing, strays = lifecycle.Replacing(root, prior.Value, c.planned.Value, c.planned.RequiresReplace)
	c.replacing = append(c.replacing, lifecycle.Forced(root, prior.Value, c.planned.Value, config, c.planned.Legacy)...)
	return c, o.blame("an invalid plan", append(breaches, strays...))
}

// planUpdate plans from a stored object. It reads the object first if its last update failed, and before trusting a
// change if the author has asked for that. If the read finds it gone, the change has a null prior.
func (o *operation) planUpdate(stored prior, config cty.Value, ignoreChanges []string) (change, error) {
	ignored, err := inputs.ParseIgnored(ignoreChanges)
	if err != nil {
		return change{}, err
	}
	if !stored.Stale {
		c, err := o.plan(stored.Object, config, ignored)
		if !o.refreshesBeforeUpdate() || err == nil && c.isNone() {
			return c, err
		}
	}
	fresh, err := o.provider.Read(o.ctx, stored.Object)
	if err != nil || fresh.Value.IsNull() {
		return change{prior: fresh}, err
	}
	return o.plan(fresh, config, ignored)
}

// blame reports a provider's breaches of Terraform's rules.
func (o *operation) blame(what string, breaches []lifecycle.Breach) error {
	if len(breaches) == 0 {
		return nil
	}
	problems := make(shape.Problems, len(breaches))
	for i, breach := range breaches {
		problems[i] = shape.Problem{Path: o.resource.Root.PulumiPath(breach.Path), Cause: breach.Cause}
	}
	return fmt.Errorf("the provider produced %s, which is a bug in the provider:\n%w", what, problems)
}
