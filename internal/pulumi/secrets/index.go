package secrets

import (
	"iter"
	"math/bits"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
)

// How long a secret must be to be recognised inside another text. A shorter one would be found by chance.
const (
	// shortestWord is the length from which it is recognised where it stands as a word.
	shortestWord = 4
	// shortestPart is the length from which it is recognised anywhere.
	shortestPart = 6
)

var wordOrSmallNumber = regexp.MustCompile(`^([A-Z]?[a-z]{1,11}|[A-Z]{1,11}|\d{1,7})$`)

// isBeyondChance reports whether a text is too unusual to turn up where it has nothing to do with the secret.
// A word such as "production" is not, however secret it is.
func isBeyondChance(text string) bool {
	return len(text) >= shortestPart && (len(text) > 12 || !wordOrSmallNumber.MatchString(text))
}

// index finds any of a set of texts inside another, in the manner of Rabin and Karp. A candidate costs the same
// however long it is, so long texts that start alike do not make a search quadratic. Unlike an automaton, the index
// takes little memory, and can be added to between searches.
type index struct {
	// short holds the texts of under shortestPart bytes.
	short textSet
	// long holds the fingerprints of the others, and lengths their lengths by their first shortestPart bytes.
	long    map[fingerprint]bool
	lengths map[string][]length
	longest int
}

type fingerprint struct {
	length int
	hash   uint64
}

// length is that of some texts, with base to its power.
type length struct {
	bytes int
	power uint64
}

// hit is one of an index's texts, found in another.
type hit struct {
	start int
	text  string
	hash  uint64
}

func (m hit) end() int { return m.start + len(m.text) }

// isCopyIn reports whether the hit is long enough to count in the text that it was found in.
func (m hit) isCopyIn(text string) bool { return len(m.text) >= min(shortestWord, len(text)) }

func (x *index) add(text string) {
	if x.short == nil {
		x.short, x.long, x.lengths = textSet{}, map[fingerprint]bool{}, map[string][]length{}
	}
	if len(text) < shortestPart {
		x.short[text] = true
		return
	}
	var hash uint64
	for i := range len(text) {
		hash = mulAdd(hash, base, uint64(text[i]))
	}
	x.long[fingerprint{len(text), hash}] = true
	x.longest = max(x.longest, len(text))
	lengths := x.lengths[text[:shortestPart]]
	if i, found := slices.BinarySearchFunc(lengths, len(text), func(l length, n int) int { return l.bytes - n }); !found {
		x.lengths[strings.Clone(text[:shortestPart])] = slices.Insert(lengths, i, length{len(text), powerOfBase(len(text))})
	}
}

func (x *index) remove(m hit) {
	delete(x.short, m.text)
	delete(x.long, fingerprint{len(m.text), m.hash})
}

// matches yields each place where a text holds one of the index's. A short one must stand as a word.
func (x *index) matches(text string) iter.Seq[hit] {
	return func(yield func(hit) bool) {
		for start := 0; start < len(text) && len(x.short) > 0; start++ {
			if !isWordEdge(text, start) {
				continue
			}
			for end := start + 1; end <= len(text) && end-start < shortestPart; end++ {
				if isWordEdge(text, end) && x.short[text[start:end]] && !yield(hit{start: start, text: text[start:end]}) {
					return
				}
			}
		}
		hashes := window{text: text, longest: min(x.longest, len(text))}
		for start := 0; start+shortestPart <= len(text) && len(x.long) > 0; start++ {
			for _, l := range x.lengths[text[start:start+shortestPart]] {
				end := start + l.bytes
				if end > len(text) {
					break
				}
				hash := hashes.of(start, l)
				if x.long[fingerprint{l.bytes, hash}] && !yield(hit{start, text[start:end], hash}) {
					return
				}
			}
		}
	}
}

func isWordEdge(text string, i int) bool {
	return i == 0 || i == len(text) || !isWordByte(text[i-1]) || !isWordByte(text[i])
}

func isWordByte(c byte) bool {
	return c == '_' || c >= 0x80 || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

// A text's hash is the polynomial of its bytes at a random base, modulo a prime. Two texts of n bytes collide with a
// chance of n in 2^61, and a collision only hides a text that was no secret.
const modulus = 1<<61 - 1

var base = 256 + rand.Uint64N(modulus-256)

// window hashes pieces of a text from left to right. It reads each byte at most once, and its memory is in proportion
// to the longest piece, however long the text is.
type window struct {
	text    string
	longest int
	// running is a ring of the hashes of the text up to each position, as far as end. Only their differences matter.
	running []uint64
	end     int
}

// of returns the hash of a piece that starts no earlier than the last one did.
func (w *window) of(start int, l length) uint64 {
	if w.running == nil {
		w.running = make([]uint64, 1<<bits.Len(uint(w.longest)))
	}
	mask := len(w.running) - 1
	for w.end = max(w.end, start); w.end < start+l.bytes; w.end++ {
		w.running[(w.end+1)&mask] = mulAdd(w.running[w.end&mask], base, uint64(w.text[w.end]))
	}
	return mulAdd(w.running[start&mask], modulus-l.power, w.running[(start+l.bytes)&mask])
}

func powerOfBase(n int) uint64 {
	power := uint64(1)
	for square := base; n > 0; n, square = n/2, mulAdd(square, square, 0) {
		if n%2 == 1 {
			power = mulAdd(power, square, 0)
		}
	}
	return power
}

// mulAdd returns a*b + c, modulo the modulus. Since 2^61 is 1 there, the product's high bits are added to its low ones.
func mulAdd(a, b, c uint64) uint64 {
	high, low := bits.Mul64(a, b)
	return (high<<3 + low>>61 + low&modulus + c) % modulus
}
