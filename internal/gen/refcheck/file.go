package refcheck

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/trestle-iac/trestle/internal/textfile"
)

const maxFileSize = 256 << 20

// source is the text of a schema file.
type source struct {
	name       string
	text       []byte
	isJSON     bool
	lineStarts []int
}

// newSource takes a file for JSON if its extension says so or, with neither format's extension, if it starts with "{".
func newSource(name string, text []byte) *source {
	s := &source{name: name, text: text, lineStarts: []int{0}}
	switch strings.ToLower(filepath.Ext(name)) {
	case ".json":
		s.isJSON = true
	case ".yaml", ".yml":
	default:
		s.isJSON = bytes.HasPrefix(bytes.TrimSpace(text), []byte("{"))
	}
	breaks := "\r\n"
	if !s.isJSON {
		breaks += "\u0085\u2028\u2029"
	}
	for end := 0; ; {
		i := bytes.IndexAny(text[end:], breaks)
		if i < 0 {
			return s
		}
		_, size := utf8.DecodeRune(text[end+i:])
		if bytes.HasPrefix(text[end+i:], []byte("\r\n")) {
			size = 2
		}
		end += i + size
		s.lineStarts = append(s.lineStarts, end)
	}
}

// line returns the number of the line that holds an offset.
func (s *source) line(offset int) int { return sort.SearchInts(s.lineStarts, offset+1) }

// File checks a schema in JSON or YAML. An error means that it could not be read; faults are in the report.
func File(name string) (*Report, error) {
	checked, err := checkFile(name)
	if err != nil {
		return nil, err
	}
	return checked.report, nil
}

// checkedSource is a source with its references and the report on them.
type checkedSource struct {
	*source
	sites []site
	// replacements has an entry, often empty, for each site.
	replacements []string
	report       *Report
}

func checkFile(name string) (*checkedSource, error) {
	text, err := textfile.Read(name, maxFileSize)
	if err != nil {
		return nil, err
	}
	checked, err := newSource(name, text).check()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return checked, nil
}

func (s *source) check() (*checkedSource, error) {
	if len(bytes.TrimSpace(s.text)) == 0 {
		return nil, errors.New("the file is empty")
	}
	parse := parseYAML
	if s.isJSON {
		parse = parseJSON
	}
	d := &document{index: newIndex()}
	if err := parse(s, d); err != nil {
		return nil, err
	}
	if !d.recognised {
		return nil, errNoSchema
	}
	checked := &checkedSource{source: s, sites: d.sites}
	t := newTally(d.index)
	for _, site := range d.sites {
		checked.replacements = append(checked.replacements, t.add(site.ref, s.line(site.offset), site.path.String).replacement)
	}
	checked.report = t.report()
	checked.report.File = s.name
	return checked, nil
}
