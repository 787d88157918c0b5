package shape

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agext/levenshtein"

	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// memberOverrides returns the overrides of an object's members. A single block takes them under Elem.Fields, as a
// collection of blocks does, or directly under Fields.
func memberOverrides(override *info.Schema) map[string]*info.Schema {
	if override.Elem == nil {
		return override.Fields
	}
	merged := map[string]*info.Schema{}
	maps.Copy(merged, override.Elem.Fields)
	maps.Copy(merged, override.Fields)
	return merged
}

// checkOverride rejects an override that could have no effect on its field.
func checkOverride(field *tfshim.Field, override *info.Schema) error {
	switch {
	case override == noOverride:
		return nil
	case override.MaxItemsOne != nil && *override.MaxItemsOne && !field.IsSequence():
		return errors.New("MaxItemsOne is set, but the field is not a list or set")
	case override.Asset != nil && field.Kind != tfshim.String:
		return errors.New("an Asset is set, but the field is not a string")
	case override.Elem != nil && field.Elem == nil && field.Kind != tfshim.Object:
		return errors.New("an Elem is set, but the field has no elements")
	case override.Elem != nil && isFieldOnly(override.Elem, field.Kind == tfshim.Object):
		return errors.New("its Elem sets what only the field itself can have, such as a Name or a Default; move that out of Elem")
	case len(override.Fields) > 0 && field.Kind != tfshim.Object:
		return errors.New("it has Fields, but is not an object; the fields of a block go under Elem.Fields")
	case override.Omit && field.Required && override.Default == nil && !field.HasDefault:
		return errors.New("the field is required, so it cannot be omitted without a Default")
	case field.Kind != tfshim.Object:
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(memberOverrides(override))) {
		if field.Fields[name] == nil {
			return fmt.Errorf("the override %q names no field%s", name, Suggest(name, slices.Sorted(maps.Keys(field.Fields))))
		}
	}
	return nil
}

// isFieldOnly reports whether an Elem sets something that is not read there. A single block has no elements, so its
// Elem gives only its fields and its type.
func isFieldOnly(elem *info.Schema, single bool) bool {
	return elem.Name != "" || elem.CSharpName != "" || elem.DeprecationMessage != "" || elem.Omit ||
		elem.Default != nil || elem.MarkAsOptional != nil || elem.MarkAsComputedOnly != nil || elem.ForcesProviderReplace != nil ||
		single && (elem.Secret != nil || elem.ForceNew != nil || elem.Transform != nil || elem.Asset != nil || elem.Elem != nil)
}

// Suggest returns a clause that proposes the candidate closest to a mistyped name, or "" if none is close.
func Suggest(name string, candidates []string) string {
	const longestName = 200
	if len(name) > longestName {
		return ""
	}
	fold := func(s string) string { return strings.ToLower(strings.ReplaceAll(s, "_", "")) }
	best, bestDistance := "", min(len(name)/4+2, 4)
	for _, candidate := range candidates {
		if distance := levenshtein.Distance(fold(name), fold(candidate), nil); distance < bestDistance {
			best, bestDistance = candidate, distance
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", best)
}
