package shape

import (
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// Problem is a fault in a value, at a Pulumi path. Both sides report their faults so, as users know no other paths.
type Problem struct {
	Path  resource.PropertyPath
	Cause string
}

func (p Problem) Error() string {
	if len(p.Path) == 0 {
		return p.Cause
	}
	return PathText(p.Path) + ": " + p.Cause
}

// Problems is an error that lists every fault found.
type Problems []Problem

func (ps Problems) Error() string {
	lines := make([]string, len(ps))
	for i, p := range ps {
		lines[i] = p.Error()
	}
	return strings.Join(lines, "\n")
}

// Err returns the problems as an error, or nil if there are none.
func (ps Problems) Err() error {
	if len(ps) == 0 {
		return nil
	}
	return ps
}

// PathText writes a path so that Pulumi can parse it. Pulumi's own String loses an empty key.
func PathText(path resource.PropertyPath) string {
	var text strings.Builder
	for i, step := range path {
		written := resource.PropertyPath{step}.String()
		switch {
		case written == "":
			written = `[""]`
		case i > 0 && written[0] != '[':
			text.WriteByte('.')
		}
		text.WriteString(written)
	}
	return text.String()
}

// PulumiPath gives as much of a Terraform path as has a Pulumi one. It stops at a set, and at a secret.
func (s *Shape) PulumiPath(path cty.Path) (converted resource.PropertyPath) {
	for _, step := range path {
		switch step := step.(type) {
		case cty.GetAttrStep:
			if s.Kind != tfshim.Object || s.TerraformMember(step.Name) == nil {
				return converted
			}
			s = s.TerraformMember(step.Name)
			converted = append(converted, string(s.Name))
		case cty.IndexStep:
			switch {
			case s.Flat:
			case s.Kind == tfshim.List && step.Key.Type() == cty.Number:
				index, _ := step.Key.AsBigFloat().Int64()
				converted = append(converted, int(index))
			case s.Kind == tfshim.Map && step.Key.Type() == cty.String && !s.Secret:
				converted = append(converted, step.Key.AsString())
			default:
				return converted
			}
			s = s.Elem
		}
	}
	return converted
}

// ProblemAt returns a problem with the whole of a top-level member.
func ProblemAt(member *Shape, cause string) Problem {
	return Problem{Path: resource.PropertyPath{string(member.Name)}, Cause: cause}
}
