package secrets

import (
	"slices"
	"strings"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/shape"
)

// Mask stands for a secret in text.
const Mask = "[secret]"

// Masker keeps every secret that a process has seen out of its messages. It is safe for concurrent use.
//
// A secret is masked in all its forms, and so is each of its lines, since a provider may trim, indent or split it.
type Masker struct {
	// unusual has the secrets that are beyond chance, common the others, and settings the configuration's common ones.
	unusual, common, settings *maskSet
}

// NewMasker returns a masker that knows no secret yet.
func NewMasker() *Masker {
	return &Masker{unusual: &maskSet{unusual: true}, common: &maskSet{}, settings: &maskSet{}}
}

// Mask masks a text that may be about any resource, such as a line of a provider's own log.
func (m *Masker) Mask(text string) string { return masked(text, m.find(text)) }

func (m *Masker) find(text string) []hit {
	return append(m.unusual.find(text, 1), m.common.find(text, shortestWord)...)
}

// LearnSettings remembers the secrets of the provider's configuration, which any call's message may quote.
func (m *Masker) LearnSettings(settings *Settings) {
	for _, set := range []*maskSet{m.unusual, m.common, m.settings} {
		set.learn(settings.secret)
	}
}

// CallMasker masks the messages of one call. All of the call's own secrets are masked, however short. Those of other
// resources are masked only if they cannot be there by chance.
type CallMasker struct {
	process *Masker
	own     maskSet
	// assumed masks values that may or may not be secret. It may be nil.
	assumed *Masker
}

// ForCall returns a masker for the messages of one call.
func (m *Masker) ForCall() *CallMasker { return &CallMasker{process: m} }

// Learn remembers the secrets among some properties: those with a mark, and those that the schema makes secret.
func (c *CallMasker) Learn(root *shape.Shape, properties resource.PropertyMap) {
	texts := append(secretTexts(root, resource.NewProperty(properties)), hiddenRawTexts(root, properties)...)
	for _, set := range []*maskSet{c.process.unusual, c.process.common, &c.own} {
		set.learn(texts)
	}
}

// AssumeSecret masks all of some properties in this call alone, where it cannot be told which of them are secret.
func (c *CallMasker) AssumeSecret(root *shape.Shape, properties resource.PropertyMap) {
	c.assumed = NewMasker()
	c.assumed.ForCall().Learn(root, marshal.Rewrite(resource.NewProperty(properties), marshal.Secret).ObjectValue())
}

// Mask masks a message of the call.
func (c *CallMasker) Mask(message string) string {
	hits := slices.Concat(c.own.find(message, 1), c.process.unusual.find(message, 1), c.process.settings.find(message, shortestWord))
	if c.assumed != nil {
		hits = append(hits, c.assumed.find(message)...)
	}
	return masked(message, hits)
}

// masked replaces each run of overlapping matches with one mask.
func masked(text string, matches []hit) string {
	if len(matches) == 0 {
		return text
	}
	slices.SortFunc(matches, func(a, b hit) int { return a.start - b.start })
	var shown strings.Builder
	done := 0
	for _, m := range matches {
		if m.start >= done {
			shown.WriteString(text[done:m.start])
			shown.WriteString(Mask)
		}
		done = max(done, m.end())
	}
	shown.WriteString(text[done:])
	return shown.String()
}

// maskSet holds secrets and their lines. Learning is cheap, as most calls have no message to mask.
type maskSet struct {
	// unusual says whether the set keeps the secrets and lines that are beyond chance, or all the others.
	unusual bool

	mu sync.Mutex
	// known holds every secret so far, and unread those that are not yet in texts.
	known  textSet
	unread []string
	texts  Texts
}

func (s *maskSet) learn(secrets []string) {
	if len(secrets) == 0 {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.known == nil {
		s.known = textSet{}
	}
	for _, secret := range secrets {
		if !s.known[secret] {
			s.known[secret], s.unread = true, append(s.unread, secret)
		}
	}
}

// find returns the matches in a message that are of at least some length.
func (s *maskSet) find(message string, shortest int) (found []hit) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, secret := range s.unread {
		s.add(secret)
	}
	s.unread = nil
	s.texts.prepareFor(message)
	for m := range s.texts.index.matches(message) {
		if len(m.text) >= shortest {
			found = append(found, m)
		}
	}
	return found
}

func (s *maskSet) add(secret string) {
	wanted := func(text string) bool { return isBeyondChance(text) == s.unusual }
	if wanted(strings.TrimSpace(secret)) {
		s.texts.secrets = append(s.texts.secrets, secret)
	}
	if !strings.ContainsAny(secret, "\r\n") {
		return
	}
	for line := range strings.FieldsFuncSeq(secret, func(r rune) bool { return r == '\r' || r == '\n' }) {
		if line = strings.TrimSpace(line); len(line) >= shortestWord && wanted(line) {
			for _, form := range withEach([]string{line}, quotings) {
				s.texts.index.add(form)
			}
		}
	}
}
