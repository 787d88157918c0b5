// Package marshal converts between Pulumi's property values and the engine's cty values, by shape.
package marshal

import (
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

// Problem is a fault in a value, at a Pulumi path. Its cause never quotes the value.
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

// Child returns a new path one step longer.
func Child[Step string | int](path resource.PropertyPath, step Step) resource.PropertyPath {
	return append(path[:len(path):len(path)], step)
}
