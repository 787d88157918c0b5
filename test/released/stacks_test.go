//go:build live

package released

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/testing/livetest"
)

// stack is a project that each release deploys.
type stack struct {
	// plugin is the folder of the plugin's main package.
	plugin string
	// binaries gives the flags of each provider that is run from its binary.
	binaries map[string][]string
	// program is the path of a template, which is given false.
	program string
	// config holds the arguments of each `pulumi config set`.
	config [][]string
	// tainted names the resource whose create fails.
	tainted string
}

const (
	anyPlugin    = "cmd/pulumi-resource-trestle"
	linkedPlugin = "testprovider/cmd/pulumi-resource-testprovider"
	edgePlugin   = "test/released/cmd/pulumi-resource-edge"
	testBinary   = "testprovider/cmd/terraform-provider-testprovider"

	// stateFile holds the stack, as `pulumi stack export --show-secrets` prints it.
	stateFile = "state.json"
	// objectFolder is where the providers keep their objects, inside the project.
	objectFolder = "objects"
)

var inObjectFolder = [][]string{{"testprovider:directory", objectFolder}}

var stacks = map[string]stack{
	"linked":    {plugin: linkedPlugin, program: "../takeover/stacks/programs/distributions.yaml", config: inObjectFolder},
	"muxed":     {plugin: linkedPlugin, program: "../takeover/stacks/programs/muxed.yaml", config: inObjectFolder},
	"assets":    {plugin: edgePlugin, program: "programs/assets.yaml"},
	"secret-id": {plugin: edgePlugin, program: "programs/secret-id.yaml"},
	"tainted":   {plugin: edgePlugin, program: "programs/tainted.yaml", tainted: "broken"},
	"binary": {
		plugin: anyPlugin, binaries: map[string][]string{"testprovider": nil},
		program: "../takeover/stacks/programs/muxed.yaml", config: inObjectFolder,
	},
	"utilities": {
		plugin: anyPlugin, binaries: map[string][]string{"random": nil, "tls": nil, "local": nil, "time": nil},
		program: "programs/utilities.yaml",
	},
	"aws": {
		plugin:   anyPlugin,
		binaries: map[string][]string{"aws": {"--include", "aws_vpc,aws_security_group,aws_dynamodb_table,aws_iam_role,aws_ssm_parameter"}},
		program:  "../takeover/stacks/programs/aws.yaml",
		config:   [][]string{{"aws:maxRetries", "3"}, {"aws:accessKey", "moto"}, {"--secret", "aws:secretKey", "hush-config"}},
	},
}

func (s stack) usesAWS() bool {
	_, uses := s.binaries["aws"]
	return uses
}

// pending is what a preview of the deployed stack shows: nothing, unless a tainted resource is to be replaced.
func (s stack) pending() livetest.Changes {
	if s.tainted == "" {
		return nil
	}
	return livetest.Changes{s.tainted: "replace"}
}

// project returns an empty project with the stack's programs under plugins/ and providers/. Build gives the program
// of a main package.
func (s stack) project(t *testing.T, build func(folder string) string) *livetest.Project {
	var env []string
	if s.usesAWS() {
		env = livetest.StartMoto(t).Env
	}
	p := livetest.NewProject(t, env...)
	link := func(program, path string) {
		require.NoError(t, os.MkdirAll(filepath.Join(p.Dir, filepath.Dir(path)), 0o700))
		require.NoError(t, os.Symlink(program, filepath.Join(p.Dir, path)))
	}
	link(build(s.plugin), "plugins/"+filepath.Base(s.plugin))
	for name := range s.binaries {
		if name == "testprovider" {
			link(build(testBinary), "providers/terraform-provider-"+name)
		} else {
			link(livetest.ProviderBinary(t, name), "providers/terraform-provider-"+name)
		}
	}
	return p
}
