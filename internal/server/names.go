package server

import (
	"errors"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/trestle-iac/trestle/internal/pulumi/inputs"
	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
)

// autonaming returns the stack's setting, unless the package has turned auto-naming off.
func (o *operation) autonaming(stack *pulumirpc.CheckRequest_AutonamingOptions) *info.ComputeDefaultAutonamingOptions {
	switch {
	case o.catalog.Info.DisableAutonaming:
		return &info.ComputeDefaultAutonamingOptions{Mode: info.ComputeDefaultAutonamingModeDisable}
	case stack == nil:
		return nil
	}
	return &info.ComputeDefaultAutonamingOptions{ProposedName: stack.GetProposedName(), Mode: info.ComputeDefaultAutonamingOptionsMode(stack.GetMode())}
}

// checkWithNames checks inputs, and decides whether they get a generated name.
//
// The protocol does not say what a name must look like, or what it conflicts with. So the provider is asked, and the
// name gives way if the provider refuses it but takes the same inputs without it.
func (o *operation) checkWithNames(news resource.PropertyMap, defaults inputs.Defaults) (resource.PropertyMap, error) {
	root := o.resource.Root
	isOpen := func(member *shape.Shape) bool {
		if !inputs.IsAutoNamed(member) {
			return member.Has(shape.Defaults) && member.Info.Default == nil // a block may have a name inside
		}
		return !member.Required && marshal.Bare(news[member.Name]).IsNull()
	}
	if !root.Has(shape.Defaults) || !slices.ContainsFunc(root.Members, isOpen) {
		return o.check(news, defaults)
	}
	withoutNames := defaults
	withoutNames.SkipAutoNames = true
	// A name would rename or replace an object that has done without one.
	if inputs.IsUnnamed(root, defaults.Old) {
		if unnamed, err := o.check(news, withoutNames); err == nil {
			return unnamed, nil
		}
	}

	named, err := o.check(news, defaults)
	generated := slices.DeleteFunc(inputs.GeneratedNames(root, named), func(name *shape.Shape) bool { return name.Required })
	// Without its name, an existing object is renamed or replaced, unless the provider keeps the name itself.
	renames := slices.ContainsFunc(generated, func(name *shape.Shape) bool {
		return !name.Computed && named[name.Name].DeepEquals(defaults.Old[name.Name])
	})
	switch unchanged := named.DeepEquals(defaults.Old); {
	case err != nil && unchanged && renames:
		return named, err
	// Some providers look at a name only when they plan.
	case err == nil && (len(generated) == 0 || unchanged || renames || o.plansCreate(named)):
		return named, nil
	}

	unnamed, unnamedErr := o.quiet().check(news, withoutNames)
	if unnamedErr == nil && (err != nil || o.plansCreate(unnamed)) {
		if len(generated) > 0 && defaults.Autonaming != nil && defaults.Autonaming.Mode == info.ComputeDefaultAutonamingModeEnforce {
			o.warnf("the provider refuses the name that pulumi:autonaming enforces, so %s is left to the provider", generated[0].Name)
		}
		return unnamed, nil
	}
	// Once the user has mended the other faults, the name will give way.
	if unnamedErr != nil && countProblems(unnamedErr) < countProblems(err) {
		return unnamed, unnamedErr
	}
	return named, err
}

func countProblems(err error) int {
	var problems shape.Problems
	errors.As(err, &problems)
	return len(problems)
}

// quiet returns the operation for a trial, whose warnings are not the user's concern.
func (o *operation) quiet() *operation {
	trial := *o
	trial.provider.Warn = func(shape.Problem) {}
	return &trial
}

// plansCreate reports whether the provider would plan to create an object from checked inputs.
func (o *operation) plansCreate(checked resource.PropertyMap) bool {
	config, err := o.config(checked)
	if err == nil {
		_, err = o.quiet().plan(o.provider.Absent(), config, nil)
	}
	return err == nil
}
