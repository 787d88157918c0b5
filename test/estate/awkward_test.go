//go:build live

package estate

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/testing/livetest"
)

// Texts, keys and secrets that are hard to write in a program come over, deploy again, and go back as they were.
func TestLiveAwkwardEstate(t *testing.T) {
	t.Parallel()
	e := awkward(t)
	before := e.Tofu("state", "pull")
	p, report := e.Adopt("infra")
	require.Contains(t, report, "The preview is empty.")
	p.RequireNotStored("hush-")
	for name, text := range readTree(t, p.Dir) {
		assert.NotContains(t, text, "hush-", "in %s", name)
	}
	outputs := p.Outputs()
	p.Up("--refresh").Require(t, nil)
	assert.Equal(t, outputs, p.Outputs())

	back := filepath.Join(t.TempDir(), "back.tfstate")
	report = livetest.Run(t, e.Command(p.Dir, "trestle", "export", "--out", back))
	assert.NotContains(t, report, "in Pulumi")
	e.Tofu("state", "push", back)
	assert.Equal(t, contents(t, before), contents(t, e.Tofu("state", "pull")))
	e.Tofu("plan", "-detailed-exitcode")
}

// contents returns a state's lineage, managed resources and outputs.
func contents(t *testing.T, state string) any {
	var read struct {
		Lineage   string
		Resources []map[string]any
		Outputs   any
	}
	require.NoError(t, json.Unmarshal([]byte(state), &read))
	read.Resources = slices.DeleteFunc(read.Resources, func(r map[string]any) bool { return r["mode"] == "data" })
	return read
}

const small = `
terraform {
  required_providers {
    local  = { source = "registry.terraform.io/hashicorp/local" }
    random = { source = "registry.terraform.io/hashicorp/random" }
    tls    = { source = "registry.terraform.io/hashicorp/tls" }
  }
}

variable "user" {}

provider "tls" {
  proxy {
    url      = "http://localhost"
    username = var.user
  }
}

resource "tls_private_key" "key" {
  algorithm = "ED25519"
}

resource "local_file" "public" {
  filename = "${path.module}/key.pub"
  content  = tls_private_key.key.public_key_openssh
}

resource "terraform_data" "broken" {}

resource "random_shuffle" "gap" {
  input = ["a", null]
}

resource "terraform_data" "sparse" {
  input = { some = 1, none = null }
}
`

func TestLiveAdoptionSaysWhatIsWrong(t *testing.T) {
	t.Parallel()
	e := livetest.NewEstate(t, "")
	e.Write("main.tf", small)
	e.Tofu("init")
	e.Tofu("apply", "-auto-approve", "-var", "user=me")
	e.Tofu("taint", "terraform_data.broken")
	state := e.Tofu("state", "pull")
	require.NoError(t, os.Remove(filepath.Join(e.Dir, "terraform.tfstate")))
	parent := t.TempDir()
	adopt := func(state string, env string, flags ...string) (string, error) {
		cmd := e.Command(e.Dir, "trestle", append([]string{"adopt", ".", "--state", "-", "--out", filepath.Join(parent, "new", "infra")}, flags...)...)
		cmd.Stdin, cmd.Env = strings.NewReader(state), append(cmd.Environ(), env)
		printed, err := cmd.CombinedOutput()
		return string(printed), err
	}

	// This CLI fails once the stack has been made.
	failing := t.TempDir()
	script := "#!/bin/sh\ncase \"$*\" in *'stack import'*) echo 'the backend is full' >&2; exit 1;; esac\nexec " + livetest.Tool(t, "pulumi") + " \"$@\"\n"
	require.NoError(t, os.WriteFile(filepath.Join(failing, "pulumi"), []byte(script), 0o700))
	const user = "TF_VAR_user=me"
	for want, c := range map[string]struct{ state, env string }{
		"tls.proxy: var.user has no value":         {state, "TF_VAR_other=me"},
		"deposed objects of terraform_data.broken": {strings.Replace(state, `"status":"tainted"`, `"deposed":"00000001"`, 1), user},
		"tls_private_key.key: ":                    {strings.Replace(state, `"algorithm":"ED25519"`, `"algorithm":[]`, 1), user},
		"the backend is full":                      {state, "PATH=" + failing + ":" + filepath.Dir(livetest.Build(t, "cmd/pulumi-resource-trestle"))},
	} {
		var flags []string
		if strings.HasPrefix(c.env, "PATH=") {
			flags = []string{"--var", "user=me"}
		}
		printed, err := adopt(c.state, c.env, flags...)
		require.Error(t, err, printed)
		assert.Contains(t, printed, want)
		assert.NoDirExists(t, filepath.Join(parent, "new"))
	}

	// No failure has left a stack, or this could not make one of the same name.
	printed, err := adopt(state, "TF_VAR_other=me", "--set", `tls.proxy={url = "http://localhost", username = "me"}`)
	require.NoError(t, err, printed)
	assert.Contains(t, printed, "The preview is not empty. `pulumi preview --diff` has the details:\n"+
		"  replace random_shuffle.gap: inputs has a member that is null, and Pulumi may leave such members out\n"+
		"  replace terraform_data.broken: it is tainted, so Terraform would replace it too\n"+
		"  update terraform_data.sparse: input has a member that is null, and Pulumi may leave such members out\n\n")
	assert.Contains(t, printed, "local_file.public: filename names a file in the Terraform folder")

	back := filepath.Join(t.TempDir(), "back.tfstate")
	livetest.Run(t, e.Command(filepath.Join(parent, "new", "infra"), "trestle", "export", "--out", back))
	written, err := os.ReadFile(back)
	require.NoError(t, err)
	assert.Equal(t, contents(t, state), contents(t, string(written)))

	// A reader that has gone, as after `| head`, does not stop the work half way.
	reader, writer, err := os.Pipe()
	require.NoError(t, err)
	require.NoError(t, reader.Close())
	defer func() { _ = writer.Close() }()
	unread := filepath.Join(parent, "unread")
	cmd := e.Command(e.Dir, "trestle", "adopt", ".", "--state", back, "--out", unread, "--var", "user=me", "--skip-preview")
	cmd.Stdout, cmd.Stderr = writer, writer
	require.NoError(t, cmd.Run())
	assert.Contains(t, livetest.Run(t, e.Command(unread, "pulumi", "stack", "export")), "tls:index/privateKey:PrivateKey")
}
