//go:build unix

// Package livetest runs the real Pulumi CLI and real servers for tests, on loopback only. Every helper fails the
// test when a tool is missing, and cleans up when the test ends.
package livetest

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// Root returns the folder of the checkout.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", "..")
}

// Tool returns the path of a program on PATH.
func Tool(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		t.Fatalf("%v\nInstall the tools with `make tools`, and run the live tests with `make test-live`.", err)
	}
	return path
}

// ProviderBinary returns the path of a Terraform provider, such as "random". It is found on PATH as
// terraform-provider-NAME, and links are followed to the file whose name has the version.
func ProviderBinary(t testing.TB, name string) string {
	t.Helper()
	path, err := filepath.EvalSymlinks(Tool(t, "terraform-provider-"+name))
	require.NoError(t, err)
	return path
}

var builds sync.Map // of folder to func() error

// Build builds the main package in a folder, given from the root of the checkout, into bin/ and returns the
// program's path. The folder may be in another module. Go links again only if the program in bin/ is stale.
func Build(t testing.TB, folder string) string {
	t.Helper()
	program := filepath.Join(Root(), "bin", filepath.Base(folder))
	once, _ := builds.LoadOrStore(program, sync.OnceValue(func() error { return build(folder, program) }))
	require.NoError(t, once.(func() error)())
	return program
}

func build(folder, program string) error {
	if err := os.MkdirAll(filepath.Dir(program), 0o755); err != nil {
		return err
	}
	// Test packages run as parallel processes. The lock makes one link while the others wait.
	lock, err := os.Create(filepath.Join(filepath.Dir(program), "."+filepath.Base(program)+".lock"))
	if err != nil {
		return err
	}
	defer func() { _ = lock.Close() }()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return err
	}
	_, err = run(exec.Command("go", "build", "-C", filepath.Join(Root(), folder), "-o", program, "."))
	return err
}

// Environ returns a clean environment with a private home, so that no credential or setting of the user's applies.
// Its proxy refuses every request for a host other than loopback, and fails the test.
func Environ(t testing.TB) []string {
	t.Helper()
	guard := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("a request for %s would have left this machine", r.Host)
		http.Error(w, "live tests stay on loopback", http.StatusForbidden)
	}))
	t.Cleanup(guard.Close)
	return []string{
		"PATH=" + os.Getenv("PATH"),
		"HOME=" + t.TempDir(),
		"TMPDIR=" + os.TempDir(),
		"HTTP_PROXY=" + guard.URL,
		"HTTPS_PROXY=" + guard.URL,
		"NO_PROXY=127.0.0.1,localhost",
		"PULUMI_SKIP_UPDATE_CHECK=true",
		"PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION=true",
		"CHECKPOINT_DISABLE=1",
		"AWS_EC2_METADATA_DISABLED=true",
	}
}

// Run runs a command that must succeed, and returns its standard output.
func Run(t testing.TB, cmd *exec.Cmd) string {
	t.Helper()
	result, err := run(cmd)
	require.NoError(t, err)
	return result.Stdout
}

func run(cmd *exec.Cmd) (Result, error) {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	result := Result{Stdout: stdout.String(), Stderr: stderr.String()}
	if err != nil {
		return result, fmt.Errorf("%s: %w\n%s%s", cmd, err, result.Stdout, result.Stderr)
	}
	return result, nil
}

func writeFile(t testing.TB, path, text string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
}
