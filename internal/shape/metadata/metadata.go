// Package metadata reads and writes bridge-metadata.json, in which a package records the tokens and the flattening
// that it has published. Keys that other tools own are kept.
package metadata

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/trestle-iac/trestle/internal/textfile"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// FileName is the file's name, in the schema's folder.
const FileName = "bridge-metadata.json"

const historyKey = "auto-aliasing"

// Section names the records of one kind of member.
type Section string

// Config is the section of the provider's configuration, whose one record is named "provider".
const Config Section = "config"

var sections = map[tfshim.Category]Section{
	tfshim.Resources:          "resources",
	tfshim.DataSources:        "datasources",
	tfshim.EphemeralResources: "ephemeralResources",
	tfshim.ListResources:      "listResources",
	tfshim.Functions:          "functions",
	tfshim.Actions:            "actions",
}

// SectionOf returns the section of a category.
func SectionOf(category tfshim.Category) Section { return sections[category] }

// File is a metadata file. The public info.Metadata embeds it, so it must have no exported field or method.
type File struct {
	contents []byte
	history  *History
	// traversals holds what RecordTraversal has been given, by key.
	traversals map[string]json.RawMessage
}

// Holder is a pointer to a struct that embeds a File.
type Holder interface{ held() *File }

func (f *File) held() *File { return f }

// New wraps a file's contents without reading them.
func New(contents []byte) File { return File{contents: contents} }

// Opened returns a file's history, or nil if Open has not been called.
func Opened(holder Holder) *History { return holder.held().history }

// Open reads a file's history on behalf of a release with that major version.
func Open(holder Holder, major uint64) (*History, error) {
	file := holder.held()
	if file.history == nil {
		history, err := parse(file.contents)
		if err != nil {
			return nil, fmt.Errorf("%s is damaged; restore it from version control: %w", FileName, err)
		}
		file.history = history
	}
	// A build with no version, or a placeholder for one, belongs to the latest major version on record.
	file.history.major = max(file.history.major, major)
	return file.history, nil
}

// History is what a package has published.
type History struct {
	major uint64
	// since is the Since of the members that this release adds.
	since   int
	records map[Section]map[string]*Record
	// outer and inner hold the keys of the file and of its history as they were read.
	outer, inner map[string]json.RawMessage
}

// Record is the history of one member.
type Record struct {
	Current string `json:"current,omitempty"`
	Past    []Past `json:"past,omitempty"`
	// MajorVersion is that of the last release to publish Current and Fields.
	MajorVersion uint64 `json:"majorVersion,omitempty"`
	// Since orders members by age. It is zero for those of the first recording, and grows with each that adds any.
	Since int `json:"since,omitempty"`
	// Fields holds a map of Field, and is decoded only when the member is used.
	Fields json.RawMessage `json:"fields,omitempty"`
}

// Past is a former token.
type Past struct {
	Name string `json:"name"`
	// InCodegen says that SDKs keep the token, deprecated, until MajorVersion is over.
	InCodegen    bool   `json:"inCodegen"`
	MajorVersion uint64 `json:"majorVersion"`
}

// Field is the published flattening of a field and of those below it.
type Field struct {
	MaxItemsOne *bool             `json:"maxItemsOne,omitempty"`
	Fields      map[string]*Field `json:"fields,omitempty"`
	Elem        *Field            `json:"elem,omitempty"`
}

func parse(contents []byte) (*History, error) {
	text, err := textfile.Decode(contents)
	if err != nil {
		return nil, err
	}
	h := &History{records: map[Section]map[string]*Record{}}
	if err := decode(text, &h.outer); err != nil {
		return nil, err
	}
	if err := decode(h.outer[historyKey], &h.inner); err != nil {
		return nil, fmt.Errorf("%s: %w", historyKey, err)
	}
	for _, section := range append(slices.Sorted(maps.Values(sections)), Config) {
		var records map[string]*Record
		if err := decode(h.inner[string(section)], &records); err != nil {
			return nil, fmt.Errorf("%s.%s: %w", historyKey, section, err)
		}
		h.records[section] = map[string]*Record{}
		for name, record := range records {
			if record != nil {
				h.records[section][name] = record
				h.major, h.since = max(h.major, record.MajorVersion), max(h.since, record.Since+1)
			}
		}
	}
	return h, nil
}

func decode[T any](text []byte, into *T) error {
	if len(bytes.TrimSpace(text)) == 0 {
		return nil
	}
	return json.Unmarshal(text, into)
}

// Find returns a member's record, or nil.
func (h *History) Find(section Section, name string) *Record { return h.records[section][name] }

// Binds reports whether what was published in that major version must still hold.
func (h *History) Binds(major uint64) bool { return major >= h.major }

// Advance records a member's token in this release, and returns its former tokens.
func (h *History) Advance(section Section, name, token string) []Past {
	record := h.Find(section, name)
	if record == nil {
		record = &Record{Since: h.since}
		h.records[section][name] = record
	}
	if record.Current != "" && record.Current != token {
		record.Past = append(record.Past, Past{Name: record.Current, InCodegen: true, MajorVersion: record.MajorVersion})
	}
	record.Past = slices.DeleteFunc(record.Past, func(past Past) bool { return past.Name == token })
	for i, past := range record.Past {
		record.Past[i].InCodegen = past.InCodegen && h.Binds(past.MajorVersion)
	}
	if !h.Binds(record.MajorVersion) {
		record.Fields = nil
	}
	record.Current, record.MajorVersion = token, h.major
	return record.Past
}

// Fields returns the flattening to which a member is bound.
func (h *History) Fields(section Section, name string) (map[string]*Field, error) {
	var fields map[string]*Field
	if record := h.Find(section, name); record != nil && h.Binds(record.MajorVersion) {
		if err := decode(record.Fields, &fields); err != nil {
			return nil, fmt.Errorf("the recorded fields in %s are damaged: %w", FileName, err)
		}
	}
	return fields, nil
}

// SetFields records a member's flattening in this release.
func (h *History) SetFields(section Section, name string, fields map[string]*Field) (err error) {
	if len(fields) == 0 {
		return nil
	}
	if h.Find(section, name) == nil {
		h.records[section][name] = &Record{}
	}
	record := h.Find(section, name)
	record.MajorVersion = h.major
	record.Fields, err = json.Marshal(fields)
	return err
}

// Marshal returns the file's new contents.
func (h *History) Marshal() ([]byte, error) {
	inner := map[string]any{}
	for key, value := range h.inner {
		inner[key] = value
	}
	for section, records := range h.records {
		if len(records) > 0 {
			inner[string(section)] = records
		}
	}
	// Resources come first, as in the files that other bridges write, so that a port changes few lines.
	keys := slices.Sorted(maps.Keys(inner))
	if i := slices.Index(keys, string(SectionOf(tfshim.Resources))); i > 0 {
		keys = slices.Concat(keys[i:i+1], keys[:i], keys[i+1:])
	}
	var pairs [][]byte
	for _, key := range keys {
		object, err := json.Marshal(map[string]any{key: inner[key]})
		if err != nil {
			return nil, err
		}
		pairs = append(pairs, object[1:len(object)-1])
	}
	outer := map[string]json.RawMessage{}
	maps.Copy(outer, h.outer)
	outer[historyKey] = fmt.Appendf(nil, "{%s}", bytes.Join(pairs, []byte(",")))
	return json.MarshalIndent(outer, "", "    ")
}
