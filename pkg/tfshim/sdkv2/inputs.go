package sdkv2

import (
	"math/big"
	"strconv"

	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// Unknown stands for an unknown value in Terraform inputs and in a flatmap. The SDK chose it, but does not export it.
const Unknown = "74D93920-ED26-11E3-AC10-0800200C9A66"

// role says whose rules a value follows. In config, the SDK drops a block with no elements and reads a whole float as
// an int. In state, it loses a set's element in which nothing is set. Each changes the hash of an enclosing element.
type role uint8

const (
	asConfig role = iota
	asState
)

// toInputs gives a value as the plain Go data that the SDK's readers take. Null members are left out.
func toInputs(field *tfshim.Field, v cty.Value, as role) any {
	v, _ = v.Unmark()
	switch {
	case !v.IsKnown():
		return Unknown
	case v.IsNull():
		return nil
	case v.Type() == cty.String:
		return v.AsString()
	case v.Type() == cty.Bool:
		return v.True()
	case v.Type() == cty.Number:
		return toNumber(v.AsBigFloat(), field.Integer || as == asConfig)
	case field.IsSequence():
		elements := []any{}
		for _, element := range v.Elements() {
			input := toInputs(field.Elem, element, as)
			if as == asConfig || field.Kind == tfshim.List || hasKeys(field.Elem, input) {
				elements = append(elements, input)
			}
		}
		return elements
	}
	members := map[string]any{}
	for key, value := range v.Elements() {
		memberField := field.Elem
		if field.Kind == tfshim.Object {
			memberField = field.Fields[key.AsString()]
		}
		member := toInputs(memberField, value, as)
		elements, isSequence := member.([]any)
		isEmptyBlock := isSequence && len(elements) == 0 && memberField.Form == tfshim.Block
		if member != nil && (!isEmptyBlock || as == asState) {
			members[key.AsString()] = member
		}
	}
	return members
}

// hasKeys reports whether an input leaves any trace in a flatmap.
func hasKeys(field *tfshim.Field, input any) bool {
	members, isMap := input.(map[string]any)
	return input != nil && (field.Kind != tfshim.Object || !isMap || len(members) > 0)
}

func toNumber(number *big.Float, preferInt bool) any {
	if whole, accuracy := number.Int64(); preferInt && accuracy == big.Exact {
		return int(whole)
	}
	nearest, _ := number.Float64()
	return nearest
}

// newConfig wraps Terraform inputs. The SDK's NewResourceConfigRaw would turn the whole floats of state into ints.
func newConfig(inputs map[string]any) *terraform.ResourceConfig {
	return &terraform.ResourceConfig{Raw: inputs, Config: inputs, ComputedKeys: unknownKeys(nil, "", inputs)}
}

// unknownKeys appends the flat keys of the unknown values in an input.
func unknownKeys(keys []string, key string, input any) []string {
	switch input := input.(type) {
	case string:
		if input == Unknown {
			keys = append(keys, key)
		}
	case []any:
		for i, element := range input {
			keys = unknownKeys(keys, join(key, strconv.Itoa(i)), element)
		}
	case map[string]any:
		for name, member := range input {
			keys = unknownKeys(keys, join(key, name), member)
		}
	}
	return keys
}

func hasUnknown(input any) bool { return len(unknownKeys(nil, "", input)) > 0 }

// join extends a flat key.
func join(key, step string) string {
	if key == "" {
		return step
	}
	return key + "." + step
}
