package refcheck

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	pschema "github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"gopkg.in/yaml.v3"
	"pgregory.net/rapid"

	"github.com/trestle-iac/trestle/internal/testing/seeded"
)

func write(t *testing.T, name, text string) string {
	t.Helper()
	name = filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(name, []byte(text), 0o600))
	return name
}

func read(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	require.NoError(t, err)
	return string(data)
}

func withoutLines(r *Report) *Report {
	r.File = ""
	for _, group := range append(r.Classes, r.NotChecked) {
		for i := range group.Findings {
			group.Findings[i].Line = 0
		}
	}
	return r
}

func TestVerdicts(t *testing.T) {
	x := newIndex()
	x.name, x.version = "x", "1.2.0"
	for _, token := range []string{"x:m/Rule:Rule", "x:m/AB:AB", "x:m/Ab:Ab", "x:m/Role:Role", "x:m/50%:Half"} {
		x.define(target{typesSection, token})
	}
	x.define(target{resourcesSection, "x:m/role:Role"})
	x.define(target{resourcesSection, "x:m/disk:Disk"})

	for _, c := range []struct {
		ref         string
		class       Class
		replacement string
	}{
		{"pulumi.json#/Archive", "", ""},
		{"pulumi.json#/Asset", "", ""},
		{"pulumi.json#/Any", "", ""},
		{"pulumi.json#/Json", "", ""},
		{"#/provider", "", ""},
		{"#/resources/pulumi:providers:x", "", ""},
		{"#/types/x:m/Rule:Rule", "", ""},
		{"#/types/x%3Am%2fRule%3ARule", "", ""},
		{"#/types/x:m/50%25:Half", "", ""},
		{"/x/v1.2.0/schema.json#/resources/x:m%2Frole:Role", "", ""},
		{"#/types/x:m%2frole:Role", WrongSection, "#/resources/x:m%2frole:Role"},
		{"#/types/x:m/Disk:Disk", WrongSection, "#/resources/x:m/disk:Disk"},
		{"#/resources/x:m/Rule:Rule", WrongSection, "#/types/x:m/Rule:Rule"},
		{"#/types/pulumi:providers:x", WrongSection, "#/provider"},
		{"#/types/x:m/rule:Rule", WrongCase, "#/types/x:m/Rule:Rule"},
		{"#/types/x%3Am%2Frule%3ARule", WrongCase, "#/types/x%3Am%2FRule%3ARule"},
		{"#/types/x:m/50%25:half", WrongCase, "#/types/x:m/50%25:Half"},
		{"https://example.com/x/v1.2.0/schema.json#/types/x:m/rule:Rule", WrongCase, "https://example.com/x/v1.2.0/schema.json#/types/x:m/Rule:Rule"},
		{"#/Types/x:m/Rule:Rule", WrongCase, "#/types/x:m/Rule:Rule"},
		{"#/Provider", WrongCase, "#/provider"},
		{"pulumi.json#/JSON", WrongCase, "pulumi.json#/Json"},
		{"#/types/x:m/ab:ab", WrongCase, ""},
		{"#/types/x:m/Gone:Gone", Missing, ""},
		{"#/types/x:m/50%:Half", Missing, ""},
		{"#/types/", Missing, ""},
		{"#/provider/x", Missing, ""},
		{"#/functions/x:m/f:f", Missing, ""},
		{"pulumi.json#/Blob", Missing, ""},
		{"x:m/Rule:Rule", Missing, ""},
		{"/y/v1.2.0/schema.json#/types/y:m/Gone:Gone", NotChecked, ""},
		{"/x/v1.3.0/schema.json#/types/x:m/Gone:Gone", NotChecked, ""},
	} {
		_, v := x.resolve(c.ref)
		require.Equal(t, c.class, v.class, c.ref)
		require.Equal(t, c.replacement, v.replacement, c.ref)
	}
}

