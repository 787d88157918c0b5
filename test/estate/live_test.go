//go:build live

package estate

import (
	"io"
	"net/http"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/testing/livetest"
)

const additions = `resources:
  alerts:
    type: aws:SnsTopic
    options: {provider: "${awsStandbyProvider}"}
  salt:
    type: random:Password
    properties: {length: 12}
  saltParameter:
    type: aws:SsmParameter
    properties:
      name: /shop/salt
      type: SecureString
      value: ${salt.result}
      description: ${alerts.arn}
  workers:
    type: aws:SecurityGroup
    properties:
      vpcId: ${networkVpc.id}
      ingresses: [{fromPort: 22, toPort: 22, protocol: tcp, cidrBlocks: [10.0.0.0/8]}]
`

const (
	logGroup = `"type":"aws_cloudwatch_log_group","name":"this","provider":"provider[\"registry.terraform.io/hashicorp/aws\"]","instances":[{`
	identity = `"identity_schema_version":0,"identity":{"account_id":"123456789012","name":"/apps/shop-cart","region":"us-east-1"},`
)

func TestLiveEstate(t *testing.T) {
	t.Parallel()
	e, moto, postgres := livetest.ApplyShop(t)
	password := e.Tofu("output", "-raw", "database_password")
	// Terraform stores identities, and this OpenTofu does not.
	e.Write("terraform.tfstate", edited(t, e.Tofu("state", "pull"), logGroup, logGroup+identity))
	folder := readTree(t, e.Dir)

	p, report := e.Adopt("infra")
	require.Contains(t, report, "Adopted 31 resources")
	require.Contains(t, report, "The preview is empty.")
	require.Equal(t, folder, readTree(t, e.Dir))
	project := readTree(t, p.Dir)
	for _, hidden := range []string{password, livetest.PostgresPassword, "hush-token", "PRIVATE KEY", e.Dir, filepath.Dir(livetest.ProviderBinary(t, "aws"))} {
		p.RequireNotStored(hidden)
		for name, text := range project {
			require.NotContains(t, text, hidden, "in %s", name)
		}
	}
	program := project["Main.yaml"]
	assert.NotRegexp(t, `vpc-[0-9a-f]{8}|arn:aws:sns`, program, "what the cloud chose is a reference")
	assert.Contains(t, program, "role: ${readerRole1.name}")
	assert.Contains(t, program, "protect: true")
	back := filepath.Join(t.TempDir(), "back.tfstate")
	livetest.Run(t, e.Command(p.Dir, "trestle", "export", "--out", back))
	require.Equal(t, contents(t, folder["terraform.tfstate"]), contents(t, readTree(t, filepath.Dir(back))["back.tfstate"]))
	p.Refresh().Require(t, nil)
	p.Preview("--expect-no-changes").Require(t, nil)

	// One update, one replacement, one new name with an alias, and four new resources.
	p.Program(edited(t, program,
		"connectionLimit: 5", "connectionLimit: 9", "length: 2\n", "length: 3\n", "\nresources:\n", "\n"+additions,
		"    name: token\n", "    name: api-token\n    options: {aliases: [{name: token}]}\n",
	))
	p.Up().Require(t, livetest.Changes{
		"owner": "update", "release": "replace", "alerts": "create", "salt": "create", "saltParameter": "create", "workers": "create",
	})
	report = livetest.Run(t, e.Command(p.Dir, "trestle", "export", "--out", back, "--hcl", filepath.Join(e.Dir, "added.tf")))
	assert.Contains(t, report, "Wrote 35 resources")
	assert.Regexp(t, "changes to their blocks:\n  postgresql_role.owner\n  random_pet.release\n\n", report)
	assert.Contains(t, report, "aws_security_group.workers has the value of module.network.aws_vpc.this.id written out")
	added := readTree(t, e.Dir)["added.tf"]
	assert.Regexp(t, `value += random_password.salt.result`, added)
	e.Write("added.tf", edited(t, added, `"`+p.Outputs()["vpc_id"].(string)+`"`, "module.network.vpc_id"))
	e.Write("edits.auto.tfvars", "connection_limit = 9\npet_length = 3\n")
	e.Tofu("state", "push", back)
	e.Tofu("plan", "-detailed-exitcode")

	// No `pulumi up` comes before this destroy, so its order is the one that adoption stored.
	again, _ := e.Adopt("again", "--skip-preview")
	_, err := again.Try("destroy", "--preview-only")
	require.ErrorContains(t, err, "protected")
	again.Run("state", "unprotect", "--all", "--yes")
	require.Equal(t, 35, steps(again.Destroy(), apitype.OpDelete))
	require.Empty(t, postgres.Query(t, `select rolname from pg_roles where rolname like 'shop%'`))
	for _, region := range []string{"us-east-1", "eu-west-1"} {
		require.Empty(t, networks(t, moto, region))
	}

	require.Equal(t, 35, steps(again.Up(), apitype.OpCreate))
	assert.Equal(t, []string{"10.0.0.0/16"}, networks(t, moto, "us-east-1"))
	assert.Equal(t, []string{"10.1.0.0/16"}, networks(t, moto, "eu-west-1"))
	fresh := again.Outputs()["database_password"].(string)
	assert.NotEqual(t, password, fresh)
	assert.Equal(t, "shop_owner", postgres.Query(t, "select current_user", "PGUSER=shop_owner", "PGDATABASE=shop", "PGPASSWORD="+fresh))
	assert.Contains(t, again.Resources()["database_url"].Outputs["value"].(map[string]any)["plaintext"], fresh)
}

// steps counts the operations of one kind on objects.
func steps(result livetest.Result, op apitype.OpType) (count int) {
	for _, event := range result.Events {
		if done := event.ResOutputsEvent; done != nil && done.Metadata.Op == op && !strings.HasPrefix(done.Metadata.Type, "pulumi:") {
			count++
		}
	}
	return count
}

// edited replaces each old text, which must be there, with the one that follows it.
func edited(t *testing.T, text string, edits ...string) string {
	for i := 0; i < len(edits); i += 2 {
		require.Contains(t, text, edits[i])
		text = strings.Replace(text, edits[i], edits[i+1], 1)
	}
	return text
}

// networks returns the address range of each VPC in a region, less the default one.
func networks(t *testing.T, moto livetest.Moto, region string) (ranges []string) {
	form := url.Values{"Action": {"DescribeVpcs"}, "Version": {"2016-11-15"}}
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, moto.URL, strings.NewReader(form.Encode()))
	require.NoError(t, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=moto/20260101/"+region+"/ec2/aws4_request, SignedHeaders=host, Signature=0")
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	require.Contains(t, string(body), "172.31.0.0/16")
	return slices.Compact(regexp.MustCompile(`10\.\d\.0\.0/16`).FindAllString(string(body), -1))
}
