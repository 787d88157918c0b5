package server_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/provider"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/testing/enginetest"
	"github.com/trestle-iac/trestle/pkg/tfbridge"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim"
	"github.com/trestle-iac/trestle/testprovider"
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

func TestADefaultFromASetting(t *testing.T) {
	type source struct{ settings, variable, fallback, want string }
	eachForBoth(t, map[string]source{
		"the setting":            {settings: "{location: oslo}", variable: "rome", fallback: "bern", want: "oslo"},
		"its own default":        {settings: "{}", variable: "rome", fallback: "bern", want: "rome"},
		"the field's Value":      {settings: "{}", fallback: "bern", want: "bern"},
		"a secret stays secret":  {settings: "{location: !secret oslo}", want: "!secret oslo"},
		"nothing, if it is none": {settings: "{}", want: "<absent>"},
	}, func(t *testing.T, _ *cloud, p *info.Provider, tc source) {
		t.Setenv("ACME_LOCATION", tc.variable)
		fromSetting := &info.Default{Config: "location"}
		if tc.fallback != "" {
			fromSetting.Value = tc.fallback
		}
		p = withExtraConfig(override(p, info.Resource{Fields: overrides{"note": {Default: fromSetting}}}))
		r := enginetest.Start(t, p, tc.settings).Declare(thingToken, "web").Up("{}")
		require.Equal(t, tc.want, r.Input("note"))
		require.Equal(t, "mine", r.Declare(thingToken, "other").Up("{note: mine}").Input("note"))

		if tc.want != "<absent>" {
			r.Engine = enginetest.Start(t, p, "{location: paris}")
			require.Empty(t, r.Diff("{}"), "a resource keeps the value that it was given")
		}
	})
}

func TestADataSourcesDefaultFromASetting(t *testing.T) {
	t.Setenv("TESTPROVIDER_DIR", t.TempDir())
	p := withExtraConfig(new(testprovider.Info()))
	p.DataSources["testprovider_distribution"].Fields = overrides{"name": {Default: &info.Default{Config: "location"}}}
	e := enginetest.Start(t, p, "{location: oslo}")
	e.Declare("testprovider:index/distribution:Distribution", "web").Up("{name: oslo}")
	found, err := e.Invoke("testprovider:index/getDistribution:getDistribution", "{}")
	require.NoError(t, err)
	require.Equal(t, "oslo", found["name"].StringValue())
}

func TestAComputedDefaultMayBeUnknown(t *testing.T) {
	forBoth(t, func(t *testing.T, _ *cloud, p *info.Provider) {
		unknown := &info.Default{From: func(*info.PulumiResource) (any, error) { return tfbridge.TerraformUnknownVariableValue, nil }}
		checked, err := declare(t, override(p, info.Resource{Fields: overrides{"note": {Default: unknown}}})).Check("{}")
		require.NoError(t, err)
		require.True(t, checked["note"].IsComputed())
	})
}

func TestACallbacksLogReachesTheUserWithoutSecrets(t *testing.T) {
	p := override(newCloud(t).sdk(sdkThing()), info.Resource{
		PreCheckCallback: func(ctx context.Context, inputs, _ properties) (properties, error) {
			tfbridge.GetLogger(ctx).Warn("the note is " + inputs["note"].StringValue())
			tfbridge.GetLogger(ctx).Status().Info("checking")
			return inputs, nil
		},
	})
	p.PreConfigureCallbackWithLogger = func(ctx context.Context, _ *provider.HostClient, _ properties, _ tfshim.ResourceConfig) error {
		tfbridge.GetLogger(ctx).Warn("no project is set")
		return nil
	}
	r := declare(t, p)
	_, err := r.Check("{note: !secret hush-hush}")
	require.NoError(t, err)
	require.Equal(t, []string{"no project is set", "the note is [secret]"}, r.Take(diag.Warning))
	require.Equal(t, []string{"checking"}, r.Take(diag.Info))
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

		refusing := override(newCloud(t).sdk(sdkThing()), info.Resource{
			PreCheckCallback: func(context.Context, properties, properties) (properties, error) { return nil, returned },
		})
		_, err = declare(t, refusing).Check("{}")
		require.EqualError(t, err, "[region] is closed\n[batching.maxSize] is too small\n[] no credentials")

		returned = errors.New("an ordinary error")
		_, err = enginetest.New(t, p).CheckConfig("{}")
		require.EqualError(t, err, "provider acme: an ordinary error")
	})
}
