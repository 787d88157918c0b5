package client

import (
	"bytes"
	"encoding/json"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/trestle-iac/trestle/internal/terraform/values"
)

// DecodeStored returns a stored state as it is, without asking the provider. It reports false if the state is of another
// schema version, does not fit the schema, or lacks an attribute that the provider has gained since.
func (c Client) DecodeStored(stored Stored) (cty.Value, bool) {
	if stored.Version != c.Entity.Schema.Version {
		return cty.NilVal, false
	}
	value, err := ctyjson.Unmarshal(stored.JSON, c.Entity.Root.Type)
	if err != nil {
		return cty.NilVal, false
	}
	whole, err := ctyjson.Marshal(value, c.Entity.Root.Type)
	return values.SetsToLists(c.Entity.Root, value), err == nil && countTokens(whole) == countTokens(stored.JSON)
}

func countTokens(text []byte) (count int) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	for decoder.UseNumber(); ; count++ {
		if _, err := decoder.Token(); err != nil {
			return count
		}
	}
}
