package legacy

import (
	"context"
	"errors"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// echo answers each call with an error that is the type name it was given.
type echo struct{ tfshim.Provider }

func (echo) Names(tfshim.Category) ([]string, error) { return []string{"x_d", "x_r"}, nil }

func (echo) InternalValidate() error { return errors.New("validated") }

func (echo) ValidateResourceConfig(_ context.Context, req *tfprotov6.ValidateResourceConfigRequest) (*tfprotov6.ValidateResourceConfigResponse, error) {
	return nil, errors.New(req.TypeName)
}

func (echo) UpgradeResourceState(_ context.Context, req *tfprotov6.UpgradeResourceStateRequest) (*tfprotov6.UpgradeResourceStateResponse, error) {
	return nil, errors.New(req.TypeName)
}

func (echo) UpgradeResourceIdentity(_ context.Context, req *tfprotov6.UpgradeResourceIdentityRequest) (*tfprotov6.UpgradeResourceIdentityResponse, error) {
	return nil, errors.New(req.TypeName)
}

func (echo) ReadResource(_ context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	return nil, errors.New(req.TypeName)
}

func (echo) PlanResourceChange(_ context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	return nil, errors.New(req.TypeName)
}

func (echo) ApplyResourceChange(_ context.Context, req *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	return nil, errors.New(req.TypeName)
}

func (echo) ValidateDataResourceConfig(_ context.Context, req *tfprotov6.ValidateDataResourceConfigRequest) (*tfprotov6.ValidateDataResourceConfigResponse, error) {
	return nil, errors.New(req.TypeName)
}

func (echo) ReadDataSource(_ context.Context, req *tfprotov6.ReadDataSourceRequest) (*tfprotov6.ReadDataSourceResponse, error) {
	return nil, errors.New(req.TypeName)
}

func errorOf[T any](_ T, err error) error { return err }

func TestCallsReachTheRealName(t *testing.T) {
	first, resource := Add(echo{}, tfshim.Resources, "x_r")
	p, dataSource := Add(first, tfshim.DataSources, "x_d")
	ctx := t.Context()
	require.EqualError(t, errorOf(p.ValidateResourceConfig(ctx, &tfprotov6.ValidateResourceConfigRequest{TypeName: resource})), "x_r")
	require.EqualError(t, errorOf(p.UpgradeResourceState(ctx, &tfprotov6.UpgradeResourceStateRequest{TypeName: resource})), "x_r")
	require.EqualError(t, errorOf(p.UpgradeResourceIdentity(ctx, &tfprotov6.UpgradeResourceIdentityRequest{TypeName: resource})), "x_r")
	require.EqualError(t, errorOf(p.ReadResource(ctx, &tfprotov6.ReadResourceRequest{TypeName: resource})), "x_r")
	require.EqualError(t, errorOf(p.PlanResourceChange(ctx, &tfprotov6.PlanResourceChangeRequest{TypeName: resource})), "x_r")
	require.EqualError(t, errorOf(p.ApplyResourceChange(ctx, &tfprotov6.ApplyResourceChangeRequest{TypeName: resource})), "x_r")
	require.EqualError(t, errorOf(p.ValidateDataResourceConfig(ctx, &tfprotov6.ValidateDataResourceConfigRequest{TypeName: dataSource})), "x_d")
	require.EqualError(t, errorOf(p.ReadDataSource(ctx, &tfprotov6.ReadDataSourceRequest{TypeName: dataSource})), "x_d")
	require.EqualError(t, p.(tfshim.SelfValidator).InternalValidate(), "validated")

	names, err := p.Names(tfshim.DataSources)
	require.NoError(t, err)
	require.Equal(t, []string{"x_d", "x_d_legacy", "x_r"}, names)
	require.Equal(t, dataSource, RealName(first, tfshim.DataSources, dataSource), "Add changed its argument")
}
