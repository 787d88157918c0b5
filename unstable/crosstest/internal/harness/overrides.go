package harness

import (
	"context"
	"fmt"

	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/shape/history"
	"github.com/trestle-iac/trestle/internal/shape/legacy"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// Overrides is an author's package, and the Terraform name of the resource whose overrides a subject takes.
type Overrides struct {
	Info info.Provider
	Name string
}

// describe returns the package that Trestle serves: the subject alone, over a provider that has just been started.
func (s *Subject) describe(p tfshim.Provider) (*info.Provider, error) {
	if s.Overrides == nil {
		return &info.Provider{P: p, Name: packageName, Version: "1.0.0", Resources: map[string]*info.Resource{s.Type: {Tok: token}}}, nil
	}
	author, name := &s.Overrides.Info, s.Overrides.Name
	if author.Resources[name] == nil {
		return nil, fmt.Errorf("the ProviderInfo has no resource %q", name)
	}
	schema, err := p.Schema(tfshim.Resources, s.Type)
	if err != nil {
		return nil, err
	}
	// The cloud held in memory has another name for the resource, so whatever goes by name is looked up here.
	resource := *author.Resources[name]
	if resource.Fields, err = history.Pin(author, tfshim.Resources, name, schema.Root, resource.Fields); err != nil {
		return nil, err
	}
	resource.Tok, resource.Aliases = token, nil

	served := *author
	served.P, served.Resources = p, map[string]*info.Resource{s.Type: &resource}
	served.DataSources, served.EphemeralResources, served.Functions, served.Actions = nil, nil, nil, nil
	served.TransformPlan = planTransform(author, legacy.RealName(author.P, tfshim.Resources, name))
	if s.InMemory {
		// That provider has no settings.
		served.Config, served.PreConfigureCallback, served.PreConfigureCallbackWithLogger = nil, nil, nil
	}
	return &served, nil
}

// planTransform returns the author's edits of a resource's plans as one, or nil if there are none.
func planTransform(author *info.Provider, name string) info.PlanTransform {
	portedEdit := legacy.PlanEditOf(author.P, name)
	if portedEdit == nil && author.TransformPlan == nil {
		return nil
	}
	return func(ctx context.Context, args info.PlanTransformArgs) (_ cty.Value, err error) {
		if args.TerraformName = name; portedEdit != nil {
			args.Planned, err = portedEdit(ctx, name, args.Planned, args.Inputs, args.ProviderConfig)
		}
		if err != nil || author.TransformPlan == nil {
			return args.Planned, err
		}
		return author.TransformPlan(ctx, args)
	}
}
