package server

import (
	"context"
	"fmt"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/trestle-iac/trestle/internal/gen/mapping"
)

// GetSchema returns the package's schema.
func (s *Server) GetSchema(ctx context.Context, request *pulumirpc.GetSchemaRequest) (*pulumirpc.GetSchemaResponse, error) {
	return handle(ctx, s, "", "", func(c *call) (*pulumirpc.GetSchemaResponse, error) {
		if request.GetVersion() > 1 {
			return nil, fmt.Errorf("schema format version %d is not supported", request.GetVersion())
		}
		if c.catalog.Schema == nil {
			return nil, errNoProvider
		}
		schema, err := c.catalog.Schema()
		return &pulumirpc.GetSchemaResponse{Schema: string(schema)}, err
	})
}

func (c *catalog) mapsTo(key string) bool {
	return c.Info != nil && (key == "terraform" || key == "tf")
}

// GetMappings names the Terraform provider whose programs can be converted to this package.
func (s *Server) GetMappings(_ context.Context, request *pulumirpc.GetMappingsRequest) (*pulumirpc.GetMappingsResponse, error) {
	if served := s.catalog.Load(); served.mapsTo(request.GetKey()) {
		return &pulumirpc.GetMappingsResponse{Providers: []string{served.Info.Name}}, nil
	}
	return &pulumirpc.GetMappingsResponse{}, nil
}

// GetMapping returns the names that "pulumi convert --from terraform" needs.
func (s *Server) GetMapping(ctx context.Context, request *pulumirpc.GetMappingRequest) (*pulumirpc.GetMappingResponse, error) {
	return handle(ctx, s, "", "", func(c *call) (*pulumirpc.GetMappingResponse, error) {
		if !c.catalog.mapsTo(request.GetKey()) || request.GetProvider() != "" && request.GetProvider() != c.catalog.Info.Name {
			return &pulumirpc.GetMappingResponse{}, nil
		}
		data, err := mapping.Marshal(c.catalog.Name, c.catalog.Info)
		return &pulumirpc.GetMappingResponse{Provider: c.catalog.Info.Name, Data: data}, err
	})
}
