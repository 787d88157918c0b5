//go:build sdks

package tfgen

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/testing/livetest"
	"github.com/trestle-iac/trestle/testprovider"
)

// TestSDKsCompile gives generated SDKs to each language's compiler. It downloads npm packages and Go modules.
func TestSDKsCompile(t *testing.T) {
	generators := map[string]func(t *testing.T, target string) string{
		"openstack": func(t *testing.T, target string) string {
			folder := t.TempDir()
			runIn(t, folder, livetest.Build(t, openStackGenerator), target, "--out", ".")
			return folder
		},
		"testprovider":                   func(t *testing.T, target string) string { return generated(t, testprovider.Info(), target) },
		"testprovider with awkward text": func(t *testing.T, target string) string { return generated(t, withAwkwardText(), target) },
	}
	generators["testprovider with odd keys"] = func(t *testing.T, target string) string { return generated(t, withOddKeys(), target) }
	for name, generate := range generators {
		t.Run(name+"/nodejs", func(t *testing.T) {
			folder := generate(t, "nodejs")
			runIn(t, folder, livetest.Tool(t, "npm"), "install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline")
			runIn(t, folder, "node_modules/.bin/tsc", "--noEmit")
		})
		t.Run(name+"/python", func(t *testing.T) {
			runIn(t, generate(t, "python"), livetest.Tool(t, "python3"), "-W", "error", "-m", "compileall", "-q", ".")
		})
		t.Run(name+"/go", func(t *testing.T) {
			folder := generate(t, "go")
			pkg := strings.Fields(name)[0]
			imported := regexp.MustCompile(`"(\S+)/` + pkg + `/internal"`).FindStringSubmatch(readTree(t, folder)[pkg+"/provider.go"])
			require.NotNil(t, imported)
			makeModule(t, folder, imported[1])
			// An SDK imports parts of Pulumi that Trestle does not, so their requirements have to be added.
			runIn(t, folder, "go", "build", "-mod=mod", "./...")
		})
	}
}
