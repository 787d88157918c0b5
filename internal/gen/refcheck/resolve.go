// Package refcheck finds the references in a Pulumi schema that do not resolve. It never uses the network.
package refcheck

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/blang/semver"
)

const (
	typesSection     = "types"
	resourcesSection = "resources"
	builtinDocument  = "pulumi.json"
	providerRef      = "#/provider"
	anyRef           = builtinDocument + "#/Any"
)

var (
	builtins = []string{builtinDocument + "#/Archive", builtinDocument + "#/Asset", anyRef, builtinDocument + "#/Json"}
	// packagePath is how an origin names a package and its version.
	packagePath = regexp.MustCompile(`^/?([-\w]+)/(v[^/]*)/schema\.json$`)
)

// target is an entry of a schema's types or resources.
type target struct{ section, token string }

// index holds what a schema defines.
type index struct {
	name, version string
	defined       map[target]bool
	// folded and byName are keyed by a token, and by its last part, in lower case.
	folded, byName map[target][]string
}

func newIndex() *index {
	return &index{defined: map[target]bool{}, folded: map[target][]string{}, byName: map[target][]string{}}
}

func (x *index) define(t target) {
	if x.defined[t] {
		return
	}
	x.defined[t] = true
	x.folded[t.folded()] = append(x.folded[t.folded()], t.token)
	x.byName[t.lastPart()] = append(x.byName[t.lastPart()], t.token)
}

func (t target) folded() target { return target{t.section, strings.ToLower(t.token)} }

func (t target) lastPart() target {
	return target{t.section, t.token[strings.LastIndexByte(t.token, ':')+1:]}.folded()
}

// verdict is what is wrong with a reference. Its class is empty if nothing is.
type verdict struct {
	class Class
	// target is the same for all spellings of one reference.
	target      string
	fix         string
	replacement string
}

// resolve judges a reference, and returns its target if it points at this schema's types or resources.
func (x *index) resolve(ref string) (target, verdict) {
	origin, fragment, hasFragment := strings.Cut(ref, "#")
	switch {
	case slices.Contains(builtins, ref):
		return target{}, verdict{}
	case !hasFragment:
		return target{}, malformed(ref)
	case strings.EqualFold(origin, builtinDocument):
		if i := slices.IndexFunc(builtins, func(b string) bool { return strings.EqualFold(b, ref) }); i >= 0 {
			return target{}, replace(WrongCase, ref, builtins[i])
		}
		return target{}, verdict{class: Missing, target: ref, fix: builtinDocument + " has only Archive, Asset, Any and Json"}
	case !x.isOwn(origin):
		return target{}, verdict{class: NotChecked, target: unescaped(ref)}
	}

	section, spelled, _ := strings.Cut(strings.TrimPrefix(fragment, "/"), "/")
	token, err := url.PathUnescape(spelled)
	t := target{strings.ToLower(section), token}
	switch {
	case section == "provider" && spelled == "":
		return target{}, verdict{}
	case t.section == "provider" && spelled == "":
		return target{}, replace(WrongCase, "#/"+section, origin+providerRef)
	case err != nil || token == "" || (t.section != typesSection && t.section != resourcesSection):
		return target{}, malformed(ref)
	case section == t.section && x.defined[t]:
		return t, verdict{}
	case section == resourcesSection && token == "pulumi:providers:"+x.name:
		// Pulumi still takes this older spelling of #/provider.
		return target{}, verdict{}
	}
	return t, x.diagnose(t, "#/"+section+"/"+token, origin, spelled)
}

// diagnose looks for what a dangling reference meant. An exact token is a better match than one in another case.
func (x *index) diagnose(t target, written, origin, spelled string) verdict {
	other := target{typesSection, t.token}
	if t.section == typesSection {
		other.section = resourcesSection
	}
	switch {
	case x.defined[t]:
		return replace(WrongCase, written, origin+"#/"+t.section+"/"+spelled)
	case x.defined[other]:
		return replace(WrongSection, written, origin+"#/"+other.section+"/"+spelled)
	case t.token == "pulumi:providers:"+x.name:
		return replace(WrongSection, written, origin+providerRef)
	}
	for i, near := range []target{t, other} {
		class := []Class{WrongCase, WrongSection}[i]
		switch tokens := x.folded[near.folded()]; len(tokens) {
		case 0:
		case 1:
			return replace(class, written, origin+"#/"+near.section+"/"+escapeLike(spelled, tokens[0]))
		default:
			return verdict{class: class, target: written, fix: fmt.Sprintf("choose one of the %s %q", near.section, slices.Sorted(slices.Values(tokens)))}
		}
	}
	fix := fmt.Sprintf("add %q to the schema's %s, with isOverlay if it is written by hand, or remove the reference", t.token, t.section)
	if namesakes := x.byName[t.lastPart()]; len(namesakes) == 1 {
		fix += fmt.Sprintf("; did you mean %q?", namesakes[0])
	}
	return verdict{class: Missing, target: written, fix: fix}
}

// isOwn reports whether an origin names the schema itself. A schema without a version matches any.
func (x *index) isOwn(origin string) bool {
	if origin == "" {
		return true
	}
	parsed, err := url.Parse(origin)
	if err != nil {
		return false
	}
	match := packagePath.FindStringSubmatch(parsed.Path)
	if match == nil || match[1] != x.name {
		return false
	}
	theirs, err := semver.ParseTolerant(match[2])
	if err != nil {
		return false
	}
	ours, err := semver.ParseTolerant(x.version)
	return x.version == "" || (err == nil && ours.Equals(theirs))
}

func replace(class Class, target, replacement string) verdict {
	return verdict{class: class, target: target, fix: fmt.Sprintf("write %q", replacement), replacement: replacement}
}

func malformed(ref string) verdict {
	fix := "write #/types/TOKEN, #/resources/TOKEN or #/provider, with any % in the token as %25"
	if ref == "" {
		fix = "give $ref a string; in YAML, quote it, because # starts a comment"
	}
	return verdict{class: Missing, target: ref, fix: fix}
}

// escapeLike escapes a token, and its slashes and colons only if the model does.
func escapeLike(model, token string) string {
	escaped, model := url.PathEscape(token), strings.ToUpper(model)
	if !strings.Contains(model, "%2F") {
		escaped = strings.ReplaceAll(escaped, "%2F", "/")
	}
	if strings.Contains(model, "%3A") {
		escaped = strings.ReplaceAll(escaped, ":", "%3A")
	}
	return escaped
}

func unescaped(ref string) string {
	if plain, err := url.PathUnescape(ref); err == nil {
		return plain
	}
	return ref
}
