package examples

import (
	"fmt"
	"strings"

	pschema "github.com/pulumi/pulumi/pkg/v3/codegen/schema"

	"github.com/trestle-iac/trestle/internal/gen/docs"
	"github.com/trestle-iac/trestle/internal/gen/program"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
)

// ConvertPage is Convert for a page of Pulumi's registry, which has a markup of its own for the choice of a language.
func ConvertPage(provider *info.Provider, spec *pschema.PackageSpec, name, markdown string) (string, Coverage) {
	c := converter{provider: provider, spec: spec}
	page := docs.ReplaceHCL(markdown, func(source string) string { return c.markdown(name, source, pageChooser) })
	return page, c.coverage
}

func pageChooser(example program.Example) string {
	var names []string
	var choices string
	for _, language := range program.Languages {
		if code, found := example.Programs[language]; found {
			names = append(names, string(language))
			choices += fmt.Sprintf("{{%% choosable language %s %%}}\n%s{{%% /choosable %%}}\n", language, docs.Fenced(string(language), code))
		}
	}
	return fmt.Sprintf("{{< chooser language %q >}}\n%s{{< /chooser >}}\n", strings.Join(names, ","), choices)
}
