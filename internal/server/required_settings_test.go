package server_test

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/gen/schemagen"
	"github.com/trestle-iac/trestle/internal/testing/enginetest"
	"github.com/trestle-iac/trestle/pkg/tfshim"
	"github.com/trestle-iac/trestle/pkg/tfshim/protocol"
	"github.com/trestle-iac/trestle/pkg/tfshim/sdkv2"
)

func TestARequiredSettingMayComeFromALaterEnvironment(t *testing.T) {
	each(t, map[string]func(*schema.Provider) tfshim.Provider{
		"linked":            sdkv2.NewProvider,
		"over the protocol": func(p *schema.Provider) tfshim.Provider { return protocol.NewProvider5(p.GRPCProvider()) },
	}, func(t *testing.T, adapt func(*schema.Provider) tfshim.Provider) {
		var configured any
		p := bridged(adapt(&schema.Provider{
			Schema:        fields{"api_host": {Type: schema.TypeString, Required: true, DefaultFunc: schema.EnvDefaultFunc("ACME_HOST", nil)}},
			ResourcesMap:  map[string]*schema.Resource{thingName: newCloud(t).sdkResource(sdkThing())},
			ConfigureFunc: func(d *schema.ResourceData) (any, error) { configured = d.Get("api_host"); return nil, nil }, //nolint:staticcheck // the shortest
		}))
		// The schema is read while the variable is not set.
		t.Setenv("ACME_HOST", "")
		spec, err := schemagen.Generate(p.Name, p.Version, p, nil)
		require.NoError(t, err)
		require.Empty(t, spec.Provider.RequiredInputs, "an SDK would throw")
		require.Empty(t, spec.Config.Required)
		e := enginetest.New(t, p)
		require.ErrorContains(t, e.Configure("{}"), "`pulumi config set acme:apiHost`")

		t.Setenv("ACME_HOST", "example.test")
		require.NoError(t, e.Configure("{}"))
		require.Equal(t, "example.test", configured)
	})
}
