package server_test

import (
	"context"
	"encoding/json"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/shape/legacy"
	"github.com/trestle-iac/trestle/internal/testing/enginetest"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim/framework"
	"github.com/trestle-iac/trestle/pkg/tfshim/protocol"
	"github.com/trestle-iac/trestle/pkg/tfshim/sdkv2"
)

const advancedToken = "acme:index/advanced:Advanced"

// advanced is a type whose tier takes the place of a thing's size.
type advanced struct {
	thing
	// asked is the last request for a move. A nil one refuses every move.
	asked *resource.MoveStateRequest
}

func (advanced) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = "acme_advanced"
}

func (a advanced) MoveState(context.Context) []resource.StateMover {
	return []resource.StateMover{{StateMover: func(ctx context.Context, req resource.MoveStateRequest, resp *resource.MoveStateResponse) {
		if a.asked == nil {
			return
		}
		*a.asked = req
		var source struct{ ID, Size string }
		require.NoError(a.t, json.Unmarshal(req.SourceRawState.JSON, &source))
		resp.Diagnostics.Append(resp.TargetState.SetAttribute(ctx, path.Root("id"), source.ID)...)
		resp.Diagnostics.Append(resp.TargetState.SetAttribute(ctx, path.Root("tier"), source.Size)...)
	}}}
}

// aliased deploys an SDKv2 thing, and returns it under an alias to the advanced type.
func aliased(t *testing.T, c *cloud, asked *resource.MoveStateRequest) *enginetest.Resource {
	basic := c.sdkResource(fields{"size": with(text(), forceNew)})
	basic.SchemaVersion = 3
	sdk := sdkv2.NewProvider(&schema.Provider{ResourcesMap: map[string]*schema.Resource{thingName: basic}})
	target := advanced{c.frameworkResource(withID(attributes{"tier": replacingString})), asked}
	// The move has to pass through each wrapper that a ported package puts around its Framework half.
	p := bridged(protocol.Mux(sdk, legacy.Yielding(framework.NewProvider(acme{c, target}), sdk)))
	p.Resources["acme_advanced"] = &info.Resource{Tok: advancedToken}
	r := declare(t, p).Up("{size: m10}")
	r.URN, c.calls = enginetest.URN(advancedToken, "web"), nil
	return r
}

func TestAnAliasToAnotherTypeMovesTheState(t *testing.T) {
	each(t, map[string]bool{"state that records its type": true, "state that does not": false}, func(t *testing.T, isTyped bool) {
		c, asked := newCloud(t), &resource.MoveStateRequest{}
		r := aliased(t, c, asked)
		if !isTyped {
			delete(r.Outputs, marshal.ExtrasKey)
		}
		_, response, err := r.Plan("{tier: m10}")
		require.NoError(t, err)
		require.Equal(t, pulumirpc.DiffResponse_DIFF_SOME, response.GetChanges())
		require.Empty(t, response.GetReplaces())
		require.Equal(t, "registry.terraform.io/hashicorp/acme", asked.SourceProviderAddress)
		require.Equal(t, thingName, asked.SourceTypeName)
		require.EqualValues(t, 3, asked.SourceSchemaVersion)
		require.JSONEq(t, `{"id":"id-1","size":"m10"}`, string(asked.SourceRawState.JSON))

		r.Up("{tier: m10}")
		enginetest.RequireProperties(t, "{id: id-1, tier: m10}", r.Outputs)
		require.Subset(t, []string{"read"}, c.calls)
		*asked = resource.MoveStateRequest{}
		require.Empty(t, r.Diff("{tier: m10}"))
		require.Empty(t, asked.SourceTypeName, "moved a second time")
	})
}

func TestATypeThatCannotTakeTheStateChangesNothing(t *testing.T) {
	c := newCloud(t)
	r := aliased(t, c, nil)
	require.ErrorContains(t, r.TryUp("{tier: m10}"), "state of the type acme_thing, which acme_advanced cannot take over; nothing was changed")
	require.Empty(t, c.calls)
}

func TestAnAuthorsAliasNeedsNoMove(t *testing.T) {
	c := newCloud(t)
	old := declare(t, c.sdk(fields{"size": text()})).Up("{size: m10}")

	renamed := advanced{thing: c.frameworkResource(withID(attributes{"size": optionalString}))}
	p := c.frameworkProvider(renamed)
	p.Resources = map[string]*info.Resource{"acme_advanced": {Tok: advancedToken, Aliases: []info.Alias{{Type: new(thingToken)}}}}
	require.Empty(t, under(t, old, p).Diff("{size: m10}"))
}
