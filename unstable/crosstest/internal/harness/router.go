package harness

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"sync/atomic"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

// longNumber matches the digits of a number that a float64 may not hold.
var longNumber = regexp.MustCompile(`[0-9.]{16,}`)

// router shows OpenTofu the providers of a batch as one provider, with a resource type for each.
type router struct {
	// ProviderServer is nil. OpenTofu has no reason to call what the router does not implement.
	tfprotov6.ProviderServer
	members map[string]*request
	calls   atomic.Int64
}

func (r *router) GetProviderSchema(context.Context, *tfprotov6.GetProviderSchemaRequest) (*tfprotov6.GetProviderSchemaResponse, error) {
	resp := &tfprotov6.GetProviderSchemaResponse{ResourceSchemas: map[string]*tfprotov6.Schema{}}
	for name, member := range r.members {
		resp.Provider, resp.ServerCapabilities = member.provider.schema.Provider, member.provider.schema.ServerCapabilities
		resp.ResourceSchemas[name] = member.provider.schema.ResourceSchemas[member.Subject.Type]
	}
	return resp, nil
}

func (r *router) GetResourceIdentitySchemas(ctx context.Context, req *tfprotov6.GetResourceIdentitySchemasRequest) (*tfprotov6.GetResourceIdentitySchemasResponse, error) {
	schemas := map[string]*tfprotov6.ResourceIdentitySchema{}
	for name, member := range r.members {
		own, err := member.provider.server.GetResourceIdentitySchemas(ctx, req)
		if err != nil {
			return nil, err
		}
		if identity := own.IdentitySchemas[member.Subject.Type]; identity != nil {
			schemas[name] = identity
		}
	}
	return &tfprotov6.GetResourceIdentitySchemasResponse{IdentitySchemas: schemas}, nil
}

func (r *router) GetFunctions(context.Context, *tfprotov6.GetFunctionsRequest) (*tfprotov6.GetFunctionsResponse, error) {
	return &tfprotov6.GetFunctionsResponse{}, nil
}

func (r *router) StopProvider(context.Context, *tfprotov6.StopProviderRequest) (*tfprotov6.StopProviderResponse, error) {
	return &tfprotov6.StopProviderResponse{}, nil
}

// ValidateProviderConfig asks one member, since a provider that has a configuration is alone in its batch.
func (r *router) ValidateProviderConfig(ctx context.Context, req *tfprotov6.ValidateProviderConfigRequest) (*tfprotov6.ValidateProviderConfigResponse, error) {
	for _, member := range r.members {
		return member.provider.server.ValidateProviderConfig(ctx, req)
	}
	return &tfprotov6.ValidateProviderConfigResponse{}, nil
}

func (r *router) ConfigureProvider(ctx context.Context, req *tfprotov6.ConfigureProviderRequest) (*tfprotov6.ConfigureProviderResponse, error) {
	var all tfprotov6.ConfigureProviderResponse
	for _, member := range r.members {
		member.witness.saw(req)
		resp, err := member.provider.server.ConfigureProvider(ctx, req)
		if err != nil {
			return nil, err
		}
		all.Diagnostics = append(all.Diagnostics, resp.Diagnostics...)
	}
	return &all, nil
}

// forward hands a request to the member that typeName, a field of the request, names.
func forward[Request, Response any](
	ctx context.Context, r *router, typeName *string, req Request,
	method func(tfprotov6.ProviderServer, context.Context, Request) (Response, error),
) (resp Response, err error) {
	member := r.members[*typeName]
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%s: the provider panicked: %v", member.name, cause)
		}
	}()
	*typeName = member.Subject.Type
	member.lastCall.Store(r.calls.Add(1))
	member.witness.saw(req)
	return method(member.provider.server, ctx, req)
}

func (r *router) ValidateResourceConfig(ctx context.Context, req *tfprotov6.ValidateResourceConfigRequest) (*tfprotov6.ValidateResourceConfigResponse, error) {
	return forward(ctx, r, &req.TypeName, req, tfprotov6.ProviderServer.ValidateResourceConfig)
}

func (r *router) UpgradeResourceState(ctx context.Context, req *tfprotov6.UpgradeResourceStateRequest) (*tfprotov6.UpgradeResourceStateResponse, error) {
	member := r.members[req.TypeName]
	if !member.witness.has(upgradeCall) {
		member.rounded = slices.ContainsFunc(longNumber.FindAll(req.RawState.JSON, -1), func(digits []byte) bool {
			return !bytes.Contains(member.state, digits)
		})
	}
	resp, err := forward(ctx, r, &req.TypeName, req, tfprotov6.ProviderServer.UpgradeResourceState)
	if err == nil && member.prior == nil {
		member.prior = resp.UpgradedState
	}
	return resp, err
}

func (r *router) UpgradeResourceIdentity(ctx context.Context, req *tfprotov6.UpgradeResourceIdentityRequest) (*tfprotov6.UpgradeResourceIdentityResponse, error) {
	return forward(ctx, r, &req.TypeName, req, tfprotov6.ProviderServer.UpgradeResourceIdentity)
}

func (r *router) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	return forward(ctx, r, &req.TypeName, req, tfprotov6.ProviderServer.ReadResource)
}

func (r *router) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	member := r.members[req.TypeName]
	resp, err := forward(ctx, r, &req.TypeName, req, tfprotov6.ProviderServer.PlanResourceChange)
	if err == nil && resp.PlannedState != nil {
		prior, priorErr := req.PriorState.Unmarshal(member.witness.resourceType)
		planned, plannedErr := resp.PlannedState.Unmarshal(member.witness.resourceType)
		member.plansChange = priorErr != nil || plannedErr != nil || !planned.IsFullyKnown() || !planned.Equal(prior)
	}
	return resp, err
}

func (r *router) ApplyResourceChange(ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	name := req.TypeName
	resp, err := forward(ctx, r, &req.TypeName, req, tfprotov6.ProviderServer.ApplyResourceChange)
	if err != nil {
		r.members[name].panicked = true
		r.members[name].mixed = r.failsOnlyForItsSuccessor(ctx, name, *req)
		return nil, err
	}
	for _, d := range resp.Diagnostics {
		d.Summary = name + ": " + d.Summary // OpenTofu gives no address for a resource that has left the configuration.
	}
	return resp, nil
}

func (r *router) ImportResourceState(ctx context.Context, req *tfprotov6.ImportResourceStateRequest) (*tfprotov6.ImportResourceStateResponse, error) {
	name := req.TypeName
	resp, err := forward(ctx, r, &req.TypeName, req, tfprotov6.ProviderServer.ImportResourceState)
	if err != nil {
		return nil, err
	}
	for _, imported := range resp.ImportedResources {
		imported.TypeName = name
	}
	return resp, nil
}

// failsOnlyForItsSuccessor reports whether a delete that has panicked goes through once the values that the SDK noted
// for the new object, those from before a StateFunc, are taken out of its private state.
func (r *router) failsOnlyForItsSuccessor(ctx context.Context, name string, req tfprotov6.ApplyResourceChangeRequest) bool {
	const notedValues = "_new_extra_shim"
	var private map[string]json.RawMessage
	if deletes, _ := req.PlannedState.IsNull(); !deletes || json.Unmarshal(req.PlannedPrivate, &private) != nil || len(private[notedValues]) <= len("{}") {
		return false
	}
	delete(private, notedValues)
	req.TypeName = name
	req.PlannedPrivate, _ = json.Marshal(private) // it has just been read as JSON
	_, err := forward(ctx, r, &req.TypeName, &req, tfprotov6.ProviderServer.ApplyResourceChange)
	return err == nil
}
