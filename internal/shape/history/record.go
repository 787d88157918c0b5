package history

import (
	"fmt"
	"maps"

	"github.com/trestle-iac/trestle/internal/shape/legacy"
	"github.com/trestle-iac/trestle/internal/shape/metadata"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// Record returns the new contents of a package's metadata file, or nil if the author has called neither
// ApplyAutoAliases nor TraverseProperties. It builds every schema, so only tfgen calls it.
func Record(provider *info.Provider) ([]byte, error) {
	contents, err := recordRelease(provider)
	if err != nil || provider.MetadataInfo == nil {
		return nil, err
	}
	return metadata.WithTraversals(provider.MetadataInfo, contents)
}

// recordRelease adds this release to the package's history, if it keeps one.
func recordRelease(provider *info.Provider) ([]byte, error) {
	history := opened(provider)
	if history == nil {
		return nil, nil
	}
	categories := []tfshim.Category{tfshim.Resources, tfshim.DataSources, tfshim.EphemeralResources, tfshim.ListResources}
	if len(provider.Actions) > 0 {
		categories = append(categories, tfshim.Actions)
	}
	for _, category := range categories {
		names, err := provider.P.Names(category)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			overrides, published := overridesOf(provider, category, name)
			if !published || legacy.RealName(provider.P, category, name) != name {
				continue
			}
			schema, err := provider.P.Schema(category, name)
			if err != nil {
				return nil, err
			}
			if err := recordRoot(history, metadata.SectionOf(category), name, schema.Root, overrides); err != nil {
				return nil, err
			}
		}
	}
	config, err := provider.P.ConfigSchema()
	if err != nil {
		return nil, err
	}
	if err := recordRoot(history, metadata.Config, configRecord, config.Root, provider.Config); err != nil {
		return nil, err
	}
	return history.Marshal()
}

func overridesOf(provider *info.Provider, category tfshim.Category, name string) (_ map[string]*info.Schema, published bool) {
	switch resource := provider.Resources[name]; {
	case category == tfshim.ListResources:
		return nil, resource != nil && resource.Tok != ""
	case category == tfshim.Resources && resource != nil:
		return resource.Fields, resource.Tok != ""
	case category == tfshim.DataSources && provider.DataSources[name] != nil:
		return provider.DataSources[name].Fields, provider.DataSources[name].Tok != ""
	case category == tfshim.EphemeralResources && provider.EphemeralResources[name] != nil:
		return provider.EphemeralResources[name].Fields, provider.EphemeralResources[name].Tok != ""
	case category == tfshim.Actions && provider.Actions[name] != nil:
		return provider.Actions[name].Fields, provider.Actions[name].Tok != ""
	}
	return nil, false
}

func recordRoot(
	history *metadata.History, section metadata.Section, name string, root *tfshim.Field, overrides map[string]*info.Schema,
) error {
	recorded, err := history.Fields(section, name)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return history.SetFields(section, name, recordMembers(root, recorded, &info.Schema{Fields: overrides}))
}

// recordMembers keeps the records of members that are gone, in case they come back.
func recordMembers(object *tfshim.Field, recorded map[string]*metadata.Field, override *info.Schema) map[string]*metadata.Field {
	members := map[string]*metadata.Field{}
	maps.Copy(members, recorded)
	for name, field := range object.Fields {
		own := memberOverride(override, name)
		if field.Kind == tfshim.Object && (recorded[name] == nil || recorded[name].Fields == nil) {
			// The file keeps a single object's members where it keeps those of a collection's elements.
			field, own = &tfshim.Field{Kind: tfshim.Map, Elem: field}, &info.Schema{Elem: own}
		}
		if member := record(field, recorded[name], own); member != nil {
			members[name] = member
		}
	}
	return members
}

// record returns nil for a field that has never had a list or set in it. A retyped field keeps its earlier record too.
func record(field *tfshim.Field, recorded *metadata.Field, override *info.Schema) *metadata.Field {
	var result metadata.Field
	if recorded != nil {
		result = *recorded
	}
	if override == nil {
		override = &info.Schema{}
	}
	switch {
	case !field.IsSequence():
	case override.MaxItemsOne != nil:
		result.MaxItemsOne = override.MaxItemsOne
	case result.MaxItemsOne == nil:
		result.MaxItemsOne = new(field.MaxItems == 1)
	}
	if field.Elem != nil {
		result.Elem = record(field.Elem, result.Elem, override.Elem)
	}
	if field.Kind == tfshim.Object {
		result.Fields = recordMembers(field, recordedMembers(recorded), override)
	}
	if result.MaxItemsOne == nil && result.Elem == nil && len(result.Fields) == 0 {
		return nil
	}
	return &result
}
