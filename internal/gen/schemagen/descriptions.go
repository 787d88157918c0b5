package schemagen

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	pschema "github.com/pulumi/pulumi/pkg/v3/codegen/schema"

	"github.com/trestle-iac/trestle/internal/gen/docs"
	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// optionNames maps Terraform's meta-arguments to the resource options that do their job.
var optionNames = map[string]string{"depends_on": "dependsOn", "ignore_changes": "ignoreChanges", "prevent_destroy": "protect"}

// summary returns a subject's description and deprecation message, given those in its Terraform schema.
func (o *owner) summary(s subject, description, deprecation string) (string, string) {
	text := docs.Join(cmp.Or(o.page.Description, description), o.page.Examples, o.page.Notes, o.page.Import)
	text = docs.RewriteImports(text, func(name string) string {
		if other := o.provider.Resources[name]; other != nil && other.Tok != "" && !strings.HasPrefix(s.terraformName, name+"_legacy") {
			return string(other.Tok)
		}
		// A resource's page that names a type which does not exist means its own. So does the page of a renamed resource.
		if s.category == tfshim.Resources {
			return s.token
		}
		return name
	})
	return o.page.Summary(o.rename(text, nil)), cmp.Or(s.deprecation, o.rename(cmp.Or(deprecation, o.page.Deprecation), nil))
}

var (
	mentionsReplacement = regexp.MustCompile(`(?i)\b(forces?|creates?|triggers?)\b[^.]*\bnew\b|recreat|re-creat|replace`)
	mentionsWriteOnly   = regexp.MustCompile(`(?i)write.only`)
)

// describe gives a property what the page or the Terraform schema says of its field.
func (o *owner) describe(property *pschema.PropertySpec, member *shape.Shape, siblings []*shape.Shape, at site, dir direction) {
	preferred := docs.Arguments
	if dir == output && (!o.hasState || !member.IsInput()) {
		preferred = docs.Attributes
	}
	entry := o.page.Field(at.path, member.TerraformName, preferred)
	text := cmp.Or(entry.Description, member.Description)
	if dir&input != 0 && o.hasState && member.IsInput() {
		property.WillReplaceOnChanges = property.WillReplaceOnChanges || entry.Replaces
		if property.WillReplaceOnChanges && !mentionsReplacement.MatchString(text) {
			text = docs.Join(text, "Changing this replaces the resource.")
		}
	}
	if member.WriteOnly && !mentionsWriteOnly.MatchString(text) {
		text = docs.Join(text, "This input is write-only: the provider is sent it, and never returns it.")
	}
	property.Description = docs.Description(o.rename(text, siblings))
	if property.DeprecationMessage == "" {
		property.DeprecationMessage = o.rename(cmp.Or(member.Deprecation, entry.Deprecation), siblings)
	}
}

// rename turns the Terraform names in a text into Pulumi's. A sibling is the likeliest to be meant, and of a resource
// and a data source with one name, the one of the owner's own kind.
func (o *owner) rename(text string, siblings []*shape.Shape) string {
	return docs.Rename(text, func(word string) string {
		if i := slices.IndexFunc(siblings, func(s *shape.Shape) bool { return s.TerraformName == word }); i >= 0 {
			return string(siblings[i].Name)
		}
		if word == "timeouts" && o.hasState {
			return cmp.Or(o.fieldNames[word], "customTimeouts")
		}
		if o.isDataSource {
			return cmp.Or(o.fieldNames[word], o.dataSourceNames[word], o.resourceNames[word], optionNames[word])
		}
		return cmp.Or(o.fieldNames[word], o.resourceNames[word], o.dataSourceNames[word], optionNames[word])
	})
}

// RenameSettings turns the Terraform names of a provider's settings, resources and data sources in a text into Pulumi's.
func RenameSettings(provider *info.Provider, text string) (string, error) {
	config, err := shape.CompileConfig(provider)
	if err != nil {
		return "", err
	}
	g := &generator{provider: provider, resourceNames: map[string]string{}, dataSourceNames: map[string]string{}}
	for name, resource := range provider.Resources {
		if resource != nil && resource.Tok != "" {
			g.resourceNames[name] = docName(string(resource.Tok))
		}
	}
	for name, source := range provider.DataSources {
		if source != nil && source.Tok != "" {
			g.dataSourceNames[name] = docName(string(source.Tok))
		}
	}
	return g.newOwner("", "", "", docs.Page{}, config.Root).rename(text, nil), nil
}
