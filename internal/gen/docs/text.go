package docs

import (
	"regexp"
	"strings"
	"unicode"
)

// valueList matches a list of a field's values, which are no names even where a field has the same one.
const valueList = "(?:[Pp]ossible|[Vv]alid|[Aa]llowed|[Ss]upported|[Aa]ccepted) values?(?: are| is| includes?|:)(?:(?:[\\s,:]|and|or)*`[^`\n]+`)+|"

// mention matches what Rename must look at in prose, or step over whole: a list of values, a code span, a quoted value,
// a URL or link target, and a word or path.
var mention = regexp.MustCompile(valueList + "`[^`\n]+`|\"[^\"\n]*\"|\\w+://\\S+|\\]\\([^)]*\\)|[\\w./-]*_[\\w./-]*")

var dottedNames = regexp.MustCompile(`^[A-Za-z_]\w*(\.(\w+|\*))*$`)

// Rename replaces the Terraform names in a text. A name counts when it stands alone or in a dotted path, inside a code
// span; in prose it must also have an underscore. lookup returns "" for a word that is no name.
func Rename(text string, lookup func(string) string) string {
	if !strings.ContainsAny(text, "_`") {
		return text
	}
	return editProse(text, func(prose string) string { return renameInProse(prose, lookup) })
}

func renameInProse(prose string, lookup func(string) string) string {
	return mention.ReplaceAllStringFunc(prose, func(found string) string {
		path := strings.TrimRight(found, ".")
		if len(found) > 2 && found[0] == '`' {
			path = found[1 : len(found)-1]
		}
		if !dottedNames.MatchString(path) {
			return found
		}
		names := strings.Split(path, ".")
		for i, name := range names {
			if renamed := lookup(name); renamed != "" {
				names[i] = renamed
			} else if i == 0 {
				return found
			}
		}
		return strings.Replace(found, path, strings.Join(names, "."), 1)
	})
}

// Description makes a provider's text safe as a description. Pulumi's generators escape comment delimiters there,
// but they act on shortcodes, and pass on characters that compilers reject.
func Description(text string) string {
	if text = printable(text); !strings.Contains(text, "{{%") {
		return text
	}
	return editProse(text, func(prose string) string { return strings.ReplaceAll(prose, "{{%", "{{&#37;") })
}

// Summary is Description for the text of a page. An author's own page keeps its shortcodes.
func (p Page) Summary(text string) string {
	if p.Authored {
		return printable(text)
	}
	return Description(text)
}

var (
	deprecationEscapes = strings.NewReplacer("*/", "* /", `\`, `\\`, "{{%", "{{&#37;")
	quoteRun           = regexp.MustCompile(`"{3,}`)
)

// Deprecation makes a text safe as a deprecation message, which Pulumi's generators paste into block comments and
// triple-quoted strings as it is.
func Deprecation(text string) string {
	text = deprecationEscapes.Replace(printable(text))
	text = quoteRun.ReplaceAllStringFunc(text, func(run string) string { return strings.Repeat("'", len(run)) })
	if strings.HasSuffix(text, `"`) {
		text += " "
	}
	return text
}

func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r == '\uFEFF' || (unicode.IsControl(r) && r != '\n' && r != '\t') {
			return -1
		}
		return r
	}, text)
}
