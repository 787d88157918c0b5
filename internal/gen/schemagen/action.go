package schemagen

import (
	pschema "github.com/pulumi/pulumi/pkg/v3/codegen/schema"

	"github.com/trestle-iac/trestle/internal/gen/docs"
	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/shape/tokenname"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// actions lists the actions that have a token, and adds the names of all to known.
func (g *generator) actions(known map[string]bool) ([]subject, error) {
	if _, runsActions := g.provider.P.(tfshim.ActionRunner); !runsActions {
		return nil, nil
	}
	return mapped(g, tfshim.Actions, g.provider.Actions, known, func(a *info.Action) subject {
		return subject{token: string(a.Tok), doc: a.Docs, deprecation: a.DeprecationMessage}
	})
}

// addAction adds the resource that runs an action. It cannot be looked up, so it has no state inputs.
func (g *generator) addAction(s subject, page docs.Page) error {
	compiled, err := shape.CompileAction(g.provider, s.terraformName)
	if err != nil {
		return err
	}
	_, module, name := tokenname.Split(s.token)
	o := g.newOwner(s.String(), module, name, page, compiled.Root)
	o.checkPlacement(compiled.Root, inFunction)

	inputs := o.topLevel(configurable(visible(compiled.Root)), input)
	inputs.Properties[string(shape.ActionTriggers)] = pschema.PropertySpec{
		TypeSpec: pschema.TypeSpec{Ref: anyRef}, Description: "Any value. When it changes, the action runs again.\n",
	}
	spec := pschema.ResourceSpec{InputProperties: inputs.Properties, RequiredInputs: inputs.Required}
	spec.Type, spec.Required = "object", []string{string(shape.ActionRunID)}
	spec.Properties = map[string]pschema.PropertySpec{string(shape.ActionRunID): {
		TypeSpec: pschema.TypeSpec{Type: "string"}, Description: "A value that is new after each run, for the `triggers` of another action.\n",
	}}
	spec.Description, spec.DeprecationMessage = o.summary(s, compiled.Root.Description, compiled.Root.Deprecation)
	spec.Description = "An action, which runs when this resource is created and whenever its inputs change.\n\n" + spec.Description
	g.spec.Resources[s.token] = spec
	return o.finish()
}
