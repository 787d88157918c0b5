package secrets

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/trestle-iac/trestle/internal/testing/seeded"
)

func TestTheIndexFindsWhatAPlainSearchDoes(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		// With two letters, the texts overlap and start alike.
		wanted := rapid.SliceOfNDistinct(rapid.StringMatching(`a{4}[ab]{2,14}`), 1, 5, rapid.ID).Draw(t, "wanted")
		pieces := rapid.OneOf(rapid.SampledFrom(wanted), rapid.StringMatching(`[ab]{0,40}`))
		text := strings.Join(rapid.SliceOfN(pieces, 0, 12).Draw(t, "pieces"), "")

		var x index
		var want, got [][2]int
		for _, one := range wanted {
			x.add(one)
			for start := range len(text) {
				if strings.HasPrefix(text[start:], one) {
					want = append(want, [2]int{start, start + len(one)})
				}
			}
		}
		for m := range x.matches(text) {
			got = append(got, [2]int{m.start, m.end()})
		}
		require.ElementsMatch(t, want, got)
	})
}
