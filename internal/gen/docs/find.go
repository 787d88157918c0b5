// Package docs reads a Terraform provider's Markdown pages, and rewrites their text for Pulumi.
package docs

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/trestle-iac/trestle/internal/textfile"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

const maxPageSize = 8 << 20

// folders lists where each category's pages are, in the registry's layout and then in the older one.
var folders = map[tfshim.Category][]string{
	tfshim.Resources:          {"docs/resources", "website/docs/r"},
	tfshim.DataSources:        {"docs/data-sources", "website/docs/d"},
	tfshim.EphemeralResources: {"docs/ephemeral-resources", "website/docs/ephemeral-resources"},
	tfshim.ListResources:      {"docs/list-resources", "website/docs/list-resources"},
	tfshim.Functions:          {"docs/functions", "website/docs/functions"},
}

var extensions = []string{".md", ".html.markdown", ".markdown", ".html.md"}

// Find returns the page of the resource, data source or function with that Terraform name. The page is empty if
// there is none, unless the author has named one.
func Find(provider *info.Provider, category tfshim.Category, name string, doc *info.Doc) (Page, error) {
	switch {
	case doc != nil && len(doc.Markdown) > 0:
		text, err := textfile.Decode(doc.Markdown)
		return Parse(text), err
	case doc != nil && doc.Source != "":
		if provider.UpstreamRepoPath == "" {
			return Page{}, nil
		}
		page, found, err := first(provider.UpstreamRepoPath, folders[category], []string{doc.Source})
		if err == nil && !found {
			err = fmt.Errorf("its Docs.Source names %q, which is not in %s of %s",
				doc.Source, strings.Join(folders[category], " or "), provider.UpstreamRepoPath)
		}
		return page, err
	}
	short := strings.TrimPrefix(name, provider.GetResourcePrefix()+"_")
	page, _, err := first(provider.UpstreamRepoPath, folders[category], fileNames(short, name))
	return page, err
}

// FindConfig returns the page of the provider's configuration, which is empty if there is none.
func FindConfig(provider *info.Provider) (Page, error) {
	page, _, err := first(provider.UpstreamRepoPath, []string{"docs", "website/docs"}, fileNames("index"))
	return page, err
}

func fileNames(stems ...string) (names []string) {
	for _, stem := range stems {
		for _, extension := range extensions {
			names = append(names, stem+extension)
		}
	}
	return names
}

func first(repo string, folders, files []string) (page Page, found bool, err error) {
	if repo == "" {
		return Page{}, false, nil
	}
	for _, folder := range folders {
		for _, file := range files {
			text, err := textfile.Read(filepath.Join(repo, folder, file), maxPageSize)
			if !errors.Is(err, fs.ErrNotExist) {
				return Parse(text), true, err
			}
		}
	}
	return Page{}, false, nil
}
