//go:build live

package live

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/testing/livetest"
)

func TestLiveAWSAgainstMoto(t *testing.T) {
	t.Parallel()
	server := livetest.StartMoto(t)
	api := moto{t, server.URL}
	p := livetest.NewProject(t, server.Env...)
	p.AddPackage(livetest.Build(t, "cmd/pulumi-resource-trestle"), livetest.ProviderBinary(t, "aws"),
		"--include", "aws_vpc,aws_security_group,aws_dynamodb_table,aws_iam_role,aws_cloudfront_distribution")
	// The AWS SDK now and then loses a connection and must retry. The default of 25 tries would drag out the refusal below.
	p.Run("config", "set", "aws:maxRetries", "3")
	names := []string{"network", "firewall", "orders", "worker", "cdn"}

	first := values{"team": "edge", "port": 443, "capacity": 1, "service": "ec2.amazonaws.com", "protocols": "allow-all", "paths": []string{"/images/*"}}
	deploy(t, p, render(t, "aws.yaml", first), creates(names...))
	ids := map[string]string{}
	for name, id := range p.Outputs() {
		ids[name] = id.(string)
	}
	api.require(first, ids)

	second := values{"team": "core", "port": 8443, "capacity": 3, "service": "lambda.amazonaws.com", "protocols": "https-only", "paths": []string{"/photos/*"}}
	deploy(t, p, render(t, "aws.yaml", second),
		changes{"network": "update", "firewall": "update", "orders": "update", "worker": "update", "cdn": "update"})
	api.require(second, ids)
	p.Refresh().Require(t, nil)

	// moto cannot hold a second ordered cache behaviour. OpenTofu gets the same answer, and neither harms the first.
	const refusal = `updating CloudFront Distribution \(\w+\): operation error CloudFront: UpdateDistribution,.*StatusCode: 500`
	second["paths"] = []string{"/photos/*", "/videos/*"}
	p.Program(render(t, "aws.yaml", second))
	_, err := p.Try("up", "--yes", "--skip-preview")
	require.Error(t, err)
	require.Regexp(t, refusal, err.Error())
	require.Regexp(t, refusal, failedTofuApply(t, render(t, "two_cache_rules.tf", values{"id": ids["cdn"]}), server.Env))
	second["paths"] = []string{"/photos/*"}
	api.require(second, ids)

	imported := importInto(t, p, ids)
	require.Contains(t, imported, "team_name: core")
	require.Contains(t, imported, "/photos/*")

	require.Len(t, p.Destroy().Changes, len(names))
	for name, answer := range api.describe(ids) {
		require.Regexp(t, "NotFound|NoSuch", string(answer.body), name)
	}
}

// failedTofuApply returns what OpenTofu prints when it fails to apply a configuration.
func failedTofuApply(t *testing.T, configuration string, env []string) string {
	dir := t.TempDir()
	settings := fmt.Sprintf("provider_installation {\n dev_overrides { \"hashicorp/aws\" = %q }\n}\n", filepath.Dir(livetest.ProviderBinary(t, "aws")))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "tofurc"), []byte(settings), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "main.tf"), []byte(configuration), 0o600))
	cmd := exec.Command(livetest.Tool(t, "tofu"), "apply", "-auto-approve", "-no-color")
	cmd.Dir, cmd.Env = dir, slices.Concat(livetest.Environ(t), env, []string{"TF_CLI_CONFIG_FILE=tofurc"})
	printed, err := cmd.CombinedOutput()
	require.Error(t, err, "%s", printed)
	return string(printed)
}

// moto calls moto's own API.
type moto struct {
	t   *testing.T
	url string
}

