// Package state stores a Terraform object in a resource's outputs, and gives it back exactly.
// docs/state.md specifies the format.
package state

import (
	"encoding/json"
	"fmt"
	"maps"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/pulumi/secrets"
	"github.com/trestle-iac/trestle/internal/shape"
)

// MaxDepth is the deepest nesting that stored outputs may have. The delta takes up to three levels for each of theirs.
const MaxDepth = 1000

// Status is what Trestle remembers of a failure.
type Status struct {
	// Tainted marks an object whose creation failed. It is replaced.
	Tainted bool
	// Stale marks an object whose update failed. It is read before the next plan.
	Stale bool
}

// Identity is a resource identity in Terraform's JSON form.
type Identity struct {
	Version int64
	JSON    []byte
}

// Record is all that is stored of an object, apart from its value.
type Record struct {
	Status
	Version  int64
	Private  []byte
	Identity *Identity
}

// Stored is an object as the provider last wrote it.
type Stored struct {
	Record
	// JSON is the Terraform state.
	JSON []byte
	// Misfits names the outputs that no longer fit the stored delta, and were read by the schema instead.
	Misfits []resource.PropertyKey
}

// Seal returns outputs with what restores the value from them, and the record. Private state that holds one of the
// secret texts is itself secret.
func Seal(r *shape.Resource, outputs resource.PropertyMap, value cty.Value, record Record, assets *marshal.Assets, secret *secrets.Texts) resource.PropertyMap {
	sealed := make(resource.PropertyMap, len(outputs)+3)
	maps.Copy(sealed, outputs)
	maps.DeleteFunc(sealed, func(key resource.PropertyKey, _ resource.PropertyValue) bool { return marshal.IsReserved(key) })

	var d deltaWriter
	root := d.object(r.Root, sealed, value)
	if extra := (extras{Status: record.Status, identity: record.Identity, numbers: d.numbers, assets: assets.Used}).write(); len(extra) > 0 {
		sealed[marshal.ExtrasKey] = resource.NewProperty(extra)
		root.ignored = append(root.ignored, marshal.ExtrasKey)
	}
	sealed[marshal.DeltaKey] = root.node()
	if meta := writeMeta(r.Schema.LinkedSDK, record.Version, record.Private); meta != "" {
		sealed[marshal.MetaKey] = resource.NewProperty(meta)
		if secret.Reveals(string(record.Private)) || privateReveals(record.Private, secret) {
			sealed[marshal.MetaKey] = resource.MakeSecret(sealed[marshal.MetaKey])
		}
	}
	return sealed
}

// Version returns the schema version of stored outputs. Old SDKv2 state may record none at all; it is then taken to
// be current, unless unrecordedIsZero.
func Version(r *shape.Resource, outputs resource.PropertyMap, unrecordedIsZero bool) (int64, error) {
	if _, hasDelta := outputs[marshal.DeltaKey]; marshal.Bare(outputs[marshal.MetaKey]).IsNull() && !hasDelta && r.Schema.LinkedSDK && !unrecordedIsZero {
		return r.Schema.Version, nil
	}
	version, _, err := readMeta(r.Schema.LinkedSDK, outputs[marshal.MetaKey])
	return version, err
}

// Open restores the object in stored outputs, which are of the given schema version. It adds to assets the contents
// that are stored.
func Open(r *shape.Resource, id string, outputs resource.PropertyMap, version int64, assets *marshal.Assets) (*Stored, error) {
	if version > r.Schema.Version {
		return nil, fmt.Errorf("the state has schema version %d, but this provider knows only up to %d; "+
			"use the newer provider that wrote it", version, r.Schema.Version)
	}
	_, private, err := readMeta(r.Schema.LinkedSDK, outputs[marshal.MetaKey])
	if err != nil {
		return nil, err
	}
	extra, err := readExtras(outputs[marshal.ExtrasKey])
	if err != nil {
		return nil, err
	}
	maps.Copy(assets.Stored, extra.assets)

	reader := deltaReader{assets: assets, trustRaw: r.Info.TransformOutputs != nil}
	raw, misfits := reader.root(r, outputs, version == r.Schema.Version)
	restoreNumbers(raw, extra.numbers)
	if r.Schema.LinkedSDK && raw["id"] == nil {
		raw["id"] = id
	}
	if version == r.Schema.Version {
		dropRemoved(r.Root, raw)
	}
	stored := &Stored{Record: Record{Status: extra.Status, Version: version, Private: private, Identity: extra.identity}, Misfits: misfits}
	if stored.JSON, err = json.Marshal(raw); err != nil {
		return nil, fmt.Errorf("the state cannot be written as JSON: %w", err)
	}
	return stored, nil
}
