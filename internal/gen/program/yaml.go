package program

import (
	"strings"

	"github.com/pulumi/pulumi/pkg/v3/codegen/hcl2/model"
	"github.com/pulumi/pulumi/pkg/v3/codegen/pcl"
)

// prepareYAML deals with what Pulumi's YAML generator would get wrong without a word: it ignores a resource's range,
// drops the secret around a whole input, and leaves dollar signs as they are.
func (*Writer) prepareYAML(bound *pcl.Program, _ string) (finish func(string) (string, error), err error) {
	visit(bound, func(expression model.Expression) { editText(expression, escapeDollars) })
	for _, node := range bound.Nodes {
		resource, ok := node.(*pcl.Resource)
		if !ok {
			continue
		}
		if resource.Options != nil && resource.Options.Range != nil {
			return nil, &Refusal{Reason: "YAML has no loops", Detail: resource.LogicalName()}
		}
		for _, input := range resource.Inputs {
			if call, ok := input.Value.(*model.FunctionCallExpression); ok && call.Name == "secret" {
				input.Value = &model.FunctionCallExpression{Name: call.Name, Signature: call.Signature, Args: []model.Expression{call}}
			}
		}
	}
	return func(text string) (string, error) { return text, nil }, nil
}

// escapeDollars doubles each dollar sign that is or may be followed by another, since YAML programs read "$$" as "$".
// The generator itself escapes "${".
func escapeDollars(text string) string {
	var out strings.Builder
	for i := range len(text) {
		if text[i] == '$' && (i+1 == len(text) || text[i+1] == '$') {
			out.WriteByte('$')
		}
		out.WriteByte(text[i])
	}
	return out.String()
}
