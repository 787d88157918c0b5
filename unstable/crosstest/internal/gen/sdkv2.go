package gen

import (
	"context"
	"fmt"
	"hash/crc32"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

var sdkTypes = map[kind]schema.ValueType{
	stringKind: schema.TypeString, intKind: schema.TypeInt, floatKind: schema.TypeFloat, boolKind: schema.TypeBool,
	listKind: schema.TypeList, setKind: schema.TypeSet, mapKind: schema.TypeMap,
}

// sdkDefaults holds each kind's default, before and after an upgrade that changes it.
var sdkDefaults = map[kind][2]any{
	stringKind: {"default", ""}, intKind: {7, 0}, floatKind: {2.5, 0.1}, boolKind: {false, true},
}

func sdkResource(root *field) *schema.Resource {
	r := sdkBlock(root)
	r.UseJSONNumber = root.is(exactNumbers)
	if root.is(customizesDiff) {
		r.CustomizeDiff = KeepDiff
	}
	if root.is(readsNothing) {
		r.ReadContext = ReadNothing
	}
	if timeout := 2 * time.Hour; root.is(hasTimeouts) {
		r.Timeouts = &schema.ResourceTimeout{Create: &timeout, Read: &timeout, Update: &timeout, Delete: &timeout}
	}
	return r
}

func sdkBlock(body *field) *schema.Resource {
	r := &schema.Resource{Schema: map[string]*schema.Schema{}}
	for _, f := range body.members {
		s := sdkType(f)
		s.Required = f.is(required)
		s.Optional = !f.is(required | computedOnly)
		s.Computed = f.is(computed|computedOnly) && !s.Required
		s.ForceNew, s.Sensitive, s.WriteOnly = f.is(forceNew), f.is(sensitive), f.is(writeOnly)
		if f.is(attributeMode) {
			s.ConfigMode = schema.SchemaConfigModeAttr
		}
		if f.is(defaulted) {
			if s.Default = sdkDefaults[f.kind][0]; f.is(changesDefault) {
				s.Default = sdkDefaults[f.kind][1]
			}
		}
		if f.is(suppressCase) {
			s.DiffSuppressFunc = SuppressCase
		}
		if f.is(stateFunc) {
			s.StateFunc = LowerCase
		}
		r.Schema[f.name] = s
	}
	return r
}

func sdkType(f *field) *schema.Schema {
	s := &schema.Schema{Type: sdkTypes[f.kind]}
	if f.is(maxOne) {
		s.MaxItems = 1
	}
	if f.is(keyedHash) {
		s.Set = HashOfKey
	} else if f.is(customHash) {
		s.Set = NegativeHash
	}
	if body := f.body(); body != nil {
		s.Elem = sdkBlock(body)
	} else if f.elem != nil {
		s.Elem = sdkType(f.elem)
	}
	return s
}

// HashOfKey hashes a block by its member named key alone.
func HashOfKey(element any) int {
	members, _ := element.(map[string]any)
	return NegativeHash(members[hashKey])
}

// NegativeHash hashes the whole of a set's element to a negative number.
func NegativeHash(element any) int {
	return -1 - int(crc32.ChecksumIEEE([]byte(fmt.Sprint(withoutSets(element))))>>1)
}

func withoutSets(v any) any {
	switch v := v.(type) {
	case *schema.Set:
		return withoutSets(v.List())
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = withoutSets(item)
		}
		return items
	case map[string]any:
		members := map[string]any{}
		for name, member := range v {
			members[name] = withoutSets(member)
		}
		return members
	}
	return v
}

// SuppressCase suppresses a change of letter case.
func SuppressCase(_, before, after string, _ *schema.ResourceData) bool {
	return strings.EqualFold(before, after)
}

// LowerCase stores a string in lower case.
func LowerCase(v any) string {
	text, _ := v.(string)
	return strings.ToLower(text)
}

// KeepDiff is a CustomizeDiff that changes nothing. It is there to be watched.
func KeepDiff(context.Context, *schema.ResourceDiff, any) error { return nil }

// ReadNothing is a Read that leaves the state as it is.
func ReadNothing(context.Context, *schema.ResourceData, any) diag.Diagnostics { return nil }

// NextVersion makes r version 1 of old, with an upgrader that moves each renamed top-level field.
func NextVersion(old, r *schema.Resource) *schema.Resource {
	r.SchemaVersion = 1
	r.StateUpgraders = []schema.StateUpgrader{{
		Type: old.CoreConfigSchema().ImpliedType(),
		Upgrade: func(_ context.Context, state map[string]any, _ any) (map[string]any, error) {
			for name := range old.Schema {
				if r.Schema[name+renamedSuffix] != nil {
					state[name+renamedSuffix] = state[name]
				}
			}
			return state, nil
		},
	}}
	return r
}
