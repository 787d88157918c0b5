//go:build live

package live

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/testing/livetest"
)

const openstackPlugin = "examples/openstack/cmd/pulumi-resource-openstack"

func TestLiveOpenStackSchemaBinds(t *testing.T) {
	t.Parallel()
	out := t.TempDir()
	livetest.Run(t, exec.Command(livetest.Build(t, "examples/openstack/cmd/pulumi-tfgen-openstack"), "schema", "--skip-docs", "--out", out))
	generated := readFile(t, filepath.Join(out, "schema.json"))

	var spec schema.PackageSpec
	require.NoError(t, json.Unmarshal(generated, &spec))
	_, diagnostics, err := schema.BindSpec(spec, schema.NewNullLoader(), schema.ValidationOptions{AllowDanglingReferences: false})
	require.NoError(t, err)
	require.False(t, diagnostics.HasErrors(), "%v", diagnostics.Errs())
	require.Equal(t, 108, len(spec.Resources), "every resource of the provider at v3.4.0")

	embedded := readFile(t, filepath.Join(livetest.Root(), openstackPlugin, "schema.json"))
	require.True(t, bytes.Equal(generated, embedded), "the example's schema is stale: run `go generate -C examples/openstack ./...`")
}

func TestLiveOpenStackAgainstKeystone(t *testing.T) {
	t.Parallel()
	server := livetest.StartKeystone(t)
	api := signInAsAdmin(t, server)
	p := livetest.NewProject(t, server.Env...)
	p.Plugin("openstack", livetest.Build(t, openstackPlugin))

	first := identities{tags: []string{"web", "blue"}, password: "first-hush-hush", factor: "totp", path: "/v2.1/servers"}
	deploy(t, p, first.program(t), creates("project", "user", "credential"))
	before := p.Outputs()
	api.require(first, before)

	second := identities{tags: []string{"green", "web", "eu"}, password: "second-hush-hush", factor: "token", path: "/v2.1/flavors"}
	deploy(t, p, second.program(t), changes{"project": "update", "user": "update", "credential": "replace"})
	after := p.Outputs()
	api.require(second, after)
	require.Equal(t, http.StatusUnauthorized, api.signIn(passwordIdentity, after["user"], first.password).status)
	require.Equal(t, http.StatusNotFound, api.get(api.paths(before)["credential"]).status)

	p.Refresh().Require(t, nil)
	p.Preview().Require(t, nil)

	imported := importInto(t, p, map[string]string{
		"project": after["project"].(string), "user": after["user"].(string), "credential": after["credential"].(string),
	})
	require.Contains(t, imported, second.path)
	api.require(second, after)

	p.Destroy().Require(t, changes{"project": "delete", "user": "delete", "credential": "delete"})
	for name, path := range api.paths(after) {
		require.Equal(t, http.StatusNotFound, api.get(path).status, name)
	}
	for _, secret := range []string{first.password, second.password, server.Password, before["secret"].(string), after["secret"].(string)} {
		p.RequireNotStored(secret)
	}
}

// identities is what varies in the program.
type identities struct {
	tags                   []string
	password, factor, path string
}

func (i identities) program(t *testing.T) string {
	tags, err := json.Marshal(i.tags)
	require.NoError(t, err)
	return render(t, "openstack.yaml", values{"tags": string(tags), "password": i.password, "factor": i.factor, "path": i.path})
}

// keystone calls Keystone's own API.
type keystone struct {
	t                   *testing.T
	url, token, adminID string
}

const (
	passwordIdentity   = `{"auth": {"identity": {"methods": ["password"], "password": {"user": {"id": %q, "password": %q}}}}}`
	credentialIdentity = `{"auth": {"identity": {"methods": ["application_credential"], "application_credential": {"id": %q, "secret": %q}}}}`
	adminIdentity      = `{"auth": {
		"identity": {"methods": ["password"], "password": {"user": {"name": %[1]q, "domain": {"id": "default"}, "password": %[2]q}}},
		"scope": {"project": {"name": %[1]q, "domain": {"id": "default"}}}}}`
)

func signInAsAdmin(t *testing.T, server livetest.Keystone) keystone {
	api := keystone{t: t, url: server.URL}
	answer := api.signIn(adminIdentity, "admin", server.Password)
	require.Equal(t, http.StatusCreated, answer.status, "%s", answer.body)
	var body struct {
		Token struct{ User struct{ ID string } }
	}
	require.NoError(t, json.Unmarshal(answer.body, &body))
	api.token, api.adminID = answer.header.Get("X-Subject-Token"), body.Token.User.ID
	return api
}

func (k keystone) signIn(identity string, who, secret any) reply {
	return call(k.t, "POST", k.url+"/auth/tokens", http.Header{"Content-Type": {"application/json"}}, fmt.Sprintf(identity, who, secret))
}

func (k keystone) get(path string) reply {
	return call(k.t, "GET", k.url+path, http.Header{"X-Auth-Token": {k.token}}, "")
}

func (k keystone) paths(outputs values) map[string]string {
	return map[string]string{
		"project":    fmt.Sprint("/projects/", outputs["project"]),
		"user":       fmt.Sprint("/users/", outputs["user"]),
		"credential": fmt.Sprint("/users/", k.adminID, "/application_credentials/", outputs["credential"]),
	}
}

// require checks that Keystone holds what the program says, and that the password and the credential work.
func (k keystone) require(want identities, outputs values) {
	t := k.t
	t.Helper()
	type accessRule struct{ Service, Method, Path string }
	var held struct {
		Project struct {
			Name string
			Tags []string
		}
		User struct {
			Project string `json:"default_project_id"`
			Options struct {
				Rules [][]string `json:"multi_factor_auth_rules"`
			}
		}
		Credential struct {
			Rules []accessRule `json:"access_rules"`
		} `json:"application_credential"`
	}
	for _, path := range k.paths(outputs) {
		k.get(path).decode(t, json.Unmarshal, &held)
	}
	require.Regexp(t, `^project-[0-9a-f]{7}$`, held.Project.Name)
	require.ElementsMatch(t, want.tags, held.Project.Tags)
	require.Equal(t, outputs["project"], held.User.Project)
	require.Equal(t, [][]string{{"password"}, {"password", want.factor}}, held.User.Options.Rules)
	require.ElementsMatch(t, []accessRule{{"identity", "GET", "/v3/projects"}, {"compute", "GET", want.path}}, held.Credential.Rules)
	require.Equal(t, http.StatusCreated, k.signIn(credentialIdentity, outputs["credential"], outputs["secret"]).status)
	require.Equal(t, http.StatusCreated, k.signIn(passwordIdentity, outputs["user"], want.password).status)
}
