package program_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"
	"pgregory.net/rapid"

	"github.com/trestle-iac/trestle/internal/gen/program"
	"github.com/trestle-iac/trestle/internal/testing/seeded"
)

func TestAnyTextIsReadBackFromAYAMLProject(t *testing.T) {
	pieces := []string{
		"a", " ", "\t", "\n", "\r", "\u0085", "\u0086", "\u2028", "\ufeff", `\x86`, "$", "{", "#", ": ", "- ", "'", `"`, "|", "<<", "=",
		"~", "null", "True", "0x1", "0o7", "1", "_", ".inf", "e", "é",
	}
	seeded.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 3).Draw(t, "text"), "")
		var builder program.Builder
		list := program.List([]program.Expr{program.String(text)})
		builder.AddOutput("first", "", builder.Map([]program.Property{{Name: text, Value: list}}, program.YAML))
		builder.AddOutput("last", "", program.String(text))
		files, err := program.Project("p", builder.Source(), program.YAML)
		require.NoError(t, err)

		var read struct{ Outputs map[string]any }
		// A program's reader takes two dollar signs for one.
		written := strings.ReplaceAll(string(files["Main.yaml"]), "$$", "$")
		require.NoError(t, yaml.Unmarshal([]byte(written), &read), written)
		require.Equal(t, map[string]any{"first": map[string]any{text: []any{text}}, "last": text}, read.Outputs, written)
	})
}

func TestAGoProjectExportsAnyNesting(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		var builder program.Builder
		value := program.String("innermost")
		for _, isMap := range rapid.SliceOfN(rapid.Bool(), 1, 6).Draw(t, "is a map") {
			if isMap {
				value = builder.Map([]program.Property{{Name: "key", Value: value}}, program.Go)
			} else {
				value = program.List([]program.Expr{value})
			}
		}
		builder.AddOutput("nested", "", value)
		files, err := program.Project("p", builder.Source(), program.Go)
		require.NoError(t, err)
		require.Contains(t, string(files["main.go"]), `pulumi.String("innermost")`)
	})
}
