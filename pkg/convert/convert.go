// Package convert converts between Pulumi's properties and Terraform's values, by schema.
//
// Fields take their Pulumi names, in the plural for lists and sets. A list or set of at most one element appears as
// that element. Map keys, and everything inside a dynamic value, pass through untouched.
package convert

import (
	"errors"
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/pulumi/secrets"
	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/values"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// Mark is the type of the cty marks that this package sets.
type Mark string

// Secret is the cty mark of a secret value.
const Secret Mark = "secret"

// Converter converts the values of one schema. It is safe for concurrent use.
type Converter struct {
	root *shape.Shape
}

// New returns a Converter for an object, with an author's overrides of its fields, which may be nil.
func New(root *tfshim.Field, fields map[string]*info.Schema) (*Converter, error) {
	if root == nil || root.Kind != tfshim.Object {
		return nil, errors.New("the root of a schema must be an object")
	}
	compiled, err := shape.Compile(root, fields)
	if err != nil {
		return nil, err
	}
	return &Converter{root: compiled}, nil
}

// ToTerraform converts properties to an object of the schema's type.
//
// An absent property is null; package normalize then makes absent blocks empty. Secrets carry the mark Secret, which
// cty moves from an element of a set to the set. Assets and archives become paths or contents, as their overrides
// say. The error lists each wrong type and unknown property, with its Pulumi path.
func (c *Converter) ToTerraform(properties resource.PropertyMap) (cty.Value, error) {
	given := resource.NewProperty(properties)
	held, problems := marshal.ToTerraform(c.root, given, marshal.TypesOnly, nil)
	if len(problems) > 0 {
		return cty.NilVal, problems
	}
	return secrets.MarkValue(c.root, given, values.ListsToSets(c.root, held), Secret), nil
}

// FromTerraform converts an object of the schema's type to properties.
//
// Null members are left out, and empty collections are kept, except that an empty flattened list is absent. Values
// with any mark, and sensitive fields, are secret. Numbers are rounded to float64 unless exposed as strings.
func (c *Converter) FromTerraform(v cty.Value) (resource.PropertyMap, error) {
	if v == cty.NilVal || !v.IsKnown() {
		return nil, errors.New("the value is not a known object")
	}
	if faults := v.Type().TestConformance(c.root.Field.Type()); len(faults) > 0 {
		return nil, fmt.Errorf("the value does not have the schema's type: %w", errors.Join(faults...))
	}
	converted, secret := marshal.Unwrap(marshal.Decoder{}.Value(c.root, v))
	if secret {
		converted = marshal.Rewrite(converted, marshal.Secret)
	}
	return marshal.Object(converted), nil
}
