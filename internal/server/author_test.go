package server_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/testing/enginetest"
	"github.com/trestle-iac/trestle/pkg/tfbridge"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
)

type properties = resource.PropertyMap

// setting returns a callback that gives an output the text that it makes from the others.
func setting(key resource.PropertyKey, text func(properties) string) info.PropertyTransform {
	return func(_ context.Context, outputs properties) (properties, error) {
		outputs[key] = resource.NewProperty(text(outputs))
		return outputs, nil
	}
}

func shout(outputs properties) string { return strings.ToUpper(outputs["note"].StringValue()) }

func override(p *info.Provider, author info.Resource) *info.Provider {
	author.Tok = thingToken
	p.Resources[thingName] = &author
	return p
}

func TestOverrides(t *testing.T) {
	t.Setenv("ACME_NOTE", "from-env")
	t.Setenv("ACME_SIZE", "12")
	byDefault := func(field string, source info.Default) info.Resource {
		return info.Resource{Fields: overrides{field: {Default: &source}}}
	}
	type overridden struct {
		author  info.Resource
		program string
		// The provider gets sent as the attribute, and the user gets shown as the output.
		attribute, sent, output, shown string
	}
	eachForBoth(t, map[string]overridden{
		"Name":        {info.Resource{Fields: overrides{"note": {Name: "remark"}}}, "{remark: a}", "note", `"a"`, "remark", "a"},
		"MaxItemsOne": {info.Resource{Fields: overrides{"steps": {MaxItemsOne: tfbridge.True()}}}, "{steps: a}", "steps", `["a"]`, "steps", "a"},
		"Elem": {
			info.Resource{Fields: overrides{"rule": {Elem: &info.Schema{Fields: overrides{"name": {Name: "label"}}}}}},
			"{rules: [{label: a, port: 1}]}", "rule", `[{"name":"a","port":1}]`, "rules", "[{label: a, port: 1}]",
		},
		"Secret":       {info.Resource{Fields: overrides{"note": {Secret: tfbridge.True()}}}, "{note: a}", "note", `"a"`, "note", "!secret a"},
		"Type boolean": {info.Resource{Fields: overrides{"note": {Type: "boolean"}}}, "{note: true}", "note", `"true"`, "note", "true"},
		"Type string":  {info.Resource{Fields: overrides{"size": {Type: "string"}}}, `{size: "7"}`, "size", "7", "size", `"7"`},
		"a resource":   {info.Resource{Fields: overrides{"note": {AltTypes: []tokens.Type{thingToken}}}}, "{note: !resource id-9}", "note", `"id-9"`, "note", "id-9"},
		"Omit":         {info.Resource{Fields: overrides{"note": {Omit: true}}}, "{}", "note", "null", "note", "<absent>"},
		"Transform": {
			info.Resource{Fields: overrides{"note": {Transform: tfbridge.TransformJSONDocument}}},
			"{note: {b: [1], a: !secret x}}", "note", `"{\"a\":\"x\",\"b\":[1]}"`, "note", `!secret "{\"a\":\"x\",\"b\":[1]}"`,
		},

		"Value":                 {byDefault("size", info.Default{Value: 3}), "{}", "size", "3", "size", "3"},
		"Value, not needed":     {byDefault("size", info.Default{Value: 3}), "{size: 4}", "size", "4", "size", "4"},
		"EnvVars":               {byDefault("note", info.Default{EnvVars: []string{"ACME_UNSET", "ACME_NOTE"}, Value: "x"}), "{}", "note", `"from-env"`, "note", "from-env"},
		"EnvVars, for a number": {byDefault("size", info.Default{EnvVars: []string{"ACME_SIZE"}}), "{}", "size", "12", "size", "12"},
		"EnvVars, sensitive":    {byDefault("password", info.Default{EnvVars: []string{"ACME_NOTE"}}), "{}", "password", `"from-env"`, "password", "!secret from-env"},
		"EnvVars, none set":     {byDefault("note", info.Default{EnvVars: []string{"ACME_UNSET"}, Value: "x"}), "{}", "note", `"x"`, "note", "x"},
		"From": {
			byDefault("note", info.Default{From: func(r *info.PulumiResource) (any, error) {
				return r.URN.Name() + r.Properties["name"].StringValue(), nil
			}}),
			"{name: a}", "note", `"weba"`, "note", "weba",
		},
		"From a secret": {
			byDefault("note", info.Default{From: func(r *info.PulumiResource) (any, error) { return "x-" + r.Properties["name"].StringValue(), nil }}),
			"{name: !secret hunter2}", "note", `"x-hunter2"`, "note", "!secret x-hunter2",
		},
		"ComputeDefault, in a set": {
			info.Resource{Fields: overrides{"rule": {Elem: &info.Schema{Fields: overrides{"port": {Default: &info.Default{
				ComputeDefault: func(_ context.Context, o info.ComputeDefaultOptions) (any, error) {
					return len(o.PropertyPath.String()), nil
				},
			}}}}}}},
			"{rules: [{name: a}]}", "rule", `[{"name":"a","port":13}]`, "rules", "[{name: a, port: 13}]",
		},

		"PreCheckCallback": {
			info.Resource{PreCheckCallback: func(_ context.Context, inputs, config properties) (properties, error) {
				inputs["note"] = resource.NewProperty(config["region"].StringValue() + "/" + inputs["name"].StringValue())
				return inputs, nil
			}},
			"{name: !secret hunter2}", "note", `"north/hunter2"`, "note", "!secret north/hunter2",
		},
		"TransformOutputs":              {info.Resource{TransformOutputs: setting("note", shout)}, "{note: a}", "note", `"a"`, "note", "A"},
		"TransformOutputs, of a secret": {info.Resource{TransformOutputs: setting("note", shout)}, "{note: !secret hunter2}", "note", `"hunter2"`, "note", "!secret HUNTER2"},
		"TransformOutputs, a new one":   {info.Resource{TransformOutputs: setting("loud", shout)}, "{note: a}", "note", `"a"`, "loud", "A"},
	}, func(t *testing.T, c *cloud, p *info.Provider, tc overridden) {
		r := enginetest.Start(t, override(p, tc.author), "{region: north}").Declare(thingToken, "web").Up(tc.program)
		require.Equal(t, tc.sent, c.member(c.config, tc.attribute))
		require.Equal(t, tc.shown, r.Output(tc.output))
		r.RequireHidden("hunter2")
		require.Empty(t, r.Diff(tc.program))
		require.Empty(t, r.Refresh())
		require.Equal(t, tc.shown, r.Output(tc.output))
		require.NoError(t, r.Destroy())
		require.Equal(t, tc.sent, c.member(c.prior, tc.attribute))
	})
}