func (m moto) describe(ids map[string]string) map[string]reply {
	// moto checks no signature, and takes the service from this header.
	header := func(service, contentType string) http.Header {
		return http.Header{
			"Authorization": {"AWS4-HMAC-SHA256 Credential=moto/20300101/us-east-1/" + service + "/aws4_request, SignedHeaders=host, Signature=0"},
			"Content-Type":  {contentType},
		}
	}
	query := func(service, form string) reply {
		return call(m.t, "POST", m.url, header(service, "application/x-www-form-urlencoded"), form)
	}
	dynamodb := header("dynamodb", "application/x-amz-json-1.0")
	dynamodb.Set("X-Amz-Target", "DynamoDB_20120810.DescribeTable")
	return map[string]reply{
		"network":  query("ec2", "Action=DescribeVpcs&Version=2016-11-15&VpcId.1="+ids["network"]),
		"firewall": query("ec2", "Action=DescribeSecurityGroups&Version=2016-11-15&GroupId.1="+ids["firewall"]),
		"worker":   query("iam", "Action=GetRole&Version=2010-05-08&RoleName="+ids["worker"]),
		"orders":   call(m.t, "POST", m.url, dynamodb, fmt.Sprintf(`{"TableName": %q}`, ids["orders"])),
		"cdn":      call(m.t, "GET", m.url+"/2020-05-31/distribution/"+ids["cdn"], header("cloudfront", "text/xml"), ""),
	}
}

// require checks that moto holds what the program says.
func (m moto) require(want values, ids map[string]string) {
	t := m.t
	t.Helper()
	answers := m.describe(ids)

	var network struct {
		CIDR string   `xml:"vpcSet>item>cidrBlock"`
		Keys []string `xml:"vpcSet>item>tagSet>item>key"`
		Team string   `xml:"vpcSet>item>tagSet>item>value"`
	}
	answers["network"].decode(t, xml.Unmarshal, &network)
	require.Equal(t, "10.0.0.0/16", network.CIDR)
	require.Equal(t, []string{"team_name"}, network.Keys)
	require.Equal(t, want["team"], network.Team)

	type rule struct {
		Port int    `xml:"fromPort"`
		CIDR string `xml:"ipRanges>item>cidrIp"`
	}
	var firewall struct {
		Network string `xml:"securityGroupInfo>item>vpcId"`
		Rules   []rule `xml:"securityGroupInfo>item>ipPermissions>item"`
	}
	answers["firewall"].decode(t, xml.Unmarshal, &firewall)
	require.Equal(t, ids["network"], firewall.Network)
	require.ElementsMatch(t, []rule{{22, "10.1.0.0/16"}, {want["port"].(int), "10.0.0.0/8"}}, firewall.Rules)

	var orders struct {
		Table struct {
			GlobalSecondaryIndexes []struct {
				IndexName             string
				ProvisionedThroughput struct{ ReadCapacityUnits int }
			}
		}
	}
	answers["orders"].decode(t, json.Unmarshal, &orders)
	require.Len(t, orders.Table.GlobalSecondaryIndexes, 1)
	index := orders.Table.GlobalSecondaryIndexes[0]
	require.Equal(t, "by-customer", index.IndexName)
	require.Equal(t, want["capacity"], index.ProvisionedThroughput.ReadCapacityUnits)

	var worker struct {
		Policy string `xml:"GetRoleResult>Role>AssumeRolePolicyDocument"`
	}
	answers["worker"].decode(t, xml.Unmarshal, &worker)
	require.Contains(t, worker.Policy, want["service"])
	require.Regexp(t, `^worker-\w{26}$`, ids["worker"], "name_prefix names the role, and auto-naming does not")

	var cdn struct {
		Default string   `xml:"DistributionConfig>DefaultCacheBehavior>ViewerProtocolPolicy"`
		Rule    string   `xml:"DistributionConfig>CacheBehaviors>Items>CacheBehavior>ViewerProtocolPolicy"`
		Paths   []string `xml:"DistributionConfig>CacheBehaviors>Items>CacheBehavior>PathPattern"`
	}
	answers["cdn"].decode(t, xml.Unmarshal, &cdn)
	require.Equal(t, want["protocols"], cdn.Default)
	require.Equal(t, want["protocols"], cdn.Rule)
	require.Equal(t, want["paths"], cdn.Paths)
}
