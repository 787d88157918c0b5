package docs

import (
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
)

// These comments enclose one example in all its languages, for Pulumi's registry.
const (
	ChooserStart = "<!--Start PulumiCodeChooser -->"
	ChooserEnd   = "<!--End PulumiCodeChooser -->"
)

var topLevelBlock = regexp.MustCompile(`(?m)^\s*((resource|data|ephemeral|provider|variable|output) +"|(import|terraform|locals) +\{)`)

var memberBlock = regexp.MustCompile(`(?m)^(resource|data) +"\w+" +"[\w-]+" *\{`)

// isHCL goes by the look of the code if the fence names no language, or one that old pages use for its colours.
func (f fence) isHCL() bool {
	return slices.Contains([]string{"hcl", "terraform", "tf", "hcl-terraform", "tofu"}, f.language) ||
		(f.language == "" && topLevelBlock.MatchString(f.code)) ||
		(slices.Contains([]string{"js", "javascript", "json", "ruby", "text"}, f.language) && memberBlock.MatchString(f.code))
}

// ReplaceHCL puts the Markdown that convert returns in the place of each HCL example. An example for which it returns
// nothing is removed, with the sentence that leads into it and any heading that is left with nothing under it.
func ReplaceHCL(markdown string, convert func(hcl string) string) string {
	return replaceFences(markdown, func(f fence) (string, bool) {
		if !f.isHCL() {
			return "", false
		}
		return convert(f.code), true
	})
}

// replaceFences leaves alone the examples that an author has already written in each language.
func replaceFences(markdown string, replace func(fence) (replacement string, replaced bool)) string {
	if !hasFence(markdown) {
		return markdown
	}
	d := parseBlocks(markdown)
	var out strings.Builder
	from, seen, inChooser, removed := 0, 0, false, false
	for _, f := range d.fences() {
		between := markdown[seen:f.start]
		if start, end := strings.LastIndex(between, ChooserStart), strings.LastIndex(between, ChooserEnd); start != end {
			inChooser = start > end
		}
		if seen = f.end; inChooser {
			continue
		}
		replacement, replaced := replace(f)
		switch before := f.node.PreviousSibling(); {
		case !replaced:
			continue
		case replacement != "":
			out.WriteString(markdown[from:f.start] + d.indented(f, replacement))
		case before != nil && before.Parent() == d.root && before.Kind() == ast.KindParagraph && leadsIn(d.text(before)):
			out.WriteString(markdown[from:d.start(before)])
		case strings.HasSuffix(strings.TrimSpace(markdown[from:f.start]), ". For example:"):
			out.WriteString(strings.TrimSuffix(strings.TrimRight(markdown[from:f.start], " \n"), " For example:") + "\n")
		default:
			out.WriteString(markdown[from:f.start])
		}
		from, removed = f.end, removed || replacement == ""
	}
	out.WriteString(markdown[from:])
	if removed {
		return withoutEmptySections(out.String())
	}
	return out.String()
}

// leadsIn reports whether a paragraph is one sentence that ends with a colon.
func leadsIn(paragraph string) bool {
	return strings.HasSuffix(paragraph, ":") && !strings.Contains(oneLine(paragraph), ". ")
}

func withoutEmptySections(markdown string) string {
	d := parseBlocks(markdown)
	var kept []string
	// Going backwards, level is that of the last block kept: 0 at the end of the text, and deepest for content.
	const content = 7
	level := 0
	for node := d.root.LastChild(); node != nil; node = node.PreviousSibling() {
		heading, isHeading := node.(*ast.Heading)
		switch {
		case !isHeading:
			level = content
		case level > heading.Level:
			level = heading.Level
		default:
			continue
		}
		kept = append(kept, d.raw(node))
	}
	slices.Reverse(kept)
	return strings.Join(kept, "\n\n")
}
