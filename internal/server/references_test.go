package server_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
)

// "login.zone" forces a replacement, and "login.userName" does not.
func TestADependentGoesWithAParentThatWasNeverDiffed(t *testing.T) {
	type dependent struct {
		program string
		goes    bool
	}
	eachForBoth(t, map[string]dependent{
		"a random ID in a replacing field": {"{login: {zone: vpc-0a1b2c3d, userName: me}}", true},
		"a random ID in another":           {"{login: {zone: north, userName: vpc-0a1b2c3d}}", false},
		"an output made of the name":       {"{login: {zone: 'arn:acme:core-1', userName: me}}", true},
		"the ID of a survivor beside it":   {"{login: {zone: vpc-0a1b2c3d, userName: key-99887766}}", true},
		"only a survivor's ID replaces":    {"{login: {zone: key-99887766, userName: plain}}", false},
		"two that could be the reference":  {"{login: {zone: ami-12345678, userName: vpc-0a1b2c3d}}", false},
	}, func(t *testing.T, c *cloud, p *info.Provider, tc dependent) {
		c.assigned = "{id: key-99887766}"
		survivor := declare(t, p).Up("{}")
		c.assigned = "{id: vpc-0a1b2c3d}"
		parent := survivor.Declare(thingToken, "parent").Up("{name: core-1}")
		c.assigned = "{id: child-1}"
		child := survivor.Declare(thingToken, "child").Up(tc.program)

		parent.NewRun()
		survivor.Up("{}")
		parent.DoomUnseen("{name: core-1}")
		require.Equal(t, tc.goes, child.GoesWithParent("login"))
	})
}

func TestAnIDThatIsTheParentsNameCountsInEveryLeaf(t *testing.T) {
	eachForBoth(t, map[string]string{
		"twice":                   "{login: {zone: logs-1, userName: logs-1}}",
		"beside a computed value": "{login: {zone: logs-1, userName: 'arn:acme:1'}}",
	}, func(t *testing.T, c *cloud, p *info.Provider, program string) {
		c.assigned = "{id: logs-1, arn: 'arn:acme:1'}"
		parent := declare(t, p).Up("{name: logs-1, login: {zone: east}}")
		c.assigned = "{id: child-1}"
		child := parent.Declare(thingToken, "child").Up(program)

		parent.NewRun()
		parent.Doom("{name: logs-1, login: {zone: west}}")
		require.True(t, child.GoesWithParent("login"))
	})
}

func TestADependentThatGoesDoesNotHideTheParentsValueFromTheNext(t *testing.T) {
	type siblings struct{ first, second string }
	eachForBoth(t, map[string]siblings{
		"a computed output":    {"{name: 'arn:acme:1'}", "{login: {zone: 'arn:acme:1', userName: 'arn:acme:1'}}"},
		"the ID inside a text": {"{name: vpc-17}", "{login: {zone: in/vpc-17, userName: at/vpc-17}}"},
	}, func(t *testing.T, c *cloud, p *info.Provider, tc siblings) {
		c.assigned = "{id: vpc-17, arn: 'arn:acme:1'}"
		parent := declare(t, p).Up("{name: a}")
		c.assigned = "{id: child-1}"
		first := parent.Declare(thingToken, "first").Up(tc.first)
		c.assigned = "{id: child-2}"
		second := parent.Declare(thingToken, "second").Up(tc.second)

		parent.NewRun()
		parent.Doom("{name: b}")
		require.True(t, first.GoesWithParent("name"))
		require.True(t, second.GoesWithParent("login"))
	})
}