func TestASeededSchemaIsReportedExactly(t *testing.T) {
	properties := map[string]pschema.PropertySpec{}
	spec := pschema.PackageSpec{
		Name:      "x",
		Types:     map[string]pschema.ComplexTypeSpec{},
		Resources: map[string]pschema.ResourceSpec{"x:m/user:User": {InputProperties: properties}},
	}
	want := &Report{References: 168, Faults: 168, NotChecked: Group{Class: NotChecked, Findings: []Finding{}}}
	for _, seed := range []struct {
		class               Class
		references, targets int
		ref, replacement    string
	}{
		{WrongSection, 77, 11, "#/types/x:m/r#:R#", "#/resources/x:m/r#:R#"},
		{WrongCase, 21, 3, "#/types/x:m/t#:T#", "#/types/x:m/T#:T#"},
		{Missing, 70, 7, "#/types/x:m/O#:O#", ""},
	} {
		group := Group{Class: seed.class, References: seed.references, Targets: seed.targets}
		for i := range seed.references {
			numbered := strings.NewReplacer("#/", "#/", "#", fmt.Sprint(i%seed.targets))
			if i%2 == 0 {
				numbered = strings.NewReplacer("#/", "#/", "m/", "m%2F", "#", fmt.Sprint(i%seed.targets))
			}
			name := fmt.Sprintf("%s%02d", seed.class, i)
			f := Finding{
				Location: "/resources/x:m~1user:User/inputProperties/" + name + "/$ref",
				Ref:      numbered.Replace(seed.ref), Replacement: numbered.Replace(seed.replacement),
			}
			f.Fix = fmt.Sprintf("write %q", f.Replacement)
			if seed.class == Missing {
				f.Fix = fmt.Sprintf(`add "x:m/O%[1]d:O%[1]d" to the schema's types, with isOverlay if it is written by hand, or remove the reference`, i%7)
			}
			group.Findings = append(group.Findings, f)
			properties[name] = pschema.PropertySpec{TypeSpec: pschema.TypeSpec{Ref: f.Ref}}
			spec.Resources[fmt.Sprintf("x:m/r%[1]d:R%[1]d", i)] = pschema.ResourceSpec{}
			spec.Types[fmt.Sprintf("x:m/T%[1]d:T%[1]d", i)] = pschema.ComplexTypeSpec{}
		}
		want.Classes = append(want.Classes, group)
	}
	require.Equal(t, want, checkSpec(&spec))
	require.ErrorContains(t, Spec(&spec), "168 references that cannot be resolved")
	require.ErrorContains(t, Spec(&spec), "inputProperties/wrong-case01/$ref\n    \"#/types/x:m/t1:T1\": write \"#/types/x:m/T1:T1\"")

	for name, marshal := range map[string]func(any) ([]byte, error){"schema.json": json.Marshal, "schema.yaml": yaml.Marshal} {
		text, err := marshal(spec)
		require.NoError(t, err)
		name = write(t, name, string(text))
		report, err := File(name)
		require.NoError(t, err)
		require.Equal(t, want, withoutLines(report))

		report, err = Fix(name)
		require.NoError(t, err)
		require.Len(t, report.Fixed, 98)
		report, err = File(name)
		require.NoError(t, err)
		require.Equal(t, 70, report.Faults)
		require.Equal(t, want.Classes[2], withoutLines(report).Classes[2])
	}
}

func TestOnlyReferencesAreChecked(t *testing.T) {
	report, err := File(write(t, "schema", `{"name": "x", "language": {"go": {"$ref": "#/types/no"}},
		"types": {"x:m:T": {"description": "\"$ref\": \"#/types/no\"", "enum": [{"value": {"$ref": "#/types/no"}}],
		"properties": {
			"$ref": {"type": "string", "default": {"$ref": "#/types/no"}, "const": "#/types/no"},
			"properties": {"$ref": "#/types/yes"}}}}}`))
	require.NoError(t, err)
	require.Equal(t, 1, report.References)
	require.Equal(t, "/types/x:m:T/properties/properties/$ref", report.Classes[2].Findings[0].Location)
	require.Equal(t, 5, report.Classes[2].Findings[0].Line)
}

// In these files, @ is the letter whose case is wrong.
var layouts = map[string]string{
	"tabs.json": "{\r\n\t\"types\" : {\"x:m:T\":{\"description\":\"é \\ud83d\\ude00 #/types/x:m:t\",\r\n" +
		"\"properties\":{\"z\":{\"default\":1.50e3,\"$ref\"\r\n:\t\"#/types/x:m:@\"},\"a\":{\"$ref\":\"#/types/x:m:@\"}}}},\"name\":\"x\"}",
	"styles.yaml": `---
# "#/types/x:m:t" is only a comment.
name: x
types:
  x:m:T:
    description: "a` + "\u2028" + `b"
    properties: &shared
      double: {description: é😀, $ref: "#/types/x:m:@"}   # why
      single:
          $ref:   '#/types/x:m:@'
      plain:
        $ref: /x/v1.0.0/schema.json#/types/x:m:@
      block:
        $ref: >-  # folded
          #/types/x:m:@
      anchored: &one
        $ref: &ref !!str "#/types/x:m:@"
      anchoredPlain:
        $ref: &other # why
          /x/v1.0.0/schema.json#/types/x:m:@
      alias: {$ref: *ref}
      overridden: {<<: {$ref: "#/types/unused"}, $ref: "#/types/x:m:T"}
provider:
  inputProperties:
    <<: [*shared]
    again: *one
...
`,
}

