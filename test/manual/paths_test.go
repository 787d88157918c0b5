//go:build live

package manual

import (
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/testing/livetest"
)

// reader is someone with an empty home, who can build Go programs. A mirror stands in for the public registry.
type reader struct {
	t   *testing.T
	env []string
}

func newReader(t *testing.T, env ...string) reader {
	// The pages run `make build`. Building its programs first, under their locks, leaves it nothing to replace while
	// other tests run them.
	for _, pattern := range []string{"cmd/*", "testprovider/cmd/*"} {
		for _, folder := range glob(t, pattern) {
			livetest.Build(t, folder)
		}
	}
	// Pulumi takes "~" from the user's account, whatever HOME says. So it needs PULUMI_HOME, and the pages write $HOME.
	private := []string{"PULUMI_HOME=" + t.TempDir(), "TF_CLI_CONFIG_FILE=" + mirror(t)}
	return reader{t, slices.Concat(livetest.Environ(t), goSettings(t), private, env)}
}

// goSettings gives the user's Go caches and settings, and lets Go reach the user's module proxy.
func goSettings(t *testing.T) (env []string) {
	names := []string{"GOPROXY", "GOENV", "GOCACHE", "GOMODCACHE", "GOPATH", "GOFLAGS", "GOTOOLCHAIN", "GOSUMDB", "GONOSUMDB"}
	values := strings.Split(livetest.Run(t, exec.Command("go", append([]string{"env"}, names...)...)), "\n")
	for i, name := range names {
		env = append(env, name+"="+values[i])
	}
	direct := "NO_PROXY=127.0.0.1,localhost,sum.golang.org"
	for _, proxy := range strings.FieldsFunc(values[0], func(r rune) bool { return r == ',' || r == '|' }) {
		if address, err := url.Parse(proxy); err == nil && address.Host != "" {
			direct += "," + address.Hostname()
		}
	}
	return append(env, direct, "SSL_CERT_FILE="+os.Getenv("SSL_CERT_FILE"), "SSL_CERT_DIR="+os.Getenv("SSL_CERT_DIR"))
}

// mirror returns a CLI config that serves the providers of the pages from a folder.
func mirror(t *testing.T) (config string) {
	folder := t.TempDir()
	for _, name := range []string{"aws", "random"} {
		binary := livetest.ProviderBinary(t, name)
		_, version, _ := strings.Cut(filepath.Base(binary), "_v")
		unpacked := filepath.Join(folder, "registry.opentofu.org/hashicorp", name, version, runtime.GOOS+"_"+runtime.GOARCH)
		require.NoError(t, os.MkdirAll(unpacked, 0o700))
		require.NoError(t, os.Symlink(binary, filepath.Join(unpacked, filepath.Base(binary))))
	}
	config = filepath.Join(t.TempDir(), "tofurc")
	require.NoError(t, os.WriteFile(config, fmt.Appendf(nil, "provider_installation {\n filesystem_mirror { path = %q }\n}", folder), 0o600))
	return config
}

// run types the steps into one shell, which starts in the checkout, and compares what each prints.
func (r reader) run(steps []step) {
	r.t.Helper()
	const separator = "==== next step ===="
	script := "set -e -o pipefail; exec 2>&1\n"
	for _, s := range steps {
		script += s.command + "\necho '" + separator + "'\n"
	}
	shell := exec.Command(livetest.Tool(r.t, "bash"), "-c", script)
	shell.Dir, shell.Env = livetest.Root(), r.env
	all, err := shell.Output()
	outputs := strings.Split(string(all), separator+"\n")
	for i, output := range outputs[:min(len(outputs), len(steps))] {
		r.t.Logf("$ %s\n%s", strings.TrimSpace(steps[i].command), output)
		if line := missingLine(steps[i].shown, output); line != "" {
			r.t.Errorf("the page shows a line that this command did not print: %s", line)
		}
	}
	require.NoError(r.t, err)
	require.Len(r.t, outputs, len(steps)+1, "the shell ended early")
}

func TestLiveREADME(t *testing.T) {
	t.Parallel()
	newReader(t).run(stepsOf(t, "README.md"))
}

func TestLiveGettingStarted(t *testing.T) {
	t.Parallel()
	// The page sets the region.
	account := slices.DeleteFunc(livetest.StartMoto(t).Env, func(entry string) bool { return strings.HasPrefix(entry, "AWS_REGION=") })
	estate := step{command: `(mkdir ~/terraform && cd ~/terraform && echo 'resource "random_password" "database" { length = 20 }' >main.tf && ` +
		`tofu init && tofu apply -auto-approve)`}
	newReader(t, account...).run(append([]step{estate}, stepsOf(t, "docs/getting-started.md")...))
}

func TestLiveFirstPackage(t *testing.T) {
	t.Parallel()
	newReader(t).run(stepsOf(t, "docs/first-package.md"))
}

func TestLiveContributing(t *testing.T) {
	t.Parallel()
	newReader(t).run(stepsOf(t, "docs/contributing.md"))
}
