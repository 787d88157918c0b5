package server_test

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	ephemeralschema "github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/trestle-iac/trestle/internal/testing/enginetest"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim/framework"
)

type invocation struct{ args, result, failure string }

func requireInvocation(t *testing.T, p *info.Provider, token string, tc invocation) {
	t.Helper()
	result, err := enginetest.Start(t, p, "{}").Invoke(token, tc.args)
	if tc.failure != "" {
		require.EqualError(t, err, tc.failure)
		return
	}
	require.NoError(t, err)
	enginetest.RequireProperties(t, tc.result, result)
}

const lookupToken = "acme:index/getThing:getThing"

func TestDataSource(t *testing.T) {
	eachForBoth(t, map[string]invocation{
		"a sensitive result":  {args: "{name: other}", result: "{id: id-1, name: other, arn: x/hunter2, password: !secret p4ssw0rd}"},
		"a secret argument":   {args: "{name: !secret hunter2}", result: "{id: id-1, name: !secret hunter2, arn: !secret x/hunter2, password: !secret p4ssw0rd}"},
		"an unknown argument": {args: "{name: UNKNOWN}", result: "{}"},
		"a missing argument":  {args: "{}", failure: "[name] missing required property; set it to a string"},
	}, func(t *testing.T, c *cloud, p *info.Provider, tc invocation) {
		c.remote = "{arn: x/hunter2, password: p4ssw0rd}"
		p.DataSources = map[string]*info.DataSource{thingName: {Tok: lookupToken}}
		requireInvocation(t, p, lookupToken, tc)
	})
	forBoth(t, func(t *testing.T, c *cloud, p *info.Provider) {
		c.remote, p.PlainDataSourceResults = "{password: p}", true
		p.DataSources = map[string]*info.DataSource{thingName: {Tok: lookupToken, Fields: overrides{"name": {Name: "key", Default: &info.Default{Value: "main"}}}}}
		requireInvocation(t, p, lookupToken, invocation{args: "{}", result: "{id: id-1, key: main, password: p}"})
		c.fail("lookup", errors.New("hunter2 not found"))
		requireInvocation(t, p, lookupToken, invocation{args: "{key: !secret hunter2}", failure: lookupToken + ": [secret] not found"})
	})
}

// extended is a provider that also has an ephemeral resource and functions.
type extended struct{ acme }

func (c *cloud) extendedProvider() *info.Provider {
	p := bridged(framework.NewProvider(extended{acme{c, c.frameworkResource(withID(nil))}}))
	p.EphemeralResources = map[string]*info.DataSource{"acme_lease": {Tok: "acme:index/lease:lease"}}
	p.Functions = map[string]*info.Function{"join": {Tok: "acme:index/join:join"}, "split": {Tok: "acme:index/split:split"}}
	return p
}

func (p extended) EphemeralResources(context.Context) []func() ephemeral.EphemeralResource {
	return []func() ephemeral.EphemeralResource{func() ephemeral.EphemeralResource { return lease{p.cloud} }}
}

func (extended) Functions(context.Context) []func() function.Function {
	return []func() function.Function{func() function.Function { return join{} }, func() function.Function { return split{} }}
}

// lease lasts a minute, and counts its renewals in its private state.
type lease struct{ *cloud }

func (lease) Metadata(_ context.Context, _ ephemeral.MetadataRequest, resp *ephemeral.MetadataResponse) {
	resp.TypeName = "acme_lease"
}

func (lease) Schema(_ context.Context, _ ephemeral.SchemaRequest, resp *ephemeral.SchemaResponse) {
	resp.Schema.Attributes = map[string]ephemeralschema.Attribute{
		"scope": ephemeralschema.StringAttribute{Required: true}, "access_key": ephemeralschema.StringAttribute{Computed: true},
	}
}

func (l lease) Open(ctx context.Context, req ephemeral.OpenRequest, resp *ephemeral.OpenResponse) {
	resp.Result.Raw, resp.RenewAt = l.merge(req.Config.Raw, "{access_key: hunter2}"), time.Now().Add(time.Minute)
	resp.Diagnostics.Append(resp.Private.SetKey(ctx, "n", []byte("0"))...)
	l.report(ctx, &resp.Diagnostics, "open", req.Config.Raw, tftypes.Value{})
}

func (l lease) Renew(ctx context.Context, req ephemeral.RenewRequest, resp *ephemeral.RenewResponse) {
	count, _ := req.Private.GetKey(ctx, "n")
	n, _ := strconv.Atoi(string(count))
	resp.RenewAt = time.Now().Add(time.Minute)
	resp.Diagnostics.Append(resp.Private.SetKey(ctx, "n", fmt.Append(nil, n+1))...)
	l.report(ctx, &resp.Diagnostics, "renew", tftypes.Value{}, tftypes.Value{})
}

func (l lease) Close(ctx context.Context, req ephemeral.CloseRequest, resp *ephemeral.CloseResponse) {
	count, _ := req.Private.GetKey(ctx, "n")
	l.report(ctx, &resp.Diagnostics, "close after "+string(count), tftypes.Value{}, tftypes.Value{})
}

