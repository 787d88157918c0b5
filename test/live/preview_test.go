//go:build live

package live

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/testing/livetest"
)

const taggedProgram = `
resources:
  network:
    type: aws:Vpc
    properties: {cidrBlock: 10.0.0.0/16, tags: %s}
    options: {replaceOnChanges: [tags.rev]}
  sg:
    type: aws:SecurityGroup
    properties:
      description: %s
      ingresses:
        - {protocol: tcp, fromPort: 443, toPort: 443, cidrBlocks: [10.0.0.0/8]}
        - {protocol: tcp, fromPort: 22, toPort: 22, cidrBlocks: [10.1.0.0/16]}
    options: {replaceOnChanges: ["description"]}
`

func TestLivePreviewsAndNamesOnAWS(t *testing.T) {
	t.Parallel()
	p := livetest.NewProject(t, livetest.StartMoto(t).Env...)
	p.AddPackage(livetest.Build(t, "cmd/pulumi-resource-trestle"), livetest.ProviderBinary(t, "aws"),
		"--include", "aws_vpc,aws_security_group,aws_sqs_queue,aws_kms_alias,aws_iam_user")
	defaultTags := func(tags string) { p.Run("config", "set", "aws:defaultTags", `[{"tags": `+tags+`}]`) }

	// The provider refuses "sg-..." as it validates.
	defaultTags(`{"env": "dev", "team": "core"}`)
	p.Program(fmt.Sprintf(taggedProgram, "null", "firewall"))
	p.Up().Require(t, creates("network", "sg"))
	stored := p.Resources()
	require.Regexp(t, `^terraform-`, stored["sg"].Outputs["name"])

	defaultTags(`{"env": "prod", "team": "core"}`)
	shown := p.Preview()
	require.Subset(t, shown.Changes, changes{"network": "update", "sg": "update"})
	require.Equal(t, 2, strings.Count(shown.Stderr, `~ tagsAll.env: "dev" => "prod" (chosen by the provider)`), shown.Stderr)
	require.NotRegexp(t, `(?m)^\s*- |Port`, shown.Stdout+shown.Stderr, "no removal, and no rule")
	require.Contains(t, p.Run("preview").Stdout, "[diff: ~tagsAll]")

	// A map's first key is a change at that key, and a change of secrecy is none.
	defaultTags(`{"env": "dev", "team": "core"}`)
	p.Program(fmt.Sprintf(taggedProgram, "{rev: one}", "{fn::secret: firewall}"))
	p.Up().Require(t, changes{"network": "replace", "sg": "update"})
	after := p.Resources()["sg"]
	require.Equal(t, stored["sg"].ID, after.ID)
	require.Contains(t, after.Outputs["description"], "plaintext", "it is stored as a secret")

	// The provider refuses a queue's name without ".fifo" only as it plans, and takes an alias with no name.
	// A user needs a name, and this one's cannot be valid.
	p.Program(`
resources:
  orders: {type: "aws:SqsQueue", properties: {fifoQueue: true}}
  alias: {type: "aws:KmsAlias", properties: {targetKeyId: k}}
`)
	require.Subset(t, p.Preview().Changes, creates("orders", "alias"))
	p.Program(`resources: {user: {type: "aws:IamUser", name: "a b"}}`)
	_, err := p.Try("preview")
	require.ErrorContains(t, err, `was generated, because the program sets none; set the property "name"`)
	require.ErrorContains(t, err, `resource 'a b' has a problem: property name: `)
	require.NotContains(t, err.Error(), "<nil>")
}
