package server_test

import (
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
)

// In these tests "name" and "login.zone" force a replacement, and "note" and "login.userName" do not.
func TestADependentGoesWithItsParentWhereTerraformReplacesIt(t *testing.T) {
	type dependent struct {
		program   string
		reference resource.PropertyKey
		goes      bool
	}
	eachForBoth(t, map[string]dependent{
		"the ID in a replacing field":             {"{name: vpc-17}", "name", true},
		"the ID in another":                       {"{note: vpc-17}", "note", false},
		"the ID in a replacing field of a block":  {"{login: {zone: vpc-17, userName: me}}", "login", true},
		"the ID in another field of that block":   {"{login: {zone: north, userName: vpc-17}}", "login", false},
		"the ID in both":                          {"{login: {zone: vpc-17, userName: vpc-17}}", "login", true},
		"the ID in a secret block":                {"{login: !secret {zone: vpc-17, userName: me}}", "login", true},
		"the ID inside a longer text":             {"{login: {zone: in/vpc-17/a, userName: me}}", "login", true},
		"a computed output":                       {"{login: {zone: 'arn:acme:1', userName: me}}", "login", true},
		"an input that the successor keeps":       {"{name: core}", "name", false},
		"that input in a block":                   {"{login: {zone: core, userName: me}}", "login", false},
		"that input inside a longer text":         {"{name: core-logs}", "name", false},
		"an input that changes":                   {"{login: {zone: east, userName: me}}", "login", true},
		"a literal that the parent has by chance": {"{login: {zone: east, userName: vpc-17}}", "login", false},
		"a value that cannot be traced":           {"{name: 5f0c}", "name", true},
		"the same, where any leaf replaces":       {"{login: {zone: 5f0c}}", "login", true},
		"the same, where some leaf does not":      {"{login: {zone: 5f0c, userName: me}}", "login", false},
	}, func(t *testing.T, c *cloud, p *info.Provider, tc dependent) {
		c.assigned = "{id: vpc-17, arn: 'arn:acme:1'}"
		parent := declare(t, p).Up("{name: core, login: {zone: east}}")
		c.assigned = "{id: child-1}"
		child := parent.Declare(thingToken, "child").Up(tc.program)

		parent.NewRun()
		parent.Doom("{name: core, login: {zone: west}}")
		require.Equal(t, tc.goes, child.GoesWithParent(tc.reference))
	})
}

func TestTheDependentsOfADependentGoToo(t *testing.T) {
	forBoth(t, func(t *testing.T, c *cloud, p *info.Provider) {
		c.assigned = "{id: vpc-17}"
		parent := declare(t, p).Up("{name: a}")
		c.assigned = "{id: subnet-4}"
		child := parent.Declare(thingToken, "child").Up("{name: vpc-17}")
		c.assigned = "{id: host-9}"
		grandchild := parent.Declare(thingToken, "grandchild").Up("{login: {zone: subnet-4, userName: me}}")

		parent.NewRun()
		parent.Doom("{name: b}")
		require.True(t, child.GoesWithParent("name"))
		require.True(t, grandchild.GoesWithParent("login"))
	})
}

func TestAComputedValueThatASurvivorHasProvesNoReference(t *testing.T) {
	forBoth(t, func(t *testing.T, c *cloud, p *info.Provider) {
		c.assigned = "{id: account-1}"
		survivor := declare(t, p).Up("{}")
		c.assigned = "{id: vpc-17, arn: account-1}"
		parent := survivor.Declare(thingToken, "parent").Up("{name: a}")
		c.assigned = "{id: child-1}"
		child := survivor.Declare(thingToken, "child").Up("{login: {zone: account-1, userName: vpc-17}}")

		parent.NewRun()
		survivor.Up("{}")
		parent.Doom("{name: b}")
		require.False(t, child.GoesWithParent("login"))
	})
}
