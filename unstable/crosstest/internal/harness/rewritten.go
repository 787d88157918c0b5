package harness

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"github.com/zclconf/go-cty/cty/msgpack"

	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/pkg/tfshim"
	"github.com/trestle-iac/trestle/unstable/crosstest/internal/program"
)

// ignoreChanges gives each ignored input its old value, as the engine does before a provider sees it.
func ignoreChanges(goal *program.Resource, old resource.PropertyMap, entries ...string) resource.PropertyMap {
	inputs := resource.ToResourcePropertyMap(resource.FromResourcePropertyMap(goal.Inputs)) // a deep copy
	for _, entry := range entries {
		if path, err := resource.ParsePropertyPath(entry); err == nil {
			path.Reset(old, inputs)
		}
	}
	return inputs
}

// losesIntent reports whether the engine's rewriting of ignored inputs puts OpenTofu's answer to this request out of any
// provider's reach. It looks only at the case and at OpenTofu's run. stored says that there was an object before it.
func (req *request) losesIntent(ctx context.Context, stored bool) (bool, error) {
	if !stored || len(req.IgnoreChanges) == 0 || req.Op == Import {
		return false, nil
	}
	b, err := req.bridge(ctx)
	if err != nil {
		return false, err
	}
	if req.prior == nil {
		return req.refusedWhatIsIgnored(b)
	}
	prior, err := req.priorProperties(b.root)
	if err != nil {
		return false, err
	}
	for i, entry := range b.resource.IgnoreChanges {
		if cannotIgnore(b, prior, entry, req.IgnoreChanges[i]) {
			return true, nil
		}
	}
	return false, nil
}

// refusedWhatIsIgnored reports whether OpenTofu found the configuration invalid after an ignored value had changed.
// Terraform validates what the user wrote, and Check is not shown that.
func (req *request) refusedWhatIsIgnored(b *bridged) (bool, error) {
	if req.outcome.action != failed || req.witness.has(upgradeCall) {
		return false, nil
	}
	if req.applied == nil || req.applied.Subject != req.Subject {
		return true, nil
	}
	old, err := program.Inputs(b.root, req.applied.Config)
	return err == nil && !ignoreChanges(b.resource, old, b.resource.IgnoreChanges...).DeepEquals(b.resource.Inputs), err
}

// priorProperties gives OpenTofu's prior object in Pulumi's terms.
func (req *request) priorProperties(root *shape.Shape) (resource.PropertyMap, error) {
	described, err := json.Marshal(req.witness.resourceType)
	if err != nil {
		return nil, err
	}
	objectType, err := ctyjson.UnmarshalType(described)
	if err != nil {
		return nil, err
	}
	prior, err := msgpack.Unmarshal(req.prior.MsgPack, objectType)
	if err != nil || prior.IsNull() {
		return nil, err
	}
	return program.Properties(root, prior), nil
}

// cannotIgnore judges one entry of ignoreChanges. inHCL is the same entry as Terraform has it.
func cannotIgnore(b *bridged, prior resource.PropertyMap, entry, inHCL string) bool {
	path, err := resource.ParsePropertyPath(entry)
	if err != nil {
		return false
	}
	before, written := valueAt(resource.NewProperty(prior), path), valueAt(resource.NewProperty(b.resource.Inputs), path)
	// The path of a flattened list's element is that of the list, so it also ignores the element's coming and going.
	if strings.HasSuffix(inHCL, "[0]") && !strings.HasSuffix(entry, "]") && isEmptyList(before) != isEmptyList(written) {
		return true
	}
	if written.IsNull() || ignoreChanges(b.resource, prior, entry).DeepEquals(b.resource.Inputs) {
		return false
	}
	// Terraform passes over a path whose parent the prior object lacks. The engine erases what the user wrote there.
	parent := path[:len(path)-1]
	if strings.HasSuffix(entry, `"]`) {
		parent = parent[:len(parent)-1] // A map key is ignored even if the prior map is null.
	}
	if isEmptyList(valueAt(resource.NewProperty(prior), parent)) {
		return true
	}
	field := shapeAt(b.root, path)
	if field == nil {
		return false
	}
	// A required field that the prior object lacks is erased too, and that makes a valid configuration invalid.
	if field.Required && isEmptyList(before) {
		return true
	}
	// Nor does Terraform ignore an unknown map whose prior value has no entries.
	for field.Flat {
		field = field.Elem
	}
	return written.IsComputed() && field.Kind == tfshim.Map && (!before.IsObject() || len(before.ObjectValue()) == 0)
}

func isEmptyList(v resource.PropertyValue) bool {
	return v.IsNull() || v.IsArray() && len(v.ArrayValue()) == 0
}

// valueAt returns null for what is absent.
func valueAt(v resource.PropertyValue, path resource.PropertyPath) resource.PropertyValue {
	found, _ := path.Get(v)
	return found
}

// shapeAt returns nil for a path that the schema does not describe.
func shapeAt(s *shape.Shape, path resource.PropertyPath) *shape.Shape {
	switch {
	case s == nil || len(path) == 0:
		return s
	case s.Flat:
		return shapeAt(s.Elem, path)
	case s.Elem != nil:
		return shapeAt(s.Elem, path[1:])
	}
	name, _ := path[0].(string)
	return shapeAt(s.Member(resource.PropertyKey(name)), path[1:])
}
