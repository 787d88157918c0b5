// Package docedit has helpers for the Edit function of a tfbridge.DocsEdit. It is apart from package tfgen so that a
// provider's binary, which links its author's edits, does not link Pulumi's language generators.
package docedit

import (
	"bytes"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

// SkipSectionByHeaderContent removes each section of a Markdown page whose heading skip accepts, up to the next heading
// of the same or a higher level. The rest is kept byte for byte. The error is always nil.
func SkipSectionByHeaderContent(page []byte, skip func(heading string) bool) ([]byte, error) {
	var kept []byte
	// from is where the text that is being kept starts, and skipping the level of the section that is being removed.
	from, skipping := 0, 0
	document := goldmark.DefaultParser().Parse(text.NewReader(page))
	for node := document.FirstChild(); node != nil; node = node.NextSibling() {
		heading, ok := node.(*ast.Heading)
		if !ok || heading.Lines().Len() == 0 || (skipping > 0 && heading.Level > skipping) {
			continue
		}
		start := bytes.LastIndexByte(page[:heading.Lines().At(0).Start], '\n') + 1
		if skipping > 0 {
			from, skipping = start, 0
		}
		if skip(string(bytes.TrimSpace(heading.Lines().Value(page)))) {
			kept, skipping = append(kept, page[from:start]...), heading.Level
		}
	}
	if skipping == 0 {
		kept = append(kept, page[from:]...)
	}
	return kept, nil
}
