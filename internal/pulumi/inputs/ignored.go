package inputs

import (
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/trestle-iac/trestle/internal/terraform/lifecycle"
)

// ParseIgnored reads the ignoreChanges option.
func ParseIgnored(texts []string) (lifecycle.Ignored, error) {
	paths := make([][]lifecycle.Step, len(texts))
	for i, text := range texts {
		path, err := resource.ParsePropertyPath(text)
		if err != nil {
			return nil, fmt.Errorf(`ignoreChanges: %q is not a property path: %w; write it like tags["a.b"] or rules[0].port`, text, err)
		}
		for _, step := range path {
			switch step := step.(type) {
			case int:
				paths[i] = append(paths[i], lifecycle.Index(step))
			case string:
				paths[i] = append(paths[i], lifecycle.Key(step))
			}
		}
	}
	return lifecycle.NewIgnored(paths), nil
}
