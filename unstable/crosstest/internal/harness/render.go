package harness

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/trestle-iac/trestle/unstable/crosstest/internal/program"
)

const null = "null"

// renderWire writes a value on one line, with sets in their order on the wire and without the hidden paths.
func renderWire(wire *tfprotov6.DynamicValue, t tftypes.Type, hidden []program.Path) string {
	if wire == nil {
		return null
	}
	v, err := wire.Unmarshal(t)
	if err != nil {
		return "unreadable: " + err.Error()
	}
	return render(v, t, hidden)
}

func render(v tftypes.Value, t tftypes.Type, hidden []program.Path) string {
	if t.Is(tftypes.DynamicPseudoType) && !v.Type().Is(tftypes.DynamicPseudoType) {
		return fmt.Sprintf("%s as %s", render(v, v.Type(), hidden), strings.ReplaceAll(v.Type().String(), "tftypes.", ""))
	}
	if !v.IsKnown() {
		return "unknown"
	}
	// Restoring an ignored key may bring its map into being, so a map with a hidden key is never null.
	if v.IsNull() && (!t.Is(tftypes.Map{}) || len(hidden) == 0) {
		return null
	}
	switch t := t.(type) {
	case tftypes.List:
		return renderItems(v, func(int) tftypes.Type { return t.ElementType }, hidden)
	case tftypes.Set:
		return renderItems(v, func(int) tftypes.Type { return t.ElementType }, nil)
	case tftypes.Tuple:
		return renderItems(v, func(i int) tftypes.Type { return t.ElementTypes[i] }, hidden)
	case tftypes.Map:
		return renderMembers(v, func(string) tftypes.Type { return t.ElementType }, hidden)
	case tftypes.Object:
		return renderMembers(v, func(name string) tftypes.Type { return t.AttributeTypes[name] }, hidden)
	}
	switch {
	case t.Is(tftypes.String):
		return strconv.Quote(content[string](v))
	case t.Is(tftypes.Bool):
		return strconv.FormatBool(content[bool](v))
	}
	// Thirty digits tell the decimal 0.1 from the float64 nearest to it, as a Framework provider can.
	number := content[big.Float](v)
	return number.Text('g', 30)
}

// content returns what a known value holds, given the Go type for its Terraform type.
func content[T any](v tftypes.Value) T {
	var held T
	if err := v.As(&held); err != nil {
		panic(err)
	}
	return held
}

func renderItems(v tftypes.Value, itemType func(int) tftypes.Type, hidden []program.Path) string {
	var parts []string
	for i, item := range content[[]tftypes.Value](v) {
		if below, whole := descend(hidden, strconv.Itoa(i)); whole {
			parts = append(parts, "hidden")
		} else {
			parts = append(parts, render(item, itemType(i), below))
		}
	}
	return "[" + strings.Join(parts, " ") + "]"
}

func renderMembers(v tftypes.Value, memberType func(string) tftypes.Type, hidden []program.Path) string {
	var parts []string
	members := content[map[string]tftypes.Value](v)
	for _, key := range slices.Sorted(maps.Keys(members)) {
		if below, whole := descend(hidden, key); !whole {
			parts = append(parts, renderKey(key)+render(members[key], memberType(key), below))
		}
	}
	return "{" + strings.Join(parts, " ") + "}"
}

// descend returns the rest of each path that starts with step, and whether one ends there or above.
func descend(paths []program.Path, step string) (below []program.Path, whole bool) {
	for _, path := range paths {
		if len(path) == 0 {
			return nil, true
		}
		if path[0] == step {
			below, whole = append(below, path[1:]), whole || len(path) == 1
		}
	}
	return below, whole
}

func renderKey(key string) string {
	if hclsyntax.ValidIdentifier(key) {
		return key + "="
	}
	return strconv.Quote(key) + "="
}

// renderStored writes stored state with its keys sorted and its numbers digit for digit.
func renderStored(state *tfprotov6.RawState, hidden []program.Path) string {
	if state.JSON == nil {
		return fmt.Sprintf("flatmap %q", state.Flatmap)
	}
	decoder := json.NewDecoder(bytes.NewReader(state.JSON))
	decoder.UseNumber()
	var object map[string]any
	if err := decoder.Decode(&object); err != nil {
		return "unreadable: " + err.Error()
	}
	for _, path := range hidden {
		delete(object, path[0])
	}
	return renderSDK(object)
}
