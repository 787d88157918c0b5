package port

import (
	"bytes"
	"cmp"
	"fmt"
	"go/ast"
	"go/format"
	"go/token"
	"maps"
	"slices"
	"strconv"
)

// edit puts a text in the place of a range of a file.
type edit struct {
	start, end int
	text       string
}

// rewriter finds the edits to one file in one pass.
type rewriter struct {
	*loader
	name          string
	file          *ast.File
	text          []byte
	edits         []edit
	removed, left []Note
	importsBridge bool
}

// rewriteCode edits the Go files until no edit is left. An edit gives types to the code that builds on it, so the
// next pass may find more.
func (p *Plan) rewriteCode() error {
	for {
		l, err := p.load()
		if err != nil {
			return err
		}
		var left []Note
		edited := false
		for _, name := range slices.Sorted(maps.Keys(l.syntax)) {
			r := &rewriter{loader: l, name: name, file: l.syntax[name], text: p.files[name].after}
			for _, rewrite := range []func(){r.rewriteImports, r.leaveGenerator, r.rewriteUses} {
				if len(r.edits) == 0 {
					rewrite()
				}
			}
			p.importsBridge = p.importsBridge || r.importsBridge
			p.Removed, left = append(p.Removed, r.removed...), append(left, r.left...)
			if len(r.edits) == 0 {
				continue
			}
			edited = true
			if p.files[name].after, err = r.apply(); err != nil {
				return fmt.Errorf("%s could not be rewritten, which is a bug in Trestle: %w", name, err)
			}
		}
		if !edited {
			p.Left = left
			return nil
		}
	}
}

func (r *rewriter) rewriteImports() {
	for _, spec := range r.file.Imports {
		switch old := importPathOf(spec); {
		case packages[old] != "":
			r.replace(spec.Path.Pos(), spec.Path.End(), strconv.Quote(packages[old]))
		case inBridge(old):
			r.left, r.importsBridge = append(r.left, r.note(spec.Pos(), lacking(old))), true
		}
	}
}

func importPathOf(spec *ast.ImportSpec) string {
	path, _ := strconv.Unquote(spec.Path.Value) // The parser has checked it.
	return path
}

func (r *rewriter) note(at token.Pos, text string) Note {
	return Note{File: r.name, Line: r.positions.PositionFor(at, false).Line, Text: text}
}

func (r *rewriter) replace(start, end token.Pos, text string) {
	r.edits = append(r.edits, edit{r.offset(start), r.offset(end), text})
}

// remove deletes a node with its comma. If it has its lines to itself, they go too, with the comments just above.
func (r *rewriter) remove(node ast.Node) {
	start, end := r.offset(node.Pos()), r.offset(node.End())
	if rest := bytes.TrimLeft(r.text[end:], " \t"); bytes.HasPrefix(rest, []byte(",")) {
		end = len(r.text) - len(rest) + 1
	}
	lineStart := bytes.LastIndexByte(r.text[:start], '\n') + 1
	tail, _, _ := bytes.Cut(r.text[end:], []byte("\n"))
	if comment := bytes.TrimSpace(tail); isBlank(r.text[lineStart:start]) && (len(comment) == 0 || bytes.HasPrefix(comment, []byte("//"))) {
		start, end = lineStart, min(end+len(tail)+1, len(r.text))
		for _, group := range r.file.Comments {
			from := r.offset(group.Pos())
			above := bytes.LastIndexByte(r.text[:from], '\n') + 1
			if r.offset(group.End())+1 == lineStart && isBlank(r.text[above:from]) {
				start = above
			}
		}
	}
	r.edits = append(r.edits, edit{start: start, end: end})
}

func isBlank(text []byte) bool { return len(bytes.TrimSpace(text)) == 0 }

// apply returns the edited file, formatted. No two edits overlap.
func (r *rewriter) apply() ([]byte, error) {
	slices.SortStableFunc(r.edits, func(a, b edit) int { return cmp.Compare(a.start, b.start) })
	var edited []byte
	done := 0
	for _, e := range r.edits {
		edited = append(append(edited, r.text[done:e.start]...), e.text...)
		done = e.end
	}
	return format.Source(append(edited, r.text[done:]...))
}
