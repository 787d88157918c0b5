// Package examples converts the HCL examples in a finished schema's descriptions to Pulumi's languages, in the form
// that Pulumi's registry and SDK generators read. It links Pulumi's language generators, through package program.
package examples

import (
	"fmt"
	"strings"

	pschema "github.com/pulumi/pulumi/pkg/v3/codegen/schema"

	"github.com/trestle-iac/trestle/internal/gen/docs"
	"github.com/trestle-iac/trestle/internal/gen/program"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
)

// Remove takes the HCL examples out of a schema.
func Remove(spec *pschema.PackageSpec) {
	docs.EditDescriptions(spec, func(description string, _ docs.Place) string { return RemoveFrom(description) })
}

// RemoveFrom takes the HCL examples out of a text.
func RemoveFrom(markdown string) string {
	return docs.ReplaceHCL(markdown, func(string) string { return "" })
}

// Convert replaces each HCL example in a schema with its programs, or removes it if it cannot be converted.
func Convert(provider *info.Provider, spec *pschema.PackageSpec) Coverage {
	c := converter{provider: provider, spec: spec}
	owner, converted := "", map[string]string{}
	docs.EditDescriptions(spec, func(description string, at docs.Place) string {
		// A field's description stands in the inputs, the outputs and the state.
		if at.Owner != owner {
			owner = at.Owner
			clear(converted)
		}
		return docs.ReplaceHCL(description, func(source string) string {
			if _, done := converted[source]; !done {
				converted[source] = c.markdown(owner, source, schemaChooser)
			}
			return converted[source]
		})
	})
	return c.coverage
}

// converter binds the schema when it meets the first example, so that a package with none pays nothing.
type converter struct {
	provider *info.Provider
	spec     *pschema.PackageSpec
	bound    *program.Converter
	unbound  *program.Refusal
	coverage Coverage
}

// chooser is the markup around an example's languages.
type chooser func(example program.Example) string

func schemaChooser(example program.Example) string {
	text := docs.ChooserStart + "\n"
	for _, language := range program.Languages {
		if code, found := example.Programs[language]; found {
			text += docs.Fenced(string(language), code)
		}
	}
	return text + docs.ChooserEnd + "\n"
}

// markdown returns what stands for one example, which is nothing if it is left out.
func (c *converter) markdown(owner, source string, choose chooser) string {
	example, refused := c.convert(source)
	c.coverage.record(owner, source, example, refused)
	var blocks []string
	if len(example.Settings) > 0 {
		blocks = append(blocks, docs.Fenced("sh", settingCommands(example.Settings)))
	}
	if len(example.Programs) > 0 {
		blocks = append(blocks, choose(example))
	}
	if len(example.Omitted) > 0 {
		blocks = append(blocks, fmt.Sprintf("> The original example also has `%s`, which this package does not provide.\n",
			strings.Join(example.Omitted, "`, `")))
	}
	if len(blocks) == 0 {
		return ""
	}
	// A blank line ends the chooser's comment, and the quotation, before any text that followed the fence.
	return strings.Join(blocks, "\n") + "\n"
}

func (c *converter) convert(source string) (program.Example, *program.Refusal) {
	if c.bound == nil && c.unbound == nil {
		var err error
		if c.bound, err = program.NewConverter(c.provider, *c.spec); err != nil {
			c.unbound = &program.Refusal{Reason: "the package's schema does not bind on its own", Detail: err.Error()}
		}
	}
	if c.unbound != nil {
		return program.Example{}, c.unbound
	}
	return c.bound.Convert(source)
}

func settingCommands(settings []program.ProviderSetting) string {
	var commands strings.Builder
	for _, setting := range settings {
		commands.WriteString("$ pulumi config set ")
		if setting.Secret {
			commands.WriteString("--secret ")
		}
		if strings.HasPrefix(setting.Value, "-") {
			commands.WriteString("-- ")
		}
		commands.WriteString(docs.ShellWord(setting.Key) + " " + docs.ShellWord(setting.Value) + "\n")
	}
	return commands.String()
}
