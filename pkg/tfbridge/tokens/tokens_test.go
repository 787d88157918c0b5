package tokens_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/trestle-iac/trestle/internal/testing/seeded"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfbridge/tokens"
	"github.com/trestle-iac/trestle/pkg/tfbridge/tokens/fallbackstrat"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

var standard = tokens.MakeStandard("x")

// namesOnly is a provider whose members are spelled "KIND name". Any call but Names panics.
type namesOnly struct {
	tfshim.Provider
	members []string
}

func (p namesOnly) Names(category tfshim.Category) (names []string, _ error) {
	kind := map[tfshim.Category]string{
		tfshim.Resources: "resource ", tfshim.DataSources: "data ", tfshim.EphemeralResources: "ephemeral ", tfshim.Functions: "function ",
	}[category]
	for _, member := range p.members {
		if name, found := strings.CutPrefix(member, kind); found {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names, nil
}

func newProvider(members ...string) *info.Provider {
	return &info.Provider{Name: "x", P: namesOnly{members: members}}
}

func tokensOf(p *info.Provider) map[string]string {
	all := map[string]string{}
	for name, entry := range p.Resources {
		all["resource "+name] = string(entry.Tok)
	}
	for name, entry := range p.DataSources {
		all["data "+name] = string(entry.Tok)
	}
	for name, entry := range p.EphemeralResources {
		all["ephemeral "+name] = string(entry.Tok)
	}
	for name, entry := range p.Functions {
		all["function "+name] = string(entry.Tok)
	}
	return all
}

func TestStrategies(t *testing.T) {
	single := tokens.SingleModule("x_", "index", standard)
	for name, c := range map[string]struct {
		strategy tokens.Strategy
		want     map[string]string
	}{
		"every kind of member": {single, map[string]string{
			"resource x_big_thing":  "x:index/bigThing:BigThing",
			"data x_big_thing":      "x:index/getBigThing:getBigThing",
			"ephemeral x_big_thing": "x:index/openBigThing:openBigThing",
			"ephemeral x_get_away":  "x:index/openGetAway:openGetAway",
			"function parse_arn":    "x:index/parseArn:parseArn",
		}},
		"odd names": {single, map[string]string{
			"resource x_2fa":        "x:index/twoFa:TwoFa",
			"resource x__a-b__c_":   "x:index/aBC:ABC",
			"resource x_index_rule": "x:index/rule:Rule",
		}},
		"a prefix without its underscore": {tokens.SingleModule("x", "index", standard), map[string]string{
			"resource x_index_rule": "x:index/indexRule:IndexRule",
			"data x":                "x:index/getX:getX",
		}},
		"the longest known module": {tokens.KnownModules("x_", "main_part", []string{"net_", "net_edge_"}, standard), map[string]string{
			"resource x_net_port":      "x:net/port:Port",
			"resource x_net_edge_port": "x:netEdge/port:Port",
			"data x_disk":              "x:mainPart/getDisk:getDisk",
		}},
		"mapped modules are verbatim": {tokens.MappedModules("x_", "index", map[string]string{"lb_": "Load_Balancer"}, standard), map[string]string{
			"resource x_lb_pool": "x:Load_Balancer/pool:Pool",
			"resource x_disk":    "x:index/disk:Disk",
		}},
		"a suffix displaces nobody": {single, map[string]string{
			"resource x_security_policy":    "x:index/securityPolicy:SecurityPolicy",
			"resource x_securitypolicy":     "x:index/securitypolicyV3:SecuritypolicyV3",
			"resource x_security_policy_v2": "x:index/securityPolicyV2:SecurityPolicyV2",
			"data x_a_b":                    "x:index/getAB:getAB",
			"data x_ab":                     "x:index/getAbV2:getAbV2",
		}},
		"the provider's token is reserved": {single, map[string]string{
			"resource x_provider": "x:index/xProvider:XProvider",
			"data x_provider":     "x:index/getProvider:getProvider",
		}},
		"its first substitute is taken": {single, map[string]string{
			"resource x_provider":   "x:index/providerResource:ProviderResource",
			"resource x_x_provider": "x:index/xProvider:XProvider",
		}},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProvider(slices.Collect(maps.Keys(c.want))...)
			for range 2 {
				require.NoError(t, p.ComputeTokens(c.strategy))
				require.Equal(t, c.want, tokensOf(p))
			}
		})
	}
}

func TestAuthorsChoicesStand(t *testing.T) {
	p := newProvider("resource x_a", "resource x_b", "resource x_c", "resource other", "resource skipped")
	p.IgnoreMappings = []string{"skipped"}
	p.Resources = map[string]*info.Resource{
		"other": {Tok: "x:index/a:A"},
		"x_b":   {DeleteBeforeReplace: true},
		"x_c":   nil,
	}
	p.MustComputeTokens(tokens.SingleModule("x_", "index", standard))
	require.Equal(t, map[string]*info.Resource{
		"other": {Tok: "x:index/a:A"},
		"x_a":   {Tok: "x:index/aV2:AV2"},
		"x_b":   {Tok: "x:index/b:B", DeleteBeforeReplace: true},
		"x_c":   {Tok: "x:index/c:C"},
	}, p.Resources)
}

func TestErrorsNameTheMember(t *testing.T) {
	for want, members := range map[string][]string{
		`resource "y_a": its name does not start with "x_"`:  {"resource y_a"},
		`data source "x_disk": it is in none of the modules`: {"data x_disk"},
		`resource "x_net": nothing is left for a name`:       {"resource x_net"},
	} {
		err := newProvider(members...).ComputeTokens(tokens.KnownModules("x_", "", []string{"net", "index"}, standard))
		require.ErrorContains(t, err, want)
	}
}

