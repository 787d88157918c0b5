package client

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"github.com/zclconf/go-cty/cty/msgpack"

	"github.com/trestle-iac/trestle/internal/shape"
)

// StoredIdentity is a resource identity in Terraform's JSON form.
type StoredIdentity struct {
	Version int64
	JSON    []byte
}

func (c Client) upgradeIdentity(ctx context.Context, stored *StoredIdentity) (*tfprotov6.ResourceIdentityData, error) {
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
		return encodeIdentity(identity)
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
func (c Client) StoredIdentity(object Object) (*StoredIdentity, error) {
	identity, err := c.Identity(object)
	if err != nil || identity.IsNull() {
		return nil, err
	}
	text, err := ctyjson.Marshal(identity, identity.Type())
	if err != nil {
		return nil, err
	}
	return &StoredIdentity{Version: c.Entity.Schema.IdentityVersion, JSON: text}, nil
}

func encodeIdentity(identity cty.Value) (*tfprotov6.ResourceIdentityData, error) {
	data, err := msgpack.Marshal(identity, identity.Type())
	return &tfprotov6.ResourceIdentityData{IdentityData: &tfprotov6.DynamicValue{MsgPack: data}}, err
}

// IdentityID spells an identity as an ID that Import takes: a JSON object of the attributes that are not null.
func IdentityID(identity cty.Value) (string, error) {
	attributes := identity.AsValueMap()
	maps.DeleteFunc(attributes, func(_ string, v cty.Value) bool { return v.IsNull() })
	text, err := ctyjson.SimpleJSONValue{Value: cty.ObjectVal(attributes)}.MarshalJSON()
	return string(text), err
}

// identitySpelling matches the start of a JSON object. An ID that is a GUID in braces does not match.
var identitySpelling = regexp.MustCompile(`^\s*\{\s*["}]`)

// parseIdentity returns the identity that an ID spells, which is null for an ordinary ID.
func (c Client) parseIdentity(id string) (cty.Value, error) {
	schema := c.Entity.Schema.Identity
	if schema == nil || !identitySpelling.MatchString(id) {
		return cty.NullVal(cty.EmptyObject), nil
	}
	names := slices.Sorted(maps.Keys(schema.Fields))
	refuse := func(cause error) (cty.Value, error) {
		return cty.NilVal, fmt.Errorf("the ID is not an identity of this resource, which is a JSON object with the attributes %s: %w",
			strings.Join(names, ", "), cause)
	}
	// The decoder of values stops at the end of the object, and would not see text that follows it.
	if err := json.Unmarshal([]byte(id), new(json.RawMessage)); err != nil {
		return refuse(err)
	}
	identity, err := ctyjson.Unmarshal([]byte(id), schema.Type())
	if err != nil {
		return refuse(err)
	}
	for _, name := range names {
		if schema.Fields[name].Required && identity.GetAttr(name).IsNull() {
			return refuse(fmt.Errorf("%s is required", name))
		}
	}
	return identity, nil
}
