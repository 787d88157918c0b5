//go:build live

package live

import (
	"crypto/tls"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/testing/livetest"
)

func TestLiveRandomTLSLocalAndTime(t *testing.T) {
	t.Parallel()
	p := anyProviderProject(t, nil, "random", "tls", "local", "time")
	folder := t.TempDir()
	certificateFile, keyFile := filepath.Join(folder, "certificate.pem"), filepath.Join(folder, "key.pem")
	program := func(port, length, days int, host string) string {
		return render(t, "utilities.yaml", values{"folder": folder, "port": port, "length": length, "days": days, "host": host})
	}
	requireObjects := func(port, length int, expiry, host string) values {
		t.Helper()
		outputs := p.Outputs()
		require.GreaterOrEqual(t, outputs["port"], float64(port*10))
		require.LessOrEqual(t, outputs["port"], float64(port*10+9))
		require.Len(t, outputs["password"], length)
		require.Equal(t, expiry, outputs["expiry"])
		pair, err := tls.LoadX509KeyPair(certificateFile, keyFile)
		require.NoError(t, err)
		require.Equal(t, []string{host}, pair.Leaf.DNSNames)
		require.Equal(t, "live", pair.Leaf.Subject.CommonName)
		p.RequireNotStored(outputs["password"].(string))
		p.RequireNotStored(strings.Split(string(readFile(t, keyFile)), "\n")[1])
		return outputs
	}

	deploy(t, p, program(800, 20, 7, "a.example.com"),
		creates("port", "password", "expiry", "key", "certificate", "certificateFile", "keyFile"))
	requireObjects(800, 20, "2030-01-08T00:00:00Z", "a.example.com")

	second := program(900, 24, 30, "b.example.com")
	deploy(t, p, second, changes{
		"port": "replace", "password": "replace", "expiry": "update", "certificate": "replace", "certificateFile": "replace",
	})
	outputs := requireObjects(900, 24, "2030-01-31T00:00:00Z", "b.example.com")
	p.Refresh().Require(t, nil)

	require.NoError(t, os.Remove(keyFile))
	p.Refresh().Require(t, changes{"keyFile": "delete"})
	p.Up().Require(t, creates("keyFile"))
	require.Equal(t, outputs, requireObjects(900, 24, "2030-01-31T00:00:00Z", "b.example.com"))

	// The resources of tls and local have no import.
	imported := importInto(t, p, map[string]string{
		"port":   fmt.Sprint(outputs["port"], ",9000,9009"),
		"expiry": "2030-01-01T00:00:00Z,0,0,30,0,0,0",
	})
	require.Contains(t, imported, "max: 9009")
	require.Contains(t, imported, "offsetDays: 30")

	require.Len(t, p.Destroy().Changes, 7)
	require.NoFileExists(t, certificateFile)
	require.NoFileExists(t, keyFile)
}

// The commands as the manual gives them: relative paths, and no "--" before the provider.
func TestLivePackageAddByRelativePaths(t *testing.T) {
	t.Parallel()
	p := livetest.NewProject(t)
	provider := livetest.ProviderBinary(t, "random")
	require.NoError(t, os.Symlink(filepath.Dir(livetest.Build(t, "cmd/pulumi-resource-trestle")), filepath.Join(p.Dir, "bin")))
	require.NoError(t, os.Symlink(filepath.Dir(provider), filepath.Join(p.Dir, "providers")))
	p.Run("package", "add", "./bin/pulumi-resource-trestle", "./providers/"+filepath.Base(provider))
	// Pulumi records the plugin's name and version, and not its path.
	p.Run("plugin", "install", "resource", "trestle", "0.1.0", "--file", "./bin/pulumi-resource-trestle")

	deploy(t, p, `{resources: {pet: {type: "random:Pet", properties: {length: 3}}}, outputs: {pet: "${pet.id}"}}`, creates("pet"))
	require.Regexp(t, `^[a-z]+-[a-z]+-[a-z]+$`, p.Outputs()["pet"])
	require.FileExists(t, filepath.Join(p.Dir, "sdks", "random", "random-"+providerVersion(t, "random")+".yaml"))
	p.Destroy().Require(t, changes{"pet": "delete"})
}
