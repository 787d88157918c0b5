package adopt

import (
	"fmt"
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/trestle-iac/trestle/internal/gen/program"
	"github.com/trestle-iac/trestle/internal/migrate/pulumicli"
	"github.com/trestle-iac/trestle/internal/migrate/record"
	"github.com/trestle-iac/trestle/internal/migrate/tfconfig"
	"github.com/trestle-iac/trestle/internal/migrate/tfstate"
	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
)

// originsOfOutput returns an output's origins. One that holds a whole resource names none of its attributes, so each
// key that is the name of an attribute which only the provider sets is taken for one.
func (c *converter) originsOfOutput(name string, v cty.Value) *tfconfig.Origins {
	keys := map[string]bool{}
	for path := range cty.DeepValues(v) {
		if len(path) > 0 {
			if step, isKey := path[len(path)-1].(cty.GetAttrStep); isKey {
				keys[step.Name] = true
			}
		}
	}
	origins := *c.Config.Output(name)
	origins.Names = maps.Clone(origins.Names)
	for address := range origins.Blocks {
		if b := c.blocks[address]; b != nil {
			for _, member := range b.instances[0].adoption.Resource.Root.Members {
				if keys[member.TerraformName] && (!member.IsConfigurable() || member.TerraformName == "id") {
					origins.Names[member.TerraformName] = true
				}
			}
		}
	}
	return &origins
}

// declareOutputs exports the root module's outputs from the stack, under the same names.
func (c *converter) declareOutputs() error {
	stored := resource.PropertyMap{}
	for _, name := range slices.Sorted(maps.Keys(c.State.Outputs)) {
		output := c.State.Outputs[name]
		t, err := ctyjson.UnmarshalType(output.Type)
		if err != nil {
			return fmt.Errorf("the type of the output %s cannot be read: %w", name, err)
		}
		v, err := ctyjson.Unmarshal(output.Value, t)
		if err != nil {
			return fmt.Errorf("the output %s does not have its recorded type: %w", name, err)
		}
		e := expresser{converter: c, subject: "output." + name, isOutput: true, finder: c.newFinder(tfstate.Address{}, nil, c.originsOfOutput(name, v))}
		code, value := e.express(name+"-value", nil, marshal.Untyped(v), output.Sensitive)
		// In YAML, an output with a secret in it is secret as a whole.
		if c.Language == program.YAML && value.ContainsSecrets() {
			value = resource.MakeSecret(marshal.Plain(value))
		}
		stored[resource.PropertyKey(name)] = value
		c.builder.AddOutput(name, "", code)
		c.Record.Outputs[name] = record.Output{Type: output.Type, Sensitive: output.Sensitive, Secret: value.ContainsSecrets()}
	}
	c.Resources[0].Outputs = pulumicli.Serialize(stored)
	return nil
}
