package providerlog_test

import (
	"strings"
	"testing"

	"github.com/hashicorp/go-hclog"
	"github.com/stretchr/testify/assert"

	"github.com/trestle-iac/trestle/internal/adapter/providerlog"
)

func TestAsked(t *testing.T) {
	for _, c := range []struct {
		all, provider string
		want          hclog.Level
	}{
		{"", "", hclog.NoLevel},
		{"WARN", "", hclog.Warn},
		{"WARN", "debug", hclog.Debug},
		{"1", "", hclog.Trace},
		{"off", "", hclog.Off},
	} {
		t.Setenv("TF_LOG", c.all)
		t.Setenv("TF_LOG_PROVIDER", c.provider)
		assert.Equal(t, c.want, providerlog.Asked(), c)
	}
}

func TestLastOutputIsMaskedBeforeItIsCut(t *testing.T) {
	token := strings.Repeat("t", 1100)
	message := "it ended" + providerlog.LastOutputHeading + "panic: " + token + "\n" + strings.Repeat("x", 1100)
	shown := providerlog.ShortenLastOutput(message, strings.NewReplacer(token, "#").Replace)
	assert.Equal(t, "it ended"+providerlog.LastOutputHeading+"panic: #\n"+strings.Repeat("x", 1000), shown)
}

func TestFormat(t *testing.T) {
	text, level, ok := providerlog.Format([]byte(`{"@level":"warn","@message":"gone","@module":"m","size":12345678,"id":"a"}` + "\n"))
	assert.True(t, ok)
	assert.Equal(t, hclog.Warn, level)
	assert.Equal(t, "[WARN] gone id=a size=12345678", text)

	for _, line := range []string{"", "[WARN] gone", "null", `{"id":"a"}`, `{"@message":"a"} and more`} {
		_, _, ok := providerlog.Format([]byte(line))
		assert.False(t, ok, line)
	}
}
