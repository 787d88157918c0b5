package protoschema

import (
	"maps"

	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// AsConfig returns the schema of a provider's configuration, in which the provider may fill in a required setting.
//
// SDKv2 calls a required setting optional while its DefaultFunc finds a value, as in an environment variable. A schema
// outlives the environment that it was read in, in the cache and in SDKs. So whether such a setting is missing is left
// to the provider's validation. The protocol does not say which settings these are, but they are all primitive.
func AsConfig(schema *tfshim.Schema) *tfshim.Schema {
	config := *schema
	config.Root = withPossibleDefaults(schema.Root)
	return &config
}

// withPossibleDefaults returns a copy, since a Field may be shared.
func withPossibleDefaults(field *tfshim.Field) *tfshim.Field {
	relaxed := *field
	switch {
	case field.Kind == tfshim.String || field.Kind == tfshim.Number || field.Kind == tfshim.Bool:
		relaxed.HasDefault = field.Required
	case field.IsBlock() && field.Elem != nil:
		relaxed.Elem = withPossibleDefaults(field.Elem)
	case field.IsBlock():
		relaxed.Fields = maps.Clone(field.Fields)
		for name, member := range field.Fields {
			relaxed.Fields[name] = withPossibleDefaults(member)
		}
	}
	return &relaxed
}
