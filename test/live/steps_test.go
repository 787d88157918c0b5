//go:build live

package live

import (
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"text/template"

	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/testing/livetest"
)

type (
	changes = livetest.Changes
	values  = map[string]any
)

// render fills in a template from testdata.
func render(t *testing.T, name string, data values) string {
	t.Helper()
	parsed, err := template.New(name).Option("missingkey=error").ParseFiles(filepath.Join("testdata", name))
	require.NoError(t, err)
	var text strings.Builder
	require.NoError(t, parsed.Execute(&text, data))
	return text.String()
}

// anyProviderProject returns a project that has these provider binaries as packages.
func anyProviderProject(t *testing.T, env []string, providers ...string) *livetest.Project {
	t.Helper()
	p := livetest.NewProject(t, env...)
	for _, provider := range providers {
		p.AddPackage(livetest.Build(t, "cmd/pulumi-resource-trestle"), livetest.ProviderBinary(t, provider))
	}
	return p
}

func providerVersion(t *testing.T, provider string) string {
	_, version, _ := strings.Cut(filepath.Base(livetest.ProviderBinary(t, provider)), "_v")
	return version
}

func creates(names ...string) changes {
	all := changes{}
	for _, name := range names {
		all[name] = "create"
	}
	return all
}

// deploy requires that a program's preview and update make the same changes, and that the next preview is empty.
func deploy(t *testing.T, p *livetest.Project, program string, want changes) {
	t.Helper()
	p.Program(program)
	p.Preview().Require(t, want)
	p.Up().Require(t, want)
	p.Preview().Require(t, nil)
}

// importInto imports objects, by resource name and ID, into a second stack, and requires that the program which Pulumi
// generates for them has an empty preview. It returns that program, and leaves the first stack selected.
func importInto(t *testing.T, p *livetest.Project, ids map[string]string) string {
	t.Helper()
	p.Run("stack", "init", "imported")
	result, program := importAll(t, p, ids)
	require.NotContains(t, result.Stdout+result.Stderr, "warning")
	p.Program(program)
	p.Preview().Require(t, nil)
	p.Run("stack", "select", "test")
	return program
}

// importAll imports resources of the project's program into its stack, and returns the program that Pulumi generates.
func importAll(t *testing.T, p *livetest.Project, ids map[string]string) (livetest.Result, string) {
	t.Helper()
	// The file that a preview writes names the parameterised package, which `pulumi import TYPE NAME ID` cannot.
	path := filepath.Join(t.TempDir(), "import.json")
	p.Preview("--import-file", path)
	var file struct {
		Resources []values `json:"resources"`
	}
	require.NoError(t, json.Unmarshal(readFile(t, path), &file))
	want := changes{}
	file.Resources = slices.DeleteFunc(file.Resources, func(entry values) bool { return ids[entry["name"].(string)] == "" })
	for _, entry := range file.Resources {
		name := entry["name"].(string)
		entry["id"], want[name] = ids[name], "import"
		delete(entry, "inputs")
		if entry["parameterization"] != nil { // The preview writes the plugin's version where the package's belongs.
			provider, _, _ := strings.Cut(entry["type"].(string), ":")
			entry["version"] = providerVersion(t, provider)
		}
	}
	require.Len(t, want, len(ids))
	writeJSON(t, path, file)

	result, program := p.Import("--file", path)
	return result.Require(t, want), program
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return data
}

func writeJSON(t *testing.T, path string, value any) {
	t.Helper()
	data, err := json.Marshal(value)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path, data, 0o600))
}

type reply struct {
	status int
	header http.Header
	body   []byte
}

// call sends one request to a test's own server.
func call(t *testing.T, method, url string, header http.Header, body string) reply {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	require.NoError(t, err)
	request.Header = header
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer func() { _ = response.Body.Close() }()
	data, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return reply{response.StatusCode, response.Header, data}
}

// decode reads a successful reply into a value.
func (r reply) decode(t *testing.T, unmarshal func([]byte, any) error, into any) {
	t.Helper()
	require.Equal(t, http.StatusOK, r.status, "%s", r.body)
	require.NoError(t, unmarshal(r.body, into))
}
