package docs

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
)

var (
	// deadLink matches a link that leads nowhere outside Terraform's registry, or to the manual of its language.
	deadLink = regexp.MustCompile(`\[([^\[\]]+)\]\((?:[#/.]|[\w/-]+\.(?:html|md)\b|` +
		`https?://(?:www\.terraform\.io|terraform\.io|registry\.terraform\.io/providers|developer\.hashicorp\.com/terraform))[^\s():]*\)`)
	nestedLink = regexp.MustCompile(`\s*\(see \[below for nested schema\]\([^)]*\)\)`)
	commands   = strings.NewReplacer(
		"`terraform apply`", "`pulumi up`", "`terraform plan`", "`pulumi preview`",
		"`terraform destroy`", "`pulumi destroy`", "`terraform refresh`", "`pulumi refresh`",
	)
)

// defaultEdits are the edits that an author's EditRules is given.
func defaultEdits() []info.DocsEdit {
	inProse := func(edit func(string) string) info.DocsEdit {
		return info.DocsEdit{Path: "*", Edit: func(_ string, page []byte) ([]byte, error) {
			return []byte(editProse(string(page), edit)), nil
		}}
	}
	return []info.DocsEdit{
		inProse(func(text string) string {
			return deadLink.ReplaceAllString(nestedLink.ReplaceAllString(text, ""), "$1")
		}),
		inProse(commands.Replace),
	}
}

func applyEdits(edits []info.DocsEdit, file string, page []byte) ([]byte, error) {
	for _, edit := range edits {
		matches, err := filepath.Match(edit.Path, file)
		if err != nil {
			return nil, fmt.Errorf("the Path %q of a DocsEdit: %w", edit.Path, err)
		}
		if edit.Edit == nil {
			return nil, fmt.Errorf("the DocsEdit for %q has no Edit", edit.Path)
		}
		if matches {
			if page, err = edit.Edit(file, page); err != nil {
				return nil, fmt.Errorf("editing %s: %w", file, err)
			}
		}
	}
	return page, nil
}
