// Package tfstate reads and writes the state files of Terraform and OpenTofu, in format version 4. It knows no
// provider's schema, so attributes stay JSON. It is the first step of an adoption and the last of an export.
package tfstate

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
)

const formatVersion = 4

// Managed is the Mode of a resource, as against a data source.
const Managed = "managed"

// State is a state file.
type State struct {
	Version          int               `json:"version"`
	TerraformVersion string            `json:"terraform_version"`
	Serial           uint64            `json:"serial"`
	Lineage          string            `json:"lineage"`
	Outputs          map[string]Output `json:"outputs"`
	Resources        []Resource        `json:"resources"`
	// ExportedFrom names the project and stack of an export. Terraform ignores it, and drops it when it next writes.
	ExportedFrom string `json:"trestle_exported_from,omitempty"`
}

// Output is an output of the root module.
type Output struct {
	Value     json.RawMessage `json:"value"`
	Type      json.RawMessage `json:"type"`
	Sensitive bool            `json:"sensitive,omitempty"`
}

// Resource is a resource block in one instance of its module.
type Resource struct {
	Module Module `json:"module,omitzero"`
	Mode   string `json:"mode"`
	Type   string `json:"type"`
	Name   string `json:"name"`
	// Provider is absent where the instances have their own, as with a provider block that has for_each.
	Provider  Provider   `json:"provider,omitzero"`
	Instances []Instance `json:"instances"`
}

// Instance is one object.
type Instance struct {
	Key             Key             `json:"index_key,omitzero"`
	Status          string          `json:"status,omitempty"`
	Deposed         string          `json:"deposed,omitempty"`
	Provider        Provider        `json:"provider,omitzero"`
	SchemaVersion   int64           `json:"schema_version"`
	Attributes      json.RawMessage `json:"attributes"`
	Sensitive       []Path          `json:"sensitive_attributes"`
	IdentityVersion *int64          `json:"identity_schema_version,omitempty"`
	Identity        json.RawMessage `json:"identity,omitempty"`
	Private         []byte          `json:"private,omitempty"`
	// Dependencies holds the Block of each resource that this one needs, directly or not.
	Dependencies        []string `json:"dependencies,omitempty"`
	CreateBeforeDestroy bool     `json:"create_before_destroy,omitempty"`
}

// Tainted is the Status of an object that must be replaced.
const Tainted = "tainted"

// Object is an instance together with its address.
type Object struct {
	Address Address
	// Instance always has its Provider.
	Instance
}

// Objects returns the instances of resources and data sources, in the order of the file.
func (s *State) Objects() (objects []Object) {
	for _, r := range s.Resources {
		for _, instance := range r.Instances {
			if instance.Provider.IsZero() {
				instance.Provider = r.Provider
			}
			address := Address{Module: r.Module, IsData: r.Mode != Managed, Type: r.Type, Name: r.Name, Key: instance.Key}
			objects = append(objects, Object{address, instance})
		}
	}
	return objects
}

// SetObjects replaces the state's resources with those that hold some managed objects.
func (s *State) SetObjects(objects []Object) {
	objects = slices.Clone(objects)
	slices.SortFunc(objects, func(a, b Object) int { return a.Address.Compare(b.Address) })
	s.Version, s.Resources = formatVersion, []Resource{}
	for i, object := range objects {
		address := object.Address
		if i == 0 || address.compareResource(objects[i-1].Address) != 0 {
			s.Resources = append(s.Resources, Resource{Module: address.Module, Mode: Managed, Type: address.Type, Name: address.Name})
		}
		r := &s.Resources[len(s.Resources)-1]
		if object.Key = address.Key; object.Provider.Key.IsZero() {
			r.Provider, object.Provider = object.Provider, Provider{}
		}
		if object.Sensitive == nil {
			object.Sensitive = []Path{}
		}
		r.Instances = append(r.Instances, object.Instance)
	}
}

// Bytes returns the text of the state's file.
func (s *State) Bytes() ([]byte, error) {
	text, err := json.MarshalIndent(s, "", "  ")
	return append(text, '\n'), err
}

// Compare orders addresses by module, type, name and key.
func (a Address) Compare(b Address) int { return cmp.Or(a.compareResource(b), a.Key.compare(b.Key)) }

func (a Address) compareResource(b Address) int {
	modules := slices.CompareFunc(a.Module, b.Module, func(x, y Call) int { return cmp.Or(cmp.Compare(x.Name, y.Name), x.Key.compare(y.Key)) })
	return cmp.Or(modules, cmp.Compare(a.Type, b.Type), cmp.Compare(a.Name, b.Name))
}

// Count returns a number of resources as a report has it.
func Count(resources int) string {
	if resources == 1 {
		return "1 resource"
	}
	return strconv.Itoa(resources) + " resources"
}
