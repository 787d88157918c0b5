package export

import (
	"encoding/json"
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/trestle-iac/trestle/internal/migrate/pulumicli"
	"github.com/trestle-iac/trestle/internal/migrate/tfstate"
	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
)

// readOutputs makes the stack's outputs the root module's. An adopted one keeps its type for as long as it fits.
func (e *exporter) readOutputs(stack apitype.ResourceV3) error {
	outputs, err := pulumicli.Deserialize(stack.Outputs)
	if err != nil {
		return err
	}
	taken := names{}
	for name := range e.Record.Outputs {
		taken["output."+name] = 1
		if _, isKept := outputs[resource.PropertyKey(name)]; !isKept {
			e.Deleted = append(e.Deleted, "output."+name)
		}
	}
	for _, address := range e.Record.Unused {
		taken[address] = 1
	}
	for _, key := range outputs.StableKeys() {
		if marshal.Bare(outputs[key]).IsNull() {
			continue
		}
		name := string(key)
		recorded, isAdopted := e.Record.Outputs[name]
		output := tfstate.Output{Type: recorded.Type, Sensitive: recorded.Sensitive}
		if !isAdopted {
			name, output.Sensitive = taken.free("output.", name), outputs[key].ContainsSecrets()
			e.newOutputs = append(e.newOutputs, name)
		} else if outputs[key].ContainsSecrets() && !recorded.Secret && !recorded.Sensitive {
			output.Sensitive, e.Changed = true, append(e.Changed, "output."+name+", which is now sensitive")
		}
		if err := fill(&output, outputs[key]); err != nil {
			return fmt.Errorf("the output %s: %w", key, err)
		}
		e.State.Outputs[name] = output
	}
	return nil
}

func fill(output *tfstate.Output, v resource.PropertyValue) (err error) {
	if output.Value, err = json.Marshal(marshal.Plain(v).Mappable()); err != nil {
		return err
	}
	if _, err := valueOf(*output); err == nil {
		return nil
	}
	t, err := ctyjson.ImpliedType(output.Value)
	if err == nil {
		output.Type, err = ctyjson.MarshalType(t)
	}
	return err
}

func valueOf(output tfstate.Output) (cty.Value, error) {
	t, err := ctyjson.UnmarshalType(output.Type)
	if err != nil {
		return cty.NilVal, err
	}
	return ctyjson.Unmarshal(output.Value, t)
}
