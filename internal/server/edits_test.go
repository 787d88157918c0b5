package server_test

import (
	"context"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
)

// forEveryForm is forBoth, and also runs on an SDKv2 resource behind the protocol, whose ID output is renamed.
func forEveryForm(t *testing.T, test func(*testing.T, *cloud, *info.Provider, resource.PropertyKey)) {
	forBoth(t, func(t *testing.T, c *cloud, p *info.Provider) { test(t, c, p, "id") })
	t.Run("protocol", func(t *testing.T) {
		c := newCloud(t)
		test(t, c, overProtocol(c.sdkResource(sdkThing())), "thingId")
	})
}

func TestAnEditOfThePulumiIDAloneIsRefused(t *testing.T) {
	forEveryForm(t, func(t *testing.T, c *cloud, p *info.Provider, _ resource.PropertyKey) {
		r := declare(t, p).Up("{note: a}")
		r.ID, c.calls = "restored", nil
		for _, err := range []error{r.TryUp("{note: b}"), r.Read(), r.Destroy()} {
			require.ErrorContains(t, err, `"web": its ID in the state has been changed to "restored"`)
		}
		require.Empty(t, c.calls)

		delete(r.Outputs, marshal.ExtrasKey)
		require.ErrorContains(t, r.Destroy(), `its ID is "restored", but its output`)
		require.NotContains(t, c.calls, "delete")
	})
}

func TestAnEditOfTheIDOutputIsFollowed(t *testing.T) {
	for _, pulumiID := range []string{"id-1", "restored"} {
		forEveryForm(t, func(t *testing.T, c *cloud, p *info.Provider, output resource.PropertyKey) {
			r := declare(t, p).Up("{note: a}")
			r.ID, r.Outputs[output] = pulumiID, resource.NewProperty("restored")
			require.NoError(t, r.Destroy())
			require.Equal(t, `"restored"`, c.member(c.prior, "id"))
		})
	}
}

func TestAnIDThatAnUpdateChangesIsNoEdit(t *testing.T) {
	for _, isTyped := range []bool{true, false} {
		c := newCloud(t)
		r := declare(t, c.sdk(sdkThing())).Up("{note: a}")
		c.assigned = "{id: id-2}"
		r.Up("{note: b}")
		if c.gone = !isTyped; !isTyped {
			delete(r.Outputs, marshal.ExtrasKey)
		}
		require.NoError(t, r.Destroy())
		require.Equal(t, "delete", c.calls[len(c.calls)-1])
		require.Equal(t, `"id-2"`, c.member(c.prior, "id"))
	}
}

func TestARemovedIDOutput(t *testing.T) {
	for _, isTyped := range []bool{true, false} {
		forEveryForm(t, func(t *testing.T, c *cloud, p *info.Provider, output resource.PropertyKey) {
			r := declare(t, p).Up("{note: a}")
			if delete(r.Outputs, output); !isTyped {
				delete(r.Outputs, marshal.ExtrasKey)
			}
			require.NoError(t, r.Destroy())
			require.Equal(t, []string{"create", "delete"}, c.calls)
			require.Equal(t, `"id-1"`, c.member(c.prior, "id"))
		})
	}
	forEveryForm(t, func(t *testing.T, _ *cloud, p *info.Provider, output resource.PropertyKey) {
		p.Resources[thingName].ComputeID = func(context.Context, resource.PropertyMap) (resource.ID, error) { return "mine", nil }
		r := declare(t, p).Up("{note: a}")
		delete(r.Outputs, output)
		require.ErrorContains(t, r.Destroy(), "the output "+string(output)+" has been removed from the state")
	})
}

func TestUpgradersDoNotRunAgainWhenMetaIsRemoved(t *testing.T) {
	c := newCloud(t)
	thing := c.sdkResource(fields{"note": text()})
	thing.SchemaVersion, thing.StateUpgraders = 1, []schema.StateUpgrader{{
		Type: thing.CoreConfigSchema().ImpliedType(),
		Upgrade: func(_ context.Context, state map[string]any, _ any) (map[string]any, error) {
			return map[string]any{"id": state["id"], "note": "upgraded"}, nil
		},
	}}
	r := declare(t, c.sdkProvider(thing)).Up("{note: a}")
	delete(r.Outputs, marshal.MetaKey)
	require.Empty(t, r.Diff("{note: a}"))
}

func TestAnEditOfATransformedOutputIsRefused(t *testing.T) {
	forBoth(t, func(t *testing.T, _ *cloud, p *info.Provider) {
		p.Resources[thingName].TransformOutputs = func(_ context.Context, outputs resource.PropertyMap) (resource.PropertyMap, error) {
			outputs["note"] = resource.NewProperty("shown")
			return outputs, nil
		}
		r := declare(t, p).Up("{note: a}")
		require.Empty(t, r.Diff("{note: a}"))
		r.Outputs["note"] = resource.NewProperty("edited")
		require.ErrorContains(t, r.Destroy(), "the stored outputs [note] have been edited")
	})
}
