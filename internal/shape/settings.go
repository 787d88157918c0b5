package shape

import (
	"cmp"
	"fmt"
	"maps"

	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// CompileSettings compiles the configuration that a stack gives: the provider's, and the author's ExtraConfig.
func CompileSettings(provider *info.Provider) (*Entity, error) {
	own, err := CompileConfig(provider)
	if err != nil || len(provider.ExtraConfig) == 0 {
		return own, err
	}
	schema, root := *own.Schema, *own.Schema.Root
	schema.Root, root.Fields = &root, map[string]*tfshim.Field{}
	overrides := map[string]*info.Schema{}
	maps.Copy(root.Fields, own.Root.Fields)
	maps.Copy(overrides, own.Root.Info.Fields)
	for name, extra := range provider.ExtraConfig {
		switch {
		case extra == nil || extra.Schema == nil:
			return nil, fmt.Errorf("the ExtraConfig %q has no Schema", name)
		case root.Fields[name] != nil:
			return nil, fmt.Errorf("the ExtraConfig %q is a setting of the provider's own; override it in Config", name)
		}
		root.Fields[name], overrides[name] = extra.Schema, extra.Info
		// The key is the name, which is not made plural.
		override := copyOverride(overrides, name)
		override.Name = cmp.Or(override.Name, CamelCase(name))
	}
	settings, err := compileEntity(own.TerraformName, &schema, overrides)
	if err != nil {
		return nil, err
	}
	settings.Upstream = own
	return settings, nil
}
