package harness

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Tally counts events by kind.
type Tally map[string]int

// Add adds the counts of another tally.
func (t Tally) Add(more Tally) {
	for kind, n := range more {
		t[kind] += n
	}
}

func (t Tally) String() string {
	if len(t) == 0 {
		return "none"
	}
	var counts []string
	for _, kind := range slices.Sorted(maps.Keys(t)) {
		counts = append(counts, fmt.Sprintf("%s=%d", kind, t[kind]))
	}
	return strings.Join(counts, " ")
}
