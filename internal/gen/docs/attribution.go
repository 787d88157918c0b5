package docs

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	pschema "github.com/pulumi/pulumi/pkg/v3/codegen/schema"

	"github.com/trestle-iac/trestle/internal/textfile"
)

// Upstream is the Terraform provider that a package and its docs come from.
type Upstream struct {
	Name string
	// URL is the address of its repository, and Folder holds its source. Either may be empty.
	URL, Folder string
}

// licences lists the phrases by which the licences of providers are known.
var licences = []struct{ phrase, link string }{
	{"mozilla public license version 2.0", "[MPL 2.0](https://www.mozilla.org/en-US/MPL/2.0/)"},
	{"apache license version 2.0", "[Apache 2.0](https://www.apache.org/licenses/LICENSE-2.0)"},
	{"permission is hereby granted free of charge", "[MIT](https://opensource.org/license/mit)"},
}

// Credit returns the paragraph that names the provider, its licence and any copyright line that the licence starts with.
func (u Upstream) Credit() string {
	terms, holder := "the licence in its source", ""
	for _, file := range []string{"LICENSE", "LICENSE.md", "LICENSE.txt"} {
		text, err := textfile.Read(filepath.Join(u.Folder, file), maxPageSize)
		if u.Folder == "" || err != nil {
			continue
		}
		opening := strings.TrimSpace(normalized(text[:min(len(text), 1000)]))
		for _, licence := range licences {
			if strings.Contains(oneLine(strings.ToLower(strings.ReplaceAll(opening, ",", ""))), licence.phrase) {
				terms = licence.link
			}
		}
		for line := range strings.Lines(opening) {
			if strings.HasPrefix(line, "Copyright ") && holder == "" {
				holder = " " + printable(strings.TrimRight(line, ".\n")) + "."
			}
		}
	}
	return fmt.Sprintf("This package and its docs are derived from %s, which is distributed under %s.%s", u.link(), terms, holder)
}

func (u Upstream) link() string {
	if u.URL == "" {
		return fmt.Sprintf("the `%s` Terraform provider", u.Name)
	}
	return fmt.Sprintf("the [`%s` Terraform provider](%s)", u.Name, u.URL)
}

// Attribute credits the provider in a schema, and in the readmes that Pulumi's generators take from it. What an author
// has written there is kept.
func (u Upstream) Attribute(spec *pschema.PackageSpec) {
	if spec.Attribution == "" {
		spec.Attribution = "This Pulumi package is based on " + u.link() + "."
	}
	credit := "> " + u.Credit()
	for _, language := range []string{"nodejs", "python"} {
		var settings map[string]any
		if json.Unmarshal(spec.Language[language], &settings) != nil || settings == nil {
			continue
		}
		readme, written := settings["readme"].(string)
		if !written {
			readme = spec.Description
		}
		settings["readme"] = Join(readme, credit)
		// What was decoded from JSON can be encoded.
		spec.Language[language], _ = json.Marshal(settings)
	}
}
