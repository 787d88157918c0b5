//go:build unix

package livetest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// Estate is a Terraform folder, on a machine that has OpenTofu, the Pulumi CLI with a file backend, and Trestle. Its
// providers come from a filesystem mirror, under registry.terraform.io/hashicorp.
type Estate struct {
	Dir string
	// Env is the environment of every command. A later entry wins.
	Env []string

	t       testing.TB
	backend string
}

// NewEstate copies a folder, unless it is "". Each env entry, KEY=VALUE, is added to Environ.
func NewEstate(t testing.TB, folder string, env ...string) *Estate {
	t.Helper()
	e := &Estate{Dir: t.TempDir(), t: t, backend: t.TempDir()}
	if folder != "" {
		require.NoError(t, os.CopyFS(e.Dir, os.DirFS(folder)))
	}
	// The providers are installed as HOST/NAMESPACE/TYPE/VERSION/PLATFORM/FILE.
	mirror := filepath.Join(ProviderBinary(t, "random"), "..", "..", "..", "..", "..", "..")
	settings := filepath.Join(t.TempDir(), "tofurc")
	writeFile(t, settings, fmt.Sprintf("provider_installation {\n filesystem_mirror { path = %q }\n}\n", mirror))
	plugins := filepath.Dir(Build(t, "cmd/pulumi-resource-trestle"))
	e.Env = slices.Concat(Environ(t), []string{
		"PATH=" + plugins + string(os.PathListSeparator) + os.Getenv("PATH"),
		"TF_CLI_CONFIG_FILE=" + settings,
		"PULUMI_HOME=" + t.TempDir(),
		"PULUMI_BACKEND_URL=file://" + e.backend,
		"PULUMI_CONFIG_PASSPHRASE=live",
		"PULUMI_DEBUG_COMMANDS=true", // for --event-log
	}, env)
	return e
}

// ApplyShop has OpenTofu apply test/estate/testdata/shop, on servers of its own.
func ApplyShop(t testing.TB) (*Estate, Moto, Postgres) {
	t.Helper()
	moto, postgres := StartMoto(t), StartPostgres(t)
	e := NewEstate(t, filepath.Join(Root(), "test", "estate", "testdata", "shop"), slices.Concat(moto.Env, postgres.Env, []string{
		// These must come from the provider blocks.
		"AWS_REGION=", "PGUSER=nobody", "PGPASSWORD=", "TF_VAR_database_password=" + PostgresPassword,
	})...)
	e.Tofu("init")
	e.Tofu("apply", "-auto-approve")
	return e, moto, postgres
}

// Write puts a file into the folder.
func (e *Estate) Write(name, text string) {
	e.t.Helper()
	writeFile(e.t, filepath.Join(e.Dir, name), text)
}

// Command returns the command for tofu, pulumi or trestle, to be run in a folder.
func (e *Estate) Command(dir, program string, args ...string) *exec.Cmd {
	e.t.Helper()
	var cmd *exec.Cmd
	if program == "trestle" {
		cmd = exec.Command(Build(e.t, "cmd/trestle"), args...)
	} else {
		cmd = exec.Command(Tool(e.t, program), args...)
	}
	cmd.Dir, cmd.Env = dir, e.Env
	return cmd
}

// Tofu runs an OpenTofu command that must succeed, and returns its standard output.
func (e *Estate) Tofu(args ...string) string {
	e.t.Helper()
	return Run(e.t, e.Command(e.Dir, "tofu", args...))
}

// Adopt runs `trestle adopt` into a new folder of that name. It returns the project, and the report.
func (e *Estate) Adopt(name string, flags ...string) (*Project, string) {
	e.t.Helper()
	p := &Project{Dir: filepath.Join(e.t.TempDir(), name), Backend: e.backend, Env: e.Env, t: e.t}
	return p, Run(e.t, e.Command(e.Dir, "trestle", slices.Concat([]string{"adopt", "--out", p.Dir}, flags, []string{"."})...))
}
