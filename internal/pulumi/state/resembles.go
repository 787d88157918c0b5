package state

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/shape"
)

// resembles reports whether an output could have been made from the raw state that a "replace" node holds.
// If not, the output has been edited since. It is a guess, made only for state that has no digests: that of Pulumi's
// own bridge, and of the first release.
func resembles(output, raw resource.PropertyValue) bool {
	output, raw = marshal.Bare(output), marshal.Bare(raw)
	members, elems := marshal.Object(raw), marshal.Array(raw)
	switch {
	case output.IsNull():
		return true
	case isDynamic(members):
		// An ordinary object may have the same two members.
		plain := marshal.Plain(output)
		return plain.DeepEquals(marshal.Plain(members["value"])) || plain.DeepEquals(marshal.Plain(raw))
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

// isDynamic reports whether raw state is a dynamic value, which Terraform writes beside its type.
func isDynamic(raw resource.PropertyMap) bool {
	_, hasValue := raw["value"]
	if len(raw) > 2 || len(raw) == 2 && !hasValue || !raw.HasValue("type") {
		return false
	}
	text, _ := json.Marshal(literal(raw["type"])) // a literal is always JSON
	_, err := ctyjson.UnmarshalType(text)
	return err == nil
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
	for key, member := range output {
		counterpart, found := raw[key]
		if !found {
			counterpart, found = raw[resource.PropertyKey(shape.SnakeCase(string(key)))]
		}
		if found && !resembles(member, counterpart) {
			return false
		}
	}
	return len(output) <= len(raw)
}
