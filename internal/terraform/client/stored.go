package client

import (
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/trestle-iac/trestle/internal/terraform/values"
)

// DecodeStored returns a stored state as it is, without asking the provider. It reports false if the state is of another
// schema version, or does not fit the schema.
func (c Client) DecodeStored(stored Stored) (cty.Value, bool) {
	if stored.Version != c.Entity.Schema.Version {
		return cty.NilVal, false
	}
	value, err := ctyjson.Unmarshal(stored.JSON, c.Entity.Root.Type)
	if err != nil {
		return cty.NilVal, false
	}
	return values.Hold(c.Entity.Root, value), true
}
