// Package schemadiff compares two Pulumi schemas by what programs depend on, and sorts the changes into breaking and
// harmless. It reads finished schemas, so it stands after generation and knows nothing of Terraform.
package schemadiff

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"gopkg.in/yaml.v3"

	"github.com/trestle-iac/trestle/internal/textfile"
)

const largestSchema = 1 << 30

// Report holds the changes, each list in order of place.
type Report struct {
	// Breaking changes can stop a program from compiling, or change what it does.
	Breaking []Change `json:"breaking"`
	Harmless []Change `json:"harmless"`
}

// Change is one difference.
type Change struct {
	Kind string `json:"kind"`
	// Place is a token, and the way from it to a property.
	Place  string `json:"place"`
	Detail string `json:"detail,omitempty"`
}

// Files compares two schema files, each in JSON or YAML.
func Files(before, after string) (*Report, error) {
	old, err := load(before)
	if err != nil {
		return nil, err
	}
	now, err := load(after)
	if err != nil {
		return nil, err
	}
	return Compare(old, now), nil
}

func load(path string) (*schema.PackageSpec, error) {
	text, err := textfile.Read(path, largestSchema)
	if err != nil {
		return nil, err
	}
	unmarshal := yaml.Unmarshal
	if bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		unmarshal = json.Unmarshal
	}
	var spec schema.PackageSpec
	if err := unmarshal(text, &spec); err != nil {
		return nil, fmt.Errorf("%s is not a Pulumi schema: %w", path, err)
	}
	if spec.Name == "" {
		return nil, fmt.Errorf("%s is not a Pulumi schema: it has no name", path)
	}
	return &spec, nil
}

// String returns the report as plain text.
func (r *Report) String() string {
	return r.write("%s:\n", func(c Change) string {
		if c.Detail == "" {
			return "  " + c.Place + ": " + c.Kind
		}
		return "  " + c.Place + ": " + c.Kind + ": " + c.Detail
	})
}

// Markdown returns the report as Markdown, in which all that comes from a schema is code.
func (r *Report) Markdown() string {
	return r.write("### %s\n\n", func(c Change) string {
		if c.Detail == "" {
			return "- " + c.Kind + ": " + codeSpan(c.Place)
		}
		return "- " + c.Kind + ": " + codeSpan(c.Place) + ", " + codeSpan(c.Detail)
	})
}

func (r *Report) write(heading string, line func(Change) string) string {
	var out strings.Builder
	section := func(title string, changes []Change) {
		if len(changes) == 0 {
			return
		}
		fmt.Fprintf(&out, heading, title)
		for _, change := range changes {
			out.WriteString(line(change) + "\n")
		}
		out.WriteString("\n")
	}
	section("Breaking", r.Breaking)
	section("Harmless", r.Harmless)
	fmt.Fprintf(&out, "%d breaking, %d harmless\n", len(r.Breaking), len(r.Harmless))
	return out.String()
}

// codeSpan puts text on one line, between more backticks than it holds.
func codeSpan(text string) string {
	fence := strings.Repeat("`", strings.Count(text, "`")+1)
	return fence + " " + strings.Join(strings.Fields(text), " ") + " " + fence
}
