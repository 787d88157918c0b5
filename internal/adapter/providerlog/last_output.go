package providerlog

import (
	"fmt"
	"strings"
)

// LastOutputHeading comes before the lines that a provider's process printed last, at the end of an error.
const LastOutputHeading = ". Its last output:\n"

// shownWidth is how many characters of each of those lines are shown.
const shownWidth = 1000

// ShortenLastOutput masks the last output in a message, if it has any, and only then cuts its long lines.
func ShortenLastOutput(message string, mask func(string) string) string {
	cause, output, found := strings.Cut(message, LastOutputHeading)
	if !found {
		return message
	}
	lines := strings.Split(mask(output), "\n")
	for i, line := range lines {
		lines[i] = fmt.Sprintf("%.*s", shownWidth, line)
	}
	return cause + LastOutputHeading + strings.Join(lines, "\n")
}
