// Package mapping writes the table of Terraform and Pulumi names that "pulumi convert --from terraform" asks a
// provider for.
package mapping

import (
	"encoding/json"

	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/shape/legacy"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// document holds the provider's Terraform schemas and, beside them, the tokens and each name that is not plain camel case.
type document struct {
	Provider struct {
		Schema      fields            `json:"schema,omitempty"`
		Resources   map[string]fields `json:"resources,omitempty"`
		DataSources map[string]fields `json:"dataSources,omitempty"`
	} `json:"provider"`
	Name        string            `json:"name"`
	Version     string            `json:"version,omitempty"`
	Config      overrides         `json:"config,omitempty"`
	Resources   map[string]member `json:"resources,omitempty"`
	DataSources map[string]member `json:"dataSources,omitempty"`
}

type member struct {
	Token  string    `json:"tok"`
	Fields overrides `json:"fields"`
}

type fields map[string]*field

type field struct {
	Type      valueType `json:"type"`
	Optional  bool      `json:"optional,omitempty"`
	Required  bool      `json:"required,omitempty"`
	Computed  bool      `json:"computed,omitempty"`
	ForceNew  bool      `json:"forceNew,omitempty"`
	Sensitive bool      `json:"sensitive,omitempty"`
	Element   *element  `json:"element,omitempty"`
	MaxItems  int       `json:"maxItems,omitempty"`
	MinItems  int       `json:"minItems,omitempty"`
}

// element has one of its fields set. A single object is written as a map whose element is a Resource.
type element struct {
	Schema   *field `json:"schema,omitempty"`
	Resource fields `json:"resource,omitzero"`
}

type valueType int

const (
	typeBool valueType = iota + 1
	typeInt
	typeFloat
	typeString
	typeList
	typeMap
	typeSet
	typeDynamic
)

var valueTypes = map[tfshim.Kind]valueType{
	tfshim.Bool: typeBool, tfshim.Number: typeFloat, tfshim.String: typeString, tfshim.List: typeList, tfshim.Set: typeSet,
	tfshim.Map: typeMap, tfshim.Object: typeMap, tfshim.Tuple: typeMap, tfshim.Dynamic: typeDynamic,
}

type overrides map[string]*override

type override struct {
	Name        string                 `json:"name,omitempty"`
	MaxItemsOne *bool                  `json:"maxItemsOne,omitempty"`
	Asset       *info.AssetTranslation `json:"asset,omitempty"`
	Default     *defaultValue          `json:"default,omitempty"`
	Element     *override              `json:"element,omitempty"`
	Fields      overrides              `json:"fields,omitempty"`
}

// defaultValue says that a field may be left out. A default's value may be secret, so it is not given.
type defaultValue struct {
	AutoNamed bool     `json:"autonamed,omitempty"`
	IsFunc    bool     `json:"isFunc,omitempty"`
	EnvVars   []string `json:"envvars,omitempty"`
}

// Marshal returns the mapping of the package with that name.
func Marshal(name string, provider *info.Provider) ([]byte, error) {
	doc := document{Name: name, Version: provider.Version, Resources: map[string]member{}, DataSources: map[string]member{}}
	doc.Provider.Resources, doc.Provider.DataSources = map[string]fields{}, map[string]fields{}

	config, err := shape.CompileConfig(provider)
	if err != nil {
		return nil, err
	}
	doc.Provider.Schema, doc.Config = describe(config.Root)
	for terraformName, author := range provider.Resources {
		if author == nil || author.Tok == "" || legacy.RealName(provider.P, tfshim.Resources, terraformName) != terraformName {
			continue
		}
		resource, err := shape.CompileResource(provider, terraformName)
		if err != nil {
			return nil, err
		}
		schema, names := describe(resource.Root)
		doc.Provider.Resources[terraformName], doc.Resources[terraformName] = schema, member{string(author.Tok), names}
	}
	for terraformName, author := range provider.DataSources {
		if author == nil || author.Tok == "" || legacy.RealName(provider.P, tfshim.DataSources, terraformName) != terraformName {
			continue
		}
		dataSource, err := shape.CompileDataSource(provider, tfshim.DataSources, terraformName)
		if err != nil {
			return nil, err
		}
		schema, names := describe(dataSource.Root)
		doc.Provider.DataSources[terraformName], doc.DataSources[terraformName] = schema, member{string(author.Tok), names}
	}
	return json.Marshal(doc)
}

func describe(root *shape.Shape) (fields, overrides) { return describer{}.object(root) }

// describer remembers each object by its first member, so that a repeated block is held in memory once.
type describer map[*shape.Shape]description

type description struct {
	fields    fields
	overrides overrides
}

func (d describer) object(s *shape.Shape) (fields, overrides) {
	if len(s.Members) == 0 {
		return fields{}, overrides{}
	}
	known, found := d[s.Members[0]]
	if !found {
		known = description{fields{}, overrides{}}
		for _, m := range s.Members {
			if m.Hidden {
				continue
			}
			f, o := d.field(m)
			known.fields[m.TerraformName] = f
			if o != nil {
				known.overrides[m.TerraformName] = o
			}
		}
		d[s.Members[0]] = known
	}
	return known.fields, known.overrides
}

// field describes a field. Its override is nil if the naming rules alone give its Pulumi form.
func (d describer) field(s *shape.Shape) (*field, *override) {
	f := &field{
		Type: valueTypes[s.Kind], Optional: s.Optional, Required: s.Required, Computed: s.Computed, ForceNew: s.ForceNew,
		Sensitive: s.Sensitive, MaxItems: s.MaxItems, MinItems: s.MinItems,
	}
	if s.Integer {
		f.Type = typeInt
	}
	o := &override{Name: s.Info.Name, MaxItemsOne: s.Info.MaxItemsOne, Asset: s.Info.Asset}
	if def := s.Info.Default; def != nil {
		o.Default = &defaultValue{AutoNamed: def.AutoNamed, IsFunc: def.From != nil || def.ComputeDefault != nil, EnvVars: def.EnvVars}
	}
	// The converter's own rules for plurals and for clashes are not Trestle's, so they are left nothing to decide.
	if string(s.Name) != shape.CamelCase(s.TerraformName) || s.TerraformName != "" && s.IsSequence() && !s.Flat {
		o.Name = string(s.Name)
	}

	object := s
	if s.IsSequence() {
		object = s.Elem
	}
	switch {
	case object.Kind == tfshim.Object || object.Kind == tfshim.Tuple:
		members, names := d.object(object)
		f.Element = &element{Resource: members}
		if len(names) > 0 {
			o.Element = &override{Fields: names}
		}
	case s.Elem != nil:
		f.Element = &element{}
		f.Element.Schema, o.Element = d.field(s.Elem)
	}
	if o.Name == "" && o.MaxItemsOne == nil && o.Asset == nil && o.Default == nil && o.Element == nil {
		return f, nil
	}
	return f, o
}
