//go:build ports

package docs

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/mod/modfile"

	"github.com/trestle-iac/trestle/internal/gen/docs"
	"github.com/trestle-iac/trestle/internal/gen/program"
	"github.com/trestle-iac/trestle/internal/testing/livetest"
)

var archives = flag.String("packages", "", "the folder that holds pulumi-NAME.tar.xz for each published package")

// port is a published package that has been moved to Trestle.
type port struct {
	name, version string
	// folder holds the package's Go module, and module is its path.
	folder, module       string
	published, generated *schema.PackageSpec
}

func newPort(t *testing.T, name, version string) port {
	scratch := t.TempDir()
	runIn(t, ".", "tar", "-C", scratch, "-xf", filepath.Join(*archives, "pulumi-"+name+".tar.xz"))
	p := port{name: name, version: version, folder: filepath.Join(scratch, "pulumi-"+name, "provider")}
	p.module = modfile.ModulePath([]byte(readFile(t, p.folder, "go.mod")))
	plugin := filepath.Join(p.folder, "cmd", "pulumi-resource-"+name)
	p.published = parseSchema(t, readFile(t, plugin, "schema.json"))
	runIn(t, ".", livetest.Build(t, "cmd/trestle"), "port", filepath.Dir(p.folder), "--trestle", livetest.Root())
	t.Log(runIn(t, p.folder, p.build(t, "./cmd/pulumi-tfgen-"+name), "schema", "--out", plugin))
	p.generated = parseSchema(t, readFile(t, plugin, "schema.json"))
	return p
}

func (p port) build(t *testing.T, command string) string {
	built := filepath.Join(p.folder, "bin", filepath.Base(command))
	runIn(t, p.folder, "go", "build", "-o", built, "-ldflags", "-w -X "+p.module+"/pkg/version.Version="+p.version, command)
	return built
}

func TestRandom(t *testing.T) {
	p := newPort(t, "random", "4.0.0")
	t.Run("amount", p.checkAmount)
	t.Run("details", func(t *testing.T) {
		password := p.generated.Resources["random:index/randomPassword:RandomPassword"].Description
		assert.Equal(t, 1, strings.Count(password, "pulumi import"))
		assert.Contains(t, password, "```sh\n$ pulumi import random:index/randomPassword:RandomPassword newPassword supersecret\n```\n\nThis command will")
		assert.Contains(t, p.generated.Functions, "random:index/openRandomBytes:openRandomBytes")
	})
	t.Run("compile", func(t *testing.T) { compileExamples(t, p.generated) })
	t.Run("run", func(t *testing.T) {
		upstream := p.upstream(t, "github.com/terraform-providers/terraform-provider-random")
		p.runExamples(t, oracle{name: p.name, binary: livetest.ProviderBinary(t, "random")}, upstream, "random:")
	})
}

func TestOpenStack(t *testing.T) {
	p := newPort(t, "openstack", "5.0.0")
	t.Run("amount", p.checkAmount)
	t.Run("details", func(t *testing.T) {
		instance := p.generated.Resources["openstack:compute/instance:Instance"]
		assert.Contains(t, instance.Description, "\n## Notes\n")
		assert.Contains(t, instance.Description, "\n## Importing instances\n")
		assert.Contains(t, instance.InputProperties["imageId"].Description, "(Required if ")
	})
	t.Run("compile", func(t *testing.T) { compileExamples(t, p.generated) })
	t.Run("run", func(t *testing.T) {
		const module = "github.com/terraform-provider-openstack/terraform-provider-openstack/v3"
		binary := filepath.Join(t.TempDir(), "terraform-provider-openstack")
		runIn(t, p.folder, "go", "build", "-ldflags=-w", "-o", binary, module)
		p.runExamples(t, oracle{name: p.name, binary: binary, env: livetest.StartKeystone(t).Env}, p.upstream(t, module), "openstack:identity")
	})
}

func (p port) upstream(t *testing.T, module string) string {
	return strings.TrimSpace(runIn(t, p.folder, "go", "list", "-m", "-f", "{{.Dir}}", module))
}

// checkAmount compares the docs with the published ones, resource by resource, so that more in one place does not make
// up for less in another.
func (p port) checkAmount(t *testing.T) {
	published, generated := textByOwner(p.published), textByOwner(p.generated)
	check := func(what string, least float64, measure func(string) int) {
		var theirs, ours, matched int
		for owner, text := range published {
			want, have := measure(text), measure(generated[owner])
			theirs, ours, matched = theirs+want, ours+have, matched+min(want, have)
		}
		require.Positive(t, theirs, what)
		share := float64(matched) / float64(theirs)
		t.Logf("%s: %d published, %d generated, %.1f%% matched", what, theirs, ours, 100*share)
		assert.GreaterOrEqual(t, share, least, what)
	}
	for _, language := range program.Languages {
		check(string(language)+" examples", 0.95, func(text string) int { return len(codeBlocks(text, string(language))) })
	}
	check("words of prose", 0.90, func(text string) int { return len(word.FindAllString(markup.ReplaceAllString(text, " "), -1)) })
}

var (
	// markup matches code blocks, comments, and the tags around a name. Of a reference it leaves one word.
	markup = regexp.MustCompile("(?ms)^ *```.*?^ *```$|<!--.*?-->|</?span[^>]*>| #/\\S+ %}}")
	word   = regexp.MustCompile(`\w+`)
)

// textByOwner joins the descriptions of each resource or function with those of its properties, at any depth.
func textByOwner(spec *schema.PackageSpec) map[string]string {
	texts := map[string]string{}
	docs.EditDescriptions(spec, func(description string, at docs.Place) string {
		texts[at.Owner] += description + "\n"
		return description
	})
	return texts
}

// runExamples compares the YAML examples whose tokens have a prefix with their HCL.
func (p port) runExamples(t *testing.T, o oracle, upstream, prefix string) {
	writeFile(t, filepath.Join(p.folder, "cmd/recorder/main.go"), strings.Replace(readFile(t, "testdata/recorder/main.go.tmpl"), "MODULE", p.module, 1))
	recorder, out := p.build(t, "./cmd/recorder"), t.TempDir()
	generate := exec.Command(recorder, "schema", "--out", out)
	generate.Env = append(os.Environ(), "PAGES="+withOriginals(t, upstream))
	livetest.Run(t, generate)

	o.project = livetest.NewProject(t, append(o.env, "SCHEMA="+filepath.Join(out, "schema.json"))...)
	o.project.Plugin(p.name, recorder)
	examples, ran := yamlExamples(parseSchema(t, readFile(t, out, "schema.json")), prefix), 0
	for _, e := range examples {
		if complaint := o.compare(t, e); complaint != "" {
			t.Logf("%s does not run under OpenTofu: %s", e.name, complaint)
		} else {
			ran++
		}
	}
	t.Logf("%d of %d examples run under OpenTofu, and were compared", ran, len(examples))
	assert.Greater(t, 2*ran, len(examples), "a fault in the set-up must not excuse the examples")
}
