//go:build live

package live

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/testing/livetest"
)

func TestLiveAReplacedFileIsKept(t *testing.T) {
	t.Parallel()
	p := anyProviderProject(t, nil, "local")
	const replaced = "urn:pulumi:test::live::local:index/file:File::file"
	program := func(name, content, options string) {
		p.Program(fmt.Sprintf(`resources:
  other: {type: "pulumi:providers:local"}
  file: {type: "local:File", properties: {filename: %s, content: %s}, options: {%s}}`, name, content, options))
	}
	requireFiles := func(want map[string]string) {
		t.Helper()
		names, err := filepath.Glob(filepath.Join(p.Dir, "*.txt"))
		require.NoError(t, err)
		found := map[string]string{}
		for _, name := range names {
			found[filepath.Base(name)] = string(readFile(t, name))
		}
		require.Equal(t, want, found)
	}
	program("f.txt", "one", "")
	p.Up()

	program("f.txt", "two", "")
	p.Up().Require(t, changes{"file": "replace"})
	requireFiles(map[string]string{"f.txt": "two"})

	p.Up("--replace", replaced).Require(t, changes{"file": "replace"})
	requireFiles(map[string]string{"f.txt": "two"})

	// The ID is a digest of the contents, so these two files share it.
	program("g.txt", "two", "")
	p.Up().Require(t, changes{"file": "replace"})
	requireFiles(map[string]string{"g.txt": "two"})

	// The old file is deleted by the default provider's process, which knows nothing of the new one.
	program("g.txt", "three", "provider: '${other}'")
	result := p.Up().Require(t, changes{"file": "replace"})
	requireFiles(map[string]string{"g.txt": "three"})
	require.Contains(t, result.Stderr, "It has been applied again")

	p.Refresh().Require(t, nil)
	p.Destroy()
	_, err := os.Stat(filepath.Join(p.Dir, "g.txt"))
	require.ErrorIs(t, err, os.ErrNotExist)
}

func TestLiveAWSReplacementsLoseNothing(t *testing.T) {
	t.Parallel()
	server := livetest.StartMoto(t)
	ask := func(service, method, path, form string) string {
		// moto checks no signature, and takes the service from this header.
		header := http.Header{
			"Authorization": {"AWS4-HMAC-SHA256 Credential=moto/20300101/us-east-1/" + service + "/aws4_request, SignedHeaders=host, Signature=0"},
			"Content-Type":  {"application/x-www-form-urlencoded"},
		}
		answer := call(t, method, server.URL+path, header, form)
		require.Equal(t, http.StatusOK, answer.status, "%s", answer.body)
		return string(answer.body)
	}
	requireObjects := func() {
		t.Helper()
		require.Contains(t, ask("s3", "GET", "/files?versioning", ""), "<Status>Enabled</Status>")
		require.Equal(t, "hello", ask("s3", "GET", "/plain/greeting", ""))
		require.Contains(t, ask("iam", "POST", "/", "Action=ListAttachedRolePolicies&Version=2010-05-08&RoleName=worker"), "<PolicyName>reader</PolicyName>")
	}
	ask("s3", "PUT", "/files", "")
	ask("s3", "PUT", "/plain", "")

	p := livetest.NewProject(t, server.Env...)
	addPackage := func(flags ...string) {
		p.AddPackage(livetest.Build(t, "cmd/pulumi-resource-trestle"), append([]string{livetest.ProviderBinary(t, "aws"), "--include",
			"aws_s3_bucket_versioning,aws_s3_object,aws_iam_role,aws_iam_policy,aws_iam_role_policy_attachment,aws_security_group,aws_security_group_rule",
		}, flags...)...)
	}
	addPackage()
	p.Run("config", "set-all", "--plaintext", "aws:maxRetries=3", "--plaintext", "aws:s3UsePathStyle=true")
	program := func(owner string, cidrs ...string) {
		p.Program(render(t, "aws_replace.yaml", values{"owner": owner, "cidrs": cidrs}))
	}
	program("", "10.1.0.0/16")
	p.Up()
	requireObjects()

	const urn = "urn:pulumi:test::live::aws:index/"
	program("111111111111", "10.1.0.0/16")
	p.Run("state", "taint", "--yes", urn+"iamRolePolicyAttachment:IamRolePolicyAttachment::attachment")
	p.Up("--replace", urn+"s3Object:S3Object::greeting").Require(t, changes{"versioning": "replace", "greeting": "replace", "attachment": "replace"})
	requireObjects()

	// A rule that gains a CIDR block collides with its predecessor, though nothing in the plan says so.
	program("111111111111", "10.1.0.0/16", "10.2.0.0/16")
	_, err := p.Try("up", "--yes", "--skip-preview")
	require.ErrorContains(t, err, "InvalidPermission.Duplicate")
	require.ErrorContains(t, err, "deleteBeforeReplace")
	rules := func() string { return ask("ec2", "POST", "/", "Action=DescribeSecurityGroupRules&Version=2016-11-15") }
	require.Contains(t, rules(), "10.1.0.0/16")

	addPackage("--replace-order", "terraform")
	p.Up().Require(t, changes{"rule": "replace"})
	require.Contains(t, rules(), "10.1.0.0/16")
	require.Contains(t, rules(), "10.2.0.0/16")
	requireObjects()
}
