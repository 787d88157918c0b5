// Package shim reads a provider's schemas and objects in the spelling of Pulumi's bridge. `trestle port` puts it in
// the place of that bridge's pkg/tfshim. New code calls the Names and Schema of a tfshim.Provider.
//
// A schema is built only when its fields are asked for. These functions return no errors, so a provider that cannot
// give a name or a schema causes a panic.
package shim

import (
	"context"
	"fmt"

	"github.com/trestle-iac/trestle/internal/shape/legacy"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

type (
	// Provider is a Terraform provider. Of gives it the methods that it has in Pulumi's bridge.
	Provider = tfshim.Provider
	// ResourceConfig is a provider's configuration as a PreConfigureCallback sees it.
	ResourceConfig = tfshim.ResourceConfig
)

// View reads a provider.
type View struct{ provider Provider }

// Of returns the View of a provider.
func Of(p Provider) View { return View{p} }

// ResourcesMap returns the provider's resources.
func (v View) ResourcesMap() ResourceMap { return ResourceMap{v.provider, tfshim.Resources} }

// DataSourcesMap returns the provider's data sources.
func (v View) DataSourcesMap() ResourceMap { return ResourceMap{v.provider, tfshim.DataSources} }

// Schema returns the fields of the provider's configuration.
func (v View) Schema() SchemaMap { return membersOf(must(v.provider.ConfigSchema()).Root) }

// Meta returns what a linked SDKv2 provider made of its configuration. It is nil before that, and for other providers.
func (v View) Meta(context.Context) any {
	if _, ported := legacy.Unport(v.provider); ported.Meta != nil {
		return ported.Meta()
	}
	return nil
}

// ResourceMap holds a provider's resources or data sources, by Terraform name.
type ResourceMap struct {
	provider Provider
	category tfshim.Category
}

// Len returns the number of members.
func (m ResourceMap) Len() int { return len(must(m.provider.Names(m.category))) }

// Get returns a member, or nil.
func (m ResourceMap) Get(name string) Resource {
	found, _ := m.GetOk(name)
	return found
}

// GetOk returns a member, and whether there is one.
func (m ResourceMap) GetOk(name string) (Resource, bool) {
	if !must(legacy.Has(m.provider, m.category, name)) {
		return nil, false
	}
	return member{m, name}, true
}

// Range calls a function with each member, in order of name, until it returns false.
func (m ResourceMap) Range(each func(name string, value Resource) bool) {
	for _, name := range must(m.provider.Names(m.category)) {
		if !each(name, member{m, name}) {
			return
		}
	}
}

// Set gives a member of this map a second name, under which it can have a token and overrides of its own.
func (m ResourceMap) Set(name string, value Resource) {
	if err := m.set(name, value); err != nil {
		panic(err)
	}
}

func (m ResourceMap) set(name string, value Resource) error {
	original, isMember := value.(member)
	if !isMember || original.category != m.category || m.Get(original.name) == nil {
		return fmt.Errorf("the %s %q can only be set to another %[1]s of the same provider", m.category, name)
	}
	if err := legacy.AddInPlace(m.provider, m.category, original.name, name); err != nil {
		return fmt.Errorf("setting the %s %q: %w", m.category, name, err)
	}
	return nil
}

// CloneResource is Set for the member with the name original. The new name must be free.
func CloneResource(m ResourceMap, original, name string) error {
	switch {
	case m.Get(original) == nil:
		return fmt.Errorf("there is no %s %q to clone", m.category, original)
	case m.Get(name) != nil:
		return fmt.Errorf("the %s %q already exists", m.category, name)
	}
	return m.set(name, m.Get(original))
}

// Resource is a resource, a data source, or an object inside one.
type Resource interface {
	Schema() SchemaMap
	SchemaVersion() int
	DeprecationMessage() string
	// Importer is nil for anything but a resource. That of a resource which cannot be imported returns an error.
	Importer() ImportFunc
}

// member is a resource or data source.
type member struct {
	ResourceMap
	name string
}

func (m member) described() *tfshim.Schema { return must(m.provider.Schema(m.category, m.name)) }

func (m member) SchemaVersion() int { return int(m.described().Version) }

func (m member) DeprecationMessage() string { return m.described().Root.Deprecation }

func (m member) Schema() SchemaMap {
	fields := SchemaMap{all: func() map[string]*tfshim.Field { return m.described().Root.Fields }}
	if _, ported := legacy.Unport(m.provider); ported.Field != nil {
		fields.one = func(name string) (*tfshim.Field, bool) {
			return ported.Field(m.category, legacy.RealName(m.provider, m.category, m.name), name)
		}
	}
	return fields
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
