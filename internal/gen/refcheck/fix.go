package refcheck

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/natefinch/atomic"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// Fix rewrites each reference in a file that has a Replacement, and no other byte, and reports on the result.
// The file is replaced in one step, or not at all.
func Fix(name string) (*Report, error) {
	before, err := checkFile(name)
	if err != nil {
		return nil, err
	}
	var fixed []Finding
	for _, group := range before.report.Classes {
		for _, finding := range group.Findings {
			if finding.Replacement != "" {
				fixed = append(fixed, finding)
			}
		}
	}
	if len(fixed) == 0 {
		return before.report, nil
	}
	after, err := before.rewrite()
	if err == nil {
		err = replaceFile(name, before.text, after.text)
	}
	if err != nil {
		return nil, fmt.Errorf("%s was not changed: %w", name, err)
	}
	after.report.Fixed = fixed
	return after.report, nil
}

// scalarStart matches the anchor, the tag and the block header that may come before a YAML scalar's text, and then
// the text if it is quoted. A JSON string is such a text.
var scalarStart = regexp.MustCompile(`(?s)^(?:(?:[&!]\S*|[|>#][^\r\n]*)\s+)*?` +
	`(?:("(?:[^"\\]|\\.)*"|'(?:[^']|'')*')|([^&!|>#\s]|#/))`)

// rewrite returns the source with its replacements made.
func (c *checkedSource) rewrite() (*checkedSource, error) {
	// Through YAML's aliases, one value may be several sites.
	siteAt := map[int]int{}
	for i, site := range c.sites {
		if c.replacements[i] != "" {
			siteAt[site.offset] = i
		}
	}
	text, done := make([]byte, 0, len(c.text)), 0
	for _, offset := range slices.Sorted(maps.Keys(siteAt)) {
		i := siteAt[offset]
		start, end, replacement := c.edit(c.sites[i], c.replacements[i])
		if start < done {
			return nil, fmt.Errorf("line %d: the reference cannot be rewritten as it is laid out; put it in quotes", c.line(offset))
		}
		text, done = append(append(text, c.text[done:start]...), replacement...), end
	}

	after, err := newSource(c.name, append(text, c.text[done:]...)).check()
	if err != nil {
		return nil, err
	}
	for i, site := range c.sites {
		if len(after.sites) != len(c.sites) || after.sites[i].ref != cmp.Or(c.replacements[i], site.ref) {
			return nil, errors.New("its references cannot be rewritten as they are laid out; put each in quotes")
		}
	}
	return after, nil
}

// edit returns the bytes that hold a reference, and their replacement in the same style. Start is -1 if not found.
func (s *source) edit(at site, ref string) (start, end int, replacement string) {
	match := scalarStart.FindSubmatchIndex(s.text[at.offset:])
	switch {
	case match == nil:
	case match[2] >= 0 && s.text[at.offset+match[2]] == '"':
		return at.offset + match[2], at.offset + match[3], `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(ref) + `"`
	case match[2] >= 0:
		return at.offset + match[2], at.offset + match[3], "'" + strings.ReplaceAll(ref, "'", "''") + "'"
	case bytes.HasPrefix(s.text[at.offset+match[4]:], []byte(at.ref)):
		return at.offset + match[4], at.offset + match[4] + len(at.ref), ref
	}
	return -1, -1, ""
}

// replaceFile writes a file's new text in the encoding of its old text. It follows links and keeps permissions.
func replaceFile(name string, before, after []byte) error {
	name, err := filepath.EvalSymlinks(name)
	if err != nil {
		return err
	}
	if stat, err := os.Stat(name); err != nil || !stat.Mode().IsRegular() {
		return cmp.Or(err, errors.New("it is not a regular file"))
	}
	stored, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	for _, candidate := range []encoding.Encoding{
		encoding.Nop, unicode.UTF8BOM,
		unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		if encoded, err := candidate.NewEncoder().Bytes(before); err != nil || !bytes.Equal(encoded, stored) {
			continue
		}
		encoded, err := candidate.NewEncoder().Bytes(after)
		if err != nil {
			return err
		}
		return atomic.WriteFile(name, bytes.NewReader(encoded))
	}
	return errors.New("it is not valid Unicode text, or was edited during the check")
}
