// Package docs reads a Terraform provider's Markdown pages, and rewrites their text for Pulumi. Package schemagen puts
// that text in the schema with its examples still in HCL, and package examples then converts those.
package docs

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trestle-iac/trestle/internal/textfile"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

const maxPageSize = 8 << 20

// roots lists where a provider's source may have its docs. The last is for a path that names the docs folder itself.
var roots = []string{"docs", "website/docs", "."}

// folders lists where each category's pages are under a root, in the registry's layout and then in the older one.
var folders = map[tfshim.Category][]string{
	tfshim.Resources:          {"resources", "r"},
	tfshim.DataSources:        {"data-sources", "d"},
	tfshim.EphemeralResources: {"ephemeral-resources"},
	tfshim.ListResources:      {"list-resources"},
	tfshim.Functions:          {"functions"},
	tfshim.Actions:            {"actions"},
}

var extensions = []string{".md", ".html.markdown", ".markdown", ".html.md"}

// HasPages reports whether a folder has a provider's docs in one of the known layouts.
func HasPages(folder string) bool {
	for _, root := range roots {
		for _, names := range folders {
			for _, name := range names {
				if stat, err := os.Stat(filepath.Join(folder, root, name)); err == nil && stat.IsDir() {
					return true
				}
			}
		}
	}
	return false
}

// Library finds a provider's pages under its UpstreamRepoPath, and applies its author's rules to them.
type Library struct {
	provider *info.Provider
	edits    []info.DocsEdit
	warn     func(string)

	// Found counts the resources and functions that have a page.
	Found int
	// Missing names those that have none, and whose author does not allow that.
	Missing []string
}

// NewLibrary returns the library of a provider, which has only its author's own pages if there is no UpstreamRepoPath.
func NewLibrary(provider *info.Provider, warn func(string)) *Library {
	l := &Library{provider: provider, edits: defaultEdits(), warn: warn}
	if provider.UpstreamRepoPath != "" && provider.DocRules != nil && provider.DocRules.EditRules != nil {
		l.edits = provider.DocRules.EditRules(l.edits)
	}
	return l
}

// Find returns the page of the resource, data source or function with that Terraform name. It is empty if there is none.
func (l *Library) Find(category tfshim.Category, name string, doc *info.Doc) (Page, error) {
	if doc == nil {
		doc = &info.Doc{}
	}
	page, found, err := l.ownPage(category, name, doc)
	if err != nil {
		return Page{}, err
	}
	// A list resource only adds to the resource of its name.
	if found && category != tfshim.ListResources {
		l.Found++
	} else if !doc.AllowMissing && category != tfshim.ListResources {
		l.Missing = append(l.Missing, category.String()+" "+name)
	}
	if doc.ImportDetails != "" {
		page.Import = "## Import\n\n" + strings.TrimSpace(handWrittenImport.Replace(normalized([]byte(doc.ImportDetails))))
	}
	return page, errors.Join(
		l.include(&page, category, doc.IncludeArgumentsFrom, Arguments, Arguments),
		l.include(&page, category, doc.IncludeAttributesFrom, Attributes, Attributes),
		l.include(&page, category, doc.IncludeAttributesFromArguments, Arguments, Attributes),
	)
}

func (l *Library) ownPage(category tfshim.Category, name string, doc *info.Doc) (page Page, found bool, err error) {
	var authored Page
	if len(doc.Markdown) > 0 {
		text, err := textfile.Decode(doc.Markdown)
		if err != nil {
			return Page{}, false, fmt.Errorf("its Docs.Markdown: %w", err)
		}
		authored = Parse(text)
		if authored.Authored = true; !doc.ReplaceExamplesSection {
			return authored, true, nil
		}
	}
	if doc.Source != "" && l.provider.UpstreamRepoPath != "" {
		if page, found, err = l.first(folders[category], []string{doc.Source}); !found {
			l.warn(fmt.Sprintf("%s %s: its Docs.Source names %q, which is not among the provider's pages; the standard names are tried",
				category, name, doc.Source))
		}
	}
	if !found {
		page, found, err = l.standardPage(category, name)
	}
	if authored.Authored {
		page.Authored, page.Examples = true, Join(authored.Description, authored.Examples, authored.Notes)
	}
	return page, found || page.Authored, err
}

func (l *Library) standardPage(category tfshim.Category, name string) (Page, bool, error) {
	if l.provider.UpstreamRepoPath == "" {
		return Page{}, false, nil
	}
	return l.first(folders[category], fileNames(strings.TrimPrefix(name, l.provider.GetResourcePrefix()+"_"), name))
}

// include lets one part of another subject's page describe the fields that a page leaves out.
func (l *Library) include(page *Page, category tfshim.Category, name string, from, as Part) error {
	if name == "" || l.provider.UpstreamRepoPath == "" {
		return nil
	}
	for _, category := range []tfshim.Category{category, tfshim.Resources, tfshim.DataSources} {
		if other, found, err := l.standardPage(category, name); found {
			page.borrow(other, from, as)
			return err
		}
	}
	l.warn(fmt.Sprintf("docs are to be included from %s, which has no page", name))
	return nil
}

// FindConfig returns the page of the provider's configuration, which is empty if there is none.
func (l *Library) FindConfig() (Page, error) {
	text, _, err := l.read([]string{"."}, fileNames("index"))
	return Parse(text), err
}

// Overview returns the provider's own page whole, but for its front matter and its title.
func (l *Library) Overview() (string, error) {
	text, _, err := l.read([]string{"."}, fileNames("index"))
	var blocks []string
	for _, s := range splitSections(text) {
		blocks = append(blocks, s.markdown()...)
	}
	return strings.Join(blocks, "\n\n"), err
}

func fileNames(stems ...string) (names []string) {
	for _, stem := range stems {
		for _, extension := range extensions {
			names = append(names, stem+extension)
		}
	}
	return slices.Compact(names)
}

func (l *Library) first(folders, files []string) (Page, bool, error) {
	text, found, err := l.read(folders, files)
	return Parse(text), found, err
}

// read returns the edited text of the first of the files that exists.
func (l *Library) read(folders, files []string) (text []byte, found bool, err error) {
	if l.provider.UpstreamRepoPath == "" {
		return nil, false, nil
	}
	for _, root := range roots {
		for _, folder := range folders {
			for _, file := range files {
				text, err := textfile.Read(filepath.Join(l.provider.UpstreamRepoPath, root, folder, file), maxPageSize)
				if errors.Is(err, fs.ErrNotExist) {
					continue
				}
				if err == nil {
					text, err = applyEdits(l.edits, filepath.Base(file), []byte(normalized(text)))
				}
				return text, true, err
			}
		}
	}
	return nil, false, nil
}
