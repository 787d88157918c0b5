package server_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/validation"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/testing/enginetest"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
)

const generatedHint = `was generated, because the program sets none; set the property "name" to choose it`

// queue has a name that must end in ".fifo" if it is ordered, which the provider checks only when it plans.
func (c *cloud) queue(name *schema.Schema) *schema.Resource {
	queue := c.sdkResource(fields{"name": with(name, forceNew), "ordered": with(optional(schema.TypeBool), forceNew), "note": text()})
	queue.CustomizeDiff = func(_ context.Context, d *schema.ResourceDiff, _ any) error {
		if name := d.GetRawConfig().GetAttr("name"); d.Get("ordered").(bool) && !name.IsNull() && !strings.HasSuffix(name.AsString(), ".fifo") {
			return errors.New("ungültiger Name: " + name.AsString())
		}
		return nil
	}
	return queue
}

func uuid(s *schema.Schema) { s.ValidateFunc = validation.IsUUID }

// linkedAndNot runs a test on an auto-named resource, linked and with only what the protocol tells of it.
func linkedAndNot(t *testing.T, build func(*cloud) *schema.Resource, test func(*testing.T, *cloud, *info.Provider)) {
	each(t, map[string]bool{"linked": true, "over the protocol": false}, func(t *testing.T, linked bool) {
		c := newCloud(t)
		p := overProtocol(build(c))
		if linked {
			p = c.sdkProvider(build(c))
		}
		p.SetAutonaming(63, "-")
		test(t, c, p)
	})
}

func TestAGeneratedNameGivesWayWhereNoNameIsAccepted(t *testing.T) {
	type refusal struct {
		name    func() *schema.Schema
		program string
	}
	each(t, map[string]refusal{
		"by validation":     {func() *schema.Schema { return with(text(), computed, uuid) }, "{}"},
		"by the plan":       {func() *schema.Schema { return with(text(), computed) }, "{ordered: true}"},
		"and none computed": {func() *schema.Schema { return with(text(), uuid) }, "{}"},
	}, func(t *testing.T, tc refusal) {
		linkedAndNot(t, func(c *cloud) *schema.Resource { return c.queue(tc.name()) }, func(t *testing.T, c *cloud, p *info.Provider) {
			r := declare(t, p).Up(tc.program)
			require.Equal(t, "null", c.member(c.config, "name"))
			require.Empty(t, r.Diff(tc.program))
		})
	})
}

func TestAKeptNameGivesWayToALaterInput(t *testing.T) {
	linkedAndNot(t, func(c *cloud) *schema.Resource { return c.queue(with(text(), computed)) }, func(t *testing.T, _ *cloud, p *info.Provider) {
		r := declare(t, p).Up("{}")
		name := r.Input("name")
		require.Equal(t, name, r.Up("{note: a}").Input("name"))
		require.Equal(t, "<absent>", r.Up("{ordered: true}").Input("name"))
	})
}

func TestOtherFaultsAreNotBlamedOnAGeneratedName(t *testing.T) {
	linkedAndNot(t, func(c *cloud) *schema.Resource {
		return c.sdkResource(fields{"name": with(text(), uuid), "note": with(text(), uuid)})
	}, func(t *testing.T, _ *cloud, p *info.Provider) {
		err := declare(t, p).TryUp("{note: a}")
		require.ErrorContains(t, err, "[note]")
		require.NotContains(t, err.Error(), "name")
	})
}

func TestAnErrorSaysThatTheNameWasGenerated(t *testing.T) {
	type failure struct {
		name    func() *schema.Schema
		program string
	}
	each(t, map[string]failure{
		"in Check":     {name: func() *schema.Schema { return with(requiredText(), uuid) }, program: "{}"},
		"in the plan":  {name: requiredText, program: "{ordered: true}"},
		"in the cloud": {name: requiredText, program: "{}"},
	}, func(t *testing.T, tc failure) {
		linkedAndNot(t, func(c *cloud) *schema.Resource {
			queue := c.queue(tc.name())
			queue.CreateContext = func(context.Context, *schema.ResourceData, any) diag.Diagnostics {
				return diag.Errorf("InvalidDomainName")
			}
			return queue
		}, func(t *testing.T, _ *cloud, p *info.Provider) {
			require.ErrorContains(t, declare(t, p).TryUp(tc.program), generatedHint)
			err := declare(t, p).TryUp("{name: mine, ordered: true}")
			require.Error(t, err)
			require.NotContains(t, err.Error(), "generated")
		})
	})
}

func TestTurningAutoNamingOffOrOnKeepsExistingNames(t *testing.T) {
	each(t, map[string]func() *schema.Schema{"optional": text, "required": requiredText}, func(t *testing.T, name func() *schema.Schema) {
		linkedAndNot(t, func(c *cloud) *schema.Resource { return c.queue(name()) }, func(t *testing.T, _ *cloud, p *info.Provider) {
			old := declare(t, p).Up("{}")
			p.DisableAutonaming = true
			require.Empty(t, old.Diff("{}"))

			fresh := declare(t, p)
			if name().Required {
				require.EqualError(t, fresh.TryUp("{}"), "[name] no name could be generated: automatic naming is turned off; set this property")
				return
			}
			require.Equal(t, "<absent>", fresh.Up("{}").Input("name"))
			p.DisableAutonaming = false
			require.Empty(t, fresh.Diff("{}"))
		})
	})
}

func TestAFailureOfCheckLeavesTheEngineNoValueToPrint(t *testing.T) {
	r := declare(t, newCloud(t).sdk(sdkThing()))
	response, err := r.Server.Check(t.Context(), &pulumirpc.CheckRequest{
		Urn: string(r.URN), News: enginetest.Wire(t, enginetest.Properties(t, "{rules: {name: a}}")),
	})
	require.NoError(t, err)
	require.Len(t, response.Failures, 1)
	require.Empty(t, response.Failures[0].Property)
	require.Equal(t, "property rules: expected an array, got an object; write it as [{name: <string>, port: <number>}]", response.Failures[0].Reason)
}
