package harness

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	fwschema "github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-mux/tf5to6server"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/trestle-iac/trestle/pkg/tfshim"
	"github.com/trestle-iac/trestle/pkg/tfshim/framework"
	"github.com/trestle-iac/trestle/pkg/tfshim/sdkv2"
	"github.com/trestle-iac/trestle/unstable/crosstest/internal/memory"
)

// Subject is one resource of one version of a provider. One of SDKv2 and Framework is set.
type Subject struct {
	Type string
	// Config is the body of the provider's block, in HCL.
	Config    string
	SDKv2     func(*memory.Cloud) *schema.Provider
	Framework func(*memory.Cloud) provider.Provider
	// InMemory says that the provider uses the cloud that it is given.
	InMemory bool
	// Overrides is nil for a resource with default names.
	Overrides *Overrides
}

// SDKv2Resource is a subject in which the in-memory cloud serves each operation that r lacks.
func SDKv2Resource(r *schema.Resource) *Subject {
	return &Subject{Type: memory.TypeName, InMemory: true, SDKv2: func(cloud *memory.Cloud) *schema.Provider {
		return &schema.Provider{ResourcesMap: map[string]*schema.Resource{memory.TypeName: cloud.SDKv2(r)}}
	}}
}

// FrameworkSchema is a subject that the in-memory cloud serves.
func FrameworkSchema(s fwschema.Schema) *Subject {
	return &Subject{Type: memory.TypeName, InMemory: true, Framework: func(cloud *memory.Cloud) provider.Provider {
		return cloud.Framework(s)
	}}
}

// instance is a provider that is started for one command. OpenTofu reaches it without any of Trestle's code.
type instance struct {
	server tfprotov6.ProviderServer
	shim   func() tfshim.Provider
	schema *tfprotov6.GetProviderSchemaResponse
}

// start builds the command's provider, and readies the witness for it.
func (c command) start(ctx context.Context) (*instance, error) {
	var started instance
	var err error
	missing := fmt.Errorf("the provider has no resource %q", c.Subject.Type)
	if c.Subject.SDKv2 != nil {
		p := c.Subject.SDKv2(c.cloud)
		if p == nil || p.ResourcesMap[c.Subject.Type] == nil {
			return nil, missing
		}
		p.ResourcesMap = map[string]*schema.Resource{c.Subject.Type: c.witness.watchSDK(p.ResourcesMap[c.Subject.Type])}
		p.DataSourcesMap = nil
		if err := p.InternalValidate(); err != nil {
			return nil, err
		}
		started.shim = func() tfshim.Provider { return sdkv2.NewProvider(p) }
		if started.server, err = tf5to6server.UpgradeServer(ctx, p.GRPCProvider); err != nil {
			return nil, err
		}
	} else {
		p := c.Subject.Framework(c.cloud)
		if p == nil {
			return nil, missing
		}
		started.shim = func() tfshim.Provider { return framework.NewProvider(p) }
		started.server = providerserver.NewProtocol6(p)()
	}
	if started.schema, err = started.server.GetProviderSchema(ctx, &tfprotov6.GetProviderSchemaRequest{}); err != nil {
		return nil, err
	}
	if err := firstError(started.schema.Diagnostics); err != nil {
		return nil, err
	}
	resourceSchema := started.schema.ResourceSchemas[c.Subject.Type]
	if resourceSchema == nil {
		return nil, missing
	}
	c.witness.configType, c.witness.resourceType = started.schema.Provider.ValueType(), resourceSchema.ValueType()
	return &started, nil
}

func firstError(diagnostics []*tfprotov6.Diagnostic) error {
	for _, d := range diagnostics {
		if d.Severity == tfprotov6.DiagnosticSeverityError {
			return fmt.Errorf("%s: %s", d.Summary, d.Detail)
		}
	}
	return nil
}

// watched shows a witness each request that Trestle makes.
type watched struct {
	tfshim.Provider
	witness *witness
}

func (p watched) ConfigureProvider(ctx context.Context, req *tfprotov6.ConfigureProviderRequest) (*tfprotov6.ConfigureProviderResponse, error) {
	p.witness.saw(req)
	return p.Provider.ConfigureProvider(ctx, req)
}

func (p watched) ValidateResourceConfig(ctx context.Context, req *tfprotov6.ValidateResourceConfigRequest) (*tfprotov6.ValidateResourceConfigResponse, error) {
	p.witness.saw(req)
	return p.Provider.ValidateResourceConfig(ctx, req)
}

func (p watched) UpgradeResourceState(ctx context.Context, req *tfprotov6.UpgradeResourceStateRequest) (*tfprotov6.UpgradeResourceStateResponse, error) {
	p.witness.saw(req)
	return p.Provider.UpgradeResourceState(ctx, req)
}

func (p watched) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	p.witness.saw(req)
	return p.Provider.ReadResource(ctx, req)
}

func (p watched) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	p.witness.saw(req)
	return p.Provider.PlanResourceChange(ctx, req)
}

func (p watched) ApplyResourceChange(ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	p.witness.saw(req)
	return p.Provider.ApplyResourceChange(ctx, req)
}

func (p watched) ImportResourceState(ctx context.Context, req *tfprotov6.ImportResourceStateRequest) (*tfprotov6.ImportResourceStateResponse, error) {
	p.witness.saw(req)
	return p.Provider.ImportResourceState(ctx, req)
}
