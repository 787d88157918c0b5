package secrets

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
)

// Mask stands for a secret in text.
const Mask = "[secret]"

// distinctive is the length from which a secret is recognised inside other text. A shorter one would match by chance.
const distinctive = 6

// Texts is a set of secret strings, by which copies of them are found. The zero value is empty.
type Texts struct {
	all map[string]struct{}
	// lengths holds the lengths of the distinctive texts, longest first, by their first bytes.
	lengths map[string][]int
}

// Collect returns the secret strings and numbers in the maps.
func Collect(sources ...resource.PropertyMap) *Texts {
	t := &Texts{}
	for _, source := range sources {
		leaves(resource.NewProperty(source), func(leaf resource.PropertyValue, secret bool) {
			if secret {
				t.add(textOf(leaf))
			}
		})
	}
	return t
}

// textOf returns a string or a number as text, and "" for a bool, which would match by chance.
func textOf(leaf resource.PropertyValue) string {
	if leaf.IsNumber() {
		return strconv.FormatFloat(leaf.NumberValue(), 'f', -1, 64)
	}
	text, _ := leaf.V.(string)
	return text
}

// Former returns the secrets of a resource's last state that its next one may still hold: its old inputs, and the
// computed outputs that were secret, unless that was for a copy of an input that the user has now made plain.
func Former(oldInputs, oldOutputs, newInputs resource.PropertyMap) resource.PropertyMap {
	released, stillSecret := Collect(oldInputs), Collect(oldInputs).Except(newInputs)
	maps.DeleteFunc(released.all, func(text string, _ struct{}) bool { return stillSecret.has(text) })
	former := resource.PropertyMap{}
	for key, output := range oldOutputs {
		if oldInputs.HasValue(key) || marshal.IsReserved(key) {
			continue
		}
		former[key] = output
		leaves(output, func(leaf resource.PropertyValue, secret bool) {
			if secret && released.Reveals(textOf(leaf)) {
				delete(former, key)
			}
		})
	}
	maps.Copy(former, oldInputs)
	return former
}

// add adds a text, and the forms that it has inside a quoted string of Go or JSON.
func (t *Texts) add(text string) {
	if t.has(text) {
		return
	}
	asJSON, _ := json.Marshal(text) // a string always has a JSON form
	for _, quoted := range []string{`"` + text + `"`, strconv.Quote(text), string(asJSON)} {
		t.addExactly(quoted[1 : len(quoted)-1])
	}
}

func (t *Texts) addExactly(text string) {
	if _, known := t.all[text]; known || text == "" {
		return
	}
	if t.all == nil {
		t.all, t.lengths = map[string]struct{}{}, map[string][]int{}
	}
	t.all[text] = struct{}{}
	if len(text) >= distinctive {
		lengths := t.lengths[text[:distinctive]]
		if i, found := slices.BinarySearchFunc(lengths, len(text), func(a, b int) int { return b - a }); !found {
			t.lengths[text[:distinctive]] = slices.Insert(lengths, i, len(text))
		}
	}
}

// Except forgets the texts that the user has also written in plain inputs, and returns t.
// A password "postgres" does not make a secret of the role "postgres".
func (t *Texts) Except(inputs resource.PropertyMap) *Texts {
	if len(t.all) == 0 {
		return t
	}
	leaves(resource.NewProperty(inputs), func(leaf resource.PropertyValue, secret bool) {
		if secret {
			return
		}
		text := textOf(leaf)
		delete(t.all, text)
		for i := range text {
			for n := t.longestAt(text[i:]); n > 0; n = t.longestAt(text[i:]) {
				delete(t.all, text[i:i+n])
			}
		}
	})
	return t
}

// longestAt returns the length of the longest distinctive secret that text starts with, or 0.
func (t *Texts) longestAt(text string) int {
	if len(text) < distinctive {
		return 0
	}
	for _, n := range t.lengths[text[:distinctive]] {
		if n <= len(text) && t.has(text[:n]) {
			return n
		}
	}
	return 0
}

func (t *Texts) has(text string) bool {
	_, found := t.all[text]
	return found
}

// Reveals reports whether a text is a secret, or contains a distinctive one.
func (t *Texts) Reveals(text string) bool {
	if len(t.all) == 0 {
		return false
	}
	for i := range text {
		if t.longestAt(text[i:]) > 0 {
			return true
		}
	}
	return t.has(text)
}

// MarkCopies marks each string that reveals a secret.
func (t *Texts) MarkCopies(properties resource.PropertyMap) resource.PropertyMap {
	if len(t.all) == 0 {
		return properties
	}
	marked := maps.Clone(properties)
	for key, v := range properties {
		if !marshal.IsReserved(key) {
			marked[key] = t.markCopies(v)
		}
	}
	return marked
}

func (t *Texts) markCopies(v resource.PropertyValue) resource.PropertyValue {
	if v.IsString() && t.Reveals(v.StringValue()) {
		return resource.MakeSecret(v)
	}
	return marshal.Rewrite(v, t.markCopies)
}

// Redactor keeps every secret that a process has seen out of its messages. It is safe for concurrent use.
type Redactor struct {
	mu    sync.RWMutex
	texts Texts
}

// Learn remembers the secret strings and numbers in a map.
func (r *Redactor) Learn(properties resource.PropertyMap) {
	leaves(resource.NewProperty(properties), func(leaf resource.PropertyValue, secret bool) {
		if !secret {
			return
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		r.texts.add(textOf(leaf))
	})
}

// Redact masks the distinctive secrets in a message, and the shorter ones that stand as a word.
func (r *Redactor) Redact(message string) string {
	r.mu.RLock()
	defer r.mu.RUnlock()
	if len(r.texts.all) == 0 {
		return message
	}
	var redacted strings.Builder
	for i := 0; i < len(message); {
		n := r.texts.longestAt(message[i:])
		if n == 0 && (i == 0 || !isWordByte(message[i-1])) {
			n = r.shortWordAt(message[i:])
		}
		if n == 0 {
			redacted.WriteByte(message[i])
			i++
			continue
		}
		redacted.WriteString(Mask)
		i += n
	}
	return redacted.String()
}

func (r *Redactor) shortWordAt(text string) int {
	for n := min(distinctive-1, len(text)); n > 0; n-- {
		if (n == len(text) || !isWordByte(text[n])) && r.texts.has(text[:n]) {
			return n
		}
	}
	return 0
}

func isWordByte(c byte) bool {
	return c == '_' || c >= 0x80 || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}
