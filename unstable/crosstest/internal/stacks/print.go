package stacks

import (
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"gopkg.in/yaml.v3"
)

// yaml writes the resources of a Pulumi YAML program that registers what the harness does.
func (s step) yaml(before step) (string, error) {
	var text strings.Builder
	encoded := func(v resource.PropertyValue) (any, bool) {
		if !v.IsString() {
			return nil, false
		}
		return reference.ReplaceAllStringFunc(v.StringValue(), func(written string) string {
			match := reference.FindStringSubmatch(written)
			parent := s.find(match[1])
			return "${" + parent.address() + "." + parent.output(match[2]) + "}"
		}), true
	}
	for _, d := range s {
		inputs, err := d.inputs()
		if err != nil {
			return "", err
		}
		entry, options := map[string]any{"type": string(token(d.Type))}, map[string]any{}
		if properties := inputs.MapRepl(nil, encoded); d.external {
			entry["get"] = map[string]any{"id": d.externalID(), "state": properties}
		} else {
			entry["properties"] = properties
		}
		if d.deleteBeforeReplace {
			options["deleteBeforeReplace"] = true
		}
		if d.replaceOnChanges != nil {
			options["replaceOnChanges"] = []string{d.replaceOnChanges.path(d.Type)}
		}
		if old := d.movedFrom(before); old != nil {
			options["aliases"] = []string{string(old.urn())}
		}
		if len(options) > 0 {
			entry["options"] = options
		}
		encoder := yaml.NewEncoder(&text)
		encoder.SetIndent(2)
		if err := encoder.Encode(map[string]any{d.address(): entry}); err != nil {
			return "", err
		}
	}
	return text.String(), nil
}

// String writes each step of the stack as HCL and as Pulumi YAML.
func (s Stack) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "# Terraform's order: %t. Through the protocol: %t. Auto-naming: %t.\n", s.terraformOrder, s.viaProtocol, s.autonaming)
	for n, program := range s.steps {
		if len(program) == 0 {
			fmt.Fprintf(&text, "\n# Step %d: destroy\n", n+1)
			continue
		}
		fmt.Fprintf(&text, "\n# Step %d\n", n+1)
		for _, d := range program {
			if d.event != "" {
				fmt.Fprintf(&text, "# %s: %s\n", d.event, d.address())
			}
		}
		resources, err := program.yaml(s.before(n))
		if err != nil {
			resources = "# " + err.Error() + "\n"
		}
		fmt.Fprintf(&text, "# main.tf\n%s# The resources of Pulumi.yaml\n%s", hclwrite.Format([]byte(program.hcl(s.before(n), ""))), resources)
	}
	return text.String()
}
