package state

import (
	"slices"
	"strconv"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/shape"
)

// resembles reports whether an output could have been made from the raw state that a "replace" node holds.
// If not, the output has been edited since.
func resembles(output, raw resource.PropertyValue) bool {
	output, raw = marshal.Bare(output), marshal.Bare(raw)
	members, elems := marshal.Object(raw), marshal.Array(raw)
	_, isDynamic := members["type"]
	switch {
	case output.IsNull() || isDynamic && len(members) <= 2 && marshal.Plain(output).DeepEquals(marshal.Plain(members["value"])):
		return true
	// Without a schema there is no telling which levels of an array of arrays were flattened.
	case len(elems) > 0 && elems[0].IsArray():
		return true
	case raw.IsArray() && output.IsArray():
		return slices.EqualFunc(output.ArrayValue(), elems, resembles)
	case raw.IsArray():
		return len(elems) > 0 && resemblesItems(output, elems)
	case raw.IsObject():
		return output.IsObject() && resemblesObject(output.ObjectValue(), members)
	}
	return output.DeepEquals(raw) || spells(raw, output) || spells(output, raw)
}

// spells reports whether a string is a spelling of a bool or a number, as a Type override may make one of the other.
func spells(text, v resource.PropertyValue) bool {
	if !text.IsString() {
		return false
	}
	if truth, err := strconv.ParseBool(text.StringValue()); err == nil && v.IsBool() {
		return truth == v.BoolValue()
	}
	number, err := strconv.ParseFloat(text.StringValue(), 64)
	return err == nil && v.IsNumber() && number == v.NumberValue()
}

// resemblesItems compares an output that is not an array with the items of a tuple, or with a flattened list.
func resemblesItems(output resource.PropertyValue, items []resource.PropertyValue) bool {
	members := marshal.Object(output)
	for key := range members {
		if _, err := strconv.Atoi(strings.TrimPrefix(string(key), "t")); err != nil || key[0] != 't' {
			members = nil
		}
	}
	if members == nil {
		return resembles(output, items[0])
	}
	for i, item := range items {
		if !resembles(members[resource.PropertyKey("t"+strconv.Itoa(i))], item) {
			return false
		}
	}
	return true
}

// resemblesObject compares the members whose names can be told without a schema.
func resemblesObject(output, raw resource.PropertyMap) bool {
	shared := 0
	for key, member := range output {
		counterpart, found := raw[key]
		if !found {
			counterpart, found = raw[resource.PropertyKey(shape.SnakeCase(string(key)))]
		}
		if found && !resembles(member, counterpart) {
			return false
		}
		if found {
			shared++
		}
	}
	_, isDynamic := raw["type"]
	return len(output) <= len(raw) && (shared > 0 || !isDynamic || len(raw) != 2)
}
