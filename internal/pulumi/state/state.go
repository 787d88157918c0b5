// Package state stores a Terraform object in a resource's outputs, and gives it back exactly.
// It is the last step on a value's way out, and the first when that value comes back as the prior state.
// docs/state.md specifies the format.
package state

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/pulumi/secrets"
	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/client"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// MaxDepth is the deepest nesting that stored properties may have, their delta included. It is about what Pulumi's
// protocol can carry: protobuf stops at 10,000 messages, and an object takes three.
const MaxDepth = 3000

// Status is what Trestle remembers of an object's life.
type Status struct {
	// Instance is a random mark that the create gave. It tells an object's record from that of a predecessor with the
	// same ID and values. It is empty for an object that Trestle did not create.
	Instance string
	// Tainted marks an object whose creation failed. It is replaced.
	Tainted bool
	// Stale marks an object whose state may be out of date, as after a failed update. It is read before the next plan.
	Stale bool
	// Omitted names the attributes that were too large to store, and are null in the state.
	Omitted []string
}

// Identity is a resource identity in Terraform's JSON form.
type Identity = client.StoredIdentity

// Record is all that is stored of an object, apart from its value.
type Record struct {
	Status
	Version  int64
	Private  []byte
	Identity *Identity
}

// Stored is an object as the provider last wrote it.
type Stored struct {
	Status
	client.Stored
	// Type is the Terraform type of the resource that wrote the state. It is empty if the state does not say.
	Type string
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
	sealed[marshal.ExtrasKey] = resource.NewProperty(extras{
		Status: record.Status, terraformType: r.TerraformName, schemaVersion: record.Version,
		identity: record.Identity, numbers: d.numbers, assets: assets.Used, digests: d.digests,
	}.write())
	root.ignored = append(root.ignored, marshal.ExtrasKey)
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
	if marshal.Bare(outputs[marshal.MetaKey]).IsNull() {
		_, hasDelta := outputs[marshal.DeltaKey]
		switch {
		case TypeOf(outputs) != "":
			// Trestle keeps a copy, in case __meta has been removed by hand.
			extra, err := readExtras(outputs[marshal.ExtrasKey])
			return extra.schemaVersion, err
		case !hasDelta && r.Schema.LinkedSDK && !unrecordedIsZero:
			return r.Schema.Version, nil
		}
	}
	version, _, err := readMeta(r.Schema.LinkedSDK, outputs[marshal.MetaKey])
	return version, err
}

// Open restores the object in stored outputs, which are of the given schema version. The id is Pulumi's. It adds to
// assets the contents that are stored.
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

	stored := &Stored{
		Status: extra.Status, Type: extra.terraformType,
		Stored: client.Stored{Version: version, Private: private, Identity: extra.identity},
	}
	raw, err := stored.rebuild(r, outputs, extra, assets)
	if err != nil {
		return nil, err
	}
	if err := stored.settleID(r, id, raw, extra.id); err != nil {
		return nil, err
	}
	if stored.JSON, err = json.Marshal(raw); err != nil {
		return nil, fmt.Errorf("the state cannot be written as JSON: %w", err)
	}
	return stored, nil
}

// rebuild returns the Terraform state in outputs, and notes the outputs that do not fit their delta.
func (s *Stored) rebuild(r *shape.Resource, outputs resource.PropertyMap, extra extras, assets *marshal.Assets) (jsonObject, error) {
	author, isCurrent := r.Info, s.Version == r.Schema.Version
	isExact := extra.terraformType != ""
	isRewritten := author.TransformFromState != nil || author.PreStateUpgradeHook != nil

	reader := deltaReader{assets: assets, isUnedited: resembles}
	switch {
	case author.TransformOutputs != nil && (!isExact || isRewritten):
		// The outputs differ from the state on purpose, and nothing says by how much.
		reader.isUnedited = func(_, _ resource.PropertyValue) bool { return true }
	case isExact:
		reader.isUnedited = extra.digests.has
	}
	var raw jsonObject
	raw, s.Misfits = reader.root(r, outputs, isCurrent)
	if len(s.Misfits) > 0 && author.TransformOutputs != nil && isExact && !isRewritten {
		return nil, fmt.Errorf("the stored outputs %v have been edited, but this resource's outputs are derived from its state, "+
			"so the edit cannot be followed; undo it, and run `pulumi refresh` to take up a change in the cloud", s.Misfits)
	}
	restoreNumbers(raw, extra.numbers)
	if isCurrent {
		dropRemoved(r.Root, raw)
	}
	return raw, nil
}

// OpenForeign is Open for the state of another resource type, whose schema is not at hand.
func OpenForeign(id string, outputs resource.PropertyMap, assets *marshal.Assets) (*Stored, error) {
	root, err := shape.Compile(&tfshim.Field{Kind: tfshim.Object}, nil)
	if err != nil {
		return nil, err
	}
	// No state has this version, so none is held to the empty schema.
	schema := &tfshim.Schema{Version: math.MaxInt64}
	unknown := &shape.Resource{Entity: shape.Entity{Root: root, Schema: schema}, Info: &info.Resource{}}
	version, err := Version(unknown, outputs, true)
	if err != nil {
		return nil, err
	}
	return Open(unknown, id, outputs, version, assets)
}

// AttributeNames returns the Terraform names at the top level of stored outputs, in order. It needs their delta, and
// returns none without one.
func AttributeNames(outputs resource.PropertyMap) (names []string) {
	if body := marshal.Object(marshal.Object(outputs[marshal.DeltaKey])["obj"]); body != nil {
		eachMember(body, outputs, func(_ resource.PropertyKey, name string, _ resource.PropertyValue) { names = append(names, name) })
	}
	slices.Sort(names)
	return names
}
