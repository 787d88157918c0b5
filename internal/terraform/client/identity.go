package client

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"github.com/zclconf/go-cty/cty/msgpack"

	"github.com/trestle-iac/trestle/internal/pulumi/state"
	"github.com/trestle-iac/trestle/internal/shape"
)

func (c Client) upgradeIdentity(ctx context.Context, stored *state.Identity) (*tfprotov6.ResourceIdentityData, error) {
	if stored == nil || c.Entity.Schema.Identity == nil {
		return nil, nil
	}
	switch current := c.Entity.Schema.IdentityVersion; {
	// Unlike state, an identity is upgraded only if it is older.
	case stored.Version == current:
		t := c.Entity.Schema.Identity.Type()
		identity, err := ctyjson.Unmarshal(stored.JSON, t)
		if err != nil {
			return nil, fmt.Errorf("the stored identity does not fit the provider's identity schema: %w", err)
		}
		data, err := msgpack.Marshal(identity, t)
		return &tfprotov6.ResourceIdentityData{IdentityData: &tfprotov6.DynamicValue{MsgPack: data}}, err
	case stored.Version > current:
		return nil, fmt.Errorf("the state has identity version %d, but this provider knows only up to %d; "+
			"use the newer provider that wrote it", stored.Version, current)
	}
	response, err := call(ctx, c.Server.UpgradeResourceIdentity, &tfprotov6.UpgradeResourceIdentityRequest{
		TypeName: c.Entity.TerraformName, Version: stored.Version, RawIdentity: &tfprotov6.RawState{JSON: stored.JSON},
	})
	if err != nil {
		return nil, err
	}
	return response.UpgradedIdentity, c.report(response.Diagnostics)
}

// Identity decodes an object's identity, which is null if it has none.
func (c Client) Identity(object Object) (cty.Value, error) {
	if object.Identity == nil || c.Entity.Schema.Identity == nil {
		return cty.NullVal(cty.EmptyObject), nil
	}
	s, err := shape.Compile(c.Entity.Schema.Identity, nil)
	if err != nil {
		return cty.NullVal(cty.EmptyObject), err
	}
	return decode(s, object.Identity.IdentityData)
}

// StoredIdentity returns an object's identity as it is stored, or nil if it has none.
func (c Client) StoredIdentity(object Object) (*state.Identity, error) {
	identity, err := c.Identity(object)
	if err != nil || identity.IsNull() {
		return nil, err
	}
	text, err := ctyjson.Marshal(identity, identity.Type())
	if err != nil {
		return nil, err
	}
	return &state.Identity{Version: c.Entity.Schema.IdentityVersion, JSON: text}, nil
}