func TestFixChangesNoOtherByte(t *testing.T) {
	for name, layout := range layouts {
		for _, enc := range []encoding.Encoding{
			encoding.Nop, unicode.UTF8BOM,
			unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
		} {
			for _, newline := range []string{"\n", "\r\n"} {
				saved := func(letter string) string {
					text, err := enc.NewEncoder().String(strings.NewReplacer("@", letter, "\n", newline).Replace(layout))
					require.NoError(t, err)
					return text
				}
				file := write(t, name, saved("t"))
				report, err := Fix(file)
				require.NoError(t, err, name)
				require.Zero(t, report.Faults)
				require.Equal(t, saved("T"), read(t, file))
			}
		}
	}
}

func TestFixKeepsLinksAndPermissions(t *testing.T) {
	file := write(t, "schema.json", `{"config": {"variables": {"a": {"\u0024ref": "pulumi.json#\/any"}}}}`)
	require.NoError(t, os.Chmod(file, 0o664))
	link := filepath.Join(t.TempDir(), "link.json")
	require.NoError(t, os.Symlink(file, link))
	_, err := Fix(link)
	require.NoError(t, err)
	require.Equal(t, `{"config": {"variables": {"a": {"\u0024ref": "pulumi.json#/Any"}}}}`, read(t, file))
	stat, err := os.Stat(file)
	require.NoError(t, err)
	require.EqualValues(t, 0o664, stat.Mode().Perm())
}

func TestAnUnquotedYAMLReferenceIsAFault(t *testing.T) {
	report, err := File(write(t, "s.yml", "config:\n  variables:\n    a:\n      $ref: #/types/x:m:T\n"))
	require.NoError(t, err)
	require.Contains(t, report.String(), "s.yml:4: /config/variables/a/$ref\n    \"\": give $ref a string; in YAML, quote it")
}

func TestUnreadableFiles(t *testing.T) {
	aliases := "a0: &a0 {$ref: '#/provider'}\n"
	for i := 1; i < 40; i++ {
		aliases += fmt.Sprintf("a%d: &a%[1]d {items: *a%[2]d, additionalProperties: *a%[2]d}\n", i, i-1)
	}
	deep := strings.Repeat(`{"items":`, 300) + "{}" + strings.Repeat("}", 300)
	for _, c := range []struct{ name, text, want string }{
		{"s.json", " \n", "the file is empty"},
		{"s.json", "{\n\"name\": \"x\",\n}", "line 3: invalid JSON"},
		{"s.json", `{"name": "x"} {}`, "after top-level value"},
		{"s.json", `[]`, "no Pulumi schema"},
		{"s.json", `{"openapi": "3"}`, "no Pulumi schema"},
		{"s.txt", `hello`, "no Pulumi schema"},
		{"s.json", `{"resources": []}`, "line 1: /resources must be a map"},
		{"s.json", `{"config": {"variables": {"a": {"$ref": {}}}}}`, "/config/variables/a/$ref must be a string"},
		{"s.json", `{"config": {"variables": {"a": ` + deep + `}}}`, "limit of 256 levels"},
		{"s.json", strings.Repeat("[", 20000), "exceeded max depth"},
		{"s.yaml", "types:\n\ta: {}\n", `line 2: found character that cannot start any token; the line reads "\ta: {}"`},
		{"s.yaml", "name: x\n---\nname: y", "a second YAML document"},
		{"s.yaml", "types: {}\ntypes: {}", `line 2: the key "types" appears twice`},
		{"s.yaml", "config: {variables: {a: &a {items: *a}}}", "limit of 256 levels"},
		{"s.yaml", "config: &a {<<: *a}", "limit of 256 levels"},
		{"s.yaml", aliases + "config: {variables: {a: *a39}}", "aliases expand the file"},
	} {
		file := write(t, c.name, c.text)
		_, err := Fix(file)
		require.ErrorContains(t, err, c.want)
		require.Equal(t, c.text, read(t, file))
	}
}

func TestDamagedFilesGiveAReportOrAnError(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		name := rapid.SampledFrom([]string{"tabs.json", "styles.yaml"}).Draw(t, "name")
		text := strings.ReplaceAll(layouts[name], "@", "t")
		at := rapid.IntRange(0, len(text)-4).Draw(t, "at")
		text = text[:at] + rapid.StringMatching(`[\r\n "'&*!#:,>{}\[\]é-]{0,3}`).Draw(t, "junk") + text[at+rapid.IntRange(0, 3).Draw(t, "cut"):]
		before, err := newSource(name, []byte(text)).check()
		if err != nil {
			return
		}
		if after, err := before.rewrite(); err == nil {
			require.Equal(t, before.report.References, after.report.References)
			require.Equal(t, before.report.Classes[2].References, after.report.Faults)
		}
	})
}
