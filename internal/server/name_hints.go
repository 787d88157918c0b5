package server

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/trestle-iac/trestle/internal/pulumi/inputs"
	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/shape"
)

// nameHint says that a name was generated, and how to set it.
func nameHint(name *shape.Shape, checked resource.PropertyMap) string {
	value := ""
	if v := checked[name.Name]; v.IsString() {
		value = fmt.Sprintf(" %q", v.StringValue())
	}
	return fmt.Sprintf("the %s%s was generated, because the program sets none; set the property %q to choose it", name.Name, value, name.Name)
}

// concerns reports whether a problem is with a generated name: it has the name's path, or quotes the name.
func concerns(problem shape.Problem, name *shape.Shape, checked resource.PropertyMap) bool {
	text := marshal.Bare(checked[name.Name])
	return len(problem.Path) > 0 && problem.Path[0] == string(name.Name) ||
		len(problem.Path) == 0 && text.IsString() && strings.Contains(problem.Cause, text.StringValue())
}

// withNameHints adds a hint to each of Check's problems that concerns a generated name.
func (o *operation) withNameHints(err error, checked resource.PropertyMap) error {
	var problems shape.Problems
	if !errors.As(err, &problems) {
		return err
	}
	for _, name := range inputs.GeneratedNames(o.resource.Root, checked) {
		for i, problem := range problems {
			if concerns(problem, name, checked) {
				problems[i].Cause += " (" + nameHint(name, checked) + ")"
			}
		}
	}
	return problems
}

// explainNames adds a hint to a failed plan or apply that may be due to a generated name. A cloud that refuses a new
// name need not quote it, so any failed create gets one unless it is blamed on other properties.
func (o *operation) explainNames(request resourceRequest, err error) error {
	var checked resource.PropertyMap
	creating := false
	switch request := request.(type) {
	case *pulumirpc.CreateRequest:
		checked, creating = o.inputs(request.GetProperties()), true
	case *pulumirpc.DiffRequest:
		checked = o.inputs(request.GetNews())
	case *pulumirpc.UpdateRequest:
		checked = o.inputs(request.GetNews())
	}
	var problems shape.Problems
	errors.As(err, &problems)
	for _, name := range inputs.GeneratedNames(o.resource.Root, checked) {
		if slices.ContainsFunc(problems, func(p shape.Problem) bool { return concerns(p, name, checked) || creating && len(p.Path) == 0 }) {
			err = fmt.Errorf("%w\nnote: %s", err, nameHint(name, checked))
		}
	}
	return err
}
