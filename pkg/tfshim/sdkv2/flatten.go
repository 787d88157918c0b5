package sdkv2

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// flatmap is the SDK's flat form of a value.
//
// Each writer takes a value twice. As a field reader returns it, it has defaults and zero values, and so the SDK's
// hashes. As it was given, it shows what is unknown, which a reader hides inside a collection.
type flatmap map[string]string

// flatten writes every field that a reader finds.
func flatten(reader *schema.ConfigFieldReader) (map[string]string, error) {
	flat := flatmap{}
	if id, ok := reader.Config.Config["id"].(string); ok {
		flat["id"] = id
	}
	for _, name := range slices.Sorted(maps.Keys(reader.Schema)) {
		if err := flat.writeField(reader, name); err != nil {
			// The text of a NumError quotes the value, which may be secret.
			if number, ok := errors.AsType[*strconv.NumError](err); ok {
				err = fmt.Errorf("a value does not fit its type: %w", number.Err)
			}
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return flat, nil
}

func (f flatmap) writeField(reader *schema.ConfigFieldReader, name string) (err error) {
	defer recoverTo(&err)
	s := reader.Schema[name]
	read, err := reader.ReadField([]string{name})
	if err != nil || (!read.Exists && !isBlock(s)) {
		return err
	}
	return f.write(name, s, read.Value, reader.Config.Config[name])
}

func (f flatmap) write(key string, s *schema.Schema, read, given any) error {
	elements, _ := given.([]any)
	switch {
	case s.Type == schema.TypeMap && hasUnknown(given):
		f[key+".%"] = Unknown
	case s.Type == schema.TypeMap:
		entries, _ := read.(map[string]any)
		f.writeMap(key, elementSchema(s), entries)
	case s.Type != schema.TypeList && s.Type != schema.TypeSet:
		if given == Unknown {
			read = Unknown
		}
		f[key] = format(read)
	case given == Unknown || slices.Contains(elements, any(Unknown)):
		f[key+".#"] = Unknown
	case s.Type == schema.TypeSet:
		return f.writeSet(key, s, elements)
	default:
		f[key+".#"] = strconv.Itoa(len(elements))
		for i, element := range elements {
			if err := f.writeElement(join(key, strconv.Itoa(i)), s, read.([]any)[i], element); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f flatmap) writeMap(key string, element *schema.Schema, entries map[string]any) {
	f[key+".%"] = strconv.Itoa(len(entries))
	for name, entry := range entries {
		// A reader leaves the entries of a map as they were given.
		if whole, isInt := entry.(int); isInt && element != nil && element.Type == schema.TypeFloat {
			entry = float64(whole)
		}
		f.writeUntyped(join(key, name), entry, anyMap)
	}
}

// writeSet puts each element under its hash, and keeps the first of those that share one. The hash of an element
// with an unknown member is only a guess, so it is marked with a tilde and made distinct.
func (f flatmap) writeSet(key string, set *schema.Schema, elements []any) error {
	taken := map[string]bool{}
	_, holdsObjects := set.Elem.(*schema.Resource)
	for _, element := range elements {
		read, hash, err := readElement(set, element)
		if err != nil {
			return err
		}
		code := strconv.Itoa(hash)
		if holdsObjects && hasUnknown(element) {
			guess := "~" + code
			code = guess
			for n := 1; taken[code]; n++ {
				code = guess + strconv.Itoa(n)
			}
		}
		if taken[code] {
			continue
		}
		taken[code] = true
		if err := f.writeElement(join(key, code), set, read, element); err != nil {
			return err
		}
	}
	f[key+".#"] = strconv.Itoa(len(taken))
	return nil
}

func (f flatmap) writeElement(key string, collection *schema.Schema, read, given any) error {
	object, isObject := collection.Elem.(*schema.Resource)
	if !isObject {
		return f.write(key, elementSchema(collection), read, given)
	}
	// A reader returns nil for a block in which nothing is set. It has no keys.
	readMembers, _ := read.(map[string]any)
	givenMembers, _ := given.(map[string]any)
	schemas := object.SchemaMap()
	for name, member := range readMembers {
		if err := f.write(join(key, name), schemas[name], member, givenMembers[name]); err != nil {
			return err
		}
	}
	return nil
}

// format writes a primitive as the SDK does.
func format(primitive any) string {
	switch primitive := primitive.(type) {
	case nil:
		return ""
	case float64:
		return strconv.FormatFloat(primitive, 'G', -1, 64)
	default:
		return fmt.Sprint(primitive)
	}
}

// readElement returns a set's element as a field reader does, and its hash, negated if negative.
func readElement(set *schema.Schema, element any) (read any, hash int, err error) {
	defer recoverTo(&err)
	reader := schema.ConfigFieldReader{
		Config: newConfig(map[string]any{"set": []any{element}}),
		Schema: map[string]*schema.Schema{"set": {Type: schema.TypeList, Elem: set.Elem}},
	}
	list, err := reader.ReadField([]string{"set"})
	if err != nil {
		return nil, 0, err
	}
	read = list.Value.([]any)[0]
	hash = set.ZeroValue().(*schema.Set).F(read)
	return read, max(hash, -hash), nil
}

// hashElement is [tfshim.Field.Hash] for a set: its own function, or else the SDK's default.
func hashElement(set *schema.Schema, field *tfshim.Field, element cty.Value) (int, bool) {
	if !element.IsKnown() || element.IsNull() {
		return 0, false
	}
	_, hash, err := readElement(set, toInputs(field, element, asState))
	return hash, err == nil
}
