package testprovider_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/testing/enginetest"
)

const (
	distribution    = "testprovider:index/distribution:Distribution"
	getDistribution = "testprovider:index/getDistribution:getDistribution"
)

// cacheRules returns the members of each rule.
func cacheRules() []string {
	return []string{
		"pathPattern: /static/*, ttl: 86400, compress: true",
		"pathPattern: /api/*, ttl: 0, allowedMethods: [POST, GET], forwardedValues: {queryString: true, headers: [Host, Accept]}",
		"pathPattern: /img/*",
		"pathPattern: /docs/*, forwardedValues: {}",
	}
}

// site returns a program. A property that is added at its end replaces the one of that name.
func site(rules []string) string {
	var objects []string
	for _, rule := range rules {
		objects = append(objects, "{"+rule+"}")
	}
	return `
aliases: [www.test, a.test]
tags: {cost_center: web, a.b/c: d}
signingKey: hunter2
origin: {host: origin.test, customHeaders: [{name: X-Site, value: "1"}]}
errorResponses: [{status: 404, page: /404.html}]
cacheRules: [` + strings.Join(objects, ", ") + "]\n"
}

// storedRules returns the stored distribution's rules by path.
func (c cloud) storedRules() map[string]object {
	rules, stored := map[string]object{}, c.stored("distribution")["cache_rule"].(list)
	for _, rule := range stored {
		rules[rule.(object)["path_pattern"].(string)] = rule.(object)
	}
	require.Len(c.T, rules, len(stored))
	return rules
}

func TestUpdatingOneCacheRule(t *testing.T) {
	// The diff is against the old inputs, which lack a ttl that was left to its default.
	for edited, test := range []struct{ pattern, want string }{
		{"/static/*", "~ cacheRules[0].ttl: 86400 => 5"},
		{"/api/*", "~ cacheRules[1].ttl: 0 => 5"},
		{"/img/*", "+ cacheRules[2].ttl: 5"},
		{"/docs/*", "+ cacheRules[3].ttl: 5"},
	} {
		t.Run(strings.Trim(test.pattern, "/*"), func(t *testing.T) {
			c, rules := start(t), cacheRules()
			cdn := c.Declare(distribution, "site").Up(site(rules))
			want := c.storedRules()
			want[test.pattern]["ttl"] = 5.0

			rules[edited] += ", ttl: 5"
			require.Equal(t, changes{test.want}, cdn.Diff(site(rules)))
			_, diff, err := cdn.Plan(site(rules))
			require.NoError(t, err)
			path, old := fmt.Sprintf("cacheRules[%d]", edited), cdn.Output
			if diff.GetDetailedDiff()[path+".ttl"].GetInputDiff() {
				old = cdn.Input
			}
			require.Equal(t, `"`+test.pattern+`"`, old(path+".pathPattern"), "the index names the same rule on the old side")

			cdn.Up(site(rules))
			require.Equal(t, want, c.storedRules())
			require.Empty(t, cdn.Diff(site(rules)))
			requireCleanRefresh(cdn)
		})
	}
}

func TestRemovingOneCacheRule(t *testing.T) {
	c := start(t)
	cdn := c.Declare(distribution, "site").Up(site(cacheRules()))
	for removed, name := range []string{"static", "api", "img", "docs"} {
		shown := cdn.Diff(site(slices.Delete(cacheRules(), removed, removed+1)))
		require.Len(t, shown, 1)
		require.Regexp(t, `^- cacheRules\[\d\]: \{.*pathPattern: "/`+name+`/\*".*\}$`, shown[0])
	}

	cdn.Up(site(nil))
	require.Empty(t, c.storedRules())
}

func TestDistributionDiffs(t *testing.T) {
	program, reversed := site(cacheRules()), cacheRules()
	slices.Reverse(reversed)
	cdn := start(t).Declare(distribution, "site").Up(program)
	for name, test := range map[string]struct {
		program string
		want    changes
	}{
		"reordered rules":    {site(reversed), nil},
		"a repeated rule":    {site(append(cacheRules(), cacheRules()[0])), nil},
		"a default, spelled": {program + "enabled: true", nil},
		"an added rule":      {site(append(cacheRules(), "pathPattern: /x")), changes{`+ cacheRules[4]: {pathPattern: "/x"}`}},
		"unknown rules":      {program + "cacheRules: UNKNOWN", changes{"~ cacheRules: " + cdn.Output("cacheRules") + " => UNKNOWN"}},
		"an odd map key":     {program + "tags: {cost_center: web, a.b/c: e}", changes{`~ tags["a.b/c"]: d => e`}},
		"a new name":         {program + "name: other", changes{"~ name: " + cdn.Output("name") + " => other (replace)"}},
		"no attribute block": {program + "errorResponses: null", changes{`- errorResponses: [{page: "/404.html", status: 404}]`}},
	} {
		require.Equal(t, test.want, cdn.Diff(test.program), name)
	}
}

func TestDistributionLifecycle(t *testing.T) {
	c, program := start(t), site(cacheRules())
	cdn := c.Declare(distribution, "site")
	require.True(t, cdn.Preview(program)["domainName"].IsComputed())
	require.Empty(t, c.files("distribution"))

	cdn.Up(program)
	stored := c.stored("distribution")
	require.Regexp(t, "^site-[0-9a-f]{7}$", stored["name"])
	require.Equal(t, object{"cost_center": "web", "a.b/c": "d"}, stored["tags"])
	require.Equal(t, "hunter2", stored["signing_key"])
	require.Equal(t, "!secret hunter2", cdn.Output("signingKey"))
	require.Equal(t, "443", cdn.Output("origin.port"))
	requireCleanRefresh(cdn)
	require.Equal(t, "!secret hunter2", imported(cdn).Input("signingKey"))

	found, err := c.Invoke(getDistribution, "name: "+cdn.Output("name"))
	require.NoError(t, err)
	require.Equal(t, cdn.ID+".cdn.test", enginetest.Text(found["domainName"]))
	require.Len(t, found["cacheRules"].ArrayValue(), len(cacheRules()))

	c.drift("distribution", "enabled", false)
	require.NoError(t, cdn.Read())
	require.Equal(t, changes{enginetest.NothingDrawn}, cdn.Diff(program))
	require.Contains(t, strings.Join(cdn.Take(diag.Info), "\n"), "~ enabled: false => true (chosen by the provider)")
	cdn.Up(program)
	require.Equal(t, stored, c.stored("distribution"))

	require.NoError(t, cdn.Destroy())
	require.Empty(t, c.files("distribution"))
}

func TestAVanishedDistributionLeavesTheStack(t *testing.T) {
	c := start(t)
	cdn := c.Declare(distribution, "site").Up("{}")
	require.NoError(t, os.Remove(c.files("distribution")[0]))
	require.ErrorContains(t, cdn.TryUp("{comment: x}"), "no longer exists")
	require.NoError(t, cdn.Read())
	require.Empty(t, cdn.ID)
}

func TestResourcesInParallel(t *testing.T) {
	c := start(t)
	t.Cleanup(func() { require.Len(t, c.files("distribution"), 16) })
	for i := range 16 {
		name := fmt.Sprint("site-", i)
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cdn := c.In(t).Declare(distribution, "site").Up("name: " + name).Up(fmt.Sprintf("{name: %s, tags: {by: %[1]s}}", name))
			found, err := cdn.Invoke(getDistribution, "name: "+name)
			require.NoError(t, err)
			require.Equal(t, object{"by": name}, found["tags"].Mappable())
		})
	}
}
