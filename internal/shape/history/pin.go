// Package history keeps lists flattened, or not, as a package has published them, and records what it publishes.
// It edits an author's overrides before a shape is compiled from them.
package history

import (
	"fmt"
	"maps"

	"github.com/trestle-iac/trestle/internal/shape/legacy"
	"github.com/trestle-iac/trestle/internal/shape/metadata"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

const configRecord = "provider"

// Pin adds a MaxItemsOne to a member's overrides wherever its schema has moved away from what was published. The
// author's own MaxItemsOne wins, and recorded fields that are gone are passed over. The argument is not changed.
func Pin(
	provider *info.Provider, category tfshim.Category, name string, root *tfshim.Field, overrides map[string]*info.Schema,
) (map[string]*info.Schema, error) {
	return pinRoot(provider, metadata.SectionOf(category), legacy.RealName(provider.P, category, name), root, overrides)
}

// PinConfig is Pin for the provider's configuration.
func PinConfig(provider *info.Provider, root *tfshim.Field, overrides map[string]*info.Schema) (map[string]*info.Schema, error) {
	return pinRoot(provider, metadata.Config, configRecord, root, overrides)
}

// IsKept reports whether the author has called ApplyAutoAliases.
func IsKept(provider *info.Provider) bool { return opened(provider) != nil }

// Since is lower for a member that was published earlier, and zero for all in a package that keeps no history.
func Since(provider *info.Provider, category tfshim.Category, name string) int {
	if history := opened(provider); history != nil {
		if record := history.Find(metadata.SectionOf(category), legacy.RealName(provider.P, category, name)); record != nil {
			return record.Since
		}
	}
	return 0
}

func opened(provider *info.Provider) *metadata.History {
	if provider.MetadataInfo == nil {
		return nil
	}
	return metadata.Opened(provider.MetadataInfo)
}

func pinRoot(
	provider *info.Provider, section metadata.Section, name string, root *tfshim.Field, overrides map[string]*info.Schema,
) (map[string]*info.Schema, error) {
	history := opened(provider)
	if history == nil {
		return overrides, nil
	}
	recorded, err := history.Fields(section, name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return pin(root, &metadata.Field{Fields: recorded}, &info.Schema{Fields: overrides}).Fields, nil
}

// pin returns the override itself, which may be nil, if it needs no change.
func pin(field *tfshim.Field, recorded *metadata.Field, override *info.Schema) *info.Schema {
	if field == nil || recorded == nil {
		return override
	}
	var pinned info.Schema
	if override != nil {
		pinned = *override
	}
	result := override
	if was := recorded.MaxItemsOne; was != nil && field.IsSequence() && pinned.MaxItemsOne == nil && *was != (field.MaxItems == 1) {
		pinned.MaxItemsOne, result = was, &pinned
	}
	if elem := pin(field.Elem, recorded.Elem, pinned.Elem); elem != pinned.Elem {
		pinned.Elem, result = elem, &pinned
	}
	changed := map[string]*info.Schema{}
	for name, member := range recordedMembers(recorded) {
		before := memberOverride(override, name)
		if after := pin(field.Fields[name], member, before); after != before {
			changed[name] = after
		}
	}
	if len(changed) > 0 {
		fields := map[string]*info.Schema{}
		maps.Copy(fields, pinned.Fields)
		maps.Copy(fields, changed)
		pinned.Fields, result = fields, &pinned
	}
	return result
}

// recordedMembers returns the records of an object's members, which a single object keeps under Elem.
func recordedMembers(recorded *metadata.Field) map[string]*metadata.Field {
	for ; recorded != nil; recorded = recorded.Elem {
		if recorded.Fields != nil {
			return recorded.Fields
		}
	}
	return nil
}

// memberOverride returns the override of an object's member, from Fields or else from Elem.Fields.
func memberOverride(object *info.Schema, name string) *info.Schema {
	switch {
	case object == nil:
		return nil
	case object.Fields[name] == nil && object.Elem != nil:
		return object.Elem.Fields[name]
	}
	return object.Fields[name]
}
