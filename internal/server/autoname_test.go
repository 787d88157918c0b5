package server_test

import (
	"slices"
	"strings"
	"testing"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/pkg/tfbridge"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
)

func TestAutoNaming(t *testing.T) {
	type mode = pulumirpc.CheckRequest_AutonamingOptions
	propose := &mode{ProposedName: "dev-web", Mode: pulumirpc.CheckRequest_AutonamingOptions_PROPOSE}
	enforce := &mode{ProposedName: "dev-web", Mode: pulumirpc.CheckRequest_AutonamingOptions_ENFORCE}
	disable := &mode{Mode: pulumirpc.CheckRequest_AutonamingOptions_DISABLE}
	upper := tfbridge.AutoNameTransform("name", 20, strings.ToUpper)
	type naming struct {
		field   *info.Schema
		mode    *mode
		program string
		name    string
	}
	eachForBoth(t, map[string]naming{
		"generated":       {program: "{}", name: "^web-[0-9a-f]{7}$"},
		"given":           {program: "{name: mine}", name: "^mine$"},
		"a prefix wins":   {program: "{namePrefix: p}", name: "^(null|<absent>)$"},
		"proposed":        {mode: propose, program: "{}", name: "^dev-web$"},
		"disabled":        {mode: disable, program: "{}", name: "^(null|<absent>)$"},
		"disabled, given": {mode: disable, program: "{name: mine}", name: "^mine$"},
		"transformed":     {field: upper, program: "{}", name: "^WEB-[0-9a-f]{7}$"},
		"adapted":         {field: upper, mode: propose, program: "{}", name: "^DEV-WEB$"},
		"enforced":        {field: upper, mode: enforce, program: "{}", name: "^dev-web$"},
		"too long":        {field: tfbridge.AutoName("name", 8, "-"), program: "{}", name: "^(null|<absent>)$"},
		"every option": {program: "{}", name: "^web_xxx.fifo$", field: tfbridge.AutoNameWithCustomOptions("name", info.AutoNameOptions{
			Separator: "_", Randlen: 3, Charset: []rune("x"), PostTransform: func(_ *info.PulumiResource, name string) (string, error) { return name + ".fifo", nil },
		})},
	}, func(t *testing.T, _ *cloud, p *info.Provider, tc naming) {
		if p.SetAutonaming(63, "-"); tc.field != nil {
			p.Resources[thingName].Fields = overrides{"name": tc.field}
		}
		r := declare(t, p)
		r.Autonaming = tc.mode
		require.Regexp(t, tc.name, r.Up(tc.program).Output("name"))
		require.Empty(t, r.Diff(tc.program))
		require.Empty(t, r.Refresh())
		require.Empty(t, r.Diff(tc.program))
	})
}

func TestAGeneratedNameGivesWayToWhatItConflictsWith(t *testing.T) {
	c := newCloud(t)
	thing := c.sdkResource(fields{"name": with(text(), computed, conflictsWith("stem")), "stem": with(text(), computed, conflictsWith("name"))})
	for _, p := range []*info.Provider{c.sdkProvider(thing), overProtocol(thing)} {
		p.SetAutonaming(63, "-")
		require.Empty(t, declare(t, p).Up("{stem: p}").Diff("{stem: p}"))
		require.Equal(t, "null", c.member(c.config, "name"))
	}
}

func TestAReplacementDeletesFirstOnlyWhereNamesWouldClash(t *testing.T) {
	type order struct {
		name      string
		always    bool
		wantCalls []string
	}
	eachForBoth(t, map[string]order{
		"a generated name":    {"null", false, []string{"create", "delete"}},
		"a chosen name":       {"mine", false, []string{"delete", "create"}},
		"DeleteBeforeReplace": {"null", true, []string{"delete", "create"}},
	}, func(t *testing.T, c *cloud, p *info.Provider, tc order) {
		p.SetAutonaming(63, "-")
		p.Resources[thingName].DeleteBeforeReplace = tc.always
		r := declare(t, p).Up("{name: " + tc.name + ", login: {zone: a}}")
		before := r.Output("name")
		c.calls, c.assigned = nil, "{id: id-2}"
		r.Up("{name: " + tc.name + ", login: {zone: b}}")
		require.Equal(t, tc.wantCalls, slices.DeleteFunc(c.calls, func(call string) bool { return call == "read" }))
		require.Equal(t, tc.name == "mine", r.Output("name") == before)
	})
}
