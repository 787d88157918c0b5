package docs

import (
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
)

// Page is what a Markdown page says of its subject. Its texts are Markdown. The zero Page says nothing.
type Page struct {
	// Entry has the page's introduction.
	Entry
	// Examples, Notes and Import are whole sections, with their headings. Notes has all that no other part takes.
	Examples, Notes, Import string
	// Authored says that the package's author wrote the page, for Pulumi.
	Authored bool

	fields map[string][]*fieldEntry
}

// Entry is what a page says of its subject or of one field.
type Entry struct {
	Description string
	Deprecation string
	// Replaces says that a change to the field always replaces the resource.
	Replaces bool
}

// section is a heading and the blocks up to the next. The first section of a page has no heading.
type section struct {
	*document
	level  int
	title  string
	blocks []ast.Node
}

var (
	frontMatter       = regexp.MustCompile(`(?s)\A\s*---\n.*?\n---(\n|\z)`)
	callout           = regexp.MustCompile(`(?m)^( *)[~!-]> *`)
	referenceHeading  = regexp.MustCompile(`(?i)\b(arguments?|attributes?|schema|blocks?|fields|configuration reference)\b`)
	deprecatedSubject = regexp.MustCompile(`(?i)\bthis\s+(resource|data\s+source|function)\s+(is|has\s+been)\s+\W*deprecated`)
	spaces            = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00A0", " ")
)

// normalized returns a text with plain spaces and line ends, and no spaces before a line's end.
func normalized(text []byte) string {
	lines := strings.Split(spaces.Replace(string(text)), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " \t")
	}
	return strings.Join(lines, "\n")
}

// splitSections drops a page's front matter and title, and turns the registry's callouts into quotations.
func splitSections(markdown []byte) []section {
	source := frontMatter.ReplaceAllString(normalized(markdown), "")
	d := parseBlocks(editProse(source, func(text string) string { return callout.ReplaceAllString(text, "$1> ") }))
	sections, titled := []section{{document: d}}, false
	for node := d.root.FirstChild(); node != nil; node = node.NextSibling() {
		heading, isHeading := node.(*ast.Heading)
		switch {
		case isHeading && heading.Level == 1 && !titled && len(sections) == 1:
			titled = true
		case isHeading:
			title := strings.ReplaceAll(d.text(node), `\_`, "_")
			sections = append(sections, section{document: d, level: max(heading.Level, 2), title: title})
		case node.Kind() == ast.KindThematicBreak || isInvisible(d.raw(node)):
		default:
			last := &sections[len(sections)-1]
			last.blocks = append(last.blocks, node)
		}
	}
	return sections
}

var invisibleHTML = regexp.MustCompile(`(?s)^\s*(<!--.*-->|<a (id|name)=[^>]*>\s*</a>)$`)

func isInvisible(block string) bool {
	return invisibleHTML.MatchString(block) && !strings.Contains(block, "PulumiCodeChooser")
}

// markdown returns the section's heading and blocks. An indented example gets a fence.
func (s section) markdown() (blocks []string) {
	if s.level > 0 {
		blocks = append(blocks, strings.Repeat("#", s.level)+" "+oneLine(s.title))
	}
	for _, block := range s.blocks {
		if block.Kind() == ast.KindCodeBlock && memberBlock.MatchString(s.text(block)) {
			blocks = append(blocks, strings.TrimSpace(Fenced("hcl", s.text(block))))
		} else {
			blocks = append(blocks, s.raw(block))
		}
	}
	return blocks
}

// Parse reads a page, in the form that providers write by hand or the one that tfplugindocs generates.
func Parse(markdown []byte) Page {
	if len(markdown) == 0 {
		return Page{}
	}
	sections := splitSections(markdown)
	reference := referenceReader{fields: map[string][]*fieldEntry{}}
	introduction := sections[0].markdown()
	var examples, notes, imports []string
	// chapter collects the present top-level section and its subsections. It is nil in the reference.
	chapter := &notes
	for _, s := range sections[1:] {
		title, isChapter := strings.ToLower(s.title), s.level == 2
		switch {
		case title == "import" || strings.HasPrefix(title, "importing") || (isChapter && strings.HasPrefix(title, "import ")):
			chapter = &imports
		case strings.HasPrefix(title, "example") && (isChapter || len(examples)+len(reference.fields) == 0):
			chapter = &examples
		case title == "timeouts":
			reference.read(s)
			chapter = &notes
		case !isChapter && chapter == &imports:
		case referenceHeading.MatchString(title) && (strings.HasSuffix(title, "reference") || (isChapter && (s.hasFields() || len(s.blocks) == 0))):
			chapter = nil
		case isChapter && (chapter != nil || !s.hasFields()):
			chapter = &notes
		}
		switch {
		case chapter != nil:
			*chapter = append(*chapter, s.markdown()...)
		case isChapter || s.hasFields() || len(s.blocks) == 0 || referenceHeading.MatchString(title):
			introduction = append(introduction, reference.read(s)...)
		default:
			notes = append(notes, s.markdown()...)
		}
	}
	page := Page{
		Entry:    Entry{Description: strings.Join(introduction, "\n\n")},
		Examples: strings.Join(examples, "\n\n"), Notes: strings.Join(notes, "\n\n"), Import: strings.Join(imports, "\n\n"),
		fields: reference.fields,
	}
	if i := slices.IndexFunc(sections[0].markdown(), deprecatedSubject.MatchString); i >= 0 {
		page.Deprecation = oneLine(strings.ReplaceAll("\n"+introduction[i], "\n>", " "))
	}
	return page
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
