package docs

import (
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

// Page is what a Markdown page says of its subject. The zero Page says nothing.
type Page struct {
	Entry
	// ImportIDs are the IDs in the page's "terraform import" commands.
	ImportIDs []string

	fields map[string][]scopedEntry
}

// Entry is what a page says of its subject or of one field.
type Entry struct {
	Description string
	Deprecation string
}

// scopedEntry is a field's entry, with the innermost blocks that the page lists it under.
type scopedEntry struct {
	Entry
	scope []string
}

// Field returns the entry for a field of the block at a path of Terraform names. Pages often name a block by its
// last name alone, so the entry whose scope matches the most of the path's end is taken.
func (p Page) Field(block []string, name string) Entry {
	var best Entry
	longest := -1
	for _, entry := range p.fields[name] {
		n := len(entry.scope)
		if n > longest && n <= len(block) && (n > 0 || len(block) == 0) && slices.Equal(entry.scope, block[len(block)-n:]) {
			best, longest = entry.Entry, n
		}
	}
	return best
}

type section int

const (
	introduction section = iota
	reference
	importing
	ignored
)

var (
	lineEnd          = regexp.MustCompile(`[ \t]*(\r\n?|\n)`)
	frontMatter      = regexp.MustCompile(`(?s)\A\s*---\n.*?\n---(\n|\z)`)
	referenceHeading = regexp.MustCompile(`(?i)\b(arguments?|attributes?|schema|blocks?|fields|configuration reference)\b`)
	groupHeading     = regexp.MustCompile(`(?i)^(required|optional|read-only)\b`)
	headingFiller    = regexp.MustCompile(`(?i)\b(nested|configuration blocks?|blocks?|arguments?|attributes?|reference|fields|schema)\b`)
	blockIntro       = regexp.MustCompile(`(?is)\b(supports?|supported|blocks?|contains?|following|exports?|has|have|accepts?)\b.*:$`)
	preamble         = regexp.MustCompile(`(?is)^(.*\w\W?\.\s+)?(in addition[^,]*,)?`)
	quotedPath       = regexp.MustCompile("`([\\w./*\\[\\]#-]+)`")
	pathName         = regexp.MustCompile(`[A-Za-z_][\w-]*`)
	fieldItem        = regexp.MustCompile("(?s)^(?:<a [^>]*>\\s*</a>\\s*)?[*\\[]*`([\\w./*\\[\\]#-]+)`\\**(?:\\]\\([^)]*\\))?[\\s:–—-]*(.*)")
	qualifier        = regexp.MustCompile(`(?i)^\(\W*(required|optional|computed|deprecated|forces|string|number|boolean|dynamic|block|` +
		`attributes|list|set|map|object)\b((?:[^()]|\([^()]*\))*)\)[\s:–—-]*`)
	deprecatedSubject = regexp.MustCompile(`(?i)\bthis\s+(resource|data\s+source|function)\s+(is|has\s+been)\s+\W*deprecated`)
	importCommand     = regexp.MustCompile(`(?m)\b(?:terraform|tofu) import +\S+ +(\S.*)$`)
)

// Parse reads a page, in the form that providers write by hand or the one that tfplugindocs generates.
// Examples are left out, since they are in HCL.
func Parse(markdown []byte) Page {
	source := lineEnd.ReplaceAllString(strings.ReplaceAll(string(markdown), "\u00A0", " "), "\n")
	p := parser{source: frontMatter.ReplaceAll([]byte(source), nil), page: Page{fields: map[string][]scopedEntry{}}}
	document := goldmark.DefaultParser().Parse(text.NewReader(p.source))
	for node := document.FirstChild(); node != nil; node = node.NextSibling() {
		p.read(node)
	}
	p.page.Description = strings.Join(p.introduction, "\n\n")
	return p.page
}

type parser struct {
	source       []byte
	page         Page
	section      section
	introduction []string
	// headed holds the blocks that the last heading is about, and scopes those that the next list describes.
	headed, scopes [][]string
}

func (p *parser) read(node ast.Node) {
	if heading, ok := node.(*ast.Heading); ok {
		p.heading(heading)
		return
	}
	switch p.section {
	case introduction:
		prose := p.prose(node)
		if prose == "" {
			return
		}
		p.introduction = append(p.introduction, prose)
		if p.page.Deprecation == "" && deprecatedSubject.MatchString(prose) {
			p.page.Deprecation = oneLine(strings.TrimPrefix(prose, "> "))
		}
	case reference:
		if node.Kind() == ast.KindList {
			p.list(node, p.scopes)
		} else if prose := p.prose(node); blockIntro.MatchString(prose) && !strings.HasPrefix(prose, ">") {
			if p.scopes = quotedPaths(preamble.ReplaceAllString(prose, "")); p.scopes == nil {
				p.scopes = p.headed
			}
		}
	case importing:
		for _, match := range importCommand.FindAllStringSubmatch(p.lines(node), -1) {
			p.page.ImportIDs = append(p.page.ImportIDs, strings.TrimRight(match[1], "` "))
		}
	}
}

func (p *parser) heading(node *ast.Heading) {
	title := strings.ReplaceAll(p.lines(node), `\_`, "_")
	lower := strings.ToLower(title)
	subsection := node.Level > 2
	switch {
	case node.Level == 1 && p.section == introduction:
	case lower == "import" || strings.HasPrefix(lower, "importing"):
		p.section = importing
	case subsection && p.section == importing:
	case strings.HasPrefix(lower, "example") && !subsection:
		p.section = ignored
	case groupHeading.MatchString(title) && p.section == reference:
		p.scopes = p.headed
	case referenceHeading.MatchString(title) && (!subsection || strings.HasSuffix(lower, "reference")), p.section == reference:
		p.section = reference
		if p.headed = quotedPaths(title); p.headed == nil {
			p.headed = [][]string{nil}
			words := strings.Fields(headingFiller.ReplaceAllString(lower, ""))
			if len(words) > 0 && (subsection || !referenceHeading.MatchString(title)) {
				p.headed[0] = pathName.FindAllString(strings.Join(words, "_"), -1)
			}
		}
		p.scopes = p.headed
	default:
		p.section = ignored
	}
}

// list records each item that starts with a field's name. A list of fields inside an item describes its members.
func (p *parser) list(list ast.Node, scopes [][]string) {
	for item := list.FirstChild(); item != nil; item = item.NextSibling() {
		if item.FirstChild() == nil {
			continue
		}
		match := fieldItem.FindStringSubmatch(p.lines(item.FirstChild()))
		if match == nil {
			continue
		}
		path := pathName.FindAllString(match[1], -1)
		if len(path) == 0 {
			continue
		}
		entry := p.entry(match[2], item.FirstChild().NextSibling())
		inner := make([][]string, len(scopes))
		for i, scope := range scopes {
			inner[i] = slices.Concat(scope, path)
			name := path[len(path)-1]
			p.page.fields[name] = append(p.page.fields[name], scopedEntry{entry, inner[i][:len(inner[i])-1]})
		}
		for child := item.FirstChild(); child != nil; child = child.NextSibling() {
			if child.Kind() == ast.KindList {
				p.list(child, inner)
			}
		}
	}
}

// entry builds a field's entry from the text after its name and the nodes that follow in its item.
func (p *parser) entry(lead string, rest ast.Node) Entry {
	note := qualifier.FindString(lead)
	parts := []string{tidy(lead[len(note):])}
	for ; rest != nil; rest = rest.NextSibling() {
		parts = append(parts, p.prose(rest))
	}
	entry := Entry{Description: strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), "\n\n")}
	if strings.Contains(strings.ToLower(note), "deprecated") {
		entry.Deprecation = oneLine(strings.TrimRight(note, " \n:–—-") + " " + tidy(lead[len(note):]))
	}
	return entry
}