func TestAnOmittedFieldGoesBackToTheProvider(t *testing.T) {
	type omitted struct {
		field   info.Schema
		program string
		secret  bool
	}
	eachForBoth(t, map[string]omitted{
		"plain":              {info.Schema{Omit: true}, "{}", false},
		"secret":             {info.Schema{Omit: true, Secret: tfbridge.True()}, "{}", true},
		"a copy of a secret": {info.Schema{Omit: true}, "{password: hunter2}", true},
	}, func(t *testing.T, c *cloud, p *info.Provider, tc omitted) {
		c.assigned = "{arn: x/hunter2}"
		r := declare(t, override(p, info.Resource{Fields: overrides{"arn": &tc.field}})).Up(tc.program)
		require.Equal(t, "<absent>", r.Output("arn"))
		if tc.secret {
			r.RequireHidden("hunter2")
		}
		require.NoError(t, r.Destroy())
		require.Equal(t, `"x/hunter2"`, c.member(c.prior, "arn"))
	})
}

func TestComputeID(t *testing.T) {
	forBoth(t, func(t *testing.T, c *cloud, p *info.Provider) {
		r := declare(t, override(p, info.Resource{ComputeID: tfbridge.DelegateIDField("name", "acme", "https://acme.test")})).Up("{name: mine}")
		require.Empty(t, r.Up("{name: mine, note: a}").Refresh())
		require.Equal(t, "mine", r.ID)
		require.NoError(t, r.Destroy())
		require.Equal(t, `"id-1"`, c.member(c.prior, "id"))

		c.remote = "{name: theirs}"
		require.Equal(t, "theirs", r.Import("id-7").ID)
	})
}

