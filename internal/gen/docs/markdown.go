package docs

import (
	"bytes"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// document is parsed Markdown whose blocks can be cut from its source, so that what is kept stays as it was written.
type document struct {
	source []byte
	root   ast.Node
	// starts holds the offset of each block's first line. Goldmark itself keeps only the places of a block's text.
	starts map[ast.Node]int
}

// startRecorder notes where a parser opens its blocks.
type startRecorder struct {
	parser.BlockParser
	document *document
}

func (r startRecorder) Open(parent ast.Node, reader text.Reader, context parser.Context) (ast.Node, parser.State) {
	_, position := reader.Position()
	node, state := r.BlockParser.Open(parent, reader, context)
	if node != nil {
		r.document.starts[node] = r.document.lineStart(position.Start)
	}
	return node, state
}

// parseBlocks reads a text's block structure. Inline markup is left as text.
func parseBlocks(markdown string) *document {
	d := &document{source: []byte(markdown), starts: map[ast.Node]int{}}
	parsers := parser.DefaultBlockParsers()
	for i := range parsers {
		parsers[i].Value = startRecorder{parsers[i].Value.(parser.BlockParser), d}
	}
	d.root = parser.NewParser(parser.WithBlockParsers(parsers...)).Parse(text.NewReader(d.source))
	return d
}

func (d *document) lineStart(offset int) int {
	return bytes.LastIndexByte(d.source[:min(offset, len(d.source))], '\n') + 1
}

func (d *document) lineEnd(offset int) int {
	if i := bytes.IndexByte(d.source[offset:], '\n'); i >= 0 {
		return offset + i + 1
	}
	return len(d.source)
}

// start returns the offset of a block's first line.
func (d *document) start(node ast.Node) int {
	start, recorded := d.starts[node]
	// An underlined heading, and the text of a tight list's item, take the place of a paragraph.
	if node.Lines().Len() > 0 && (!recorded || node.Kind() == ast.KindHeading) {
		return d.lineStart(node.Lines().At(0).Start)
	}
	return start
}

// end returns the offset of whatever follows a block.
func (d *document) end(node ast.Node) int {
	for ; node != nil; node = node.Parent() {
		if next := node.NextSibling(); next != nil {
			return d.start(next)
		}
	}
	return len(d.source)
}

// raw returns a block as it is written.
func (d *document) raw(node ast.Node) string {
	start := d.start(node)
	return strings.TrimRight(string(d.source[start:max(start, d.end(node))]), " \n")
}

// text returns the text of a paragraph, heading or code block, without its markers and indentation.
func (d *document) text(node ast.Node) string {
	return strings.TrimSpace(string(node.Lines().Value(d.source)))
}

// fence is a fenced code block.
type fence struct {
	node ast.Node
	// start and end are the offsets of the block's lines, from one fence to the other.
	start, end     int
	language, code string
}

// fences lists the fenced code blocks at any depth.
func (d *document) fences() (fences []fence) {
	_ = ast.Walk(d.root, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		block, ok := node.(*ast.FencedCodeBlock)
		if !ok || !entering {
			return ast.WalkContinue, nil
		}
		f := fence{node: node, start: d.start(node), code: string(block.Lines().Value(d.source))}
		f.language = strings.ToLower(string(block.Language(d.source)))
		if f.end = d.lineEnd(f.start); block.Lines().Len() > 0 {
			f.end = block.Lines().At(block.Lines().Len() - 1).Stop
		}
		// The closing fence is missing if the block ends with its container.
		if f.end < d.end(node) {
			f.end = d.lineEnd(f.end)
		}
		fences = append(fences, f)
		return ast.WalkSkipChildren, nil
	})
	return fences
}

// indented returns a text with the markers and indentation of a fence's place in a list or a quotation.
func (d *document) indented(f fence, markdown string) string {
	first := string(d.source[f.start : f.start+max(0, bytes.IndexAny(d.source[f.start:f.end], "`~"))])
	rest := strings.Map(func(r rune) rune {
		if r == '>' || r == '\t' {
			return r
		}
		return ' '
	}, first)
	var out strings.Builder
	for line := range strings.Lines(markdown) {
		if line == "\n" {
			first = strings.TrimRight(first, " \t")
		}
		out.WriteString(first + line)
		first = rest
	}
	return out.String()
}

// Fenced returns a code block whose fence is longer than any in the code.
func Fenced(language, code string) string {
	marker := "```"
	for strings.Contains(code, marker) {
		marker += "`"
	}
	return marker + language + "\n" + strings.TrimRight(code, "\n") + "\n" + marker + "\n"
}

// editProse edits the text between fenced code blocks.
func editProse(markdown string, edit func(string) string) string {
	if !hasFence(markdown) {
		return edit(markdown)
	}
	var out strings.Builder
	from := 0
	for _, f := range parseBlocks(markdown).fences() {
		out.WriteString(edit(markdown[from:f.start]))
		out.WriteString(markdown[f.start:f.end])
		from = f.end
	}
	return out.String() + edit(markdown[from:])
}

func hasFence(markdown string) bool {
	return strings.Contains(markdown, "```") || strings.Contains(markdown, "~~~")
}

// Join returns the texts that are not empty, as blocks of one text.
func Join(texts ...string) string {
	var joined string
	for _, text := range texts {
		if joined != "" && text != "" {
			joined += "\n\n"
		}
		joined += text
	}
	return joined
}
