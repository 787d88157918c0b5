package shape

import (
	"fmt"

	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// Function is a compiled provider-defined function.
type Function struct {
	TerraformName string
	Schema        *tfshim.Function
	// Arguments is an object with a member for each parameter. A variadic parameter is an optional list.
	Arguments *Shape
	// Order lists the members of Arguments in the order of the call.
	Order []*Shape
	// Result describes the returned value.
	Result *Shape
}

// CompileFunction compiles a provider-defined function.
func CompileFunction(provider *info.Provider, name string) (*Function, error) {
	schema, err := provider.P.Function(name)
	if err != nil {
		return nil, err
	}
	parameters := schema.Parameters
	if variadic := schema.Variadic; variadic != nil {
		rest := &tfshim.Field{Kind: tfshim.List, Elem: variadic.Field, Optional: true, Description: variadic.Field.Description}
		parameters = append(parameters[:len(parameters):len(parameters)], tfshim.Parameter{Name: variadic.Name, Field: rest})
	}

	root := &tfshim.Field{Kind: tfshim.Object, Fields: map[string]*tfshim.Field{}}
	overrides := map[string]*info.Schema{}
	names := make([]string, len(parameters))
	for i, parameter := range parameters {
		names[i] = parameter.Name
		if names[i] == "" || root.Fields[names[i]] != nil {
			names[i] = fmt.Sprintf("arg%d", i+1)
		}
		root.Fields[names[i]] = parameter.Field
		// Parameters are not pluralised.
		overrides[names[i]] = &info.Schema{Name: CamelCase(names[i])}
	}

	function := &Function{TerraformName: name, Schema: schema}
	if function.Arguments, err = Compile(root, overrides); err != nil {
		return nil, fmt.Errorf("function %s: %w", name, err)
	}
	for _, argument := range names {
		function.Order = append(function.Order, function.Arguments.TerraformMember(argument))
	}
	if function.Result, err = Compile(schema.Result, nil); err != nil {
		return nil, fmt.Errorf("function %s: %w", name, err)
	}
	return function, nil
}
