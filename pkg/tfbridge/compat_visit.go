package tfbridge

import (
	"cmp"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/pkg/compat/shim"
	"github.com/trestle-iac/trestle/pkg/compat/walk"
)

// SchemaPath leads from a resource or data source to a place in its schema.
type SchemaPath = walk.SchemaPath

// VisitRoot is the VisitResourceRoot or VisitDataSourceRoot that a visited place belongs to.
type VisitRoot interface {
	// PulumiToken is empty for a member that has no token.
	PulumiToken() tokens.Type
}

// VisitResourceRoot is a visited resource. Its Info is nil if it has no entry yet.
type VisitResourceRoot struct {
	TfToken string
	Info    *ResourceInfo
	Schema  shim.Resource
}

// VisitDataSourceRoot is a visited data source. Its Info is nil if it has no entry yet.
type VisitDataSourceRoot struct {
	TfToken string
	Info    *DataSourceInfo
}

// PulumiToken returns the resource's token, or "".
func (r VisitResourceRoot) PulumiToken() tokens.Type { return cmp.Or(r.Info, &ResourceInfo{}).Tok }

// PulumiToken returns the data source's token, or "".
func (r VisitDataSourceRoot) PulumiToken() tokens.Type {
	return tokens.Type(cmp.Or(r.Info, &DataSourceInfo{}).Tok)
}

// PropertyVisitInfo is the place that a PropertyVisitor is at.
type PropertyVisitInfo struct {
	Root VisitRoot

	provider *ProviderInfo
	member   shim.Resource
	path     SchemaPath
}

// SchemaPath returns the way to the place.
func (v PropertyVisitInfo) SchemaPath() SchemaPath { return v.path.Copy() }

// ShimSchema describes the place. It panics if a recorded place is no longer in the provider.
func (v PropertyVisitInfo) ShimSchema() shim.Schema {
	found, err := walk.LookupSchemaMapPath(v.path, v.member.Schema())
	if err != nil {
		panic(err.Error() + "; run tfgen to bring bridge-metadata.json up to date")
	}
	return found
}

// SchemaInfo returns the place's override, for the visitor to change. It adds an empty one if there is none.
func (v PropertyVisitInfo) SchemaInfo() *SchemaInfo {
	var fields *map[string]*SchemaInfo
	switch root := v.Root.(type) {
	case VisitResourceRoot:
		fields = &entryOf(&v.provider.Resources, root.TfToken).Fields
		v.keepAutoName(fields)
	case VisitDataSourceRoot:
		fields = &entryOf(&v.provider.DataSources, root.TfToken).Fields
	}
	var override *SchemaInfo
	for _, step := range v.path {
		attribute, isAttribute := step.(walk.GetAttrStep)
		switch {
		case !isAttribute:
			override.Elem = cmp.Or(override.Elem, &SchemaInfo{})
			override = override.Elem
		case override == nil:
			override = entryOf(fields, attribute.Name)
		case memberOverride(override, attribute.Name) != nil:
			override = memberOverride(override, attribute.Name)
		default:
			override = entryOf(&override.Fields, attribute.Name)
		}
	}
	return override
}

// keepAutoName gives "name" its generated default now, since SetAutonaming passes over a field that has an override.
func (v PropertyVisitInfo) keepAutoName(fields *map[string]*SchemaInfo) {
	_, overridden := (*fields)["name"]
	if overridden || v.provider.Autonaming == nil || v.path.MustEncodeSchemaPath() != "name" {
		return
	}
	if name := v.ShimSchema(); name.Type() == shim.TypeString && (name.Required() || name.Optional()) {
		*entryOf(fields, "name") = *AutoNameWithCustomOptions("", *v.provider.Autonaming)
	}
}

func entryOf[Entry any](entries *map[string]*Entry, name string) *Entry {
	if *entries == nil {
		*entries = map[string]*Entry{}
	}
	if (*entries)[name] == nil {
		(*entries)[name] = new(Entry)
	}
	return (*entries)[name]
}

// memberOverride returns the override of an object's member, or nil. A single block may have it under Elem.
func memberOverride(object *SchemaInfo, name string) *SchemaInfo {
	if object.Fields[name] == nil && object.Elem != nil {
		return object.Elem.Fields[name]
	}
	return object.Fields[name]
}

// SchemaPathToPropertyPath returns a place's Pulumi path, with "*" for the elements of a collection that is not
// flattened. It returns nil if the schema has no such place.
func SchemaPathToPropertyPath(path SchemaPath, schema shim.SchemaMap, overrides map[string]*SchemaInfo) resource.PropertyPath {
	if len(path) == 0 {
		return resource.PropertyPath{}
	}
	first, _ := path[0].(walk.GetAttrStep)
	s := shape.CompileMember(first.Name, schema.Field, overrides)
	if s == nil {
		return nil
	}
	named := resource.PropertyPath{string(s.Name)}
	for _, step := range path[1:] {
		parent := s
		attribute, isAttribute := step.(walk.GetAttrStep)
		if s = parent.Elem; isAttribute {
			s = parent.TerraformMember(attribute.Name)
		}
		switch {
		case s == nil:
			return nil
		case isAttribute:
			named = append(named, string(s.Name))
		case !parent.Flat:
			named = append(named, "*")
		}
	}
	return named
}
