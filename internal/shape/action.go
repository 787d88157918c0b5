package shape

import (
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/trestle-iac/trestle/internal/shape/history"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// The properties that Trestle adds to the resource of every action. They are not in its shape.
const (
	// ActionTriggers is an input of any type. A change to it runs the action again.
	ActionTriggers resource.PropertyKey = "triggers"
	// ActionRunID is an output that is new after each run.
	ActionRunID resource.PropertyKey = "runId"
)

// CompileAction compiles an action that provider.Actions names. A field whose name is taken gets "action" before it.
func CompileAction(provider *info.Provider, name string) (*Entity, error) {
	schema, err := provider.P.Schema(tfshim.Actions, name)
	if err != nil {
		return nil, err
	}
	pinned, err := history.Pin(provider, tfshim.Actions, name, schema.Root, provider.Actions[name].Fields)
	if err != nil {
		return nil, err
	}
	entity, err := compileEntity(name, schema, pinned)
	if err != nil {
		return nil, err
	}
	overrides := map[string]*info.Schema{}
	maps.Copy(overrides, pinned)
	for _, member := range entity.Root.Members {
		if slices.Contains([]resource.PropertyKey{"id", "urn", ActionTriggers, ActionRunID}, member.Name) {
			copyOverride(overrides, member.TerraformName).Name = CamelCase("action_" + string(member.Name))
		}
	}
	return compileEntity(name, schema, overrides)
}
