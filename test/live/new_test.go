//go:build live

package live

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/trestle-iac/trestle/internal/testing/livetest"
)

// The checkout stands in for an upstream module, since it holds the two halves of the test provider.
func TestLiveANewPackageWorks(t *testing.T) {
	t.Parallel()
	folder := filepath.Join(t.TempDir(), "package")
	t.Log(livetest.Run(t, exec.Command(livetest.Build(t, "cmd/trestle"),
		"new", "testprovider", "--upstream", livetest.Root(), "--trestle", livetest.Root(), "--out", folder)))
	livetest.Run(t, exec.Command("make", "-C", folder, "provider", "test"))

	p := livetest.NewProject(t, "TESTPROVIDER_DIR="+t.TempDir())
	p.Plugin("testprovider", filepath.Join(folder, "bin", "pulumi-resource-testprovider"))
	p.Program(`resources: {site: {type: "testprovider:Distribution"}, edge: {type: "testprovider:Worker", properties: {script: s}}}`)
	p.Up().Require(t, livetest.Changes{"site": "create", "edge": "create"})
}
