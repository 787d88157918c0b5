package legacy_test

import (
	"context"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/shape/legacy"
	"github.com/trestle-iac/trestle/internal/testing/enginetest"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim"
	"github.com/trestle-iac/trestle/pkg/tfshim/sdkv2"
)

// The SDK rejects any call that names a type which it does not have.
func TestCallsReachTheRealName(t *testing.T) {
	var calls []string
	record := func(call string) func(context.Context, *schema.ResourceData, any) diag.Diagnostics {
		return func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			calls = append(calls, call)
			d.SetId("1")
			return nil
		}
	}
	fields := map[string]*schema.Schema{"note": {Type: schema.TypeString, Optional: true}}
	p := &info.Provider{Name: "acme", P: sdkv2.NewProvider(&schema.Provider{
		ResourcesMap: map[string]*schema.Resource{"acme_a": {
			Schema: fields, Importer: &schema.ResourceImporter{StateContext: schema.ImportStatePassthroughContext},
			CreateContext: record("create"), ReadContext: record("read"), UpdateContext: record("update"), DeleteContext: record("delete"),
		}},
		DataSourcesMap: map[string]*schema.Resource{"acme_a": {Schema: fields, ReadContext: record("look up")}},
	})}
	p.RenameResourceWithAlias("acme_a", "acme:index/old:Old", "acme:index/a:A", "index", "index", nil)
	p.RenameDataSource("acme_a", "acme:index/getOld:getOld", "acme:index/getA:getA", "index", "index", nil)

	engine := enginetest.Start(t, p, "{}")
	require.NoError(t, engine.Declare("acme:index/old:Old", "a").Up("{note: a}").Up("{note: b}").Destroy())
	engine.Declare("acme:index/old:Old", "b").Import("1")
	_, err := engine.Invoke("acme:index/getOld:getOld", "{}")
	require.NoError(t, err)
	require.Equal(t, []string{"create", "update", "delete", "read", "look up"}, calls)
}

func TestAddChangesNothingElse(t *testing.T) {
	base := sdkv2.NewProvider(&schema.Provider{
		Schema:         map[string]*schema.Schema{"invalid": {Type: schema.TypeString}},
		DataSourcesMap: map[string]*schema.Resource{"x_d": {}, "x_r": {}},
	})
	first, _ := legacy.Add(base, tfshim.Resources, "x_r")
	p, added := legacy.Add(first, tfshim.DataSources, "x_d")
	require.ErrorContains(t, p.(tfshim.SelfValidator).InternalValidate(), "invalid")

	names, err := p.Names(tfshim.DataSources)
	require.NoError(t, err)
	require.Equal(t, []string{"x_d", "x_d_legacy", "x_r"}, names)
	require.Equal(t, added, legacy.RealName(first, tfshim.DataSources, added), "Add changed its argument")
}