// prose returns a paragraph, quotation or list as Markdown, and nothing for code and HTML.
func (p *parser) prose(node ast.Node) string {
	var parts []string
	for child := node.FirstChild(); child != nil && child.Type() == ast.TypeBlock; child = child.NextSibling() {
		if part := p.prose(child); part != "" {
			parts = append(parts, part)
		}
	}
	joined := strings.Join(parts, "\n")
	switch node.Kind() {
	case ast.KindParagraph, ast.KindTextBlock:
		return tidy(p.lines(node))
	case ast.KindListItem:
		return "* " + strings.ReplaceAll(joined, "\n", "\n  ")
	case ast.KindBlockquote:
		return "> " + strings.ReplaceAll(joined, "\n", "\n> ")
	}
	return joined
}

func (p *parser) lines(node ast.Node) string {
	return strings.TrimSpace(string(node.Lines().Value(p.source)))
}

func quotedPaths(text string) (paths [][]string) {
	for _, match := range quotedPath.FindAllStringSubmatch(text, -1) {
		paths = append(paths, pathName.FindAllString(match[1], -1))
	}
	return paths
}

var (
	callout    = regexp.MustCompile(`(?m)^[~!-]> *`)
	nestedLink = regexp.MustCompile(`\s*\(see \[below for nested schema\]\([^)]*\)\)`)
	localLink  = regexp.MustCompile(`\[([^\[\]]+)\]\((?:[#/.][^\s)]*|[\w-]+\.(?:html|md)[^\s)]*)\)`)
)

// tidy turns the registry's callouts into quotations, and drops links that lead nowhere outside the registry.
func tidy(text string) string {
	text = nestedLink.ReplaceAllString(callout.ReplaceAllString(text, "> "), "")
	return strings.TrimSpace(localLink.ReplaceAllString(text, "$1"))
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
