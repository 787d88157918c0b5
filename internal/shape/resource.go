package shape

import (
	"fmt"
	"maps"
	"strings"

	"github.com/trestle-iac/trestle/internal/shape/history"
	"github.com/trestle-iac/trestle/internal/shape/legacy"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// Entity is a compiled resource, data source, ephemeral resource, list query or provider configuration.
type Entity struct {
	TerraformName string
	Schema        *tfshim.Schema
	Root          *Shape
	// Upstream is set in a configuration that has ExtraConfig. It is the part that the Terraform provider knows.
	Upstream *Entity
}

// Resource is a compiled resource.
type Resource struct {
	Entity
	Info *info.Resource
	// ID is the member that gives the Pulumi ID when the author computes none. It is nil if there is no "id".
	// A member named "id" is Pulumi's own ID property, and so is not in the Pulumi schema.
	ID *Shape
}

// CompileResource compiles a resource that provider.Resources names, with the overrides that Trestle adds itself:
// auto-naming, and new names for the fields whose names Pulumi reserves.
func CompileResource(provider *info.Provider, name string) (*Resource, error) {
	author := provider.Resources[name]
	schema, err := provider.P.Schema(tfshim.Resources, name)
	if err != nil {
		return nil, err
	}
	overrides := map[string]*info.Schema{}
	maps.Copy(overrides, author.Fields)
	addAutoName(provider, schema.Root, overrides)
	if err := renameReserved(provider, name, schema, overrides); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if overrides, err = history.Pin(provider, tfshim.Resources, name, schema.Root, overrides); err != nil {
		return nil, err
	}
	entity, err := compileEntity(legacy.RealName(provider.P, tfshim.Resources, name), schema, overrides)
	if err != nil {
		return nil, err
	}
	return &Resource{Entity: *entity, Info: author, ID: entity.Root.TerraformMember("id")}, nil
}

// CompileDataSource compiles a data source, an ephemeral resource or the query of a list resource.
func CompileDataSource(provider *info.Provider, category tfshim.Category, name string) (*Entity, error) {
	schema, err := provider.P.Schema(category, name)
	if err != nil {
		return nil, err
	}
	var overrides map[string]*info.Schema
	if author := provider.DataSources[name]; author != nil && category == tfshim.DataSources {
		overrides = author.Fields
	}
	if author := provider.EphemeralResources[name]; author != nil && category == tfshim.EphemeralResources {
		overrides = author.Fields
	}
	if overrides, err = history.Pin(provider, category, name, schema.Root, overrides); err != nil {
		return nil, err
	}
	return compileEntity(legacy.RealName(provider.P, category, name), schema, overrides)
}

// CompileConfig compiles the provider's configuration.
func CompileConfig(provider *info.Provider) (*Entity, error) {
	schema, err := provider.P.ConfigSchema()
	if err != nil {
		return nil, err
	}
	overrides := map[string]*info.Schema{}
	maps.Copy(overrides, provider.Config)
	// The engine puts the plugin's own version among the provider's inputs.
	if schema.Root.Fields["version"] != nil {
		rename(overrides, "version", CamelCase(snakePrefix(provider)+"_version"))
	}
	if overrides, err = history.PinConfig(provider, schema.Root, overrides); err != nil {
		return nil, err
	}
	return compileEntity("provider configuration", schema, overrides)
}

func compileEntity(name string, schema *tfshim.Schema, overrides map[string]*info.Schema) (*Entity, error) {
	root, err := Compile(schema.Root, overrides)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	// Pulumi programs set an SDKv2 resource's timeouts with the customTimeouts option.
	if timeouts := root.TerraformMember("timeouts"); schema.LinkedSDK && timeouts != nil && timeouts.Kind == tfshim.Object {
		timeouts.Hidden = true
	}
	return &Entity{TerraformName: name, Schema: schema, Root: root}, nil
}

func addAutoName(provider *info.Provider, root *tfshim.Field, overrides map[string]*info.Schema) {
	field := root.Fields["name"]
	if _, overridden := overrides["name"]; overridden || provider.Autonaming == nil || field == nil {
		return
	}
	if field.Kind == tfshim.String && field.IsConfigurable() {
		overrides["name"] = info.AutoNameWithCustomOptions("", *provider.Autonaming)
	}
}

// renameReserved moves the fields "urn" and "id" out of Pulumi's way. An "id" that only the provider sets,
// and that may be shown, is Pulumi's ID and stays.
func renameReserved(provider *info.Provider, name string, schema *tfshim.Schema, overrides map[string]*info.Schema) error {
	fields, prefix := schema.Root.Fields, snakePrefix(provider)
	short := strings.TrimLeft(strings.TrimPrefix(legacy.RealName(provider.P, tfshim.Resources, name), provider.GetResourcePrefix()), "_")
	reserved := []struct {
		name       string
		candidates []string
	}{
		{"urn", []string{prefix + "_urn"}},
		{"id", []string{short + "_id", prefix + "_" + short + "_id", "resource_id", prefix + "_id"}},
	}
	for _, r := range reserved {
		field, override := fields[r.name], overrides[r.name]
		if field == nil || (override != nil && override.Name != "") {
			continue
		}
		if r.name == "id" && keepsID(provider.Resources[name], field, overrides) {
			continue
		}
		free := ""
		for _, candidate := range r.candidates {
			if fields[candidate] == nil {
				free = candidate
				break
			}
		}
		if free == "" {
			return fmt.Errorf("the name %q is reserved in Pulumi, and its substitutes are taken; override its Name", r.name)
		}
		rename(overrides, r.name, CamelCase(free))
	}
	return nil
}

func keepsID(author *info.Resource, id *tfshim.Field, overrides map[string]*info.Schema) bool {
	override := copyOverride(overrides, "id")
	switch {
	case id.IsConfigurable() || valueOr(override.Secret, id.Sensitive):
		return false
	case id.Kind == tfshim.String || override.Type == "string":
		return true
	case author.ComputeID != nil && (id.Kind == tfshim.Number || id.Kind == tfshim.Bool):
		override.Type = "string"
		return true
	}
	return false
}

// rename gives a field a Pulumi name, unless the author has.
func rename(overrides map[string]*info.Schema, field, name string) {
	if override := copyOverride(overrides, field); override.Name == "" {
		override.Name = name
	}
}

// copyOverride replaces a field's override with a copy that may be changed, and returns it.
func copyOverride(overrides map[string]*info.Schema, field string) *info.Schema {
	var override info.Schema
	if overrides[field] != nil {
		override = *overrides[field]
	}
	overrides[field] = &override
	return &override
}

func snakePrefix(provider *info.Provider) string {
	return strings.ReplaceAll(provider.GetResourcePrefix(), "-", "_")
}
