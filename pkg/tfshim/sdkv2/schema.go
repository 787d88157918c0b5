package sdkv2

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// maxSchemaDepth stops the walk of a schema that contains itself.
const maxSchemaDepth = 256

// describeResource describes a resource or data source as the SDK's CoreConfigSchema does, and keeps the flags that
// the plugin protocol drops.
func describeResource(resource *schema.Resource) (_ *tfshim.Schema, err error) {
	defer recoverTo(&err)
	described, err := describeRoot(resource.SchemaMap())
	if err != nil {
		return nil, err
	}
	described.Version = int64(resource.SchemaVersion)
	root := described.Root
	root.Description, root.Deprecation = schema.ResourceDescriptionBuilder(resource), resource.DeprecationMessage
	if root.Fields["id"] == nil {
		root.Fields["id"] = &tfshim.Field{Kind: tfshim.String, Computed: true, Implied: true}
	}
	if resource.Timeouts != nil && root.Fields[schema.TimeoutsConfigKey] == nil {
		root.Fields[schema.TimeoutsConfigKey] = describeTimeouts(resource.Timeouts)
	}
	if resource.Identity != nil {
		described.IdentityVersion = resource.Identity.Version
		if described.Identity, err = describeIdentity(resource.Identity.SchemaMap()); err != nil {
			return nil, fmt.Errorf("identity: %w", err)
		}
	}
	return described, nil
}

func describeRoot(members map[string]*schema.Schema) (_ *tfshim.Schema, err error) {
	defer recoverTo(&err)
	root, err := objects{}.object(nil, members, tfshim.Block)
	if err != nil {
		return nil, err
	}
	flatmap := func(config cty.Value) (_ map[string]string, err error) {
		defer recoverTo(&err)
		inputs, _ := toInputs(root, config, asConfig).(map[string]any)
		return flatten(&schema.ConfigFieldReader{Config: newConfig(inputs), Schema: members})
	}
	return &tfshim.Schema{Root: root, LinkedSDK: true, Flatmap: flatmap}, nil
}

func describeTimeouts(timeouts *schema.ResourceTimeout) *tfshim.Field {
	block := &tfshim.Field{Kind: tfshim.Object, Form: tfshim.Block, Optional: true, Fields: map[string]*tfshim.Field{}}
	for name, declared := range map[string]*time.Duration{
		schema.TimeoutCreate:  timeouts.Create,
		schema.TimeoutRead:    timeouts.Read,
		schema.TimeoutUpdate:  timeouts.Update,
		schema.TimeoutDelete:  timeouts.Delete,
		schema.TimeoutDefault: timeouts.Default,
	} {
		if declared != nil {
			block.Fields[name] = &tfshim.Field{Kind: tfshim.String, Optional: true}
		}
	}
	return block
}

func describeIdentity(members map[string]*schema.Schema) (*tfshim.Field, error) {
	if len(members) == 0 {
		return nil, errors.New("it has no fields")
	}
	identity, err := objects{}.object(nil, members, tfshim.Attribute)
	if err != nil {
		return nil, err
	}
	for name, field := range identity.Fields {
		field.Required, field.Optional = members[name].RequiredForImport, members[name].OptionalForImport
	}
	return identity, nil
}

// objects holds the objects described so far, so that the repeats of an unrolled recursive block share one Field.
type objects map[objectKey]*tfshim.Field

type objectKey struct {
	resource *schema.Resource
	form     tfshim.Form
}

// object describes the members of a block, or of an object inside an attribute. The path is the SDK's: rule.0.port.
func (o objects) object(path []string, members map[string]*schema.Schema, form tfshim.Form) (*tfshim.Field, error) {
	object := &tfshim.Field{Kind: tfshim.Object, Form: form, Fields: make(map[string]*tfshim.Field, len(members))}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		member, err := o.member(append(path, name), members[name], form)
		if err != nil {
			return nil, err
		}
		object.Fields[name] = member
	}
	return object, nil
}

