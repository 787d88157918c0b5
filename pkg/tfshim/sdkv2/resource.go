package sdkv2

import (
	"errors"
	"fmt"
	"maps"
	"strconv"

	sdkcty "github.com/hashicorp/go-cty/cty"
	sdkmsgpack "github.com/hashicorp/go-cty/cty/msgpack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/msgpack"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/values"
	"github.com/trestle-iac/trestle/pkg/normalize"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// Resource converts a resource's Pulumi properties to and from the SDK's flat form, a step at a time:
//
//	PropertyMap -> Inputs -> Config -> Reader -> Flatmap
//	PropertyMap -> InstanceState -> Properties
//
// The flat form has no secrets, so it holds their values in the clear. A Resource is safe for concurrent use.
type Resource struct {
	sdk   *schema.Resource
	root  *tfshim.Field
	shape *shape.Shape
}

// NewResource returns the conversions of a resource or data source, with an author's overrides of its fields, which
// may be nil.
func NewResource(r *schema.Resource, fields map[string]*info.Schema) (*Resource, error) {
	if r == nil {
		return nil, errors.New("the resource is nil")
	}
	described, err := describeResource(r)
	if err != nil {
		return nil, fmt.Errorf("the resource's schema is invalid: %w", err)
	}
	compiled, err := shape.Compile(described.Root, fields)
	if err != nil {
		return nil, err
	}
	return &Resource{sdk: r, root: described.Root, shape: compiled}, nil
}

// Inputs converts properties to Terraform inputs, as the SDK derives them from a configuration: fields have their
// Terraform names, blocks are slices of maps, null values and empty blocks are left out, and what is unknown is
// [Unknown].
func (r *Resource) Inputs(properties resource.PropertyMap) (map[string]any, error) {
	config, err := r.normalized(properties)
	if err != nil {
		return nil, err
	}
	return toInputs(r.root, config, asConfig).(map[string]any), nil
}

// Config wraps Terraform inputs, and lists their unknown keys.
func (*Resource) Config(inputs map[string]any) *terraform.ResourceConfig { return newConfig(inputs) }

// Reader returns a reader of a configuration. It supplies the schema's defaults.
func (r *Resource) Reader(config *terraform.ResourceConfig) *schema.ConfigFieldReader {
	return &schema.ConfigFieldReader{Config: config, Schema: r.sdk.SchemaMap()}
}

// Flatmap writes what a reader finds, as the SDK would.
//
// A set's element is under its hash, negated if negative, and after a tilde if the element has an unknown member.
// A collection with an unknown element has only its count, which is [Unknown]. An absent block has the count 0.
// Inside a block, other absent fields have their zero values.
func (*Resource) Flatmap(reader *schema.ConfigFieldReader) (map[string]string, error) {
	return flatten(reader)
}

// InstanceState converts a resource's outputs to the state that the SDK's classic functions take. Unlike a
// configuration, state gets no defaults.
func (r *Resource) InstanceState(id resource.ID, outputs resource.PropertyMap) (*terraform.InstanceState, error) {
	_, state, err := r.prior(id, outputs)
	return state, err
}

// prior converts outputs to a normalised value, and to its flat form.
func (r *Resource) prior(id resource.ID, outputs resource.PropertyMap) (cty.Value, *terraform.InstanceState, error) {
	value, err := r.normalized(outputs)
	if err != nil {
		return cty.NilVal, nil, err
	}
	members := value.AsValueMap()
	members["id"] = cty.StringVal(string(id))
	value = cty.ObjectVal(members)

	state := &terraform.InstanceState{ID: string(id), Meta: map[string]any{"schema_version": strconv.Itoa(r.sdk.SchemaVersion)}}
	if state.RawState, err = r.toSDK(value); err != nil {
		return cty.NilVal, nil, err
	}
	state.Attributes, err = flatten(&schema.ConfigFieldReader{
		Config: newConfig(toInputs(r.root, value, asState).(map[string]any)),
		Schema: withoutDefaults(r.sdk.SchemaMap()),
	})
	if err != nil {
		return cty.NilVal, nil, err
	}
	return value, state, nil
}

// Properties converts the SDK's state to a resource's outputs, with its id. Sensitive fields are secret.
// The state of an object that is gone, nil, has no properties.
func (r *Resource) Properties(state *terraform.InstanceState) (_ resource.PropertyMap, err error) {
	defer recoverTo(&err)
	if state == nil {
		return nil, nil
	}
	value, err := r.unflatten(state.ID, state.Attributes)
	if err != nil {
		return nil, err
	}
	return r.properties(value), nil
}

func (r *Resource) properties(value cty.Value) resource.PropertyMap {
	return marshal.Object(marshal.Decoder{}.Value(r.shape, value))
}

func (r *Resource) unflatten(id string, attributes map[string]string) (cty.Value, error) {
	// The SDK writes the ID into the attributes that it is given.
	scratch := terraform.InstanceState{ID: id, Attributes: maps.Clone(attributes)}
	decoded, err := scratch.AttrsAsObjectValue(r.sdkType())
	if err != nil {
		return cty.NilVal, err
	}
	value, err := r.fromSDK(decoded)
	if err != nil {
		return cty.NilVal, err
	}
	return r.withoutTimeouts(value), nil
}

// withoutTimeouts clears the timeouts block. The flat form has none, and reads as if it had an empty one.
func (r *Resource) withoutTimeouts(value cty.Value) cty.Value {
	timeouts := r.root.Fields[schema.TimeoutsConfigKey]
	if timeouts == nil || timeouts.Kind != tfshim.Object {
		return value
	}
	members := value.AsValueMap()
	members[schema.TimeoutsConfigKey] = cty.NullVal(timeouts.Type())
	return cty.ObjectVal(members)
}

// normalized converts properties to a value in which no block is null.
func (r *Resource) normalized(properties resource.PropertyMap) (cty.Value, error) {
	held, problems := marshal.ToTerraform(r.shape, resource.NewProperty(properties), marshal.TypesOnly, nil)
	if len(problems) > 0 {
		return cty.NilVal, problems
	}
	return values.ListsToSets(r.shape, normalize.Blocks(r.root, held)), nil
}

func (r *Resource) sdkType() sdkcty.Type { return r.sdk.CoreConfigSchema().ImpliedType() }

// toSDK converts a value to the SDK's fork of cty.
func (r *Resource) toSDK(value cty.Value) (sdkcty.Value, error) {
	wire, err := msgpack.Marshal(value, r.root.Type())
	if err != nil {
		return sdkcty.NilVal, err
	}
	return sdkmsgpack.Unmarshal(wire, r.sdkType())
}

func (r *Resource) fromSDK(value sdkcty.Value) (cty.Value, error) {
	wire, err := sdkmsgpack.Marshal(value, r.sdkType())
	if err != nil {
		return cty.NilVal, err
	}
	return msgpack.Unmarshal(wire, r.root.Type())
}

func withoutDefaults(members map[string]*schema.Schema) map[string]*schema.Schema {
	stripped := make(map[string]*schema.Schema, len(members))
	for name, member := range members {
		stripped[name] = withoutDefault(*member)
	}
	return stripped
}

func withoutDefault(s schema.Schema) *schema.Schema {
	s.Default, s.DefaultFunc = nil, nil
	switch elem := s.Elem.(type) {
	case *schema.Resource:
		s.Elem = &schema.Resource{Schema: withoutDefaults(elem.SchemaMap())}
	case *schema.Schema:
		s.Elem = withoutDefault(*elem)
	}
	return &s
}