func TestAnEphemeralResourceIsRenewedUntilTheRunEnds(t *testing.T) {
	type run struct {
		failing          string
		calls            []string
		warning, failure string
	}
	each(t, map[string]run{
		"all is well": {calls: []string{"open", "renew", "renew", "close after 2"}},
		"a renewal fails": {
			failing: "renew", calls: []string{"open", "renew", "close after 0"}, warning: "could not be renewed, and may expire: [secret] is revoked",
		},
		"closing fails": {
			failing: "close after 2", calls: []string{"open", "renew", "renew", "close after 2"}, failure: "closing acme:index/lease:lease: [secret] is revoked",
		},
	}, func(t *testing.T, tc run) {
		synctest.Test(t, func(t *testing.T) {
			c := newCloud(t)
			c.fail(tc.failing, errors.New("hunter2 is revoked"))
			e := enginetest.Start(t, c.extendedProvider(), "{}")
			_, err := e.Invoke("acme:index/lease:lease", "{scope: UNKNOWN}")
			require.NoError(t, err)
			result, err := e.Invoke("acme:index/lease:lease", "{scope: all}")
			require.NoError(t, err)
			enginetest.RequireProperties(t, "{scope: !secret all, accessKey: !secret hunter2}", result)

			time.Sleep(150 * time.Second)
			if _, err = e.Server.Cancel(t.Context(), &emptypb.Empty{}); tc.failure == "" {
				require.NoError(t, err)
			} else {
				require.EqualError(t, err, tc.failure)
			}
			time.Sleep(time.Hour)
			_, err = e.Server.Cancel(t.Context(), &emptypb.Empty{})
			require.NoError(t, err)
			require.Equal(t, tc.calls, c.calls)
			if tc.warning != "" {
				requireWarning(t, e, tc.warning)
			}
		})
	})
}

func TestEphemeralResourcesAreClosedInParallel(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCloud(t)
		c.on("close after 0", func(ctx context.Context) error { time.Sleep(3 * time.Second); return ctx.Err() })
		e := enginetest.Start(t, c.extendedProvider(), "{}")
		for range 5 {
			_, err := e.Invoke("acme:index/lease:lease", "{scope: all}")
			require.NoError(t, err)
		}
		start := time.Now()
		_, err := e.Server.Cancel(t.Context(), &emptypb.Empty{})
		require.NoError(t, err)
		require.Equal(t, 3*time.Second, time.Since(start), "on the test's own clock")
	})
}

type join struct{}

func (join) Metadata(_ context.Context, _ function.MetadataRequest, resp *function.MetadataResponse) {
	resp.Name = "join"
}

func (join) Definition(_ context.Context, _ function.DefinitionRequest, resp *function.DefinitionResponse) {
	resp.Definition = function.Definition{
		Parameters:        []function.Parameter{function.StringParameter{Name: "put_between"}},
		VariadicParameter: function.StringParameter{Name: "words"}, Return: function.StringReturn{},
	}
}

func (join) Run(ctx context.Context, req function.RunRequest, resp *function.RunResponse) {
	var separator string
	var words []string
	if resp.Error = req.Arguments.Get(ctx, &separator, &words); resp.Error == nil && len(separator) > 1 {
		resp.Error = function.NewArgumentFuncError(0, separator+" is too long")
	} else if resp.Error == nil {
		resp.Error = resp.Result.Set(ctx, strings.Join(words, separator))
	}
}

type split struct{}

var halves = map[string]attr.Type{"left_half": types.StringType, "right_half": types.StringType}

func (split) Metadata(_ context.Context, _ function.MetadataRequest, resp *function.MetadataResponse) {
	resp.Name = "split"
}

func (split) Definition(_ context.Context, _ function.DefinitionRequest, resp *function.DefinitionResponse) {
	resp.Definition = function.Definition{
		Parameters: []function.Parameter{function.StringParameter{Name: "text"}}, Return: function.ObjectReturn{AttributeTypes: halves},
	}
}

func (split) Run(ctx context.Context, req function.RunRequest, resp *function.RunResponse) {
	var text string
	resp.Error = req.Arguments.Get(ctx, &text)
	left, right, _ := strings.Cut(text, "-")
	resp.Result = function.NewResultData(types.ObjectValueMust(halves, map[string]attr.Value{
		"left_half": types.StringValue(left), "right_half": types.StringValue(right),
	}))
}

func TestProviderDefinedFunctions(t *testing.T) {
	for token, cases := range map[string]map[string]invocation{
		"acme:index/join:join": {
			"further arguments":    {args: "{putBetween: x, words: [a, b]}", result: "{result: axb}"},
			"no further arguments": {args: "{putBetween: x}", result: `{result: ""}`},
			"a secret argument":    {args: "{putBetween: x, words: [!secret a, b]}", result: "{result: !secret axb}"},
			"an unknown argument":  {args: "{putBetween: x, words: [UNKNOWN]}", result: "{}"},
			"a missing argument":   {args: "{}", failure: "[putBetween] missing required property; set it to a string"},
			"a refused argument":   {args: "{putBetween: !secret hunter2}", failure: "acme:index/join:join: putBetween: [secret] is too long"},
		},
		"acme:index/split:split": {
			"an object":       {args: "{text: a-b}", result: "{leftHalf: a, rightHalf: b}"},
			"a secret object": {args: "{text: !secret a-b}", result: "{leftHalf: !secret a, rightHalf: !secret b}"},
		},
	} {
		each(t, cases, func(t *testing.T, tc invocation) { requireInvocation(t, newCloud(t).extendedProvider(), token, tc) })
	}
}
