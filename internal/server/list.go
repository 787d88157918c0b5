package server

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strconv"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/zclconf/go-cty/cty"
	"google.golang.org/grpc"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/pulumi/state"
	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/client"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

type listRequest struct{ *pulumirpc.ListRequest }

func (r listRequest) GetUrn() string  { return "" }
func (r listRequest) GetType() string { return r.GetToken() }

// List streams the IDs of the objects that a list resource finds. Terraform's protocol has no pages, so a
// continuation token is the number of results to pass over.
func (s *Server) List(request *pulumirpc.ListRequest, stream grpc.ServerStreamingServer[pulumirpc.ListResponse]) error {
	_, err := operate(stream.Context(), s, listRequest{request}, func(o *operation) (*struct{}, error) {
		return &struct{}{}, o.list(request, stream.Send)
	})
	return err
}

func (o *operation) list(request *pulumirpc.ListRequest, send func(*pulumirpc.ListResponse) error) error {
	listable, err := o.catalog.Info.P.Names(tfshim.ListResources)
	if err != nil {
		return err
	}
	if !slices.Contains(listable, o.resource.TerraformName) {
		return errors.New("the provider cannot list resources of this type")
	}
	query, err := shape.CompileDataSource(o.catalog.Info, tfshim.ListResources, o.resource.TerraformName)
	if err != nil {
		return err
	}
	args, config, err := o.arguments(query.Root, o.inputs(request.GetQuery()))
	if err = cmp.Or(o.err, err); err != nil {
		return err
	}
	if !config.IsWhollyKnown() {
		return send(&pulumirpc.ListResponse{Response: &pulumirpc.ListResponse_Computed_{Computed: &pulumirpc.ListResponse_Computed{}}})
	}
	start, err := strconv.ParseUint(cmp.Or(request.GetContinuationToken(), "0"), 10, 31)
	if err != nil {
		return errors.New("the continuation token is not one that this provider gave")
	}
	limit, pageSize := orUnbounded(request.GetLimit()), orUnbounded(request.GetPageSize())

	var seen int64
	var resultErr error
	err = o.client(query).List(o.ctx, config, o.resource.Root, limit, func(name string, object client.Object) bool {
		switch seen++; {
		case seen <= int64(start):
			return true
		case seen > int64(start)+pageSize:
			next := &pulumirpc.ListResponse_Continuation{ContinuationToken: strconv.FormatInt(seen-1, 10)}
			resultErr = send(&pulumirpc.ListResponse{Response: &pulumirpc.ListResponse_Continuation_{Continuation: next}})
			return false
		}
		var id string
		if id, resultErr = o.listedID(object, args); resultErr != nil {
			return false
		}
		result := &pulumirpc.ListResponse_Result{Id: id, Name: marshal.ValidText(name)}
		resultErr = send(&pulumirpc.ListResponse{Response: &pulumirpc.ListResponse_Result_{Result: result}})
		return resultErr == nil && seen < limit
	})
	return cmp.Or(err, resultErr)
}

func orUnbounded(n int64) int64 {
	if n < 1 || n > math.MaxInt32 {
		return math.MaxInt32
	}
	return n
}

// listedID returns the ID to import a listed object by. That is its identity, since a provider's own ID need not be one
// that its importer takes. Only where the two say the same is the plain ID given.
func (o *operation) listedID(object client.Object, args resource.PropertyMap) (string, error) {
	id := state.MissingID
	if !object.Value.IsNull() {
		id = o.idOf(object.Value, o.outputsOf(object.Value), args)
	}
	identity, err := o.provider.Identity(object)
	if err != nil || identity.IsNull() || id == state.SecretID {
		return id, err
	}
	if parts := slices.DeleteFunc(identity.AsValueSlice(), cty.Value.IsNull); len(parts) == 1 && textOf(parts[0]) == id {
		return id, nil
	}
	return client.IdentityID(identity)
}
