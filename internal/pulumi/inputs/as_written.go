package inputs

import (
	"context"
	"maps"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/client"
	"github.com/trestle-iac/trestle/internal/terraform/lifecycle"
	"github.com/trestle-iac/trestle/internal/terraform/values"
	"github.com/trestle-iac/trestle/pkg/normalize"
)

// AsWritten brings what Imported chose closer to the object's Terraform configuration, of which only the names of the
// top-level arguments are known. An import must guess whether a user or the provider chose a computed value; here, one
// that is not written was the provider's, or belongs to another resource.
//
// The first of these that is valid and plans no change is returned: exactly the written arguments; those that Imported
// also chose; Imported's, less computed values that are not written. Otherwise the description stays as it is.
func AsWritten(ctx context.Context, provider client.Client, object client.Object, imported Description, isWritten map[string]bool) Description {
	provider.Warn = func(shape.Problem) {}
	root := provider.Entity.Root
	exact, shared, lean := resource.PropertyMap{}, resource.PropertyMap{}, resource.PropertyMap{}
	for i, member := range root.Members {
		input, isChosen := imported.Inputs[member.Name]
		// Without a name or a prefix for one, Trestle would generate another name.
		isName := member.Info.Default != nil && !isWritten[member.TerraformName+"_prefix"]
		switch v := values.Member(root, object.Value, i); {
		case isChosen && (isWritten[member.TerraformName] || isName):
			exact[member.Name], shared[member.Name], lean[member.Name] = input, input, input
		case isChosen && !member.Computed:
			lean[member.Name] = input
		case isWritten[member.TerraformName] && member.IsConfigurable() && !values.IsZero(v):
			exact[member.Name] = inputFor(member, v, nil)
		}
	}
	var tried resource.PropertyMap
	for _, candidate := range []resource.PropertyMap{exact, shared, lean} {
		// Each candidate has Imported's value for a key that they share.
		hasSameKeys := func(other resource.PropertyMap) bool {
			return other != nil && maps.EqualFunc(candidate, other, func(_, _ resource.PropertyValue) bool { return true })
		}
		if hasSameKeys(imported.Inputs) && len(imported.Changing)+len(imported.Unread) == 0 {
			break
		}
		if !hasSameKeys(tried) && plansNoChange(ctx, provider, object, candidate) {
			return Description{Inputs: candidate}
		}
		tried = candidate
	}
	return imported
}

func plansNoChange(ctx context.Context, provider client.Client, object client.Object, inputs resource.PropertyMap) bool {
	root := provider.Entity.Root
	config, problems := marshal.ToTerraform(root, resource.NewProperty(inputs), marshal.Strict, nil)
	config = normalize.Blocks(root.Field, config)
	if len(problems) > 0 || provider.ValidateResource(ctx, config) != nil {
		return false
	}
	config = lifecycle.KeepDynamicTypes(root, object.Value, config)
	plan, err := provider.Plan(ctx, object, lifecycle.Proposed(root, object.Value, config), config)
	return err == nil && values.Equal(object.Value, plan.Value)
}