func TestCallbacksOnStoredState(t *testing.T) {
	eachForBoth(t, map[string]info.Resource{
		"TransformFromState": {TransformFromState: setting("note", shout)},
		"PreStateUpgradeHook": {PreStateUpgradeHook: func(args info.PreStateUpgradeHookArgs) (int64, properties, error) {
			outputs, err := setting("note", shout)(t.Context(), args.PriorState)
			return args.ResourceSchemaVersion, outputs, err
		}},
	}, func(t *testing.T, c *cloud, p *info.Provider, author info.Resource) {
		old := declare(t, p).Up("{note: a, password: hunter2}")
		override(p, author)
		require.Empty(t, under(t, old, p).Diff("{note: A, password: hunter2}"))
		r := under(t, old, p)
		require.NoError(t, r.Read())
		require.Equal(t, "A !secret hunter2", r.Output("note")+" "+r.Output("password"))
		require.NoError(t, under(t, old, p).Destroy())
		require.Equal(t, `"A"`, c.member(c.prior, "note"))
	})
}

func TestPreStateUpgradeHookMayLowerTheVersion(t *testing.T) {
	forBoth(t, func(t *testing.T, _ *cloud, p *info.Provider) {
		r := declare(t, p).Up("{note: a}")
		r.Outputs["__meta"] = resource.NewProperty(`{"schema_version":"5"}`)
		require.ErrorContains(t, r.Read(), "schema version 5")
		override(p, info.Resource{PreStateUpgradeHook: func(args info.PreStateUpgradeHookArgs) (int64, properties, error) {
			require.EqualValues(t, 5, args.PriorStateSchemaVersion)
			return 0, args.PriorState, nil
		}})
		require.Empty(t, under(t, r, p).Diff("{note: a}"))
	})
}

func TestAFailingCallback(t *testing.T) {
	oops := errors.New("oops")
	failing := func(context.Context, properties) (properties, error) { return nil, oops }
	type fault struct {
		author           info.Resource
		failure, warning string
	}
	eachForBoth(t, map[string]fault{
		"PreCheckCallback": {author: info.Resource{PreCheckCallback: func(context.Context, properties, properties) (properties, error) { return nil, oops }}, failure: `"web": oops`},
		"one that panics": {
			author:  info.Resource{PreCheckCallback: func(context.Context, properties, properties) (properties, error) { panic(oops) }},
			failure: "in a callback of the provider's author: oops",
		},
		"TransformFromState": {author: info.Resource{TransformFromState: failing}, failure: "TransformFromState: oops"},
		"Transform":          {author: info.Resource{Fields: overrides{"size": {Transform: tfbridge.TransformJSONDocument}}}, failure: "[size] expected a string of JSON"},
		"a default": {
			author:  info.Resource{Fields: overrides{"note": {Default: &info.Default{From: func(*info.PulumiResource) (any, error) { return nil, oops }}}}},
			failure: "[note] no default could be made: oops",
		},
		"TransformOutputs loses nothing": {author: info.Resource{TransformOutputs: failing}, warning: "TransformOutputs failed"},
		"ComputeID loses nothing": {
			author: info.Resource{ComputeID: func(context.Context, properties) (resource.ID, error) { panic(oops) }}, warning: "ComputeID failed",
		},
	}, func(t *testing.T, _ *cloud, p *info.Provider, tc fault) {
		r := declare(t, override(p, tc.author))
		err := errors.Join(r.TryUp("{size: 1}"), r.TryUp("{size: 2}"))
		if tc.failure != "" {
			require.ErrorContains(t, err, tc.failure)
			return
		}
		require.NoError(t, err)
		require.Equal(t, "id-1 2", r.ID+" "+r.Output("size"))
		requireWarning(t, r.Engine, tc.warning)
	})
}

func TestARenamedResourceIsServedUnderBothTokens(t *testing.T) {
	const newToken = "acme:cdn/thing:Thing"
	eachForBoth(t, map[string]func(*info.Provider){
		"RenameResourceWithAlias": func(p *info.Provider) {
			p.RenameResourceWithAlias(thingName, thingToken, newToken, "index", "cdn", nil)
		},
		"Aliases": func(p *info.Provider) {
			p.Resources[thingName] = &info.Resource{Tok: newToken, Aliases: []info.Alias{{Type: new(thingToken)}}}
		},
	}, func(t *testing.T, c *cloud, p *info.Provider, rename func(*info.Provider)) {
		old := declare(t, p).Up("{note: a}")
		rename(p)
		for _, token := range []string{thingToken, newToken} {
			r := under(t, old, p)
			r.URN = enginetest.URN(token, "web")
			require.Empty(t, r.Diff("{note: a}"))
			require.Empty(t, r.Refresh())
			require.NoError(t, r.Up("{note: b}").Destroy())
			c.remote = "{note: a}"
			require.Equal(t, "a", r.Import("id-7").Output("note"))
		}
	})
}
