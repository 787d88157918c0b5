package schemagen

import (
	"fmt"
	"slices"

	pschema "github.com/pulumi/pulumi/pkg/v3/codegen/schema"

	"github.com/trestle-iac/trestle/internal/gen/docs"
	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/shape/legacy"
	"github.com/trestle-iac/trestle/internal/shape/tokenname"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// add puts a subject, with its nested types, into the schema.
func (g *generator) add(s subject) error {
	page, err := g.library.Find(s.category, legacy.RealName(g.provider.P, s.category, s.terraformName), s.doc)
	if err != nil {
		return fmt.Errorf("%s: %w", s, err)
	}
	switch s.category {
	case tfshim.Resources:
		return g.addResource(s, page)
	case tfshim.ListResources:
		return g.addListInputs(s, page)
	case tfshim.Actions:
		return g.addAction(s, page)
	case tfshim.Functions:
		return g.addFunction(s, page)
	default:
		return g.addDataSource(s, page)
	}
}

func (g *generator) addResource(s subject, page docs.Page) error {
	compiled, err := shape.CompileResource(g.provider, s.terraformName)
	if err != nil {
		return err
	}
	_, module, name := tokenname.Split(s.token)
	o := g.newOwner(s.String(), module, name, page, compiled.Root)
	o.hasState = true
	o.checkPlacement(compiled.Root, inResource)
	o.checkUniqueNames(compiled)
	members := slices.DeleteFunc(visible(compiled.Root), func(member *shape.Shape) bool { return member.Name == "id" })

	inputs, state := o.topLevel(configurable(members), input), o.topLevel(members, input)
	state.Required = nil
	state.Description = "Input properties used for looking up and filtering " + name + " resources.\n"
	spec := pschema.ResourceSpec{
		ObjectTypeSpec:  o.topLevel(members, output),
		InputProperties: inputs.Properties, RequiredInputs: inputs.Required,
		StateInputs: &state,
	}
	spec.Description, spec.DeprecationMessage = o.summary(s, compiled.Root.Description, compiled.Root.Deprecation)
	for _, alias := range compiled.Info.Aliases {
		if alias.Type == nil || *alias.Type == "" {
			return fmt.Errorf("%s: one of its Aliases has no Type", s)
		}
		spec.Aliases = append(spec.Aliases, pschema.AliasSpec{Type: *alias.Type})
	}
	if compiled.Info.CSharpName != "" {
		spec.Language = csharpName(compiled.Info.CSharpName)
	}
	g.spec.Resources[s.token] = spec
	return o.finish()
}

func (g *generator) addListInputs(s subject, page docs.Page) error {
	query, err := shape.CompileDataSource(g.provider, s.category, s.terraformName)
	if err != nil {
		return err
	}
	_, module, name := tokenname.Split(s.token)
	o := g.newOwner(s.String(), module, name+"List", page, query.Root)
	inputs := o.topLevel(configurable(visible(query.Root)), input)
	resource := g.spec.Resources[s.token]
	resource.ListInputs = &inputs
	g.spec.Resources[s.token] = resource
	return o.finish()
}

// addDataSource adds a data source, or an ephemeral resource, all of whose results are secret.
func (g *generator) addDataSource(s subject, page docs.Page) error {
	compiled, err := shape.CompileDataSource(g.provider, s.category, s.terraformName)
	if err != nil {
		return err
	}
	_, module, name := tokenname.Split(s.token)
	o := g.newOwner(s.String(), module, name, page, compiled.Root)
	o.isDataSource = s.category == tfshim.DataSources
	o.checkPlacement(compiled.Root, inFunction)
	members := visible(compiled.Root)

	var spec pschema.FunctionSpec
	if arguments := o.topLevel(configurable(members), input); len(arguments.Properties) > 0 {
		arguments.Description = "A collection of arguments for invoking " + name + ".\n"
		spec.Inputs = &arguments
	}
	results := o.topLevel(members, output)
	results.Description = "A collection of values returned by " + name + ".\n"
	if s.category == tfshim.EphemeralResources {
		for key, property := range results.Properties {
			property.Secret = true
			results.Properties[key] = property
		}
	} else if _, hasID := results.Properties["id"]; !hasID {
		// Every published data source has an ID, so programs may name it.
		results.Properties["id"] = pschema.PropertySpec{
			TypeSpec: pschema.TypeSpec{Type: "string"}, Description: "The ID that the provider gives the result, if it gives one.",
		}
		results.Required = append(results.Required, "id")
	}
	if len(results.Properties) > 0 {
		spec.ReturnType = &pschema.ReturnTypeSpec{ObjectTypeSpec: &results}
	}
	spec.Description, spec.DeprecationMessage = o.summary(s, compiled.Root.Description, compiled.Root.Deprecation)
	g.spec.Functions[s.token] = spec
	return o.finish()
}

func (g *generator) addFunction(s subject, page docs.Page) error {
	function, err := shape.CompileFunction(g.provider, s.terraformName)
	if err != nil {
		return err
	}
	_, module, name := tokenname.Split(s.token)
	o := g.newOwner(s.String(), module, name, page, function.Arguments)

	var spec pschema.FunctionSpec
	if len(function.Order) > 0 {
		arguments := o.topLevel(function.Order, input)
		spec.Inputs = &arguments
		for _, argument := range function.Order {
			spec.MultiArgumentInputs = append(spec.MultiArgumentInputs, string(argument.Name))
		}
	}
	if result := function.Result; result.Kind == tfshim.Object && len(result.Members) > 0 {
		results := o.object(result.Members, site{name: name + "Result", use: output}, output, o.declare)
		spec.ReturnType = &pschema.ReturnTypeSpec{ObjectTypeSpec: &results}
	} else {
		single := o.typeOf(result, site{name: name + "Result", use: output}, output, o.declare)
		spec.ReturnType = &pschema.ReturnTypeSpec{TypeSpec: &single}
	}
	spec.Description, spec.DeprecationMessage = o.summary(s, function.Schema.Description, function.Schema.Deprecation)
	g.spec.Functions[s.token] = spec
	return o.finish()
}

// addProvider adds the configuration, both as stack settings and as the provider resource.
func (g *generator) addProvider() error {
	config, err := shape.CompileSettings(g.provider)
	if err != nil {
		return err
	}
	g.settings = config.Root
	page, err := g.library.FindConfig()
	if err != nil {
		return err
	}
	members := visible(config.Root)

	settings := g.newOwner(config.TerraformName, "config", "", page, config.Root)
	settings.checkPlacement(config.Root, inConfig)
	variables := settings.object(members, site{use: output}, output, settings.declare)
	g.spec.Config = pschema.ConfigSpec{Variables: variables.Properties, Required: required(members, input)}
	if err := settings.finish(); err != nil {
		return err
	}

	o := g.newOwner(config.TerraformName, "index", "Provider", page, config.Root)
	inputs := o.topLevel(configurable(members), input)
	method := "pulumi:providers:" + g.spec.Name + "/terraformConfig"
	g.spec.Provider = &pschema.ResourceSpec{
		ObjectTypeSpec:  o.topLevel(members, output),
		InputProperties: inputs.Properties, RequiredInputs: inputs.Required,
		Methods: map[string]string{"terraformConfig": method},
	}
	// A provider's outputs are only its inputs again.
	g.spec.Provider.Required = slices.Clone(inputs.Required)
	g.spec.Provider.Description = fmt.Sprintf("The provider of the %s package. Resources use the stack's configuration "+
		"unless they are given an instance of this as their `provider` option.\n", g.spec.Name)
	g.spec.Functions[method] = terraformConfigMethod()
	return o.finish()
}

func terraformConfigMethod() pschema.FunctionSpec {
	one := func(name string, t pschema.TypeSpec) *pschema.ObjectTypeSpec {
		return &pschema.ObjectTypeSpec{
			Type: "object", Properties: map[string]pschema.PropertySpec{name: {TypeSpec: t}}, Required: []string{name},
		}
	}
	return pschema.FunctionSpec{
		Description: "Returns the provider's configuration under its Terraform names.",
		Inputs:      one("__self__", pschema.TypeSpec{Ref: "#/provider"}),
		ReturnType: &pschema.ReturnTypeSpec{
			ObjectTypeSpec: one("result", pschema.TypeSpec{Type: "object", AdditionalProperties: &pschema.TypeSpec{Ref: anyRef}}),
		},
	}
}

func visible(object *shape.Shape) []*shape.Shape {
	return slices.DeleteFunc(slices.Clone(object.Members), func(member *shape.Shape) bool { return member.Hidden })
}

func configurable(members []*shape.Shape) []*shape.Shape {
	return slices.DeleteFunc(slices.Clone(members), func(member *shape.Shape) bool { return !member.IsInput() })
}
