package server

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/values"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// engineKeys are the inputs of a provider that say which plugin to load.
var engineKeys = []resource.PropertyKey{"version", "pluginDownloadURL", "pluginChecksums", "parameterization", "name"}

func isEngineKey(root *shape.Shape, key resource.PropertyKey) bool {
	return root.Member(key) == nil && (slices.Contains(engineKeys, key) || resource.IsInternalPropertyKey(key))
}

// decodeConfig returns a provider's own inputs as structured values. Stack config and the language SDKs send
// anything but a string as JSON in a string.
func decodeConfig(root *shape.Shape, encoded resource.PropertyMap) (decoded resource.PropertyMap, problems shape.Problems) {
	decoded = resource.PropertyMap{}
	for _, key := range encoded.StableKeys() {
		if isEngineKey(root, key) {
			continue
		}
		v, secret := marshal.Unwrap(encoded[key])
		if member := root.Member(key); member != nil && v.IsString() {
			var err error
			if v, err = decodeSetting(member, v.StringValue()); err != nil {
				problems = append(problems, shape.Problem{Path: resource.PropertyPath{string(key)}, Cause: err.Error()})
			}
		}
		if secret {
			v = marshal.Secret(v)
		}
		decoded[key] = v
	}
	return decoded, problems
}

func decodeSetting(s *shape.Shape, text string) (resource.PropertyValue, error) {
	switch {
	case s.Kind == tfshim.String || s.Flat && s.Elem.Kind == tfshim.String && !json.Valid([]byte(text)),
		s.Kind == tfshim.Dynamic && !json.Valid([]byte(text)):
		return resource.NewProperty(text), nil
	case text == "":
		return zeroSetting(s), nil
	}
	var parsed any
	if json.Unmarshal([]byte(text), &parsed) != nil {
		if s.IsPrimitive() {
			return resource.NewNullProperty(), fmt.Errorf("expected a %s, got a string that is not one", s.Type.FriendlyName())
		}
		return resource.NewNullProperty(), errors.New("expected structured config or JSON, got a string that is not valid JSON")
	}
	// A number stays text where float64 would round it.
	if number, ok := parsed.(float64); ok && s.Kind == tfshim.Number && (number >= 1<<53 || number <= -1<<53) {
		return resource.NewProperty(text), nil
	}
	onWire, err := structpb.NewValue(parsed)
	if err != nil {
		return resource.NewNullProperty(), err
	}
	return fromWire(onWire, values.MaxDepth)
}

func zeroSetting(s *shape.Shape) resource.PropertyValue {
	switch {
	case s.Kind == tfshim.Bool:
		return resource.NewProperty(false)
	case s.Kind == tfshim.Number:
		return resource.NewProperty(0.0)
	case s.IsSequence():
		return resource.NewProperty([]resource.PropertyValue{})
	}
	return resource.NewProperty(resource.PropertyMap{})
}

// encodeConfig returns settings as they are stored: each a string, wholly unknown or secret if any part is.
func encodeConfig(settings resource.PropertyMap) resource.PropertyMap {
	encoded := resource.PropertyMap{}
	for key, setting := range settings {
		v := marshal.Plain(setting)
		switch {
		case v.IsNull():
			continue
		case v.ContainsUnknowns():
			v = marshal.Unknown()
		case !v.IsString():
			// Assets, and numbers that JSON cannot hold, stay structured.
			if text, err := json.Marshal(v.Mappable()); err == nil && !v.IsAsset() && !v.IsArchive() {
				v = resource.NewProperty(string(text))
			}
		}
		if setting.ContainsSecrets() {
			v = resource.MakeSecret(v)
		}
		encoded[key] = v
	}
	return encoded
}
