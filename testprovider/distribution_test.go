package testprovider_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"
)

const distribution = "testprovider:index/distribution:Distribution"

func cacheRules() list {
	return list{
		object{"pathPattern": "/static/*", "ttl": 86400, "compress": true},
		object{
			"pathPattern": "/api/*", "ttl": 0, "allowedMethods": list{"POST", "GET"},
			"forwardedValues": object{"queryString": true, "headers": list{"Host", "Accept"}},
		},
		object{"pathPattern": "/img/*"},
		object{"pathPattern": "/docs/*", "forwardedValues": object{}},
	}
}

func site(rules list) object {
	return object{
		"aliases": list{"www.test", "a.test"}, "tags": object{"cost_center": "web", "a.b/c": "d"}, "signingKey": "hunter2",
		"origin":         object{"host": "origin.test", "customHeaders": list{object{"name": "X-Site", "value": "1"}}},
		"errorResponses": list{object{"status": 404, "page": "/404.html"}},
		"cacheRules":     rules,
	}
}

// storedRules returns the stored distribution's rules by path.
func (e engine) storedRules() map[string]object {
	rules, stored := map[string]object{}, e.stored("distribution")["cache_rule"].(list)
	for _, rule := range stored {
		rules[rule.(object)["path_pattern"].(string)] = rule.(object)
	}
	require.Len(e, rules, len(stored))
	return rules
}

func TestUpdatingOneCacheRule(t *testing.T) {
	for edited := range cacheRules() {
		rules := cacheRules()
		pattern := rules[edited].(object)["pathPattern"].(string)
		t.Run(strings.Trim(pattern, "/*"), func(t *testing.T) {
			e := start(t)
			cdn := e.declare(distribution, "site").create(site(rules))
			want := e.storedRules()
			want[pattern]["ttl"] = 5.0

			// The diff is against the old inputs, which lack a ttl that was left to its default.
			kind := "UPDATE"
			if rules[edited].(object)["ttl"] == nil {
				kind = "ADD"
			}
			rules[edited].(object)["ttl"] = 5
			require.Equal(t, changes{fmt.Sprintf("cacheRules[%d].ttl", edited): kind}, cdn.diff(site(rules)))
			_, olds := cdn.oldSide(site(rules))
			require.Equal(t, resource.NewProperty(pattern), e.at(olds, fmt.Sprintf("cacheRules[%d].pathPattern", edited)))

			require.NoError(t, cdn.update(site(rules)))
			require.Equal(t, want, e.storedRules())
			require.Nil(t, cdn.diff(site(rules)))
			cdn.requireCleanRefresh()
		})
	}
}

func TestRemovingOneCacheRule(t *testing.T) {
	e := start(t)
	cdn := e.declare(distribution, "site").create(site(cacheRules()))
	for removed, rule := range cacheRules() {
		inputs := site(slices.Delete(cacheRules(), removed, removed+1))
		path, olds := cdn.oldSide(inputs)
		require.Equal(t, changes{path: "DELETE"}, cdn.diff(inputs))
		require.Equal(t, rule.(object)["pathPattern"], e.at(olds, path+".pathPattern").V)
	}

	require.NoError(t, cdn.update(site(nil)))
	require.Empty(t, e.storedRules())
}

func TestDistributionDiffs(t *testing.T) {
	cdn := start(t).declare(distribution, "site").create(site(cacheRules()))
	reversed := cacheRules()
	slices.Reverse(reversed)
	for name, c := range map[string]struct {
		property string
		value    any
		want     changes
	}{
		"reordered rules":    {"cacheRules", reversed, nil},
		"a repeated rule":    {"cacheRules", append(cacheRules(), cacheRules()[0]), nil},
		"a default, spelled": {"enabled", true, nil},
		"an added rule":      {"cacheRules", append(cacheRules(), object{"pathPattern": "/x"}), changes{"cacheRules[4]": "ADD"}},
		"unknown rules":      {"cacheRules", unknown, changes{"cacheRules": "UPDATE"}},
		"an odd map key":     {"tags", object{"cost_center": "web", "a.b/c": "e"}, changes{`tags["a.b/c"]`: "UPDATE"}},
		"a new name":         {"name", "other", changes{"name": "UPDATE_REPLACE"}},
		"no attribute block": {"errorResponses", nil, changes{"errorResponses": "DELETE"}},
	} {
		inputs := site(cacheRules())
		inputs[c.property] = c.value
		require.Equal(t, c.want, cdn.diff(inputs), name)
	}
}

func TestDistributionLifecycle(t *testing.T) {
	e, inputs := start(t), site(cacheRules())
	cdn := e.declare(distribution, "site")
	preview, err := e.rpc.Create(t.Context(), &pulumirpc.CreateRequest{Urn: cdn.urn, Properties: cdn.check(inputs), Preview: true})
	require.NoError(t, err)
	require.True(t, e.at(preview.Properties, "domainName").IsComputed())
	require.Empty(t, e.files("distribution"))

	cdn.create(inputs)
	stored := e.stored("distribution")
	require.Regexp(t, "^site-[0-9a-f]{7}$", stored["name"])
	require.Equal(t, inputs["tags"], stored["tags"])
	require.Equal(t, "hunter2", stored["signing_key"])
	require.Equal(t, secret("hunter2"), e.at(cdn.outputs, "signingKey"))
	require.Equal(t, resource.NewProperty(443.0), e.at(cdn.outputs, "origin.port"))
	cdn.requireCleanRefresh()
	require.Equal(t, secret("hunter2"), e.at(cdn.imported().inputs, "signingKey"))

	found := e.invoke("testprovider:index/getDistribution:getDistribution", object{"name": stored["name"]})
	require.Equal(t, resource.NewProperty(cdn.id+".cdn.test"), found["domainName"])
	require.Len(t, found["cacheRules"].ArrayValue(), len(cacheRules()))

	e.drift("distribution", func(stored object) { stored["enabled"] = false })
	cdn.read()
	require.Equal(t, changes{"enabled": "UPDATE"}, cdn.diff(inputs))
	require.NoError(t, cdn.update(inputs))
	require.Equal(t, stored, e.stored("distribution"))

	cdn.delete()
	require.Empty(t, e.files("distribution"))
}

func TestAVanishedDistributionLeavesTheStack(t *testing.T) {
	e := start(t)
	cdn := e.declare(distribution, "site").create(object{})
	require.NoError(t, os.Remove(e.files("distribution")[0]))
	require.ErrorContains(t, cdn.update(object{"comment": "x"}), "no longer exists")
	cdn.read()
	require.Empty(t, cdn.id)
}

func TestResourcesInParallel(t *testing.T) {
	shared := start(t)
	t.Cleanup(func() { require.Len(t, shared.files("distribution"), 16) })
	for i := range 16 {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			t.Parallel()
			e := engine{T: t, rpc: shared.rpc, folder: shared.folder}
			cdn := e.declare(distribution, "site").create(object{"name": t.Name()})
			require.NoError(t, cdn.update(object{"name": t.Name(), "tags": object{"by": t.Name()}}))
			found := e.invoke("testprovider:index/getDistribution:getDistribution", object{"name": t.Name()})
			require.Equal(t, object{"by": t.Name()}, found["tags"].Mappable())
		})
	}
}
