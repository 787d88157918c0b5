package protocol

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/trestle-iac/trestle/internal/adapter/protoschema"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

func (m *mux) GenerateResourceConfig(ctx context.Context, r *tfprotov6.GenerateResourceConfigRequest) (*tfprotov6.GenerateResourceConfigResponse, error) {
	owner, err := m.owner(tfshim.Resources, r.TypeName)
	if err != nil {
		return nil, err
	}
	return protoschema.GenerateConfig(ctx, owner, r)
}
