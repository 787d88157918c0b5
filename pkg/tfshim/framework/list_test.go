package framework_test

import (
	"context"
	"slices"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/pkg/tfshim/framework"
)

// sdkLister is a provider that lists a resource of its SDKv2 half.
type sdkLister struct{ *many }

func (sdkLister) ListResources(context.Context) []func() list.ListResource {
	return []func() list.ListResource{func() list.ListResource { return sdkList{} }}
}

type sdkList struct{}

func (sdkList) Metadata(_ context.Context, _ resource.MetadataRequest, r *resource.MetadataResponse) {
	r.TypeName = "x_old"
}

func (sdkList) ListResourceConfigSchema(context.Context, list.ListResourceSchemaRequest, *list.ListResourceSchemaResponse) {
}

func (sdkList) RawV5Schemas(_ context.Context, _ list.RawV5SchemaRequest, r *list.RawV5SchemaResponse) {
	r.ProtoV5Schema = &tfprotov5.Schema{Block: &tfprotov5.SchemaBlock{}}
	r.ProtoV5IdentitySchema = &tfprotov5.ResourceIdentitySchema{
		IdentityAttributes: []*tfprotov5.ResourceIdentitySchemaAttribute{{Name: "id", Type: tftypes.String, RequiredForImport: true}},
	}
}

func (sdkList) List(ctx context.Context, request list.ListRequest, stream *list.ListResultsStream) {
	result := request.NewListResult(ctx)
	result.DisplayName = "one"
	result.Diagnostics = result.Identity.Set(ctx, struct {
		ID string `tfsdk:"id"`
	}{"1"})
	stream.Results = slices.Values([]list.ListResult{result})
}

func TestListsResourcesOfAnSDKHalf(t *testing.T) {
	stream, err := framework.NewProvider(sdkLister{&many{}}).ListResource(t.Context(), &tfprotov6.ListResourceRequest{
		TypeName: "x_old", Config: &tfprotov6.DynamicValue{JSON: []byte("{}")},
	})
	require.NoError(t, err)
	results := slices.Collect(stream.Results)
	require.Len(t, results, 1)
	require.Empty(t, results[0].Diagnostics)
	assert.Equal(t, "one", results[0].DisplayName)
	assert.NotNil(t, results[0].Identity)
}
