package manual

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark/ast"
)

// step is a command that a page gives, with the lines that the page shows it printing.
type step struct {
	command string
	shown   []string
}

// stepsOf reads a page's fenced blocks. In a "console" block, "$ " starts a command and other lines are its output.
// A block such as "yaml file=Main.yaml" is a step that saves that file, and "diff file=NAME" is one that edits it.
func stepsOf(t *testing.T, page string) (steps []step) {
	blocks, source := nodesOf[*ast.FencedCodeBlock](t, page)
	for _, block := range blocks {
		if block.Info == nil {
			continue
		}
		contents := string(block.Lines().Value(source))
		language, name, isFile := strings.Cut(string(block.Info.Value(source)), " file=")
		switch {
		case isFile && language == "diff":
			patch := fmt.Sprintf("--- a/%[1]s\n+++ b/%[1]s\n@@ -1 +1 @@\n%s", name, contents)
			steps = append(steps, step{command: withInput("git apply --recount --unidiff-zero", patch)})
		case isFile:
			steps = append(steps, step{command: withInput("cat >"+name, contents)})
		case language == "console":
			require.True(t, strings.HasPrefix(contents, "$ "), "a console block in %s starts with no command", page)
			for line := range strings.Lines(contents) {
				if command, isCommand := strings.CutPrefix(line, "$ "); isCommand {
					steps = append(steps, step{command: command})
				} else {
					last := &steps[len(steps)-1]
					last.shown = append(last.shown, line)
				}
			}
		}
	}
	return steps
}

func withInput(command, lines string) string {
	return command + " <<'END OF INPUT'\n" + lines + "END OF INPUT"
}

// generatedSuffix ends a generated name, which differs in every run.
var generatedSuffix = regexp.MustCompile(`-[0-9a-f]{7}\b`)

// missingLine returns the first line that is shown but was not printed in that order, or nothing. A page may leave
// lines out, and "..." stands for any text within one. Spaces and the suffixes of generated names may differ.
func missingLine(shown []string, output string) string {
	tidy := func(line string) string {
		return generatedSuffix.ReplaceAllString(strings.Join(strings.Fields(line), " "), "-SUFFIX")
	}
	printed := strings.Split(output, "\n")
	for _, line := range shown {
		if tidy(line) == "" || tidy(line) == "..." {
			continue
		}
		pattern := regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(tidy(line)), `\.\.\.`, ".*") + "$")
		at := slices.IndexFunc(printed, func(candidate string) bool { return pattern.MatchString(tidy(candidate)) })
		if at < 0 {
			return line
		}
		printed = printed[at+1:]
	}
	return ""
}

func TestOutputIsComparedLineByLine(t *testing.T) {
	const output = "Outputs:\n    name: \"web-0a1b2c3\"\n\nResources:\n    + 2 created\n"
	for _, c := range []struct {
		shown   []string
		missing string
	}{
		{[]string{`name:  "web-fedcba9"`, "...", "+ 2 ..."}, ""},
		{[]string{"+ 3 created"}, "+ 3 created"},
		{[]string{"2 created"}, "2 created"},
		{[]string{"Resources:", "Outputs:"}, "Outputs:"},
		{[]string{`name: "web"`}, `name: "web"`},
	} {
		require.Equal(t, c.missing, missingLine(c.shown, output), c.shown)
	}
}

func TestStepsAreReadFromAPage(t *testing.T) {
	steps := stepsOf(t, "README.md")
	require.Equal(t, "make build\n", steps[0].command)
	require.True(t, slices.ContainsFunc(steps, func(s step) bool { return strings.HasPrefix(s.command, "cat >Pulumi.yaml") }))
	require.True(t, slices.ContainsFunc(steps, func(s step) bool { return len(s.shown) > 0 }))
}
