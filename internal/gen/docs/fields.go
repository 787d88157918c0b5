package docs

import (
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
)

// Part is a part of a page's reference.
type Part uint8

// Arguments describes what a user sets, and Attributes what the provider returns.
const (
	Arguments Part = iota
	Attributes
)

// fieldEntry is a field's entry, with the innermost blocks that the page lists it under.
type fieldEntry struct {
	Entry
	scope    []string
	part     Part
	borrowed bool
}

// Field returns the entry for a field of the block at a path of Terraform names. Pages often name a block by its last
// name alone, so the entry whose scope matches the most of the path's end is taken. Of equals, the preferred part wins.
//
// A page may also list a block's fields under another name, which the block's own entry then gives.
func (p Page) Field(block []string, name string, preferred Part) Entry {
	entry := p.listedField(block, name, preferred)
	if last := len(block) - 1; last >= 0 && entry == (Entry{}) {
		if other := describedAs.FindStringSubmatch(p.Field(block[:last], block[last], preferred).Description); other != nil {
			return p.listedField(append(block[:last:last], other[1]), name, preferred)
		}
	}
	return entry
}

var describedAs = regexp.MustCompile("^[^.`]*`(\\w+)` (?:blocks?|objects?) (?:as )?(?:defined|documented|detailed|described) (?:below|above)")

func (p Page) listedField(block []string, name string, preferred Part) Entry {
	var best Entry
	bestRank := -1
	for _, entry := range p.fields[name] {
		n := len(entry.scope)
		if n > len(block) || (n == 0 && len(block) > 0) || !slices.Equal(entry.scope, block[len(block)-n:]) {
			continue
		}
		rank := n
		for _, merit := range []bool{!seeElsewhere.MatchString(entry.Description), !entry.borrowed, entry.part == preferred} {
			if rank *= 2; merit {
				rank++
			}
		}
		if rank > bestRank {
			best, bestRank = entry.Entry, rank
		}
	}
	return best
}

// borrow adds the entries of one part of another page.
func (p *Page) borrow(other Page, from, as Part) {
	if p.fields == nil {
		p.fields = map[string][]*fieldEntry{}
	}
	for name, entries := range other.fields {
		for _, entry := range entries {
			if entry.part == from {
				p.fields[name] = append(p.fields[name], &fieldEntry{entry.Entry, entry.scope, as, true})
			}
		}
	}
}

var (
	seeElsewhere  = regexp.MustCompile(`(?i)^(see (argument|above)|$)`)
	groupHeading  = regexp.MustCompile(`(?i)^\W*(required|optional|read-only)\W*$`)
	headingFiller = regexp.MustCompile(`(?i)\b(the|nested|configuration blocks?|blocks?|arguments?|attributes?|reference|fields|schema)\b`)
	// blockIntro matches a sentence that introduces a list of fields.
	blockIntro = regexp.MustCompile(`(?is)\b(supports?|supported|blocks?|contains?|following|exports?|exported|has|have|accepts?)\b.*:\.?$|` +
		"^(an?|the|each) `[^.]*\\b(supports?|exports?|contains?)( the following)?\\.?$")
	// rootIntro matches such a sentence that names no block, and so returns to the one that the heading names.
	rootIntro  = regexp.MustCompile(`(?i)\b(arguments?|attributes?|fields|properties|parameters|exported)\b`)
	preamble   = regexp.MustCompile(`(?is)^(.*\w\W?\.\s+)?(in addition[^,]*,)?`)
	quotedPath = regexp.MustCompile("`([\\w./*\\[\\]#-]+)`")
	pathName   = regexp.MustCompile(`[A-Za-z_][\w-]*`)
	fieldItem  = regexp.MustCompile("^(?:<a [^>]*>\\s*</a>\\s*)?[*\\[]*`([a-z_][\\w./*\\[\\]#-]*)`\\**(?:\\]\\([^)]*\\))?[\\s:–—-]*")
	qualifier  = regexp.MustCompile(`(?i)^[*_]*\((\W*(?:required|optional|computed|deprecated|force|string|number|bool|dynamic|block|` +
		`attributes|list|set|map|object)(?:[^()]|\([^()]*\))*)\)[*_]*[\s:–—-]*`)
	// plainQualifier matches one item of a qualifier that says only what the schema does.
	plainQualifier = regexp.MustCompile(`(?i)^[\s*_]*(required|optional|computed|deprecated|sensitive|read-only|write-only|` +
		`forces? ?new( resource)?|m(in|ax): \d+|(string|number|bool|boolean|dynamic|block|attributes|list|set|map|object|of|\s)+)[\s*_]*([,;/]|\.|$)\s*`)
	forcesNew = regexp.MustCompile(`(?i)^[^)]*\bforces? ?new( resource)?\s*[,;)]|` +
		`\bchanging\s+this(\s+\w+)?\s+(forces|creates|will\s+force)\s+a\s+new\s[^.]*(\.|$)`)
	condition = regexp.MustCompile(`(?i)\b(if|when|unless|from|except)\b`)
)

