package export

import (
	"io"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/migrate/tfstate"
)

func TestAnExportReplacesOnlyItsOwnFiles(t *testing.T) {
	const ours = "# Written by `trestle export` from p/dev, with serial 2. Its next export replaces this file.\r\n\r\nold = 1\r\n"
	for name, c := range map[string]struct{ file, text, refusal string }{
		"an empty file":       {"out", "\n", ""},
		"the adopted state":   {"out", `{"version": 4, "lineage": "ours", "serial": 1}`, ""},
		"an earlier export":   {"out", `{"version": 4, "lineage": "random", "serial": 2, "trestle_exported_from": "p/dev"}`, ""},
		"another export":      {"out", `{"version": 4, "lineage": "other", "serial": 2, "trestle_exported_from": "p/prod"}`, "another estate"},
		"one later apply":     {"out", `{"version": 4, "lineage": "ours", "serial": 2}`, "written since the adoption"},
		"another first apply": {"out", `{"version": 4, "lineage": "other", "serial": 1}`, "another estate"},
		"an encrypted state":  {"out", `{"encryption_version": "v0", "lineage": "ours", "serial": 1}`, "no state that an export can replace"},
		"no state":            {"out", "name: p", "no state that an export can replace"},
		"earlier blocks":      {"a.tf", ours, ""},
		"earlier secrets":     {"a.auto.tfvars", ours, ""},
		"the user's blocks":   {"a.tf", `resource "a_b" "c" {}`, "a.tf exists, and no export of this stack wrote it"},
		"the user's values":   {"a.auto.tfvars", "region = 1", "a.auto.tfvars exists"},
		"blocks since adopted": {
			"a.tf", "# Written by `trestle export` from p/dev, with serial 1. Its next export replaces this file.\n", "a.tf exists",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			require.NoError(t, os.WriteFile(c.file, []byte(c.text), 0o600))
			exported := &Exported{newOutputs: []string{"o"}, State: &tfstate.State{
				Version: 4, Lineage: "ours", Serial: 2, ExportedFrom: "p/dev",
				Outputs: map[string]tfstate.Output{"o": {Value: []byte(`"hush"`), Type: []byte(`"string"`), Sensitive: true}},
			}}
			options := Options{Out: "out", HCL: "a.tf", Report: io.Discard}
			err := options.write(exported)
			after, _ := os.ReadFile(c.file)
			if c.refusal != "" {
				require.ErrorContains(t, err, c.refusal)
				assert.Equal(t, c.text, string(after))
				entries, _ := os.ReadDir(".")
				assert.Len(t, entries, 1)
				return
			}
			require.NoError(t, err)
			assert.NotEqual(t, c.text, string(after))

			// A secret that has left the stack leaves the folder too.
			require.FileExists(t, "a.auto.tfvars")
			exported.newOutputs = nil
			require.NoError(t, options.write(exported))
			assert.NoFileExists(t, "a.auto.tfvars")
		})
	}
}
