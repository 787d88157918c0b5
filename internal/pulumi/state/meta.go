package state

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/pulumi/secrets"
	"github.com/trestle-iac/trestle/internal/shape"
)

const (
	versionKey = "schema_version"
	privateKey = "private_state"
)

// writeMeta returns the text of __meta, or "" if there is nothing to store. A linked SDKv2 provider's private state
// is the object itself; any other's is a field of it.
func writeMeta(linkedSDK bool, version int64, private []byte) string {
	var meta map[string]json.RawMessage
	inline := linkedSDK && json.Unmarshal(private, &meta) == nil
	if !inline || meta == nil {
		meta = map[string]json.RawMessage{}
	}
	if !inline && len(private) > 0 {
		meta[privateKey] = quote(base64.StdEncoding.EncodeToString(private))
	}
	delete(meta, versionKey)
	if version != 0 {
		meta[versionKey] = quote(strconv.FormatInt(version, 10))
	}
	if len(meta) == 0 {
		return ""
	}
	text, _ := json.Marshal(meta) // every member is valid JSON
	return string(text)
}

func quote(ascii string) json.RawMessage { return json.RawMessage(`"` + ascii + `"`) }

// readMeta reads either form of __meta.
func readMeta(linkedSDK bool, stored resource.PropertyValue) (version int64, private []byte, err error) {
	if stored = marshal.Bare(stored); stored.IsNull() {
		return 0, nil, nil
	}
	var meta map[string]json.RawMessage
	if !stored.IsString() || json.Unmarshal([]byte(stored.StringValue()), &meta) != nil {
		return 0, nil, errors.New(marshal.MetaKey + " in the state is not a string that holds a JSON object")
	}
	if recorded, present := meta[versionKey]; present {
		var text string
		if err = json.Unmarshal(recorded, &text); err == nil {
			version, err = strconv.ParseInt(text, 10, 64)
		}
		if err != nil || version < 0 {
			return 0, nil, fmt.Errorf("%s in the state has a %s that is not a whole number in a string", marshal.MetaKey, versionKey)
		}
		delete(meta, versionKey)
	}
	if encoded, present := meta[privateKey]; present {
		if json.Unmarshal(encoded, &private) != nil {
			return 0, nil, fmt.Errorf("%s in the state has a %s that is not base64", marshal.MetaKey, privateKey)
		}
	} else if linkedSDK || len(meta) > 0 {
		private = []byte(stored.StringValue())
	}
	return version, private, nil
}

// privateReveals looks for secrets in the Framework's private state, which is a JSON object of base64 values.
func privateReveals(private []byte, secret *secrets.Texts) bool {
	var entries map[string][]byte
	if json.Unmarshal(private, &entries) != nil {
		return false
	}
	for _, entry := range entries {
		if secret.Reveals(string(bytes.Trim(entry, `"`))) {
			return true
		}
	}
	return false
}

// VersionMeta returns the __meta of outputs that are in a resource's current schema and have no private state.
func VersionMeta(r *shape.Resource) resource.PropertyValue {
	return resource.NewProperty(fmt.Sprintf(`{%q:"%d"}`, versionKey, r.Schema.Version))
}
