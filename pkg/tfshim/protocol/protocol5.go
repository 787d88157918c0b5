package protocol

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-mux/tf5to6server"

	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// NewProvider5 adapts a server of protocol 5. See NewProvider6.
func NewProvider5(server tfprotov5.ProviderServer) tfshim.Provider {
	lifted := upgrade(server)
	p := newProvider(lifted)
	if lister, ok := server.(tfprotov5.ListResourceServer); ok {
		p.ProviderServer = upgraded{lifted, lister}
	}
	return p
}

func upgrade(server tfprotov5.ProviderServer) tfprotov6.ProviderServer {
	// UpgradeServer only wraps its argument: every protocol 5 server is a valid protocol 6 server.
	result, _ := tf5to6server.UpgradeServer(context.Background(), func() tfprotov5.ProviderServer { return server })
	return result
}

// upgraded is a protocol 5 server that lists. It translates the requests of a listing itself, because tf5to6server
// drops their limit and whether to include the resource.
type upgraded struct {
	tfprotov6.ProviderServer
	lister tfprotov5.ListResourceServer
}

func (u upgraded) ValidateListResourceConfig(ctx context.Context, r *tfprotov6.ValidateListResourceConfigRequest) (*tfprotov6.ValidateListResourceConfigResponse, error) {
	response, err := u.lister.ValidateListResourceConfig(ctx, &tfprotov5.ValidateListResourceConfigRequest{
		TypeName: r.TypeName, Config: (*tfprotov5.DynamicValue)(r.Config),
		IncludeResourceObject: (*tfprotov5.DynamicValue)(r.IncludeResourceObject), Limit: (*tfprotov5.DynamicValue)(r.Limit),
	})
	if err != nil {
		return nil, err
	}
	return &tfprotov6.ValidateListResourceConfigResponse{Diagnostics: upgradeDiagnostics(response.Diagnostics)}, nil
}

func (u upgraded) ListResource(ctx context.Context, r *tfprotov6.ListResourceRequest) (*tfprotov6.ListResourceServerStream, error) {
	stream, err := u.lister.ListResource(ctx, &tfprotov5.ListResourceRequest{
		TypeName: r.TypeName, Config: (*tfprotov5.DynamicValue)(r.Config), IncludeResource: r.IncludeResource, Limit: r.Limit,
	})
	if err != nil {
		return nil, err
	}
	return &tfprotov6.ListResourceServerStream{Results: func(yield func(tfprotov6.ListResourceResult) bool) {
		for old := range stream.Results {
			result := tfprotov6.ListResourceResult{
				DisplayName: old.DisplayName, Resource: (*tfprotov6.DynamicValue)(old.Resource), Diagnostics: upgradeDiagnostics(old.Diagnostics),
			}
			if old.Identity != nil {
				result.Identity = &tfprotov6.ResourceIdentityData{IdentityData: (*tfprotov6.DynamicValue)(old.Identity.IdentityData)}
			}
			if !yield(result) {
				return
			}
		}
	}}, nil
}

func upgradeDiagnostics(old []*tfprotov5.Diagnostic) (diagnostics []*tfprotov6.Diagnostic) {
	for _, d := range old {
		if d != nil {
			diagnostics = append(diagnostics, &tfprotov6.Diagnostic{
				Severity: tfprotov6.DiagnosticSeverity(d.Severity), Summary: d.Summary, Detail: d.Detail, Attribute: d.Attribute,
			})
		}
	}
	return diagnostics
}
