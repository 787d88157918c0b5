package sdkv2

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strconv"

	sdkcty "github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// UpgradeResourceState hands over state as a flatmap if only MigrateState covers its version, since the SDK does not
// run that function on JSON.
func (p *provider) UpgradeResourceState(
	ctx context.Context, req *tfprotov6.UpgradeResourceStateRequest,
) (*tfprotov6.UpgradeResourceStateResponse, error) {
	resource := p.sdk.ResourcesMap[req.TypeName]
	if !needsMigration(resource, req.Version) || req.RawState == nil || len(req.RawState.JSON) == 0 {
		return p.Server.UpgradeResourceState(ctx, req)
	}
	var stored map[string]any
	decoder := json.NewDecoder(bytes.NewReader(req.RawState.JSON))
	decoder.UseNumber()
	if err := decoder.Decode(&stored); err != nil {
		return nil, fmt.Errorf("the stored state of %s is not a JSON object: %w", req.TypeName, err)
	}
	flat, migrated := flatmap{}, migratedType(resource)
	for name, member := range stored {
		flat.writeUntyped(name, member, memberHint(migrated, name))
	}
	return p.Server.UpgradeResourceState(ctx, &tfprotov6.UpgradeResourceStateRequest{
		TypeName: req.TypeName, Version: req.Version, RawState: &tfprotov6.RawState{Flatmap: flat},
	})
}

func needsMigration(resource *schema.Resource, version int64) bool {
	switch {
	case resource == nil || resource.MigrateState == nil: //nolint:staticcheck // Providers still have it.
		return false
	case len(resource.StateUpgraders) > 0:
		return version < int64(resource.StateUpgraders[0].Version)
	default:
		return version < int64(resource.SchemaVersion)
	}
}

// migratedType is the type of what MigrateState returns, and the nearest known type to what it is given.
func migratedType(resource *schema.Resource) sdkcty.Type {
	if len(resource.StateUpgraders) > 0 {
		return resource.StateUpgraders[0].Type
	}
	return resource.CoreConfigSchema().ImpliedType()
}

// The hints for data of no known type. In an SDKv2 schema, only the elements of a list or set are objects.
var (
	anyMap    = sdkcty.Map(sdkcty.DynamicPseudoType)
	anyObject = sdkcty.EmptyObject
)

// writeUntyped writes data that need not fit any schema. The hint only tells a map, which has a count, from an
// object. Elements go under their index: a field that is a set today may have been a list, and every reader of a
// flatmap takes any distinct numbers as the keys of a set.
func (f flatmap) writeUntyped(key string, data any, hint sdkcty.Type) {
	switch data := data.(type) {
	case nil:
	case []any:
		elementHint := anyObject
		if hint.IsListType() || hint.IsSetType() {
			elementHint = hint.ElementType()
		}
		f[key+".#"] = strconv.Itoa(len(data))
		for i, element := range data {
			f.writeUntyped(join(key, strconv.Itoa(i)), element, elementHint)
		}
	case map[string]any:
		if !hint.IsObjectType() {
			f[key+".%"] = strconv.Itoa(len(data))
		}
		for name, member := range data {
			f.writeUntyped(join(key, name), member, memberHint(hint, name))
		}
	default:
		f[key] = format(data)
	}
}

func memberHint(parent sdkcty.Type, name string) sdkcty.Type {
	if parent.IsObjectType() && parent.HasAttribute(name) {
		return parent.AttributeType(name)
	}
	return anyMap
}
