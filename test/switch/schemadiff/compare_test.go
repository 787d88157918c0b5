package main

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/stretchr/testify/require"
)

const sample = `{"name": "a",
  "config": {"variables": {"region": {"type": "string"}}},
  "resources": {"a:index:Thing": {"description": "Old.", "requiredInputs": ["rules"], "inputProperties": {
    "rules": {"type": "array", "items": {"$ref": "#/types/a:index%2Fx:Rule"}}, "key": {"type": "string", "secret": true}}}},
  "functions": {"a:index:get": {"outputs": {"type": "object", "properties": {
    "tags": {"type": "object", "additionalProperties": {"type": "boolean"}}}}}},
  "types": {"a:index/x:Rule": {"type": "object", "language": {"nodejs": {"requiredOutputs": ["port"]}}, "properties": {
    "port": {"type": "integer"}, "next": {"$ref": "#/types/a:index%2Fx:Rule"}}}}}`

func TestEachKindOfEditIsReported(t *testing.T) {
	parse := func(text string) (spec *schema.PackageSpec) {
		require.NoError(t, json.Unmarshal([]byte(text), &spec))
		return spec
	}
	for _, test := range []struct {
		from, to string
		want     []string
	}{
		{"Old.", "New.", nil},
		{":Thing", ":Item", []string{"resource added\ta:index:Item", "resource removed\ta:index:Thing"}},
		{"region", "zone", []string{"property added\tconfig.zone", "property removed\tconfig.region"}},
		{`["rules"]`, `[]`, []string{"required\ta:index:Thing inputs.rules\ttrue -> false"}},
		{`["port"]`, `[]`, []string{"required as output\ta:index/x:Rule.port\ttrue -> false"}},
		{`true`, `false`, []string{"secret\ta:index:Thing inputs.key\ttrue -> false"}},
		{"integer", "number", []string{"type\ta:index/x:Rule.port\tinteger -> number"}},
		{"boolean", "string", []string{"type\ta:index:get outputs.tags{}\tboolean -> string"}},
		{":Rule", ":Law", []string{"type renamed\ta:index/x:Rule\ta:index/x:Law"}},
	} {
		t.Run(test.from, func(t *testing.T) {
			require.Equal(t, test.want, compare(parse(sample), parse(strings.ReplaceAll(sample, test.from, test.to))))
		})
	}
}
