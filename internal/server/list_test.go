package server_test

import (
	"context"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/list"
	listschema "github.com/hashicorp/terraform-plugin-framework/list/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"

	"github.com/trestle-iac/trestle/internal/testing/enginetest"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim/framework"
)

type listing struct{ acme }

func (p listing) ListResources(context.Context) []func() list.ListResource {
	return []func() list.ListResource{func() list.ListResource { return p.thing.(remembering) }}
}

func (remembering) ListResourceConfigSchema(_ context.Context, _ list.ListResourceSchemaRequest, resp *list.ListResourceSchemaResponse) {
	resp.Schema.Attributes = map[string]listschema.Attribute{"all_names": listschema.StringAttribute{Required: true}}
}

// List finds an object for each letter of the query. "!" is an error, "?" has only an identity, and "#" has one
// that is not its id.
func (remembering) List(ctx context.Context, req list.ListRequest, stream *list.ListResultsStream) {
	var names string
	req.Config.GetAttribute(ctx, path.Root("all_names"), &names)
	stream.Results = func(yield func(list.ListResult) bool) {
		for name := range strings.SplitSeq(names, "") {
			result := req.NewListResult(ctx)
			result.DisplayName = strings.ToUpper(name)
			result.Diagnostics.Append(result.Identity.SetAttribute(ctx, path.Root("key"), strings.Replace(name, "#", "other", 1))...)
			switch name {
			case "!":
				result.Diagnostics.AddError("access denied", "")
			case "?":
				result.Diagnostics.Append(result.Resource.SetAttribute(ctx, path.Root("note"), name)...)
			default:
				result.Diagnostics.Append(result.Resource.SetAttribute(ctx, path.Root("id"), name)...)
			}
			if !yield(result) {
				return
			}
		}
	}
}

type page struct {
	grpc.ServerStream
	ctx   context.Context
	words []string
	next  string
}

func (p *page) Context() context.Context { return p.ctx }

func (p *page) Send(response *pulumirpc.ListResponse) error {
	if result := response.GetResult(); result != nil {
		p.words = append(p.words, result.GetId()+"="+result.GetName())
	} else if response.GetComputed() != nil {
		p.words = append(p.words, "UNKNOWN")
	}
	p.next = response.GetContinuation().GetContinuationToken()
	return nil
}

func TestList(t *testing.T) {
	type query struct {
		query           string
		limit, pageSize int64
		pages           []string
		failure         string
	}
	each(t, map[string]query{
		"everything":               {query: "{allNames: abc}", pages: []string{"a=A b=B c=C"}},
		"nothing":                  {query: `{allNames: ""}`, pages: []string{""}},
		"pages":                    {query: "{allNames: abcde}", pageSize: 2, pages: []string{"a=A b=B", "c=C d=D", "e=E"}},
		"a full last page":         {query: "{allNames: abcd}", pageSize: 2, pages: []string{"a=A b=B", "c=C d=D"}},
		"a limit":                  {query: "{allNames: abcde}", limit: 2, pages: []string{"a=A b=B"}},
		"a limit over pages":       {query: "{allNames: abcde}", limit: 3, pageSize: 2, pages: []string{"a=A b=B", "c=C"}},
		"an identity, no id":       {query: `{allNames: "?"}`, pages: []string{`{"key":"?"}=?`}},
		"an identity that differs": {query: `{allNames: "#"}`, pages: []string{`{"key":"other"}=#`}},
		"an unknown query":         {query: "{allNames: UNKNOWN}", pages: []string{"UNKNOWN"}},
		"an invalid query":         {query: "{}", pages: []string{""}, failure: thingToken + ": allNames: missing required property; set it to a string"},
		"a failure under way":      {query: "{allNames: a!b}", pages: []string{"a=A"}, failure: thingToken + ": access denied"},
	}, func(t *testing.T, tc query) {
		c := newCloud(t)
		e := enginetest.Start(t, bridged(framework.NewProvider(listing{acme{c, remembering{thing: c.frameworkResource(frameworkThing())}}})), "{}")
		request := &pulumirpc.ListRequest{
			Token: thingToken, Query: enginetest.Wire(t, enginetest.Properties(t, tc.query)), Limit: tc.limit, PageSize: tc.pageSize,
		}
		var pages []string
		for len(pages) == 0 || request.ContinuationToken != "" {
			sent := &page{ctx: t.Context()}
			if err := e.Server.List(request, sent); tc.failure == "" {
				require.NoError(t, err)
			} else {
				require.EqualError(t, err, tc.failure)
			}
			pages, request.ContinuationToken = append(pages, strings.Join(sent.words, " ")), sent.next
		}
		require.Equal(t, tc.pages, pages)

		request.ContinuationToken, request.Query = "-1", enginetest.Wire(t, enginetest.Properties(t, "{allNames: a}"))
		require.ErrorContains(t, e.Server.List(request, &page{ctx: t.Context()}), "the continuation token is not one that this provider gave")
	})
}

func TestListOfAResourceThatHasNoList(t *testing.T) {
	forBoth(t, func(t *testing.T, _ *cloud, p *info.Provider) {
		err := declare(t, p).Server.List(&pulumirpc.ListRequest{Token: thingToken}, &page{ctx: t.Context()})
		require.EqualError(t, err, thingToken+": the provider cannot list resources of this type")
	})
}
