package server_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/hashicorp/go-version"
	sdkdiag "github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/testing/enginetest"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim"
	"github.com/trestle-iac/trestle/pkg/tfshim/sdkv2"
)

// encodings are ways to write one configuration.
var encodings = map[string]string{
	"structured": `{region: "12", retries: 3, ratio: 123.456, insecure: true, scopes: [a], defaultTags: {a_b: x}, batching: {enabled: true, maxSize: 5}}`,
	"as JSON": `{region: "12", retries: "3", ratio: "123.456", insecure: "true", scopes: '["a"]', defaultTags: '{"a_b": "x"}',
		batching: '{"enabled": true, "maxSize": 5}', version: 1.2.3}`,
	"as JSON of strings": `{region: "12", retries: "3", ratio: "123.456", insecure: "true", scopes: '["a"]', defaultTags: '{"a_b": "x"}',
		batching: '{"enabled": "true", "maxSize": "5"}'}`,
	"secret": `{region: !secret "12", retries: !secret 3, ratio: !secret 123.456, insecure: !secret true, scopes: [!secret a],
		defaultTags: !secret {a_b: x}, batching: {enabled: !secret true, maxSize: !secret 5}}`,
	"as secret JSON": `{region: "12", retries: !secret "3", ratio: "123.456", insecure: !secret "true", scopes: !secret '["a"]',
		defaultTags: '{"a_b": "x"}', batching: !secret '{"enabled": true, "maxSize": 5}'}`,
	"with secrets in the JSON": `{region: "12", retries: 3, ratio: 123.456, insecure: true, scopes: [a], defaultTags: {a_b: x},
		batching: '{"enabled": true, "maxSize": {"4dabf18193072939515e22adb298388d": "1b47061264138c4ac30d75fd1eb44270", "value": 5}}'}`,
}

func TestConfigIsTheSameInEveryEncoding(t *testing.T) {
	eachForBoth(t, encodings, func(t *testing.T, c *cloud, p *info.Provider, config string) {
		requireTyped := func() {
			t.Helper()
			for name, want := range map[string]string{
				"region": `"12"`, "retries": "3", "ratio": "123.456", "insecure": "true", "scopes": `["a"]`, "default_tags": `{"a_b":"x"}`, "api_key": "null",
			} {
				require.Equal(t, want, c.member(c.config, name))
			}
			require.Contains(t, c.member(c.config, "batching"), `{"enabled":true,"max_size":5}`)
			c.config = ""
		}
		e := enginetest.Start(t, p, config)
		requireTyped()
		_, err := e.Server.Configure(t.Context(), &pulumirpc.ConfigureRequest{Args: enginetest.Wire(t, enginetest.Properties(t, config))})
		require.NoError(t, err)
		requireTyped()
		require.Empty(t, e.DiffConfig(encodings["structured"], strings.Replace(config, ", version: 1.2.3", "", 1)))
	})
}

func TestConfigFromVariables(t *testing.T) {
	forBoth(t, func(t *testing.T, c *cloud, p *info.Provider) {
		_, err := enginetest.New(t, p).Server.Configure(t.Context(), &pulumirpc.ConfigureRequest{
			Variables: map[string]string{"acme:config:retries": "3", "acme:config:scopes": `["a"]`},
		})
		require.NoError(t, err)
		require.Equal(t, `3 ["a"]`, c.member(c.config, "retries")+" "+c.member(c.config, "scopes"))
	})
}

func TestCheckConfig(t *testing.T) {
	type checked struct{ config, stored, failure string }
	eachForBoth(t, map[string]checked{
		"is stored as JSON":    {config: "{retries: 3, batching: {maxSize: 5}, version: 1.2.3}", stored: `{retries: "3", batching: '{"maxSize":5}', version: 1.2.3}`},
		"sensitive is secret":  {config: "{apiKey: k}", stored: "{apiKey: !secret k}"},
		"a secret part":        {config: "{batching: {maxSize: !secret 5}}", stored: `{batching: !secret '{"maxSize":5}'}`},
		"unknowns":             {config: "{region: UNKNOWN, batching: {maxSize: UNKNOWN}}", stored: "{region: UNKNOWN, batching: UNKNOWN}"},
		"a misspelt name":      {config: "{regoin: a}", failure: `[regoin] unknown property; did you mean "region"?`},
		"not a number":         {config: "{retries: !secret many}", failure: "[retries] expected a number, got a string that is not one"},
		"not JSON":             {config: "{batching: '{oops'}", failure: "[batching] expected structured config or JSON, got a string that is not valid JSON"},
		"a wrong type within":  {config: `{batching: '{"maxSize": []}'}`, failure: "[batching.maxSize] expected a number, got an array"},
		"JSON nested too deep": {config: "{scopes: '" + strings.Repeat("[", 300) + strings.Repeat("]", 300) + "'}", failure: "[scopes] nested more than 200 levels deep"},
	}, func(t *testing.T, _ *cloud, p *info.Provider, tc checked) {
		stored, err := enginetest.New(t, p).CheckConfig(tc.config)
		if tc.failure != "" {
			require.EqualError(t, err, tc.failure)
			return
		}
		require.NoError(t, err)
		enginetest.RequireProperties(t, tc.stored, stored)
	})
}

func TestUnknownConfigInAPreview(t *testing.T) {
	forBoth(t, func(t *testing.T, _ *cloud, p *info.Provider) {
		e := enginetest.Start(t, p, "{region: UNKNOWN, retries: UNKNOWN, batching: UNKNOWN}")
		require.Equal(t, "a", enginetest.Text(e.Declare(thingToken, "web").Preview("{note: a}")["note"]))
	})
}

