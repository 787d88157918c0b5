package docs

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	pschema "github.com/pulumi/pulumi/pkg/v3/codegen/schema"

	"github.com/trestle-iac/trestle/internal/shape/tokenname"
)

// camelMention is like mention, for Pulumi's names. It also steps over HTML tags and shortcodes.
var camelMention = regexp.MustCompile(valueList + "`[^`\n]+`|\"[^\"\n]*\"|\\w+://\\S+|\\]\\([^)]*\\)|<[^<>\n]*>|\\{\\{.*?\\}\\}|[\\w./:-]*[a-z0-9][A-Z][\\w./-]*")

// LinkNames turns each name of a property or a function in the schema's descriptions into a reference, which Pulumi's
// generators write in their own language's way. A name of one word needs none.
func LinkNames(spec *pschema.PackageSpec) {
	// The generators put the name of its type before a property, so the last of a path says enough.
	replaceNames(spec, func(_, references []string) string { return "{{% ref " + references[len(references)-1] + " %}}" })
}

// SpellNames is LinkNames for a schema that will give one language's SDK. Each name is written at once, as code.
func SpellNames(spec *pschema.PackageSpec, spell func(name string) string) {
	replaceNames(spec, func(words, references []string) string {
		for i, word := range words {
			if references[i] != "" && (i == 0 || references[i] != references[i-1]) {
				words[i] = spell(word)
			}
		}
		return "`" + strings.Join(words, ".") + "`"
	})
}

// replaceNames gives replace the words of each dotted name, and a reference for each word but a function's module.
func replaceNames(spec *pschema.PackageSpec, replace func(words, references []string) string) {
	functions := map[string]string{}
	for token, function := range spec.Functions {
		// The minimal schema has no overlays, so a reference to one would dangle there.
		if _, module, _ := tokenname.Split(token); !function.IsOverlay {
			functions[tokenname.InProse(token, module)] = token
		}
	}
	replaceOne := func(found string, at Place) string {
		name := strings.TrimRight(found, ".")
		rest := found[len(name):]
		if found[0] == '`' {
			name = found[1 : len(found)-1]
		}
		if name == strings.ToLower(name) || !dottedNames.MatchString(name) {
			return found
		}
		words := strings.Split(name, ".")
		references := at.resolve(spec, words)
		if token, isFunction := functions[name]; isFunction {
			references = append(make([]string, len(words)-1), reference("functions", token))
		}
		if references == nil {
			return found
		}
		return replace(words, references) + rest
	}
	EditDescriptions(spec, func(description string, at Place) string {
		if !hasCamelCase(description) {
			return description
		}
		return editProse(description, func(prose string) string {
			return camelMention.ReplaceAllStringFunc(prose, func(found string) string { return replaceOne(found, at) })
		})
	})
}

// hasCamelCase is a quick test that spares most descriptions the search.
func hasCamelCase(text string) bool {
	for i := 1; i < len(text); i++ {
		if before := rune(text[i-1]); unicode.IsUpper(rune(text[i])) && (unicode.IsLower(before) || unicode.IsDigit(before)) {
			return true
		}
	}
	return false
}

// resolve returns the reference for each word of a path of properties, or nil. The nearest of a name is the one meant.
func (at Place) resolve(spec *pschema.PackageSpec, path []string) []string {
	has := func(o object) bool { _, found := o.properties[path[0]]; return found && o.reference != "" }
	in := at.own
	if !has(in) {
		i := slices.IndexFunc(at.related, has)
		if i < 0 {
			return nil
		}
		in = at.related[i]
	}
	references := make([]string, len(path))
	for i, name := range path {
		if i > 0 && strings.Trim(name, "0123456789*") == "" {
			references[i] = references[i-1]
			continue
		}
		property, found := in.properties[name]
		if !found {
			return nil
		}
		references[i], in = in.reference+url.PathEscape(name), nestedObject(spec, property.TypeSpec)
	}
	return references
}