func TestAFunctionGivesWayToADataSource(t *testing.T) {
	p := newProvider("data x_a", "function get_a")
	p.MustComputeTokens(tokens.SingleModule("x_", "index", standard))
	require.Equal(t, map[string]string{"data x_a": "x:index/getA:getA", "function get_a": "x:index/getAV2:getAV2"}, tokensOf(p))
}

func TestAnEphemeralResourceLosesTheVerbOfADataSource(t *testing.T) {
	prefixed := func(module, name string) (string, error) { return standard(module, "Random"+name) }
	p := newProvider("ephemeral x_bytes", "ephemeral x_widget_key")
	p.MustComputeTokens(tokens.SingleModule("x_", "index", prefixed))
	require.Equal(t, map[string]string{
		"ephemeral x_bytes":      "x:index/openRandomBytes:openRandomBytes",
		"ephemeral x_widget_key": "x:index/openRandomWidgetKey:openRandomWidgetKey",
	}, tokensOf(p))
}

func TestInferredModules(t *testing.T) {
	want := map[string]string{
		"resource x_disk":          "x:mainPart/disk:Disk",
		"resource x_net":           "x:net/net:Net",
		"resource x_net_port":      "x:net/port:Port",
		"resource x_net_port_rule": "x:net/portRule:PortRule",
		"resource x_net_edge_a":    "x:netEdge/a:A",
		"resource x_net_edge_b":    "x:netEdge/b:B",
		"data x_net_edge_c":        "x:netEdge/c:C",
		"data x_net_port":          "x:net/getPort:getPort",
		"ephemeral x_net_key":      "x:net/openKey:openKey",
	}
	p := newProvider(slices.Collect(maps.Keys(want))...)
	strategy, err := tokens.InferredModules(p, standard,
		&tokens.InferredModulesOpts{MainModule: "main_part", MinimumModuleSize: 2, MimimumSubmoduleSize: 3})
	require.NoError(t, err)
	require.NoError(t, p.ComputeTokens(strategy))
	require.Equal(t, want, tokensOf(p))
}

func TestNamesThatFitNoModule(t *testing.T) {
	p := newProvider("resource x_a", "resource x_a_p", "resource x_a_q", "resource x_a_b_p", "resource x_a_b_q")
	strategy, err := tokens.InferredModules(p, standard,
		&tokens.InferredModulesOpts{TfPkgPrefix: "x_", MinimumModuleSize: 3, MimimumSubmoduleSize: 2})
	require.NoError(t, err)
	p.MustComputeTokens(strategy)
	require.Subset(t, tokensOf(p), map[string]string{"resource x_a_p": "x:a/p:P", "resource x_a_b_p": "x:index/aBP:ABP"})

	p = newProvider("resource x_net")
	strategy, err = fallbackstrat.KnownModulesWithInferredFallback(p, "x_", "main", []string{"net"}, standard)
	require.NoError(t, err)
	p.MustComputeTokens(strategy)
	require.Equal(t, map[string]string{"resource x_net": "x:index/net:Net"}, tokensOf(p))
}

// The file holds what Pulumi's bridge v3.133.0 computed for the OpenStack provider v3.4.0.
func TestOpenStackGetsTheTokensOfPulumisBridge(t *testing.T) {
	var recorded struct{ Modules, Tokens map[string]string }
	data, err := os.ReadFile("testdata/openstack.json")
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &recorded))
	require.Len(t, recorded.Tokens, 169)

	p := newProvider(slices.Collect(maps.Keys(recorded.Tokens))...)
	strategy, err := fallbackstrat.MappedModulesWithInferredFallback(p, "openstack_", "", recorded.Modules, standard)
	require.NoError(t, err)
	require.NoError(t, p.ComputeTokens(strategy))
	require.Equal(t, recorded.Tokens, tokensOf(p))
}

func TestEveryMemberGetsADistinctToken(t *testing.T) {
	member := rapid.StringMatching(`(resource x|data x|ephemeral x|function get)(_(a|b|ab|v2|get|open|provider)){1,3}`)
	seeded.Check(t, func(t *rapid.T) {
		members := rapid.SliceOfNDistinct(member, 1, 40, rapid.ID).Draw(t, "members")
		p := newProvider(members...)
		strategy, err := fallbackstrat.KnownModulesWithInferredFallback(p, "x_", rapid.SampledFrom([]string{"", "index"}).Draw(t, "default"), []string{"a_"}, standard)
		require.NoError(t, err)
		require.NoError(t, p.ComputeTokens(strategy))
		seen := map[string]bool{"x:index/provider:provider": true}
		for _, token := range tokensOf(p) {
			seen[strings.ToLower(token)] = true
		}
		require.Len(t, seen, len(members)+1)
	})
}

func BenchmarkComputeTokens(b *testing.B) {
	var members, modules []string
	for i := range 2500 {
		members = append(members, fmt.Sprintf("resource x_service%d_some_thing%d", i%250, i))
		modules = append(modules, fmt.Sprintf("service%d_", i%250))
	}
	for b.Loop() {
		p := newProvider(members...)
		strategy, err := fallbackstrat.KnownModulesWithInferredFallback(p, "x_", "", modules, standard)
		require.NoError(b, err)
		p.MustComputeTokens(strategy)
	}
}
