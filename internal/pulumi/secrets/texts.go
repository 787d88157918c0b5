package secrets

import (
	"strings"
	"sync"
)

// Texts is a set of secrets, by which copies of them are found. The zero value is empty. It is safe for concurrent use.
//
// Most sets are never searched, or only for short texts. So a secret is put in the index, in all its forms, only when
// a text that is long enough to hold it is searched.
type Texts struct {
	mu sync.Mutex
	// secrets are yet to be put in the index. Those in tooLong are longer than longestIndexed.
	secrets, tooLong []string
	longestIndexed   int
	index            index
	// plain holds what the user has written in plain. A secret that is found in there is no secret.
	plain textSet
	// plainRemoved says that the index holds nothing that is in plain.
	plainRemoved bool
}

// Reveals reports whether a text is a secret, or holds one that is long enough to be recognised inside it.
func (t *Texts) Reveals(text string) bool {
	if t.plain[text] {
		return false
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.prepareFor(text)
	if !t.plainRemoved && t.holds(text) {
		for written := range t.plain {
			for m := range t.index.matches(written) {
				if m.isCopyIn(written) {
					t.index.remove(m)
				}
			}
		}
		t.plainRemoved = true
	}
	return t.plainRemoved && t.holds(text)
}

func (t *Texts) isCopiedIn(l leaf) bool { return !l.unsearchable && t.Reveals(l.text) }

func (t *Texts) holds(text string) bool {
	for m := range t.index.matches(text) {
		if m.isCopyIn(text) {
			return true
		}
	}
	return false
}

// prepareFor puts in the index each secret that a text could hold. No form of a secret is under half its length.
func (t *Texts) prepareFor(text string) {
	if 2*len(text) > t.longestIndexed {
		t.longestIndexed = 8 * len(text)
		t.secrets, t.tooLong = append(t.secrets, t.tooLong...), nil
	}
	for _, secret := range t.secrets {
		if t.plain[secret] {
			continue
		}
		if len(strings.TrimSpace(secret)) > t.longestIndexed {
			t.tooLong = append(t.tooLong, secret)
			continue
		}
		for _, form := range formsOf(secret) {
			t.index.add(form)
		}
		t.plainRemoved = false
	}
	t.secrets = nil
}
