package schemadiff

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/stretchr/testify/require"
)

const sample = `{"name": "a",
  "config": {"variables": {"region": {"type": "string", "default": "north"}}},
  "resources": {"a:index:Thing": {"description": "Old.", "aliases": [{"type": "a:old:Former"}],
    "requiredInputs": ["rules"], "inputProperties": {
      "rules": {"type": "array", "items": {"$ref": "#/types/a:index%2Fx:Rule"}}, "key": {"secret": true, "type": "string"}},
    "properties": {"main": {"$ref": "#/types/a:index%2Fx:Rule"}}}},
  "functions": {"a:index:get": {"outputs": {"type": "object", "properties": {
    "tags": {"type": "object", "additionalProperties": {"type": "boolean"}}}}}},
  "types": {"a:index:Size": {"type": "string", "enum": [{"value": "small"}]},
    "a:index/x:Rule": {"type": "object", "language": {"nodejs": {"requiredOutputs": ["port"]}}, "properties": {
      "port": {"type": "integer"}, "next": {"$ref": "#/types/a:index%2Fx:Rule"}}}}}`

func TestChangesAreSorted(t *testing.T) {
	parse := func(text string) (spec *schema.PackageSpec) {
		require.NoError(t, json.Unmarshal([]byte(text), &spec))
		return spec
	}
	lines := func(changes []Change) string {
		texts := make([]string, len(changes))
		for i, c := range changes {
			texts[i] = strings.TrimSpace(c.Kind + " " + c.Place + " " + c.Detail)
		}
		return strings.Join(texts, "; ")
	}
	for _, test := range []struct{ from, to, breaking, harmless string }{
		{"Old.", "New.", "", ""},
		{":Thing", ":Item", "resource removed a:index:Thing", "resource added a:index:Item"},
		{"region", "zone", "property removed config.region", "property added config.zone"},
		{"north", "south", `default changed config.region "north" -> "south"`, ""},
		{`["rules"]`, `[]`, "", "no longer required a:index:Thing inputs.rules"},
		{`["rules"]`, `["rules", "key"]`, "now required a:index:Thing inputs.key", ""},
		{
			`["rules"], "inputProperties": {`, `["rules", "more"], "inputProperties": {"more": {"type": "string"},`,
			"now required a:index:Thing inputs.more", "property added a:index:Thing inputs.more",
		},
		{`["port"]`, `[]`, "no longer always returned a:index/x:Rule.port", ""},
		{`["port"]`, `["port", "next"]`, "", "now always returned a:index/x:Rule.next"},
		{`"language"`, `"required": ["port"], "language"`, "now required a:index/x:Rule.port", ""},
		{`true`, `false`, "no longer secret a:index:Thing inputs.key", ""},
		{`"port": {`, `"port": {"secret": true, `, "", "now secret a:index/x:Rule.port"},
		{"integer", "number", "type changed a:index/x:Rule.port integer -> number", ""},
		{"boolean", "string", "type changed a:index:get outputs.tags{} boolean -> string", ""},
		{
			`true, "type": "string"`, `true, "oneOf": [{"type": "string"}, {"type": "number"}]`,
			"", "type changed a:index:Thing inputs.key string -> number | string",
		},
		{
			`{"type": "boolean"}`, `{"oneOf": [{"type": "boolean"}, {"type": "number"}]}`,
			"type changed a:index:get outputs.tags{} boolean -> boolean | number", "",
		},
		{":Rule", ":Law", "type removed a:index/x:Rule; type renamed a:index/x:Rule a:index/x:Law", "type added a:index/x:Law"},
		{"small", "tiny", "enum value removed a:index:Size.small", "enum value added a:index:Size.tiny"},
		{`{"type": "a:old:Former"}`, "", "alias removed a:index:Thing aliases.a:old:Former", ""},
	} {
		t.Run(test.from+" to "+test.to, func(t *testing.T) {
			report := Compare(parse(sample), parse(strings.ReplaceAll(sample, test.from, test.to)))
			require.Equal(t, test.breaking, lines(report.Breaking))
			require.Equal(t, test.harmless, lines(report.Harmless))
		})
	}
}

func TestMarkdownKeepsASchemasTextAsText(t *testing.T) {
	report := Report{Breaking: []Change{{Kind: "enum value removed", Place: "a:index:Size.`x`\n# <b>"}}}
	require.Equal(t, "### Breaking\n\n- enum value removed: ``` a:index:Size.`x` # <b> ```\n\n1 breaking, 0 harmless\n", report.Markdown())
}
