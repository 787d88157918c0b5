package server_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	fwresource "github.com/hashicorp/terraform-plugin-framework/resource"
	fwschema "github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/trestle-iac/trestle/internal/testing/enginetest"
)

func TestAFailedCreateOfAnySizeFitsInATrailer(t *testing.T) {
	for size, isWhole := range map[int]bool{6_400_000: true, 13_000_000: false} {
		c := newCloud(t)
		note := strings.Repeat("n", size)
		c.fail("create", errors.New("quota: "+note+" is too long"))
		r := declare(t, c.framework(withID(attributes{"note": optionalString, "name": optionalString})))
		r.Inputs = resource.PropertyMap{"note": resource.NewProperty(note), "name": resource.NewProperty("a")}
		_, err := r.Server.Create(t.Context(), &pulumirpc.CreateRequest{Urn: string(r.URN), Properties: enginetest.Wire(t, r.Inputs)})

		failure := status.Convert(err)
		require.Less(t, proto.Size(failure.Proto())*4/3+3*len(failure.Message()), 16<<20)
		require.Regexp(t, `quota: n+ \[\d+ bytes left out\] n+ is too long$`, failure.Message())
		left := failure.Details()[0].(*pulumirpc.ErrorResourceInitFailed)
		r.ID, r.Outputs = left.GetId(), enginetest.Unwire(t, left.GetProperties())
		require.Equal(t, "a", r.Output("name"))
		if require.Equal(t, isWhole, r.Outputs.HasValue("note")); !isWhole {
			requireWarning(t, r.Engine, "note is too large")
		}

		require.NoError(t, r.Destroy())
		require.Len(t, c.member(c.prior, "note"), size+len(`""`))
	}
}

func TestInputsPastTheLimitAreRefusedBeforeTheCloud(t *testing.T) {
	c := newCloud(t)
	r := declare(t, c.sdk(sdkThing()))
	news := enginetest.Wire(t, resource.PropertyMap{"note": resource.NewProperty(strings.Repeat("n", 80<<20))})
	checked, err := r.Server.Check(t.Context(), &pulumirpc.CheckRequest{Urn: string(r.URN), News: news})
	require.NoError(t, err)
	require.Contains(t, checked.GetFailures()[0].GetReason(), "property note: the inputs take 81 MiB, and the limit for one resource is 80 MiB")
	require.Empty(t, c.calls)
}

func TestWhateverIsStoredOpens(t *testing.T) {
	for depth, isWhole := range map[int]bool{510: true, 1600: false} {
		c := newCloud(t)
		p := c.frameworkProvider(deepThing{c.frameworkResource(withID(attributes{"body": fwschema.DynamicAttribute{Computed: true}})), depth})
		r := declare(t, p).Up("{}")
		if require.Equal(t, isWhole, r.Outputs.HasValue("body")); !isWhole {
			requireWarning(t, r.Engine, "body is too large or too deeply nested")
		}
		onWire, err := proto.Marshal(&pulumirpc.CreateResponse{Properties: enginetest.Wire(t, r.Outputs)})
		require.NoError(t, err)
		require.NoError(t, proto.Unmarshal(onWire, &pulumirpc.CreateResponse{}))
		require.NoError(t, r.Destroy())
	}
}

func TestAnImportIsHeldToTheSameLimits(t *testing.T) {
	c := newCloud(t)
	body := withID(attributes{"body": fwschema.DynamicAttribute{Computed: true}})
	r := declare(t, c.frameworkProvider(deepOnRead{deepThing{c.frameworkResource(body), 1600}})).Import("id-1")
	require.False(t, r.Outputs.HasValue("body"))
	requireWarning(t, r.Engine, "body is too large or too deeply nested")
}

// deepThing creates an object whose body is nested to some depth.
type deepThing struct {
	thing
	depth int
}

func (d deepThing) state(of tftypes.Type) tftypes.Value {
	body := tftypes.NewValue(tftypes.String, "leaf")
	for range d.depth {
		body = tftypes.NewValue(tftypes.Tuple{ElementTypes: []tftypes.Type{body.Type()}}, []tftypes.Value{body})
	}
	return tftypes.NewValue(of, map[string]tftypes.Value{"id": tftypes.NewValue(tftypes.String, "id-1"), "body": body})
}

func (d deepThing) Create(_ context.Context, req fwresource.CreateRequest, resp *fwresource.CreateResponse) {
	resp.State.Raw = d.state(req.Plan.Raw.Type())
}

func (deepThing) Delete(context.Context, fwresource.DeleteRequest, *fwresource.DeleteResponse) {}

// deepOnRead finds such an object.
type deepOnRead struct{ deepThing }

func (d deepOnRead) Read(_ context.Context, req fwresource.ReadRequest, resp *fwresource.ReadResponse) {
	resp.State.Raw = d.state(req.State.Raw.Type())
}