func (o objects) member(path []string, s *schema.Schema, parent tfshim.Form) (*tfshim.Field, error) {
	if s == nil {
		return nil, errorAt(path, "the schema is nil")
	}
	_, holdsObjects := s.Elem.(*schema.Resource)
	if s.Type == schema.TypeMap && holdsObjects {
		// The SDK has always read such a map as one of strings.
		ofStrings := *s
		ofStrings.Elem = nil
		s = &ofStrings
	}
	form := tfshim.Attribute
	if isBlock(s) {
		if !holdsObjects || (s.Type != schema.TypeList && s.Type != schema.TypeSet) {
			return nil, errorAt(path, "a block must be a list or set whose Elem is a *schema.Resource")
		}
		form = parent
	}
	field, err := o.value(path, s, form)
	if err != nil {
		return nil, err
	}
	field.Required, field.Optional, field.Computed = s.Required, s.Optional, s.Computed
	field.ForceNew = s.ForceNew
	// Terraform does not look inside an attribute, and nor does the SDK when it clears write-only values.
	field.WriteOnly = s.WriteOnly && parent != tfshim.Attribute
	field.Sensitive = field.Sensitive || s.WriteOnly && !field.WriteOnly
	field.HasDefault, field.Default = s.Default != nil || s.DefaultFunc != nil, s.Default
	field.Description, field.Deprecation = schema.SchemaDescriptionBuilder(s), s.Deprecated
	field.ConflictsWith = conflicts(path, s)
	switch {
	case form == tfshim.Block && s.Optional:
		// MinItems binds an optional block only when it is given, and the SDK checks that itself.
		field.MinItems = 0
	case form == tfshim.Block && s.Required:
		field.MinItems = max(s.MinItems, 1)
	}
	return field, nil
}

// value describes a member's type, or an element's.
func (o objects) value(path []string, s *schema.Schema, form tfshim.Form) (_ *tfshim.Field, err error) {
	if len(path) > maxSchemaDepth {
		return nil, errorAt(path[:1], fmt.Sprintf("the schema contains itself, or is over %d levels deep", maxSchemaDepth))
	}
	kind, valid := kinds[s.Type]
	if !valid {
		return nil, errorAt(path, fmt.Sprintf("%s is not the type of a field", s.Type))
	}
	field := &tfshim.Field{Kind: kind, Form: form, Integer: s.Type == schema.TypeInt, Sensitive: s.Sensitive}
	if !field.IsSequence() && kind != tfshim.Map {
		return field, nil
	}
	if field.Elem, err = o.element(append(path, "0"), s, form); err != nil {
		return nil, err
	}
	if field.IsSequence() {
		field.MinItems, field.MaxItems = s.MinItems, s.MaxItems
	}
	if kind == tfshim.Set {
		field.Hash = func(element cty.Value) (int, bool) { return hashElement(s, field.Elem, element) }
	}
	return field, nil
}

func (o objects) element(path []string, collection *schema.Schema, form tfshim.Form) (*tfshim.Field, error) {
	if resource, ok := collection.Elem.(*schema.Resource); ok && resource != nil {
		key := objectKey{resource, form}
		if o[key] == nil {
			object, err := o.object(path, resource.SchemaMap(), form)
			if err != nil {
				return nil, err
			}
			o[key] = object
		}
		return o[key], nil
	}
	element := elementSchema(collection)
	if element == nil {
		cause := fmt.Sprintf("Elem must be a non-nil *schema.Schema or *schema.Resource, not this %T", collection.Elem)
		return nil, errorAt(path[:len(path)-1], cause)
	}
	return o.value(path, element, tfshim.Attribute)
}

var kinds = map[schema.ValueType]tfshim.Kind{
	schema.TypeString: tfshim.String,
	schema.TypeInt:    tfshim.Number,
	schema.TypeFloat:  tfshim.Number,
	schema.TypeBool:   tfshim.Bool,
	schema.TypeList:   tfshim.List,
	schema.TypeSet:    tfshim.Set,
	schema.TypeMap:    tfshim.Map,
}

// elementSchema returns the schema of a collection's elements, or nil if they are objects.
func elementSchema(collection *schema.Schema) *schema.Schema {
	switch elem := collection.Elem.(type) {
	case nil:
		return &schema.Schema{Type: schema.TypeString}
	case schema.ValueType:
		return &schema.Schema{Type: elem}
	case *schema.Schema:
		return elem
	default:
		return nil
	}
}

// isBlock reports whether the SDK offers a member to Terraform as a block.
func isBlock(s *schema.Schema) bool {
	_, holdsObjects := s.Elem.(*schema.Resource)
	switch {
	case s.Elem == nil, s.Type == schema.TypeMap && holdsObjects, s.ConfigMode == schema.SchemaConfigModeAttr:
		return false
	case s.ConfigMode == schema.SchemaConfigModeBlock:
		return true
	default:
		return holdsObjects && (s.Optional || !s.Computed)
	}
}

// conflicts lists the fields that cannot be set with the one at path. ExactlyOneOf usually names that one too.
func conflicts(path []string, s *schema.Schema) []string {
	rivals := slices.Concat(s.ConflictsWith, s.ExactlyOneOf)
	slices.Sort(rivals)
	return slices.DeleteFunc(slices.Compact(rivals), func(rival string) bool { return rival == strings.Join(path, ".") })
}

func errorAt(path []string, cause string) error {
	return fmt.Errorf("%s: %s", strings.Join(path, "."), cause)
}
