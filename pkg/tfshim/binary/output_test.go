package binary

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// A line that is cut or split could leave half of a secret, which can no longer be masked.
func TestLinesAreWholeOrLeftOut(t *testing.T) {
	t.Setenv("TF_LOG", "")
	var log lines
	o := newOutput(log.add)
	stream, long := o.stream(), "panic: "+strings.Repeat("t", 5000)
	for _, written := range []string{long[:3000], long[3000:], "\n", strings.Repeat("u", maxLine+1), "rest", "\nend\n"} {
		_, err := io.WriteString(stream, written)
		require.NoError(t, err)
	}
	want := long + "\n(a line of over 1048576 bytes is left out)\nend"
	require.Equal(t, want+"\n", log.String())
	require.Equal(t, ". Its last output:\n"+want, o.last())
}