// hasFields reports whether a section has a list that describes fields.
func (s section) hasFields() bool {
	return slices.ContainsFunc(s.blocks, func(block ast.Node) bool {
		return block.Kind() == ast.KindList && fieldItem.MatchString(s.itemText(block.FirstChild()))
	})
}

// boldName matches a field's name as early versions of tfplugindocs wrote it.
var boldName = regexp.MustCompile(`^\*\*([a-z_][a-z0-9_]*)\*\*( (?:- )?\([A-Z])`)

// itemText returns a list item's Markdown, without its marker and indentation.
func (d *document) itemText(node ast.Node) string {
	item, ok := node.(*ast.ListItem)
	if !ok || item.FirstChild() == nil {
		return ""
	}
	first, rest, _ := strings.Cut(d.raw(item), "\n")
	marked := strings.TrimLeft(first, " \t")
	text := strings.TrimLeft(strings.TrimLeft(marked, "0123456789")[min(1, len(marked)):], " \t")
	width := len(first) - len(text)
	var out strings.Builder
	out.WriteString(boldName.ReplaceAllString(text, "`$1`$2") + "\n")
	for line := range strings.Lines(rest) {
		out.WriteString(line[min(width, len(line)-len(strings.TrimLeft(line, " "))):])
	}
	return strings.TrimSpace(out.String())
}

// referenceReader reads the sections that describe fields.
type referenceReader struct {
	section
	fields map[string][]*fieldEntry
	part   Part
	// headed holds the blocks that the last heading is about, and scopes those that the next list describes.
	headed, scopes [][]string
	// last holds the entries that a note belongs to.
	last []*fieldEntry
}

// read records a section's fields. It returns the notes that belong to no field.
func (r *referenceReader) read(s section) (notes []string) {
	r.section = s
	r.heading()
	for _, block := range s.blocks {
		text := s.raw(block)
		switch {
		case block.Kind() == ast.KindList:
			notes = append(notes, r.list(block, r.scopes, true)...)
		case block.Kind() == ast.KindParagraph && r.introduces(s.text(block)):
		case !r.annotate(text):
			notes = append(notes, text)
		}
	}
	return notes
}

func (r *referenceReader) heading() {
	title := strings.ToLower(r.title)
	if r.level == 2 || strings.HasSuffix(title, "reference") {
		r.part = Arguments
		if strings.Contains(title, "attribute") {
			r.part = Attributes
		}
	}
	if !groupHeading.MatchString(title) {
		if r.headed = quotedPaths(r.title); r.headed == nil {
			r.headed = [][]string{nil}
			words := strings.Fields(headingFiller.ReplaceAllString(title, ""))
			if len(words) > 0 && (r.level > 2 || !referenceHeading.MatchString(title)) {
				r.headed[0] = pathName.FindAllString(strings.Join(words, "_"), -1)
			}
		}
	}
	r.enter(r.headed)
}

