package tfbridge

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
)

// True returns a pointer to true, for overrides such as MaxItemsOne.
func True() *bool { return BoolRef(true) }

// False returns a pointer to false.
func False() *bool { return BoolRef(false) }

// BoolRef returns a pointer to b.
func BoolRef(b bool) *bool { return &b }

// AutoName overrides a field so that it has the given Pulumi name and a generated default.
func AutoName(name string, maxLength int, separator string) *SchemaInfo {
	return info.AutoName(name, maxLength, separator)
}

// AutoNameTransform is AutoName with the separator "-" and an edit to the resource's name.
func AutoNameTransform(name string, maxLength int, transform func(string) string) *SchemaInfo {
	return info.AutoNameTransform(name, maxLength, transform)
}

// AutoNameWithCustomOptions is AutoName with every option.
func AutoNameWithCustomOptions(name string, options AutoNameOptions) *SchemaInfo {
	return info.AutoNameWithCustomOptions(name, options)
}

// FromName returns a function for DefaultInfo.From that generates a name.
func FromName(options AutoNameOptions) func(*PulumiResource) (any, error) {
	return info.FromName(options)
}

// ComputeAutoNameDefault generates a name, for use inside a DefaultInfo.ComputeDefault.
func ComputeAutoNameDefault(ctx context.Context, options AutoNameOptions, subject ComputeDefaultOptions) (any, error) {
	return info.ComputeAutoNameDefault(ctx, options, subject)
}

// DelegateIDField returns a ComputeID that takes the ID from one output. The provider's name and repository tell
// the user where to report it if that output is missing.
func DelegateIDField(field resource.PropertyKey, providerName, repoURL string) ComputeID {
	return func(_ context.Context, state resource.PropertyMap) (resource.ID, error) {
		switch id := marshal.Bare(state[field]).V.(type) {
		case string:
			return resource.ID(id), nil
		case float64:
			return resource.ID(strconv.FormatFloat(id, 'f', -1, 64)), nil
		}
		return "", fmt.Errorf("the output %q, which gives the ID, is not a string or a number; "+
			"this is a bug in the %s provider, to be reported at %s", field, providerName, repoURL)
	}
}

// TransformJSONDocument is a Transform that lets a string of JSON be given as an object or an array.
func TransformJSONDocument(v resource.PropertyValue) (resource.PropertyValue, error) {
	switch v = marshal.Plain(v); {
	case v.ContainsUnknowns():
		return marshal.Unknown(), nil
	case v.IsString():
		return v, nil
	case !v.IsObject() && !v.IsArray():
		return v, fmt.Errorf("expected a string of JSON, an object or an array, got a value of type %s", v.TypeString())
	}
	text, err := json.Marshal(withoutDefaults(v).Mappable())
	return resource.NewProperty(string(text)), err
}

// withoutDefaults drops the lists of defaults that Pulumi's own bridge stores in the objects of a document.
func withoutDefaults(v resource.PropertyValue) resource.PropertyValue {
	v = marshal.Rewrite(v, withoutDefaults)
	delete(marshal.Object(v), marshal.DefaultsKey)
	return v
}
