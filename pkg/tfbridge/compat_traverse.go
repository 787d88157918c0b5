package tfbridge

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/trestle-iac/trestle/internal/shape/metadata"
	"github.com/trestle-iac/trestle/pkg/compat/shim"
	"github.com/trestle-iac/trestle/pkg/compat/walk"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// PropertyVisitor is called with a field, or with the elements of a collection.
type PropertyVisitor = func(PropertyVisitInfo) (PropertyVisitResult, error)

// PropertyVisitResult is a visitor's answer.
type PropertyVisitResult struct {
	// HasEffect says that the visitor has changed something, and so must visit this place in the plugin too.
	HasEffect bool
}

// MustTraverseProperties is TraverseProperties, and panics on an error.
func MustTraverseProperties(provider *ProviderInfo, id string, visitor PropertyVisitor) {
	if err := TraverseProperties(provider, id, visitor); err != nil {
		panic(err)
	}
}

// TraverseProperties visits every field of every resource and data source. That builds every schema, so tfgen records
// in bridge-metadata.json, under the ID, where the visitor had an effect. A program whose main package is named
// pulumi-resource-NAME then visits those places alone, and builds no schema that the visitor does not ask for.
func TraverseProperties(provider *ProviderInfo, id string, visitor PropertyVisitor) error {
	build, _ := debug.ReadBuildInfo()
	isPlugin := build != nil && strings.HasPrefix(path.Base(build.Path), "pulumi-resource-")
	if err := traverse(provider, id, visitor, isPlugin); err != nil {
		return fmt.Errorf("the traversal %q: %w", id, err)
	}
	return nil
}

func traverse(provider *ProviderInfo, id string, visitor PropertyVisitor, isPlugin bool) (err error) {
	if provider.P == nil || provider.MetadataInfo == nil {
		return errors.New("the provider's P and MetadataInfo must be set first")
	}
	t := traversal{provider: provider, visitor: visitor}
	if isPlugin {
		recorded, err := metadata.RecordedTraversal(provider.MetadataInfo, id)
		if err != nil {
			return err
		}
		if recorded != nil {
			return errors.Join(t.replay(tfshim.Resources, recorded.Resources), t.replay(tfshim.DataSources, recorded.DataSources))
		}
	}
	var effects metadata.Traversal
	if effects.Resources, err = t.visitAll(tfshim.Resources); err != nil {
		return err
	}
	if effects.DataSources, err = t.visitAll(tfshim.DataSources); err != nil {
		return err
	}
	return metadata.RecordTraversal(provider.MetadataInfo, id, effects)
}

type traversal struct {
	provider *ProviderInfo
	visitor  PropertyVisitor
}

func (t traversal) members(category tfshim.Category) shim.ResourceMap {
	if category == tfshim.Resources {
		return shim.Of(t.provider.P).ResourcesMap()
	}
	return shim.Of(t.provider.P).DataSourcesMap()
}

func (t traversal) visitAll(category tfshim.Category) (map[string][]string, error) {
	effects := map[string][]string{}
	var faults []error
	for name, member := range t.members(category).Range {
		walk.VisitSchemaMap(member.Schema(), func(at walk.SchemaPath, _ shim.Schema) {
			result, err := t.visit(category, name, member, at)
			if err != nil {
				faults = append(faults, err)
			} else if result.HasEffect {
				effects[name] = append(effects[name], at.MustEncodeSchemaPath())
			}
		})
	}
	return effects, errors.Join(faults...)
}

func (t traversal) replay(category tfshim.Category, effects map[string][]string) error {
	for _, name := range slices.Sorted(maps.Keys(effects)) {
		member, exists := t.members(category).GetOk(name)
		if !exists {
			return fmt.Errorf("%s names the %s %q, which the provider lacks; run tfgen", metadata.FileName, category, name)
		}
		for _, at := range effects[name] {
			if _, err := t.visit(category, name, member, walk.DecodeSchemaPath(at)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t traversal) visit(category tfshim.Category, name string, member shim.Resource, at walk.SchemaPath) (PropertyVisitResult, error) {
	place := PropertyVisitInfo{provider: t.provider, member: member, path: at}
	if category == tfshim.Resources {
		place.Root = VisitResourceRoot{TfToken: name, Info: t.provider.Resources[name], Schema: member}
	} else {
		place.Root = VisitDataSourceRoot{TfToken: name, Info: t.provider.DataSources[name]}
	}
	result, err := t.visitor(place)
	if err != nil {
		err = fmt.Errorf("%s %q: %s: %w", category, name, at.MustEncodeSchemaPath(), err)
	}
	return result, err
}
