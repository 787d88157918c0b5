package server

import (
	"context"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/shape"
)

// AssumeSettings gives the author's callbacks a configuration, as Configure does, but leaves the provider alone. It
// returns the settings with their defaults. Like PreCheck, it is for the explain command.
func (s *Server) AssumeSettings(ctx context.Context, given resource.PropertyMap) (resource.PropertyMap, error) {
	settings, err := configure(ctx, s, "", func(c *call, entity *shape.Entity) (*resource.PropertyMap, error) {
		_, settings, err := c.settings(entity.Root, given)
		if err == nil {
			_, err = configOf(entity.Root, settings, marshal.TypesOnly, nil)
		}
		s.keepSettings(entity.Root, settings)
		return &settings, err
	})
	if err != nil {
		return nil, err
	}
	return *settings, nil
}

// PreCheck returns a resource's inputs as its PreCheckCallback edits them. It is the first step of Check.
func (s *Server) PreCheck(ctx context.Context, urn resource.URN, given resource.PropertyMap) (resource.PropertyMap, error) {
	edited, err := operate(ctx, s, &pulumirpc.CheckRequest{Urn: string(urn)}, func(o *operation) (*resource.PropertyMap, error) {
		edited, err := o.preCheck(o.inputs(wire(given)))
		return &edited, err
	})
	if err != nil {
		return nil, err
	}
	return *edited, nil
}
