//go:build live

package live

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/testing/livetest"
)

const testPlugin = "testprovider/cmd/pulumi-resource-testprovider"

var changedLine = regexp.MustCompile(`(?m)^ +[~+-] +(.*)$`)

// changedLines returns the properties that a diff marks as changed, each as it is printed, less its padding.
func changedLines(diff string) []string {
	var lines []string
	diff, _, _ = strings.Cut(diff, "Resources:")
	diff, _, _ = strings.Cut(diff, "--outputs:--") // Pulumi's own comparison of the outputs, by position.
	for _, match := range changedLine.FindAllStringSubmatch(diff, -1) {
		if !strings.HasSuffix(match[1], "(update)") {
			lines = append(lines, strings.Join(strings.Fields(match[1]), " "))
		}
	}
	return lines
}

func TestLiveDiffAndDriftNameOneRule(t *testing.T) {
	t.Parallel()
	cloud := t.TempDir()
	p := livetest.NewProject(t, "TESTPROVIDER_DIR="+cloud)
	p.Plugin("testprovider", livetest.Build(t, testPlugin))
	program := func(rules ...string) string {
		return `{resources: {site: {type: "testprovider:Distribution", properties: {cacheRules: [` + strings.Join(rules, ", ") + `]}}}}`
	}
	const api, static = `{pathPattern: /api/*, ttl: 1}`, `{pathPattern: /static/*, ttl: 2}`
	deploy(t, p, program(api, `{pathPattern: /images/*, ttl: 600}`, static), creates("site"))

	p.Program(program(static, api, `{pathPattern: /images/*, ttl: 600}`))
	p.Preview().Require(t, nil)

	p.Program(program(api, `{pathPattern: /images/*, ttl: 900}`, static))
	edit := p.Up().Require(t, changes{"site": "update"}).Stdout
	require.Equal(t, []string{"cacheRules: [", "[1]: {", "ttl: 600 => 900"}, changedLines(edit), edit)
	p.Refresh().Require(t, nil)

	path := filepath.Join(cloud, "distribution", string(p.Resources()["site"].ID)+".json")
	var object values
	require.NoError(t, json.Unmarshal(readFile(t, path), &object))
	for _, rule := range object["cache_rule"].([]any) {
		if rule := rule.(values); rule["path_pattern"] == "/static/*" {
			rule["ttl"] = 77
		}
	}
	writeJSON(t, path, object)
	drift := p.Refresh().Require(t, changes{"site": "update"}).Stdout
	require.Equal(t, []string{"cacheRules: [", "[2]: {", "ttl: 2 => 77"}, changedLines(drift), drift)

	repair := p.Up().Require(t, changes{"site": "update"}).Stdout
	require.Equal(t, []string{"cacheRules: [", "[2]: {", "ttl: 77 => 2"}, changedLines(repair), repair)
	require.NotContains(t, string(readFile(t, path)), `"ttl": 77`)
}

func TestLiveMinimalSchema(t *testing.T) {
	t.Parallel()
	overlays := func(env ...string) (found []string) {
		printed := livetest.NewProject(t, env...).Run("package", "get-schema", livetest.Build(t, testPlugin)).Stdout
		var spec schema.PackageSpec
		require.NoError(t, json.Unmarshal([]byte(printed), &spec))
		require.Contains(t, spec.Resources, "testprovider:index/distribution:Distribution")
		for token, resource := range spec.Resources {
			if resource.IsOverlay {
				found = append(found, token)
			}
		}
		for token, typ := range spec.Types {
			if typ.IsOverlay {
				found = append(found, token)
			}
		}
		return found
	}
	require.NotEmpty(t, overlays())
	require.Empty(t, overlays("PULUMI_TESTPROVIDER_MINIMAL_SCHEMA=true"))
}

func TestLiveDemo(t *testing.T) {
	t.Parallel()
	livetest.Build(t, testPlugin)
	cmd := exec.Command(filepath.Join(livetest.Root(), "examples", "demo", "run"))
	cmd.Env = livetest.Environ(t)
	printed := livetest.Run(t, cmd)
	for _, line := range []string{`ttl *: 600 => 86400`, `/images/\*\s+ttl 86400`, `holds 0 objects`} {
		require.Regexp(t, line, printed)
	}
}
