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
		{"", exitError, "", `expected the command "schema check"`},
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
