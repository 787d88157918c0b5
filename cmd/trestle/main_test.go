package main

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const schema = `name: acme
resources:
  acme:index:Thing:
    inputProperties:
      parent: {$ref: "#/types/acme:index:Thing"}
      role: {$ref: "/aws/v7.0.0/schema.json#/resources/aws:iam%2Frole:Role"}
`

func TestCommandLine(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("s.yaml", []byte(schema), 0o600))
	require.NoError(t, os.WriteFile("empty.json", []byte("\ufeff{\"name\": \"acme\"}\r\n"), 0o600))
	for _, step := range []struct {
		args           string
		code           int
		stdout, stderr string
	}{
		{"schema check s.yaml", exitFaults, `Wrong section (a resource under #/types/, or the reverse): 1 reference to 1 target
  s.yaml:5: /resources/acme:index:Thing/inputProperties/parent/$ref
    "#/types/acme:index:Thing": write "#/resources/acme:index:Thing"

Not checked (in other documents): 1 reference to 1 target
  s.yaml:6: /resources/acme:index:Thing/inputProperties/role/$ref
    "/aws/v7.0.0/schema.json#/resources/aws:iam%2Frole:Role"

s.yaml: 2 references, 1 fault (1 wrong-section, 0 wrong-case, 0 missing), 1 not checked
`, ""},
		{"schema check --json s.yaml", exitFaults, `"replacement": "#/resources/acme:index:Thing"`, ""},
		{"schema check s.yaml --fix", 0, "Fixed: 1 reference\n", ""},
		{"schema check s.yaml --json", 0, `"faults": 0`, ""},
		{"schema check --help", 0, "Usage:", ""},
		{"--json schema --fix check s.yaml", 0, `"faults": 0`, ""},
		{"help", 0, "Usage:", ""},
		{"", exitError, "", "expected a command"},
		{"schema chek s.yaml", exitError, "", `unknown command "chek"`},
		{"schema diff s.yaml s.yaml", 0, "0 breaking, 0 harmless\n", ""},
		{"schema diff empty.json s.yaml --markdown", 0, "- resource added: ` acme:index:Thing `", ""},
		{"schema diff s.yaml empty.json", exitFaults, "Breaking:\n  acme:index:Thing: resource removed\n", ""},
		{"schema diff --json s.yaml empty.json", exitFaults, `"kind": "resource removed"`, ""},
		{"schema diff --json --markdown s.yaml s.yaml", exitError, "", "[json markdown]"},
		{"schema diff s.yaml gone.json", exitError, "", "gone.json"},
		{"schema check", exitError, "", "expected one file"},
		{"schema check --fox s.yaml", exitError, "", "unknown flag: --fox"},
		{"schema check gone.json", exitError, "", "gone.json"},
	} {
		var stdout, stderr strings.Builder
		require.Equal(t, step.code, run(strings.Fields(step.args), &stdout, &stderr), step.args)
		require.Contains(t, stdout.String(), step.stdout)
		require.Contains(t, stderr.String(), step.stderr)
		require.Equal(t, step.stdout == "", stdout.Len() == 0, step.args)
	}
}
