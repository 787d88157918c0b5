package manual

import (
	"io/fs"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark/ast"
)

const index = "docs/README.md"

func glob(t *testing.T, pattern string) []string {
	pages, err := fs.Glob(os.DirFS(root), pattern)
	require.NoError(t, err)
	require.NotEmpty(t, pages)
	return pages
}

// localLinks returns a page's links into the checkout, each with its path from the root.
func localLinks(t *testing.T, page string) (targets []*url.URL) {
	links, _ := nodesOf[*ast.Link](t, page)
	for _, link := range links {
		target, err := url.Parse(string(link.Destination))
		require.NoError(t, err, page)
		switch {
		case target.IsAbs():
			continue
		case target.Path == "":
			target.Path = page
		default:
			target.Path = path.Join(path.Dir(page), target.Path)
		}
		targets = append(targets, target)
	}
	return targets
}

var punctuation = regexp.MustCompile(`[^\w -]`)

// anchors returns the names that GitHub gives a page's headings.
func anchors(t *testing.T, page string) (names []string) {
	headings, source := nodesOf[*ast.Heading](t, page)
	for _, heading := range headings {
		words := punctuation.ReplaceAllString(string(heading.Lines().Value(source)), "")
		names = append(names, strings.ToLower(strings.ReplaceAll(words, " ", "-")))
	}
	return names
}

func TestLinksLeadSomewhere(t *testing.T) {
	for _, page := range slices.Concat(glob(t, "README.md"), glob(t, "docs/*.md"), glob(t, "examples/*/README.md")) {
		for _, target := range localLinks(t, page) {
			_, err := os.Stat(path.Join(root, target.Path))
			if assert.NoError(t, err, "a link in %s", page) && target.Fragment != "" {
				assert.Contains(t, anchors(t, target.Path), target.Fragment, "a link from %s to %s", page, target.Path)
			}
		}
	}
}

func TestIndexListsEveryPage(t *testing.T) {
	listed := []string{index}
	for _, target := range localLinks(t, index) {
		listed = append(listed, target.Path)
	}
	assert.Subset(t, listed, glob(t, "docs/*.md"))
}
