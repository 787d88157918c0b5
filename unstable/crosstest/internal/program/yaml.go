package program

import (
	"strings"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"gopkg.in/yaml.v3"
)

// Resource is the one resource of a Pulumi program.
type Resource struct {
	Type          string
	Inputs        resource.PropertyMap
	IgnoreChanges []string
	ImportID      string
	Timeout       time.Duration
}

// ResourceName is the name of the resource in every program.
const ResourceName = "it"

// YAML writes a Pulumi YAML program. It has no resources if r is nil.
func YAML(project string, r *Resource) (string, error) {
	resources := map[string]any{}
	if r != nil {
		// Terraform's default order, so that the provider sees the same calls in the same sequence.
		options := map[string]any{"deleteBeforeReplace": true}
		if len(r.IgnoreChanges) > 0 {
			options["ignoreChanges"] = r.IgnoreChanges
		}
		if r.ImportID != "" {
			options["import"] = r.ImportID
		}
		if timeout := r.Timeout.String(); r.Timeout != 0 {
			options["customTimeouts"] = map[string]string{"create": timeout, "update": timeout, "delete": timeout}
		}
		properties := r.Inputs.MapRepl(nil, yamlValue)
		resources[ResourceName] = map[string]any{"type": r.Type, "properties": properties, "options": options}
		if r.Inputs.ContainsUnknowns() {
			// The ID of a resource that is yet to be created is unknown in a preview.
			resources["unknown"] = map[string]any{"type": "pulumi:index:Stash", "properties": map[string]any{"input": ""}}
		}
	}
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err := encoder.Encode(map[string]any{"name": project, "runtime": "yaml", "resources": resources})
	return text.String(), err
}

func yamlValue(v resource.PropertyValue) (any, bool) {
	switch {
	case v.IsComputed():
		return "${unknown.id}", true
	case v.IsString():
		return strings.ReplaceAll(v.StringValue(), "$", "$$"), true
	}
	return nil, false
}
