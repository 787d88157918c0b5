package server

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/trestle-iac/trestle/internal/pulumi/state"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// sourceType returns the Terraform type that wrote some state, if that is not the resource's own, as happens with an
// alias. It also says whether the resource may take the state as its own when the provider will not move it.
func (o *operation) sourceType(old *record) (source string, mayAdopt bool) {
	if source = state.TypeOf(old.outputs); source == "" {
		// A new schema version explains other attributes as well as a move does.
		version, err := state.Version(o.resource, old.outputs, true)
		source, mayAdopt = o.inferType(old), err == nil && version < o.resource.Schema.Version
	}
	if source == "" || source == o.resource.TerraformName {
		return "", false
	}
	// An author's alias says that the two types are one resource under two names.
	former := o.catalog.Info.Resources[source]
	return source, mayAdopt || slices.ContainsFunc(o.resource.Info.Aliases, func(alias info.Alias) bool {
		return former == nil || alias.Type != nil && *alias.Type == string(former.Tok)
	})
}

// inferType finds the type of state that does not record one: the only type whose attributes have exactly its names.
// That builds every schema, so it is done only if a quarter of the names are strange to this resource.
func (o *operation) inferType(old *record) string {
	names, strange := state.AttributeNames(old.outputs), 0
	for _, name := range names {
		if o.resource.Root.TerraformMember(name) == nil {
			strange++
		}
	}
	if strange == 0 || 4*strange < len(names) {
		return ""
	}
	if types := o.catalog.typesByAttributes()[strings.Join(names, " ")]; len(types) == 1 {
		return types[0]
	}
	return ""
}

// indexAttributes lists the provider's resource types by the names of their attributes. One with a broken schema is
// left out.
func (c *catalog) indexAttributes() map[string][]string {
	index := map[string][]string{}
	names, _ := c.Info.P.Names(tfshim.Resources)
	for _, name := range names {
		if schema, err := c.Info.P.Schema(tfshim.Resources, name); err == nil {
			key := strings.Join(slices.Sorted(maps.Keys(schema.Root.Fields)), " ")
			index[key] = append(index[key], name)
		}
	}
	return index
}

// move has the provider take over the state of another type. A provider may fill in only what a read needs, so the
// result is stale.
func (o *operation) move(old *record, source string) (prior, error) {
	stored, err := state.OpenForeign(old.id, old.outputs, o.assets)
	if err != nil {
		return prior{}, err
	}
	moved := prior{Status: stored.Status, movedFrom: source}
	moved.Stale, moved.Omitted = true, nil
	if moved.Object, err = o.provider.Move(o.ctx, o.addressOf(source), source, stored.Stored); err != nil {
		return prior{}, fmt.Errorf("an alias gives it state of the type %s, which %s cannot take over; nothing was changed. "+
			"Remove the alias to create a new object, or import the old one under the new type: %w", source, o.resource.TerraformName, err)
	}
	return moved, nil
}

// addressOf returns the source address of the provider of a Terraform type.
func (o *operation) addressOf(typeName string) string {
	if own := o.catalog.Info; own.Address != "" && strings.HasPrefix(typeName, own.GetResourcePrefix()) {
		return own.Address
	}
	prefix, _, _ := strings.Cut(typeName, "_")
	return "registry.terraform.io/hashicorp/" + prefix
}
