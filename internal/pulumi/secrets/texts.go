package secrets

import (
	"strings"
	"sync"
)

// largeSecret is the length from which a secret is first looked for by a sample.
const largeSecret = 16 << 10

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
	// sampled holds the large secrets that are not yet in the index, and samples finds a piece of each.
	sampled []string
	samples index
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
		switch sample := sampleOf(secret); {
		case t.plain[secret]:
		case len(strings.TrimSpace(secret)) > t.longestIndexed:
			t.tooLong = append(t.tooLong, secret)
		case sample != "":
			t.sampled = append(t.sampled, secret)
			for _, form := range formsOf(sample) {
				t.samples.add(form)
			}
		default:
			t.addToIndex(secret)
		}
	}
	t.secrets = nil
	// The forms of a large secret are costly, so they are made only once a text holds a sample.
	for range t.samples.matches(text) {
		for _, secret := range t.sampled {
			t.addToIndex(secret)
		}
		t.sampled, t.samples = nil, index{}
		break
	}
}

func (t *Texts) addToIndex(secret string) {
	for _, form := range formsOf(secret) {
		t.index.add(form)
	}
	t.plainRemoved = false
}

// sampleOf returns a piece from the middle of a large secret, or "" if it is small or has no such piece. The piece is
// printable ASCII within one line, so each form of the secret holds a form of the piece.
func sampleOf(secret string) string {
	const longestSample, shortestSample = 256, 16
	if secret = strings.TrimSpace(secret); len(secret) < largeSecret {
		return ""
	}
	sample := ""
	for run := range strings.FieldsFuncSeq(secret[len(secret)/2:][:longestSample], func(r rune) bool { return r < ' ' || r > '~' }) {
		// Normalisation may join the last character to an accent that follows it.
		if run = strings.TrimSpace(run[:len(run)-1]); len(run) > len(sample) && len(run) >= shortestSample {
			sample = run
		}
	}
	return sample
}
