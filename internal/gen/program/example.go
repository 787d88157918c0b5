package program

import (
	"errors"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	pschema "github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// The limits of one example. They bound the time for HCL that expands without end.
const (
	maxSourceSize = 256 << 10
	maxSteps      = 100_000
	maxDepth      = 200
	maxTermSize   = 20_000
	// maxInstances is the most resources that one count or for_each is unrolled to.
	maxInstances = 32
)

var errTooLarge = &Refusal{Reason: "it is too large or too deeply nested"}

// Example is an HCL configuration as a Pulumi program.
type Example struct {
	// Programs holds the text in each language that can express it, and Refused the reason for each other. Both are
	// empty for a configuration that only has Settings.
	Programs map[Language]string
	Refused  map[Language]*Refusal
	// Settings are those of the configuration's provider block, which a stack keeps apart from its program.
	Settings []ProviderSetting
	// Omitted holds the addresses of other providers' resources. What the rest took from them is a setting of the
	// program, and what they took from the rest is an output.
	Omitted []string
}

// ProviderSetting is a key of a stack's configuration, such as aws:region, with its value as the CLI takes it.
type ProviderSetting struct {
	Key, Value string
	Secret     bool
}

// Converter converts HCL that uses one provider. It is not safe for concurrent use.
type Converter struct {
	provider *info.Provider
	// name is the Pulumi package's.
	name   string
	writer *Writer
	// outputs holds the shapes by which resources are read.
	shapes, outputs map[memberKey]*shape.Shape
}

type memberKey struct {
	category tfshim.Category
	name     string
}

// NewConverter returns a converter whose programs bind against a provider's schema.
func NewConverter(provider *info.Provider, spec pschema.PackageSpec) (*Converter, error) {
	writer, err := NewWriter(spec)
	if err != nil {
		return nil, err
	}
	return &Converter{
		provider: provider, name: spec.Name, writer: writer, shapes: map[memberKey]*shape.Shape{}, outputs: map[memberKey]*shape.Shape{},
	}, nil
}

// Convert writes a configuration in each language. It gives a Refusal if no language can express it.
//
// A resource's count or for_each stays a loop where that can be written correctly, and is unrolled otherwise.
func (c *Converter) Convert(source string) (Example, *Refusal) {
	if len(source) > maxSourceSize {
		return Example{}, errTooLarge
	}
	file, diagnostics := hclsyntax.ParseConfig([]byte(source), "example.tf", hcl.InitialPos)
	if diagnostics.HasErrors() {
		return Example{}, refusal("it is not valid HCL", diagnostics)
	}
	example := Example{Programs: map[Language]string{}, Refused: map[Language]*Refusal{}}
	for _, unroll := range []bool{false, true} {
		m := newModule(c, file, unroll)
		err := m.build()
		if hidden := hiddenNames(m.builder.Source()); err == nil && len(hidden) > 0 {
			m = newModule(c, file, unroll, hidden...)
			err = m.build()
		}
		if err == nil {
			example.Settings, example.Omitted = m.providerSettings, m.omitted
			if !m.hasMembers {
				return example, nil
			}
		}
		for _, language := range Languages {
			if example.Programs[language] == "" {
				c.write(&example, m, language, err)
			}
		}
		if !m.hasLoops || len(example.Refused) == 0 {
			break
		}
	}
	if len(example.Programs) == 0 {
		return Example{}, example.Refused[TypeScript]
	}
	return example, nil
}

// write records a module's program in one language, or why there is none.
func (c *Converter) write(example *Example, m *module, language Language, err error) {
	source := m.builder.Source()
	if strings.Contains(source, fractionEnd) {
		m.unfit[Python] = pythonAddsPoint
	}
	if reason := m.unfit[language]; err == nil && reason != "" {
		err = &Refusal{Reason: reason}
	}
	var text string
	if err == nil {
		text, err = c.writer.Write(source, language)
	}
	if err == nil {
		example.Programs[language] = text
		delete(example.Refused, language)
	} else if refused, ok := errors.AsType[*Refusal](err); ok {
		example.Refused[language] = refused
	} else {
		example.Refused[language] = refusal("its provider's schema cannot be read", err)
	}
}

// token returns the token of a resource, data source or ephemeral resource, or nothing if the package lacks it.
func (c *Converter) token(key memberKey) string {
	if resource := c.provider.Resources[key.name]; resource != nil && key.category == tfshim.Resources {
		return string(resource.Tok)
	}
	if source := c.provider.DataSources[key.name]; source != nil && key.category == tfshim.DataSources {
		return string(source.Tok)
	}
	if source := c.provider.EphemeralResources[key.name]; source != nil && key.category == tfshim.EphemeralResources {
		return string(source.Tok)
	}
	return ""
}

// shape compiles a member of the package once.
func (c *Converter) shape(key memberKey) (*shape.Shape, error) {
	if c.shapes[key] != nil {
		return c.shapes[key], nil
	}
	if key.category == tfshim.Resources {
		resource, err := shape.CompileResource(c.provider, key.name)
		if err != nil {
			return nil, err
		}
		c.shapes[key] = resource.Root
		c.outputs[key] = withPulumiID(resource)
	} else {
		entity, err := shape.CompileDataSource(c.provider, key.category, key.name)
		if err != nil {
			return nil, err
		}
		c.shapes[key] = entity.Root
	}
	return c.shapes[key], nil
}

// withPulumiID lets a program write "disk.id" for an "id" that the package has renamed, where the two have one value.
func withPulumiID(resource *shape.Resource) *shape.Shape {
	i := slices.Index(resource.Root.Members, resource.ID)
	if i < 0 || resource.ID.Secret || resource.ID.Type != cty.String || resource.Info.ComputeID != nil {
		return resource.Root
	}
	root, id := *resource.Root, *resource.ID
	root.Members, id.Name = slices.Clone(root.Members), "id"
	root.Members[i] = &id
	return &root
}
