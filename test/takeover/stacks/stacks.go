//go:build unix

// Package stacks holds the programs that are passed between two bridges, and the format of their recorded state.
package stacks

import (
	"embed"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"text/template"

	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/testing/livetest"
)

const (
	// SecretPrefix starts every secret in the programs.
	SecretPrefix = "hush-"
	// ObjectFolder is where the test provider keeps its objects, inside the project.
	ObjectFolder = "objects"

	// The names under which Pulumi looks for the two kinds of plugin.
	linkedPlugin = "testprovider"
	anyPlugin    = "terraform-provider"
)

//go:embed programs
var programs embed.FS

// Stack is a program in two versions, with what it needs to run.
type Stack struct {
	Name string
	// File is the program, in programs/. It is a template whose data says whether to give the second version.
	File string
	// Binaries gives the flags of each provider that is run from its binary. With none, the test provider is linked.
	Binaries map[string][]string
	// Config holds the arguments of each `pulumi config set`.
	Config [][]string
	// Edits is what the second version does to the first.
	Edits livetest.Changes
}

// All lists the stacks.
var All = []Stack{
	{
		Name: "linked", File: "distributions.yaml",
		Config: [][]string{{"testprovider:directory", ObjectFolder}},
		Edits:  livetest.Changes{"site": "update", "named": "replace"},
	},
	{
		Name: "linked-mux", File: "muxed.yaml",
		Config: [][]string{{"testprovider:directory", ObjectFolder}},
		Edits:  livetest.Changes{"site": "update", "router": "update", "colour": "update"},
	},
	{
		Name: "binary-mux", File: "muxed.yaml",
		Binaries: map[string][]string{"testprovider": nil},
		Config:   [][]string{{"testprovider:directory", ObjectFolder}},
		Edits:    livetest.Changes{"site": "update", "router": "update", "colour": "update"},
	},
	{
		Name: "utilities", File: "utilities.yaml",
		Binaries: map[string][]string{"random": nil, "tls": nil},
		Config:   [][]string{{"--path", "tls:proxies[0].fromEnv", "false"}},
		Edits:    livetest.Changes{"pet": "replace", "certificate": "update"},
	},
	{
		Name: "aws", File: "aws.yaml",
		Binaries: map[string][]string{"aws": {"--include", "aws_vpc,aws_security_group,aws_dynamodb_table,aws_iam_role,aws_ssm_parameter"}},
		Config: [][]string{
			{"aws:maxRetries", "3"},
			{"aws:accessKey", "moto"},
			{"--secret", "aws:secretKey", "hush-config"},
			{"--path", "aws:ignoreTags[0].keyPrefixes[0]", "system-"},
		},
		Edits: livetest.Changes{"network": "update", "guard": "update", "key": "update"},
	},
}

// IsLinked reports whether the stack needs a linked test provider, not an any-provider plugin.
func (s Stack) IsLinked() bool { return len(s.Binaries) == 0 }

// Trestle builds Trestle's plugin for the stack.
func (s Stack) Trestle(t testing.TB) string {
	t.Helper()
	if s.IsLinked() {
		return livetest.Build(t, "testprovider/cmd/pulumi-resource-testprovider")
	}
	return livetest.Build(t, "cmd/pulumi-resource-trestle")
}

// Use installs a plugin under the name by which the stack knows it.
func (s Stack) Use(p *livetest.Project, plugin string) {
	if s.IsLinked() {
		p.Plugin(linkedPlugin, plugin)
	} else {
		p.Plugin(anyPlugin, plugin)
	}
}

// Project returns an undeployed project with the first version of the program. Its paths are relative, so that its
// state can be moved.
func (s Stack) Project(t testing.TB, plugin string) *livetest.Project {
	t.Helper()
	var env []string
	if _, usesAWS := s.Binaries["aws"]; usesAWS {
		env = livetest.StartMoto(t).Env
	}
	p := livetest.NewProject(t, env...)
	s.Use(p, plugin)
	require.NoError(t, os.Mkdir(filepath.Join(p.Dir, "providers"), 0o700))
	for name, flags := range s.Binaries {
		link := "providers/terraform-provider-" + name
		require.NoError(t, os.Symlink(binary(t, name), filepath.Join(p.Dir, link)))
		installed := filepath.Join(p.Dir, "plugins", anyPlugin, "pulumi-resource-"+anyPlugin)
		p.Run(append([]string{"package", "add", installed, "--", "./" + link}, flags...)...)
	}
	for _, setting := range s.Config {
		p.Run(append([]string{"config", "set"}, setting...)...)
	}
	p.Program(s.Program(t, false))
	return p
}

// Program returns one version of the program.
func (s Stack) Program(t testing.TB, edited bool) string {
	t.Helper()
	parsed, err := template.ParseFS(programs, "programs/"+s.File)
	require.NoError(t, err)
	var text strings.Builder
	require.NoError(t, parsed.Execute(&text, edited))
	return text.String()
}

func binary(t testing.TB, name string) string {
	t.Helper()
	if name == linkedPlugin {
		return livetest.Build(t, "testprovider/cmd/terraform-provider-testprovider")
	}
	return livetest.ProviderBinary(t, name)
}
