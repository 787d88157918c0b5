package state

import (
	"encoding/json"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/values"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// derive rebuilds state from an output by today's schema, where there is no delta to follow. What the schema does not
// know (s is nil) or cannot hold is passed on as it is, for the provider's upgraders.
func (d deltaReader) derive(s *shape.Shape, v resource.PropertyValue) jsonValue {
	v = marshal.Bare(v)
	switch {
	case v.IsNull():
		if s != nil && s.Flat && s.Form == tfshim.Block {
			return jsonArray{}
		}
		return nil
	case s == nil:
		return d.deriveUnknown(v)
	case s.IsPrimitive():
		return d.derivePrimitive(s, v)
	case s.Kind == tfshim.Dynamic || s.Kind == tfshim.Tuple:
		converted, _ := marshal.ToTerraform(s, v, marshal.Lenient, d.assets)
		text, err := ctyjson.Marshal(converted, s.Type)
		if err != nil {
			return nil
		}
		return json.RawMessage(text)
	case s.IsSequence() && (!v.IsArray() || s.Flat && s.Elem.IsSequence() && !s.Elem.Flat):
		return jsonArray{d.derive(s.Elem, v)}
	case s.IsSequence():
		raw := make(jsonArray, len(v.ArrayValue()))
		for i, elem := range v.ArrayValue() {
			raw[i] = d.derive(s.Elem, elem)
		}
		return raw
	case !v.IsObject():
		return d.deriveUnknown(v)
	case s.Kind == tfshim.Map:
		raw := jsonObject{}
		for key, entry := range v.ObjectValue() {
			raw[string(key)] = d.derive(s.Elem, entry)
		}
		return raw
	}
	return d.deriveObject(s, v.ObjectValue())
}

func (d deltaReader) deriveUnknown(v resource.PropertyValue) jsonValue {
	switch {
	case v.IsObject():
		return d.deriveObject(nil, v.ObjectValue())
	case v.IsArray():
		raw := make(jsonArray, len(v.ArrayValue()))
		for i, elem := range v.ArrayValue() {
			raw[i] = d.derive(nil, elem)
		}
		return raw
	}
	return literal(v)
}

func (d deltaReader) deriveObject(s *shape.Shape, object resource.PropertyMap) jsonObject {
	raw := jsonObject{}
	for key, v := range object {
		if marshal.IsReserved(key) {
			continue
		}
		var member *shape.Shape
		name := shape.SnakeCase(string(key))
		if s != nil {
			if member = s.StoredMember(key); member != nil {
				name = member.TerraformName
			}
		}
		// Where an old name and today's are both stored, today's wins.
		if member == nil || member.Name == key || marshal.Bare(object[member.Name]).IsNull() {
			if derived := d.derive(member, v); raw[name] == nil || !marshal.Bare(v).IsNull() {
				raw[name] = derived
			}
		}
	}
	return raw
}

func (d deltaReader) derivePrimitive(s *shape.Shape, v resource.PropertyValue) jsonValue {
	if s.Info.Asset != nil && (v.IsAsset() || v.IsArchive()) {
		text, _ := d.asset(*s.Info.Asset, v)
		return text
	}
	converted, fits := marshal.Primitive(s.Kind, v)
	switch {
	case !fits && v.IsString() && v.StringValue() == "":
		return nil
	case !fits:
		return d.deriveUnknown(v)
	case s.Kind == tfshim.Number:
		return json.Number(values.NumberText(converted))
	case s.Kind == tfshim.Bool:
		return converted.True()
	}
	return converted.AsString()
}

// dropRemoved deletes the attributes that the schema no longer has. Terraform does so when the version is unchanged.
func dropRemoved(s *shape.Shape, raw jsonValue) {
	if s.Elem == nil && s.Kind != tfshim.Object || s.Elem != nil && s.Elem.IsPrimitive() {
		return
	}
	switch raw := raw.(type) {
	case jsonArray:
		for _, elem := range raw {
			if s.Elem != nil {
				dropRemoved(s.Elem, elem)
			}
		}
	case jsonObject:
		for name, child := range raw {
			switch member := s.TerraformMember(name); {
			case s.Kind == tfshim.Map:
				dropRemoved(s.Elem, child)
			case member != nil:
				dropRemoved(member, child)
			case s.Kind == tfshim.Object:
				delete(raw, name)
			}
		}
	}
}
