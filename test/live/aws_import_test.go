//go:build live

package live

import (
	"archive/zip"
	"encoding/json"
	"encoding/xml"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/testing/livetest"
)

// The code that `pulumi import` generates must make the same objects in an empty account.
func TestLiveImportedCodeMakesTheSameObjectsElsewhere(t *testing.T) {
	t.Parallel()
	first, second := livetest.StartMoto(t), livetest.StartMoto(t)
	p := livetest.NewProject(t, withS3Control(t, first)...)
	p.AddPackage(livetest.Build(t, "cmd/pulumi-resource-trestle"), livetest.ProviderBinary(t, "aws"),
		"--include", "aws_vpc,aws_security_group,aws_s3_bucket,aws_iam_role,aws_lambda_function")
	configure := func() {
		p.Run("config", "set-all", "--plaintext", "aws:maxRetries=3", "--plaintext", "aws:s3UsePathStyle=true")
	}
	names := []string{"network", "firewall", "files", "role", "handler"}
	deployed := func() map[string]string {
		p.Up().Require(t, creates(names...))
		stored, ids := p.Resources(), map[string]string{}
		for _, name := range names {
			ids[name] = string(stored[name].ID)
		}
		return ids
	}
	writeZip(t, filepath.Join(p.Dir, "code.zip"))
	configure()
	p.Program(render(t, "aws_import.yaml", nil))
	ids := deployed()
	want := moto{t, first.URL}.settings(ids)

	p.Run("stack", "init", "imported")
	configure()
	// The VPC is imported by its identity.
	ids["network"] = `{"id": "` + ids["network"] + `"}`
	result, program := importAll(t, p, ids)
	require.Contains(t, result.Stderr, "the provider cannot read filename back")
	require.Contains(t, result.Stderr, "leaves out what the provider has deprecated: grants")
	require.NotRegexp(t, `imageUri|tagsAll|region|namePrefix|""`, program)

	// No API gives a function's code back, so the user adds it, as the warning asks.
	program = regexp.MustCompile(`(?m)^( +)functionName:`).ReplaceAllString(program, "${1}filename: code.zip\n$0")
	p.Program(program)
	p.Preview().Require(t, changes{"handler": "update"})

	p.Env = append(p.Env, withS3Control(t, second)...)
	p.Run("stack", "init", "elsewhere")
	configure()
	require.Equal(t, want, moto{t, second.URL}.settings(deployed()))
}

// withS3Control returns a moto server's environment, with a proxy that passes S3 Control's requests to that server.
// The provider reads a bucket's tags from there, at a host name that starts with the account's number and that nothing
// resolves. Like the proxy that it replaces, it fails the test on a request for any other host.
func withS3Control(t *testing.T, server livetest.Moto) []string {
	target, err := url.Parse(server.URL)
	require.NoError(t, err)
	toMoto := &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(target) }}
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Host != "123456789012."+target.Host {
			t.Errorf("a request for %s would have left this machine", r.Host)
			http.Error(w, "live tests stay on loopback", http.StatusForbidden)
			return
		}
		toMoto.ServeHTTP(w, r)
	}))
	t.Cleanup(proxy.Close)
	return slices.Concat(server.Env, []string{"HTTP_PROXY=" + proxy.URL})
}

func writeZip(t *testing.T, path string) {
	file, err := os.Create(path)
	require.NoError(t, err)
	archive := zip.NewWriter(file)
	require.NoError(t, archive.AddFS(fstest.MapFS{"main.py": {Data: []byte("def handle(event, context): pass\n")}}))
	require.NoError(t, archive.Close())
	require.NoError(t, file.Close())
}

// element is any XML. EC2's lists, such as a group's rules, have no order.
type element struct {
	XMLName  xml.Name
	Text     string    `xml:",chardata"`
	Children []element `xml:",any"`
}

func (e element) sorted() string {
	children := make([]string, len(e.Children))
	for i, child := range e.Children {
		children[i] = child.sorted()
	}
	slices.Sort(children)
	return "<" + e.XMLName.Local + ">" + e.Text + strings.Join(children, "") + "</>"
}

// settings returns all that moto's API says of the imported objects, less the IDs and times that moto makes up.
func (m moto) settings(ids map[string]string) map[string]string {
	ask := func(service, method, path, form string) string {
		header := http.Header{
			"Authorization": {"AWS4-HMAC-SHA256 Credential=moto/20300101/us-east-1/" + service + "/aws4_request, SignedHeaders=host, Signature=0"},
			"Content-Type":  {"application/x-www-form-urlencoded"},
		}
		answer := call(m.t, method, m.url+path, header, form)
		require.Equal(m.t, http.StatusOK, answer.status, "%s", answer.body)
		return strings.NewReplacer(ids["network"], "NETWORK", ids["firewall"], "FIREWALL").Replace(string(answer.body))
	}
	ec2 := func(form string) string {
		var answer element
		require.NoError(m.t, xml.Unmarshal([]byte(ask("ec2", "POST", "/", "Version=2016-11-15&Action="+form)), &answer))
		return answer.sorted()
	}
	var function struct{ Configuration json.RawMessage }
	require.NoError(m.t, json.Unmarshal([]byte(ask("lambda", "GET", "/2015-03-31/functions/"+ids["handler"], "")), &function))
	all := map[string]string{
		"network":     ec2("DescribeVpcs&VpcId.1=" + ids["network"]),
		"DNS":         ec2("DescribeVpcAttribute&Attribute=enableDnsSupport&VpcId=" + ids["network"]),
		"host names":  ec2("DescribeVpcAttribute&Attribute=enableDnsHostnames&VpcId=" + ids["network"]),
		"firewall":    ec2("DescribeSecurityGroups&GroupId.1=" + ids["firewall"]),
		"buckets":     ask("s3", "GET", "/", ""),
		"bucket lock": ask("s3", "GET", "/"+ids["files"]+"?object-lock", ""),
		"role":        ask("iam", "POST", "/", "Action=GetRole&Version=2010-05-08&RoleName="+ids["role"]),
		"function":    string(function.Configuration),
	}
	madeUp := regexp.MustCompile(`(?i)<(requestId|associationId|RoleId|Creat\w*Date)>[^<]*|"(LastModified|RevisionId)": "[^"]*"`)
	for name, text := range all {
		all[name] = madeUp.ReplaceAllString(text, "")
	}
	return all
}
