package textfile_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/trestle-iac/trestle/internal/testing/seeded"
	"github.com/trestle-iac/trestle/internal/textfile"
)

func TestDecodeGivesTheTextThatWasSaved(t *testing.T) {
	encodings := []encoding.Encoding{
		unicode.UTF8, unicode.UTF8BOM,
		unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	}
	seeded.Check(t, func(t *rapid.T) {
		// Long texts put characters across the ends of the library's buffers.
		text := strings.Repeat(rapid.StringOf(rapid.RuneFrom([]rune("a\r\né€😀"))).Draw(t, "part"), rapid.IntRange(1, 2000).Draw(t, "repeats"))
		saved, err := rapid.SampledFrom(encodings).Draw(t, "encoding").NewEncoder().Bytes([]byte(text))
		require.NoError(t, err)
		decoded, err := textfile.Decode(saved)
		require.NoError(t, err)
		require.Equal(t, text, string(decoded))
	})
}

func TestDecodeRefusesInvalidUTF8(t *testing.T) {
	for _, text := range []string{"caf\xe9\n", "cut \xe2\x82", strings.Repeat("é", 10_000) + "\xff"} {
		for _, mark := range []string{"", "\ufeff"} {
			_, err := textfile.Decode([]byte(mark + text))
			assert.ErrorIs(t, err, encoding.ErrInvalidUTF8, "%.10q", mark+text)
		}
	}
}

func TestRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "notes")
	_, err := textfile.Read(path, 4)
	assert.ErrorIs(t, err, fs.ErrNotExist)

	for contents, want := range map[string]string{
		"12345":   path + " is larger than the limit of 4 bytes",
		"caf\xe9": path + ": encoding: invalid UTF-8; save it as UTF-8",
	} {
		require.NoError(t, os.WriteFile(path, []byte(contents), 0o600))
		_, err := textfile.Read(path, 4)
		assert.EqualError(t, err, want)
	}

	require.NoError(t, os.WriteFile(path, []byte("\ufeffa"), 0o600))
	text, err := textfile.Read(path, 4)
	require.NoError(t, err)
	assert.Equal(t, "a", string(text))
}