// enter starts on the fields of some blocks. Until the first of them, a note belongs to the blocks themselves.
func (r *referenceReader) enter(scopes [][]string) {
	r.scopes, r.last = scopes, nil
	for _, scope := range scopes {
		if len(scope) > 0 {
			r.last = append(r.last, r.fields[scope[len(scope)-1]]...)
		}
	}
}

// introduces reports whether a paragraph only says which fields follow, and then moves on to them.
func (r *referenceReader) introduces(paragraph string) bool {
	paragraph = oneLine(paragraph)
	if groupHeading.MatchString(paragraph[strings.LastIndexByte(paragraph, '>')+1:]) {
		return true
	}
	if !blockIntro.MatchString(paragraph) {
		return false
	}
	if paths := quotedPaths(preamble.ReplaceAllString(paragraph, "")); paths != nil {
		r.enter(paths)
	} else if rootIntro.MatchString(paragraph) {
		r.enter(r.headed)
	} else {
		return false
	}
	return true
}

// annotate adds a note to the last field, if there is one.
func (r *referenceReader) annotate(note string) bool {
	for _, entry := range r.last {
		if len(entry.Description) < maxFieldSize {
			entry.Description = Join(entry.Description, note)
		}
	}
	return len(r.last) > 0
}

// maxFieldSize is the length past which a field's description takes no more notes.
const maxFieldSize = 64 << 10

// list records each item that starts with a field's name. A list of fields inside an item describes its members.
// It returns the other items of an outermost list, unless they belong to a field.
func (r *referenceReader) list(list ast.Node, scopes [][]string, outermost bool) (notes []string) {
	for item := list.FirstChild(); item != nil; item = item.NextSibling() {
		text := r.itemText(item)
		match := fieldItem.FindStringSubmatch(text)
		if match == nil {
			if outermost && !r.annotate(r.raw(item)) {
				notes = append(notes, r.raw(item))
			}
			continue
		}
		path, entry := pathName.FindAllString(match[1], -1), parseEntry(text[len(match[0]):])
		inner, added := make([][]string, len(scopes)), make([]*fieldEntry, len(scopes))
		for i, scope := range scopes {
			inner[i] = slices.Concat(scope, path)
			added[i] = &fieldEntry{Entry: entry, scope: inner[i][:len(inner[i])-1], part: r.part}
		}
		r.fields[path[len(path)-1]] = append(r.fields[path[len(path)-1]], added...)
		for child := item.FirstChild(); child != nil; child = child.NextSibling() {
			if child.Kind() == ast.KindList {
				r.list(child, inner, false)
			}
		}
		r.last = added
	}
	return notes
}

// parseEntry reads the text after a field's name. Of a qualifier such as "(Optional; Required if ...)" it keeps what
// the schema does not say.
func parseEntry(text string) Entry {
	entry := Entry{Description: text}
	lead, _, _ := strings.Cut(text, "\n\n")
	if found := forcesNew.FindString(lead); found != "" {
		entry.Replaces = !condition.MatchString(found)
	}
	match := qualifier.FindStringSubmatch(text)
	if match == nil {
		return entry
	}
	var kept string
	for rest := match[1]; rest != ""; {
		if plain := plainQualifier.FindString(rest); plain != "" {
			rest = rest[len(plain):]
			continue
		}
		end := strings.IndexAny(rest+";", ",;")
		kept, rest = kept+rest[:min(end+1, len(rest))], rest[min(end+1, len(rest)):]
	}
	entry.Description = text[len(match[0]):]
	if kept = strings.Trim(kept, " ,;\n"); kept != "" {
		entry.Description = strings.TrimSpace("(" + kept + ") " + entry.Description)
	}
	if strings.Contains(strings.ToLower(match[1]), "deprecated") {
		entry.Deprecation = oneLine("(" + match[1] + ") " + lead[min(len(match[0]), len(lead)):])
	}
	return entry
}

func quotedPaths(text string) (paths [][]string) {
	for _, match := range quotedPath.FindAllStringSubmatch(text, -1) {
		paths = append(paths, pathName.FindAllString(match[1], -1))
	}
	return paths
}
