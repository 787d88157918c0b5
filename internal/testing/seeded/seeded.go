// Package seeded runs property tests on the same cases every time, unless -rapid.seed asks for others.
package seeded

import (
	"flag"

	"pgregory.net/rapid"
)

func init() {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
}

// Check is rapid.Check with a fixed seed.
func Check(t rapid.TB, property func(*rapid.T)) {
	t.Helper()
	rapid.Check(t, property)
}
