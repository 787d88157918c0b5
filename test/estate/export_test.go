//go:build live

package estate

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/testing/livetest"
)

const bornInPulumi = `
resources:
  proxied:
    type: pulumi:providers:tls
    properties: {proxies: [{url: "http://localhost", username: me, password: {"fn::secret": hush-proxy}}]}
  key:
    type: tls:PrivateKey
    properties: {algorithm: ED25519}
    options: {provider: "${proxied}", protect: true}
  request:
    type: tls:CertRequest
    properties:
      privateKeyPem: ${key.privateKeyPem}
      dnsNames: ["$${not.a.reference}", "%{ if }"]
      subjects: [{commonName: {"fn::secret": hush-name}, organization: "a\n\"b\""}]
    options: {ignoreChanges: [dnsNames]}
  site:
    type: testprovider:Distribution
    properties: {comment: linked}
outputs:
  algorithm: ${key.algorithm}
  pem: ${key.privateKeyPem}
`

func TestLiveAStackThatWasNeverAdoptedIsExported(t *testing.T) {
	t.Parallel()
	e := livetest.NewEstate(t, "")
	e.Write("main.tf", "terraform {\n required_providers {\n tls = { source = \"registry.terraform.io/hashicorp/tls\" }\n}\n}\n")
	e.Tofu("init")
	p := livetest.NewProject(t, "TESTPROVIDER_DIR="+t.TempDir())
	p.Plugin("testprovider", livetest.Build(t, "testprovider/cmd/pulumi-resource-testprovider"))
	p.AddPackage(livetest.Build(t, "cmd/pulumi-resource-trestle"), livetest.ProviderBinary(t, "tls"))
	p.Program(bornInPulumi)
	p.Up()

	cmd := e.Command(p.Dir, "trestle", "export", "--out", filepath.Join(e.Dir, "terraform.tfstate"), "--hcl", filepath.Join(e.Dir, "all.tf"),
		"--provider", "tls=registry.terraform.io/hashicorp/tls", "--provider", "testprovider=example.com/acme/testprovider")
	cmd.Env = p.Env
	report := livetest.Run(t, cmd)
	assert.Contains(t, report, "Wrote 3 resources")
	assert.Contains(t, report, "testprovider_distribution.site: write its block by hand")
	for _, name := range []string{"terraform.tfstate", "all.auto.tfvars"} {
		stat, err := os.Stat(filepath.Join(e.Dir, name))
		require.NoError(t, err)
		assert.EqualValues(t, 0o600, stat.Mode().Perm())
	}
	written := readTree(t, e.Dir)
	assert.NotRegexp(t, "hush|PRIVATE KEY", written["all.tf"])
	require.Contains(t, written["terraform.tfstate"], `"comment": "linked"`)
	e.Tofu("state", "rm", "testprovider_distribution.site")
	e.Tofu("plan", "-detailed-exitcode")
}
