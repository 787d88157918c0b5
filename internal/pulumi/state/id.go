package state

import (
	"encoding/json"
	"fmt"
	"maps"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// The Pulumi IDs of a resource that has none, and of one whose own would give a secret away.
const (
	MissingID = "missing ID"
	SecretID  = "secret ID"
)

// boundID is what the outputs know of the Pulumi ID that they were stored under. It is zero if they know nothing.
type boundID struct {
	digest string
	kind   idKind
}

// idKind says how the Pulumi ID relates to the "id" in the Terraform state. It is empty if there is no such "id".
type idKind string

const (
	sameID  idKind = "same"
	otherID idKind = "other"
)

// BindID notes in sealed outputs the Pulumi ID that they are stored under, so that an edit of either can be told.
func BindID(r *shape.Resource, sealed resource.PropertyMap, id string) {
	extra := resource.PropertyMap{"idDigest": resource.NewProperty(digestOf([]byte(id)))}
	if r.ID != nil {
		if own := idText(literal(sealed[r.ID.Name])); own == id {
			extra["idKind"] = resource.NewProperty(string(sameID))
		} else if own != "" {
			extra["idKind"] = resource.NewProperty(string(otherID))
		}
	}
	written := maps.Clone(marshal.Object(sealed[marshal.ExtrasKey]))
	if written != nil {
		delete(written, "idKind")
		maps.Copy(written, extra)
		sealed[marshal.ExtrasKey] = resource.NewProperty(written)
	}
}

// settleID follows or refuses a hand edit of the Pulumi ID, or of the "id" in the raw state.
func (s *Stored) settleID(r *shape.Resource, id string, raw jsonObject, bound boundID) error {
	own, output := idText(raw["id"]), resource.PropertyKey("id")
	if r.ID != nil {
		output = r.ID.Name
	}
	isIDEdited := bound.digest != "" && bound.digest != digestOf([]byte(id))
	switch {
	case isIDEdited && own != id:
		return fmt.Errorf("its ID in the state has been changed to %q, but its outputs still describe the object that it had before. "+
			"Undo the edit. To manage another object, run `pulumi state delete`, which leaves the cloud alone, and import that one", id)
	case own == "" && bound.kind == otherID:
		return fmt.Errorf("the output %s has been removed from the state, and the provider cannot find the object without it; put it back", output)
	case own == "":
		if _, isStoredAsNull := raw["id"]; bound.kind == sameID || bound.digest == "" && takesPulumiID(r, id, isStoredAsNull) {
			raw["id"] = id
			if r.ID != nil && r.ID.Kind == tfshim.Number && json.Valid([]byte(id)) {
				raw["id"] = json.Number(id)
			}
		}
	case isIDEdited || bound.kind == sameID && own != id:
		// The state now names another object, so its identity and its other values are those of the old one.
		s.Identity, s.Stale = nil, true
	}
	return nil
}

// takesPulumiID reports whether state that has no "id", and knows nothing of its Pulumi ID, is given that one.
func takesPulumiID(r *shape.Resource, id string, isStoredAsNull bool) bool {
	isOwn := r.ID != nil && r.ID.IsPrimitive() && r.Info.ComputeID == nil && id != MissingID && id != SecretID
	return r.Schema.LinkedSDK || isOwn && !isStoredAsNull
}

func idText(raw jsonValue) string {
	switch raw.(type) {
	case string, json.Number, bool:
		return fmt.Sprint(raw)
	}
	return ""
}