func TestConfigKeepsNullElementsAndLargeIntegers(t *testing.T) {
	c := newCloud(t)
	enginetest.Start(t, c.framework(frameworkThing()), `{scopes: [null, x], retries: "9007199254740993"}`)
	require.Equal(t, `[null,"x"] 9007199254740993`, c.member(c.config, "scopes")+" "+c.member(c.config, "retries"))
}

func TestDiffConfig(t *testing.T) {
	eachForBoth(t, map[string]edit{
		"changed":                 {`{retries: "3"}`, `{retries: "4"}`, changes{`~ retries: "3" => "4"`}},
		"added and removed":       {"{apiKey: k}", "{retries: 1}", changes{"- apiKey: k", "+ retries: 1"}},
		"JSON in another order":   {`{defaultTags: '{"a":"x","b":"y"}'}`, `{defaultTags: '{"b": "y", "a": "x"}'}`, nil},
		"a new plugin version":    {"{version: v1}", "{version: v2}", changes{"~ version: v1 => v2"}},
		"a field that replaces":   {"{region: a}", "{region: b}", changes{"~ region: a => b (replace)"}},
		"that field is first set": {"{}", "{region: b}", changes{"+ region: b"}},
		"unknown":                 {"{retries: 1}", "{retries: UNKNOWN}", changes{"~ retries: 1 => UNKNOWN"}},
	}, func(t *testing.T, _ *cloud, p *info.Provider, tc edit) {
		forces := true
		p.Config = overrides{"region": {ForcesProviderReplace: &forces}}
		require.Equal(t, tc.want, enginetest.New(t, p).DiffConfig(tc.before, tc.after))
	})
}

func TestConfigOverrides(t *testing.T) {
	t.Setenv("ACME_RETRIES", "4")
	forBoth(t, func(t *testing.T, c *cloud, p *info.Provider) {
		p.Config = overrides{
			"retries":  {Default: &info.Default{EnvVars: []string{"ACME_UNSET", "ACME_RETRIES"}}},
			"region":   {Name: "location"},
			"batching": {Elem: &info.Schema{Fields: overrides{"max_size": {Name: "limit"}}}},
		}
		p.PreConfigureCallback = func(vars resource.PropertyMap, config tfshim.ResourceConfig) error {
			if !config.IsSet("region") || !config.IsSet("retries") {
				return errors.New("no region")
			}
			vars["insecure"] = resource.NewProperty(vars["apiKey"].StringValue() == "hunter2")
			return nil
		}
		e := enginetest.Start(t, p, `{location: north, apiKey: !secret hunter2, batching: '{"limit": 5}'}`)
		for _, part := range []string{`"retries":4`, `"region":"north"`, `"max_size":5`, `"insecure":true`} {
			require.Contains(t, c.config, part)
		}
		_, err := e.CheckConfig("{}")
		require.EqualError(t, err, "provider acme: no region")
	})
}

func TestConfigureAsTerraformDoes(t *testing.T) {
	p := &schema.Provider{Schema: fields{
		"token":  {Type: schema.TypeString, Required: true, DefaultFunc: func() (any, error) { return "", nil }},
		"region": requiredText(),
	}}
	p.ConfigureContextFunc = func(_ context.Context, d *schema.ResourceData) (any, sdkdiag.Diagnostics) {
		if d.Get("region") == "nowhere" {
			return nil, sdkdiag.Errorf("no such region")
		}
		_, err := version.NewSemver(p.TerraformVersion)
		return nil, sdkdiag.FromErr(err)
	}
	e := enginetest.Start(t, bridged(sdkv2.NewProvider(p)), "{region: a}")
	_, err := e.CheckConfig("{}")
	require.EqualError(t, err, "[region] missing required property; set it to a string")
	_, err = e.Server.Configure(t.Context(), &pulumirpc.ConfigureRequest{Args: enginetest.Wire(t, enginetest.Properties(t, "{region: nowhere}"))})
	require.EqualError(t, err, "provider acme: no such region")
}

func TestTerraformConfig(t *testing.T) {
	forBoth(t, func(t *testing.T, _ *cloud, p *info.Provider) {
		e := enginetest.Start(t, p, `{retries: "3", apiKey: k, defaultTags: {camelKey: x}}`)
		response, err := e.Server.Call(t.Context(), &pulumirpc.CallRequest{Tok: "pulumi:providers:acme/terraformConfig"})
		require.NoError(t, err)
		result := enginetest.Unwire(t, response.GetReturn())["result"].ObjectValue()
		delete(result, "batching") // an empty list of blocks in the SDK, and null in the Framework
		enginetest.RequireProperties(t, "{retries: !secret 3, api_key: !secret k, default_tags: !secret {camelKey: x}}", result)

		_, err = e.Server.Call(t.Context(), &pulumirpc.CallRequest{Tok: "pulumi:providers:acme/other"})
		require.ErrorContains(t, err, "there is no method")
	})
}

func TestADefaultThatWasNotStoredReplacesNoProvider(t *testing.T) {
	t.Setenv("ACME_REGION", "west")
	p := newCloud(t).sdk(sdkThing())
	p.Config = overrides{"region": {ForcesProviderReplace: new(true), Default: &info.Default{EnvVars: []string{"ACME_REGION"}}}}
	got := enginetest.New(t, p).DiffConfig("{}", "{region: east}")
	require.Len(t, got, 1)
	require.NotContains(t, got[0], "replace")
}
