// Package upgrade finds the changes in a Terraform provider that no Pulumi schema shows, and that change or replace
// users' resources all the same. tfgen keeps a record of the provider's fields beside the schema, and compares each
// generation with the last.
package upgrade

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/trestle-iac/trestle/internal/textfile"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// FileName is the record's name, in the schema's folder.
const FileName = "upstream-fields.json"

const largestRecord = 1 << 30

// record holds the fields that a user may set, by owner and then by dotted path. An owner is such as "resource acme_thing".
type record map[string]map[string]field

type field struct {
	// Default is a constant as Go writes it, computedDefault, or empty for none.
	Default  string `json:"default,omitempty"`
	Replaces bool   `json:"replaces,omitempty"`
}

const computedDefault = "one that the provider computes"

// Check returns the new contents of the record at a path, and a warning for each change since it was written. The
// contents are nil for a provider that tells nothing of its defaults and replacements, as one run from a binary does.
func Check(provider *info.Provider, path string) (contents []byte, warnings []string, err error) {
	now, err := describe(provider)
	if err != nil {
		return nil, nil, err
	}
	var before record
	text, err := textfile.Read(path, largestRecord)
	if err == nil {
		err = json.Unmarshal(text, &before)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist) && !now.tellsAnything():
		return nil, nil, nil
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return nil, nil, fmt.Errorf("%s is damaged; restore it from version control, or delete it: %w", path, err)
	}
	for _, owner := range slices.Sorted(maps.Keys(now)) {
		if before[owner] == nil {
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(now[owner])) {
			old, existed := before[owner][name]
			for _, change := range changes(old, now[owner][name], existed) {
				warnings = append(warnings, owner+": "+name+": "+change)
			}
		}
	}
	contents, err = json.MarshalIndent(now, "", "  ")
	return append(contents, '\n'), warnings, err
}

func changes(before, now field, existed bool) (found []string) {
	consequence := "; programs that leave it out get the new one"
	if now.Replaces {
		consequence = "; resources that leave it out may be replaced"
	}
	if !existed {
		if now.Replaces && now.Default != "" {
			return []string{"the provider has added it, with the default " + now.Default + consequence}
		}
		return nil
	}
	if before.Default != now.Default {
		found = append(found, "the provider's default has changed from "+orNone(before.Default)+" to "+orNone(now.Default)+consequence)
	}
	if now.Replaces && !before.Replaces {
		found = append(found, "a change to it now forces a replacement")
	}
	return found
}

func orNone(text string) string {
	if text == "" {
		return "none"
	}
	return text
}

func (r record) tellsAnything() bool {
	for _, fields := range r {
		for _, f := range fields {
			if f != (field{}) {
				return true
			}
		}
	}
	return false
}

func describe(provider *info.Provider) (record, error) {
	config, err := provider.P.ConfigSchema()
	if err != nil {
		return nil, err
	}
	r := record{"provider configuration": fieldsOf(config.Root)}
	add := func(category tfshim.Category, name string) {
		described, missing := provider.P.Schema(category, name)
		if err = errors.Join(err, missing); missing == nil {
			r[category.String()+" "+name] = fieldsOf(described.Root)
		}
	}
	for name, resource := range provider.Resources {
		if resource != nil && resource.Tok != "" {
			add(tfshim.Resources, name)
		}
	}
	for name, source := range provider.DataSources {
		if source != nil && source.Tok != "" {
			add(tfshim.DataSources, name)
		}
	}
	return r, err
}

// fieldsOf lists a block that an adapter shares between many places only at the first.
func fieldsOf(root *tfshim.Field) map[string]field {
	fields, seen := map[string]field{}, map[*tfshim.Field]bool{}
	var visit func(prefix string, parent *tfshim.Field)
	visit = func(prefix string, parent *tfshim.Field) {
		for parent.Elem != nil {
			parent = parent.Elem
		}
		if seen[parent] {
			return
		}
		seen[parent] = true
		for _, name := range slices.Sorted(maps.Keys(parent.Fields)) {
			if member := parent.Fields[name]; member.IsConfigurable() {
				fields[prefix+name] = field{Default: defaultOf(member), Replaces: member.ForceNew || member.AsksToReplace}
				visit(prefix+name+".", member)
			}
		}
	}
	visit("", root)
	return fields
}

func defaultOf(f *tfshim.Field) string {
	switch {
	case f.Default != nil && !f.Sensitive && !f.WriteOnly:
		return fmt.Sprintf("%#v", f.Default)
	case f.HasDefault:
		return computedDefault
	}
	return ""
}
