package anyprovider

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// writePage writes the page of acme_thing in a provider's source.
func writePage(t *testing.T, source, summary string) {
	page := "# acme_thing\n\n" + summary + "\n\n## Example Usage\n\n```hcl\nresource \"acme_thing\" \"a\" {}\n" +
		"resource \"acme_thing\" \"b\" {\n  name_prefix = acme_thing.a.id\n}\n```\n\n## Argument Reference\n\n" +
		"* `name` - (Optional, Forces new resource) Conflicts with `name_prefix`.\n\n## Import\n\n```\nterraform import acme_thing.a 1\n```\n"
	require.NoError(t, os.MkdirAll(filepath.Join(source, "docs/resources"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(source, "docs/resources/thing.md"), []byte(page), 0o600))
}

func TestDocsComeFromAFolderAndAreNotStored(t *testing.T) {
	binary, source := link(t, "acme"), t.TempDir()
	writePage(t, source, "A thing.")
	s := added(t, binary, "--docs", source)
	spec := s.schema()
	thing := spec.Resources[thingToken]
	assert.Contains(t, thing.Description, `const b = new acme.Thing("b", {namePrefix: a.id});`)
	assert.Contains(t, thing.Description, `"github.com/pulumi/pulumi-terraform-provider/sdks/go/acme/acme"`)
	assert.Contains(t, thing.Description, "$ pulumi import acme:index/thing:Thing a 1\n```\n\n> `pulumi import` cannot name this package")
	assert.Equal(t, "Conflicts with {{% ref #/resources/acme:index%2Fthing:Thing/properties/namePrefix %}}.\n\nChanging this replaces the resource.",
		thing.InputProperties["name"].Description)
	assert.Contains(t, thing.InputProperties["passwordWo"].Description, "write-only")
	assert.Contains(t, string(spec.Language["nodejs"]), "derived from the `acme` Terraform provider")
	assert.Contains(t, strings.Join(s.Take(diag.Info), "\n"), "Found docs for 1 of 6 resources and functions\nConverted 1 of 1 examples")

	writePage(t, source, "Edited.")
	assert.Regexp(t, "^Edited.", added(t, binary, "--docs", source).schema().Resources[thingToken].Description)

	require.NoError(t, os.RemoveAll(source))
	later := start(t)
	_, err := later.load(spec.Name, spec.Version, spec.Parameterization.Parameter)
	require.NoError(t, err)
	assert.Equal(t, added(t, binary).schema(), later.schema())
}

func TestDocsComeFromTheTagOfTheProvidersVersion(t *testing.T) {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	repository := t.TempDir()
	git := func(arguments ...string) {
		command := exec.Command("git", append([]string{"-C", repository, "-c", "user.name=test", "-c", "user.email=test@example.com"}, arguments...)...)
		printed, err := command.CombinedOutput()
		require.NoError(t, err, "%s", printed)
	}
	git("init", "--initial-branch=main")
	for _, version := range []string{"v1.0.0", "v2.0.0"} {
		writePage(t, repository, "Of "+version)
		git("add", ".")
		git("commit", "--message", version)
		git("tag", version)
	}
	for _, c := range []struct{ binary, ref, want, warning string }{
		{"acme_v1.0.0", "", "Of v1.0.0", ""},
		{"acme_v1.0.0", "#main", "Of v2.0.0", ""},
		{"acme_v3.0.0", "", "Of v2.0.0", "has no tag v3.0.0"},
	} {
		s := added(t, link(t, c.binary), "--docs", "file://"+repository+c.ref)
		s.Take(diag.Warning)
		assert.Regexp(t, "^"+c.want, s.schema().Resources[thingToken].Description)
		warned := warnings(s.Engine)
		assert.Contains(t, warned, c.warning)
		assert.Equal(t, c.warning == "", warned == "", warned)
	}
}

func TestDocsThatCannotBeHad(t *testing.T) {
	binary, empty := link(t, "acme"), t.TempDir()
	for source, want := range map[string]string{
		empty:                        "has no docs of a Terraform provider",
		filepath.Join(empty, "gone"): "gone",
		"file://user:hush@" + empty:  "git ls-remote for file://" + empty,
	} {
		_, err := added(t, binary, "--docs", source).Server.GetSchema(t.Context(), &pulumirpc.GetSchemaRequest{})
		require.ErrorContains(t, err, "--docs: ")
		assert.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hush")
	}
}
