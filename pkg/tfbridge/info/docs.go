package info

import (
	"cmp"
	"path"
)

// Doc says where the Markdown docs of a resource or data source are, and what is added to them.
type Doc struct {
	// Source is a file name in the upstream docs folder, for a page that is not named after its subject. If there is
	// no such file, tfgen warns and tries the standard names.
	Source string
	// Markdown is the page itself, and wins over Source. Its examples in Pulumi's languages are kept as they are.
	Markdown []byte
	// ReplaceExamplesSection makes Markdown only the examples: the rest of the docs come from the upstream page.
	ReplaceExamplesSection bool
	// ImportDetails is the text of the Import section, in place of the page's.
	ImportDetails string
	// AllowMissing says that having no docs is no fault.
	AllowMissing bool

	// IncludeArgumentsFrom is the Terraform name of another resource or data source. Its page's arguments describe
	// the fields that this one's page leaves out.
	IncludeArgumentsFrom string
	// IncludeAttributesFrom is like IncludeArgumentsFrom, for the other page's attributes.
	IncludeAttributesFrom string
	// IncludeAttributesFromArguments is like IncludeArgumentsFrom, for a subject that returns what the other takes.
	IncludeAttributesFromArguments string
}

// DocRule changes how a provider's pages are read.
type DocRule struct {
	// EditRules returns the edits to make to each page, in order. It is given Trestle's own, which it should keep.
	EditRules func(defaults []DocsEdit) []DocsEdit
}

// DocsEdit edits the text of upstream pages before they are parsed.
type DocsEdit struct {
	// Path is a pattern for filepath.Match. The edit applies to the pages whose file name, without folders, matches.
	Path string
	// Edit is given the page's file name and text, and returns the new text. An error fails the generation.
	Edit func(path string, content []byte) ([]byte, error)
}

// UpstreamRepository returns the address of the Terraform provider's repository, without a scheme.
func (p *Provider) UpstreamRepository() string {
	return path.Join(cmp.Or(p.GitHubHost, "github.com"), cmp.Or(p.GitHubOrg, "terraform-providers"), "terraform-provider-"+p.Name)
}

// UpstreamModule returns the path of the Terraform provider's Go module.
func (p *Provider) UpstreamModule() string {
	return path.Join(p.UpstreamRepository(), p.TFProviderModuleVersion)
}
