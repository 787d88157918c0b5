package server_test

import (
	"context"
	"errors"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/msgpack"

	"github.com/trestle-iac/trestle/internal/testing/enginetest"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

func TestARefreshNeedsNoPlan(t *testing.T) {
	c, plans := newCloud(t), 0
	thing := c.sdkResource(fields{"size": optional(schema.TypeInt)})
	thing.CustomizeDiff = func(_ context.Context, d *schema.ResourceDiff, _ any) error {
		plans++
		if before, after := d.GetChange("size"); after.(int) < before.(int) {
			return errors.New("it cannot shrink")
		}
		return nil
	}
	r := declare(t, c.sdkProvider(thing)).Up("{size: 10}")
	plans = 0
	require.Empty(t, r.Refresh())
	require.Zero(t, plans)

	c.remote = "{size: 20}"
	oldInputs := r.Inputs
	require.NoError(t, r.Read())
	require.Equal(t, "20", r.Output("size"))
	response, err := r.Server.Diff(t.Context(), &pulumirpc.DiffRequest{
		Urn: string(r.URN), Id: r.ID, Olds: enginetest.Wire(t, r.Outputs), OldInputs: enginetest.Wire(t, r.Inputs), News: enginetest.Wire(t, oldInputs),
	})
	require.NoError(t, err)
	require.Equal(t, pulumirpc.DiffResponse_DIFF_UNKNOWN, response.GetChanges(), "the engine is to compare the inputs")
	require.ErrorContains(t, r.TryUp("{size: 10}"), "it cannot shrink")
}

// unsure is a provider whose read does not know the note.
type unsure struct{ tfshim.Provider }

func (unsure) ReadResource(context.Context, *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	found := cty.ObjectVal(map[string]cty.Value{"id": cty.StringVal("id-1"), "note": cty.UnknownVal(cty.String)})
	encoded, err := msgpack.Marshal(found, found.Type())
	return &tfprotov6.ReadResourceResponse{NewState: &tfprotov6.DynamicValue{MsgPack: encoded}}, err
}

func TestAnUnknownFromAReadIsStoredAsNull(t *testing.T) {
	p := newCloud(t).framework(withID(attributes{"note": optionalString}))
	p.P = unsure{p.P}
	r := declare(t, p).Up("{note: a}")
	require.NoError(t, r.Read())
	enginetest.RequireProperties(t, "{id: id-1}", r.Outputs)
	require.False(t, r.Inputs.ContainsUnknowns())
}
