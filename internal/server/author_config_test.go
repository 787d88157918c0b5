package server_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/provider"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/testing/enginetest"
	"github.com/trestle-iac/trestle/pkg/tfbridge"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

func withExtraConfig(p *info.Provider) *info.Provider {
	p.ExtraConfig = map[string]*info.Config{
		"location": {
			Schema: &tfshim.Field{Kind: tfshim.String, Optional: true},
			Info:   &info.Schema{Default: &info.Default{EnvVars: []string{"ACME_LOCATION"}}},
		},
		"skipChecks": {Schema: &tfshim.Field{Kind: tfshim.Bool, Optional: true}},
	}
	return p
}

func TestExtraConfigReachesCallbacksAndNotTheProvider(t *testing.T) {
	forBoth(t, func(t *testing.T, c *cloud, p *info.Provider) {
		var seen []any
		p.PreConfigureCallback = func(vars properties, config tfshim.ResourceConfig) error {
			seen = []any{tfbridge.StringValue(vars, "location"), vars["skipChecks"].V, config.IsSet("location")}
			return nil
		}
		e := enginetest.Start(t, withExtraConfig(p), `{region: north, location: oslo, skipChecks: "true"}`)
		require.Equal(t, []any{"oslo", true, true}, seen)
		require.Equal(t, `"north"`, c.member(c.config, "region"))
		require.NotContains(t, c.config, "oslo")

		called, err := e.Server.Call(t.Context(), &pulumirpc.CallRequest{Tok: "pulumi:providers:acme/terraformConfig"})
		require.NoError(t, err)
		require.Contains(t, called.String(), "north")
		require.NotContains(t, called.String(), "oslo")

		require.Len(t, e.DiffConfig("{location: oslo}", "{location: rome}"), 1)
		_, err = e.CheckConfig("{skipChecks: perhaps}")
		require.ErrorContains(t, err, "[skipChecks] expected a bool")
	})
}

func TestACallbacksFailuresAreShownAgainstProperties(t *testing.T) {
	failure := info.CheckFailureError{Failures: []info.CheckFailureErrorElement{
		{Property: "region", Reason: "is closed"}, {Property: "batching.maxSize", Reason: "is too small"}, {Reason: "no credentials"},
	}}
	each(t, map[string]error{"value": failure, "pointer": &failure, "wrapped": fmt.Errorf("checking: %w", failure)}, func(t *testing.T, returned error) {
		p := newCloud(t).sdk(sdkThing())
		p.PreConfigureCallbackWithLogger = func(context.Context, *provider.HostClient, resource.PropertyMap, tfshim.ResourceConfig) error {
			return returned
		}
		_, err := enginetest.New(t, p).CheckConfig("{}")
		require.EqualError(t, err, "[region] is closed\n[batching.maxSize] is too small\n[] no credentials")

		returned = errors.New("an ordinary error")
		_, err = enginetest.New(t, p).CheckConfig("{}")
		require.EqualError(t, err, "provider acme: an ordinary error")
	})
}
