package program

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	yamlgen "github.com/pulumi/pulumi-yaml/pkg/pulumiyaml/codegen"
	"github.com/pulumi/pulumi/pkg/v3/codegen/hcl2/model"
	"github.com/pulumi/pulumi/pkg/v3/codegen/pcl"
	"gopkg.in/yaml.v3"
)

// generateYAML drops the generator's warning that it has put a map's key in quotes, which is the right thing to do.
func generateYAML(bound *pcl.Program) (map[string][]byte, hcl.Diagnostics, error) {
	files, diagnostics, err := yamlgen.GenerateProgram(bound)
	return files, slices.DeleteFunc(diagnostics, func(d *hcl.Diagnostic) bool { return d.Summary == "Invalid property name access" }), err
}

// prepareYAML deals with what Pulumi's YAML generator would get wrong without a word: it ignores a resource's range,
// drops the secret around a whole input, leaves dollar signs as they are, and leaves out quotes that a text needs.
func (*Writer) prepareYAML(bound *pcl.Program, source string) (finish func(string) (string, error), err error) {
	// A control character puts its text in double quotes, and its escape is then taken out again.
	control, upper := rune(0x86), strings.ToUpper(source)
	for strings.Contains(upper, fmt.Sprintf("X%X", control)) || strings.Contains(upper, fmt.Sprintf("U%04X", control)) {
		if control++; control > 0x9f {
			return nil, &Refusal{Reason: "its texts have every control character"}
		}
	}
	visit(bound, func(expression model.Expression) {
		if object, ok := expression.(*model.ObjectConsExpression); ok && slices.ContainsFunc(object.Items, hasCallAsKey) {
			err = &Refusal{Reason: "YAML would take a map's key for a call"}
		}
		editText(expression, func(text string) string {
			if needsQuotes(text) {
				text = string(control) + text
			}
			return escapeDollars(text)
		})
	})
	for _, resource := range resourcesOf(bound) {
		if rangeOf(resource) != nil {
			return nil, &Refusal{Reason: "YAML has no loops", Detail: resource.LogicalName()}
		}
		for _, input := range resource.Inputs {
			if call, ok := input.Value.(*model.FunctionCallExpression); ok && call.Name == "secret" {
				input.Value = &model.FunctionCallExpression{Name: call.Name, Signature: call.Signature, Args: []model.Expression{call}}
			}
		}
	}
	return func(text string) (string, error) {
		return strings.ReplaceAll(text, fmt.Sprintf(`\x%X`, control), ""), nil
	}, err
}

func hasCallAsKey(item model.ObjectConsItem) bool { return isCall(pcl.LiteralValueString(item.Key)) }

func isCall(key string) bool { return strings.HasPrefix(strings.ToLower(key), "fn::") }

// needsQuotes reports whether the generator would write a text so that it is read as another value, such as null, or
// as a block whose white space at either end is easily lost.
func needsQuotes(text string) bool {
	if strings.ContainsAny(text, "\u0085\u2028\u2029") || strings.HasSuffix(text, "\n\n") {
		return true
	}
	if strings.Contains(text, "\n") {
		return strings.TrimLeft(text, " \t\n") != text
	}
	if _, err := strconv.ParseFloat(text, 32); err == nil || text == "" || text == "true" || text == "false" {
		return false
	}
	tag := (&yaml.Node{Kind: yaml.ScalarNode, Value: text}).ShortTag()
	return tag != "!!str" && tag != "!!timestamp" || text == "<<"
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
