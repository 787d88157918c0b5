package docedit

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestASkippedSectionTakesItsSubsections(t *testing.T) {
	for page, want := range map[string]string{
		"# A\n\n## Skip\n\ntext\n\n### Inner\n\nmore\n\n## B\n\nkept\n": "# A\n\n## B\n\nkept\n",
		"## Skip\r\none\r\n## Skip\r\ntwo\r\n# B\r\n":                   "# B\r\n",
		"kept\n\nSkip\n----\n\ngone\n":                                  "kept\n\n",
		"```sh\n## Skip\n```\n":                                         "```sh\n## Skip\n```\n",
	} {
		got, err := SkipSectionByHeaderContent([]byte(page), func(heading string) bool { return strings.EqualFold(heading, "skip") })
		require.NoError(t, err)
		assert.Equal(t, want, string(got))
	}
}
