package match

import (
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"
	"pgregory.net/rapid"

	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/testing/seeded"
	st "github.com/trestle-iac/trestle/internal/testing/shapetest"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// nested is an element that can be told from another only inside a block.
func nested(t require.TestingT) *shape.Shape {
	return st.Compile(t, st.Object(st.Fields{
		"arn": st.With(st.Optional(cty.String), st.Computed), "match": st.Blocks(tfshim.List, st.Fields{"key": st.Optional(cty.String)}),
	}))
}

func element(t require.TestingT, s *shape.Shape, arn string, keys ...int) cty.Value {
	blocks := ""
	for _, key := range keys {
		blocks += `,{"key":"` + strconv.Itoa(key) + `"}`
	}
	return st.Parse(t, s, `{"arn":`+arn+`,"match":[`+blocks[min(1, len(blocks)):]+`]}`)
}

func TestDerivedPairsAsAScanDoes(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		s := nested(t)
		elements := func(arns ...string) []cty.Value {
			return rapid.SliceOfN(rapid.Custom(func(t *rapid.T) cty.Value {
				return element(t, s, rapid.SampledFrom(arns).Draw(t, "arn"), rapid.SliceOfN(rapid.IntRange(0, 2), 0, 2).Draw(t, "keys")...)
			}), fewCandidates, 4*fewCandidates).Draw(t, "elements")
		}
		config, prior := elements("null", `"a"`), elements(`"a"`, `"b"`)

		want := slices.Repeat([]int{None}, len(config))
		for i := range config {
			for j := range prior {
				if want[i] == None && !slices.Contains(want, j) && couldHaveProduced(s, config[i], prior[j], true) {
					want[i] = j
				}
			}
		}
		require.Equal(t, want, Derived(s, config, prior))
	})
}

func TestElementsThatDifferOnlyInABlockAreEachTriedOnce(t *testing.T) {
	const n = 200
	s := nested(t)
	var left, right []cty.Value
	for i := range n {
		left, right = append(left, element(t, s, "null", i)), append(right, element(t, s, `"a"`, n-1-i))
	}
	p, tries := newPairing(s, left, right), 0
	r := likeness(s, unwritten)
	fits := r.fits
	r.fits = func(left, right cty.Value) bool { tries++; return fits(left, right) }
	p.byRule(r)
	require.NotContains(t, p.partners, None)
	require.LessOrEqual(t, tries, n+fewCandidates*fewCandidates)
}
