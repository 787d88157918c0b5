package lifecycle

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/values"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// Kept returns the primitive values that a config sets and that are the same in two states of an object. It looks
// into objects, and into collections of one element.
func Kept(s *shape.Shape, config, before, after cty.Value) (kept []cty.Value) {
	switch {
	case !values.Present(config) || !values.Present(before) || !values.Present(after):
	case s.IsPrimitive():
		if values.Equal(before, after) {
			return []cty.Value{before}
		}
	case s.Kind == tfshim.Object:
		for i, member := range s.Members {
			kept = append(kept, Kept(member, values.Member(s, config, i), values.Member(s, before, i), values.Member(s, after, i))...)
		}
	case s.IsSequence() && config.LengthInt() == 1 && before.LengthInt() == 1 && after.LengthInt() == 1:
		return Kept(s.Elem, config.AsValueSlice()[0], before.AsValueSlice()[0], after.AsValueSlice()[0])
	}
	return kept
}

// MadeOf reports whether a text, such as an ID, is some of the parts with only punctuation between them. One of those
// must be a string, since a number that a cloud counts up is often equal to a setting by chance.
func MadeOf(text string, parts []cty.Value) bool {
	const unreached, reached, reachedByString = 0, 1, 2
	// progress[i] says how text[:i] can be made.
	progress := make([]int, len(text)+1)
	progress[0] = reached
	for i := range text {
		if progress[i] == unreached {
			continue
		}
		if r, size := utf8.DecodeRuneInString(text[i:]); !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			progress[i+size] = max(progress[i+size], progress[i])
		}
		for _, part := range parts {
			word, gained := "", progress[i]
			if part.Type() == cty.String {
				word, gained = part.AsString(), reachedByString
			} else if part.Type() == cty.Number {
				word = values.NumberText(part)
			}
			if word != "" && strings.HasPrefix(text[i:], word) {
				progress[i+len(word)] = max(progress[i+len(word)], gained)
			}
		}
	}
	return progress[len(text)] == reachedByString
}
