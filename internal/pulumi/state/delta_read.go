package state

import (
	"encoding/json"
	"slices"
	"strconv"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/archive"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// The types of encoding/json, with json.Number for numbers.
type (
	jsonValue  = any
	jsonArray  = []any
	jsonObject = map[string]any
)

// deltaReader applies a delta. Each method reports whether the node fits the value.
type deltaReader struct {
	assets *marshal.Assets
	// isUnedited reports whether an output is still the one that was made from what a "replace" node holds.
	isUnedited func(output, raw resource.PropertyValue) bool
}

// root rebuilds the whole state. An output that does not fit the delta, or has none, is read by today's schema.
func (d deltaReader) root(r *shape.Resource, outputs resource.PropertyMap, currentVersion bool) (jsonObject, []resource.PropertyKey) {
	delta, hasDelta := outputs[marshal.DeltaKey]
	body := marshal.Object(marshal.Object(delta)["obj"])
	if body == nil {
		var misfits []resource.PropertyKey
		if hasDelta {
			misfits = append(misfits, marshal.DeltaKey)
		}
		return d.deriveObject(r.Root, outputs), misfits
	}

	raw := jsonObject{}
	var misfits []resource.PropertyKey
	eachMember(body, outputs, func(key resource.PropertyKey, name string, node resource.PropertyValue) {
		// An output added by hand, or by a callback, has no entry under "renamed".
		if added := r.Root.Member(key); currentVersion && added != nil && node.IsNull() && r.Root.TerraformMember(name) == nil {
			name = added.TerraformName
		}
		var fits bool
		if raw[name], fits = d.apply(node, outputs[key]); !fits {
			raw[name] = d.derive(r.Root.StoredMember(key), outputs[key])
			misfits = append(misfits, key)
		}
	})
	slices.Sort(misfits)
	return raw, misfits
}

// eachMember visits the keys of an object and of its "obj" node, with each one's Terraform name and node.
func eachMember(body, object resource.PropertyMap, visit func(key resource.PropertyKey, name string, node resource.PropertyValue)) {
	nodes, renamed, ignored := marshal.Object(body["ps"]), marshal.Object(body["renamed"]), marshal.Array(body["ignored"])
	member := func(key resource.PropertyKey) {
		if name := marshal.Bare(renamed[key]); name.IsString() {
			visit(key, name.StringValue(), nodes[key])
		} else {
			visit(key, shape.SnakeCase(string(key)), nodes[key])
		}
	}
	for key := range object {
		isKey := func(v resource.PropertyValue) bool { return v.IsString() && v.StringValue() == string(key) }
		if !marshal.IsReserved(key) && !slices.ContainsFunc(ignored, isKey) {
			member(key)
		}
	}
	for key := range nodes {
		if _, present := object[key]; !present {
			member(key)
		}
	}
}

func (d deltaReader) apply(node, v resource.PropertyValue) (jsonValue, bool) {
	v = marshal.Bare(v)
	tags := marshal.Object(node)
	if len(tags) == 0 {
		return d.natural(v)
	}
	if len(tags) > 1 {
		return nil, false
	}
	tag := tags.StableKeys()[0]
	switch body := marshal.Object(tags[tag]); {
	case tag == "replace":
		return literal(body["raw"]), d.isUnedited(v, marshal.Bare(body["raw"]))
	case tag == "plu" && v.IsNull():
		return jsonArray{}, true
	case tag == "plu":
		elem, fits := d.apply(body["i"], v)
		return jsonArray{elem}, fits
	case tag == "arr" && v.IsArray():
		return d.elements(marshal.Object(body["el"]), v.ArrayValue())
	case tag == "map" && v.IsObject():
		return d.entries(marshal.Object(body["el"]), v.ObjectValue())
	case tag == "obj" && v.IsObject():
		raw, allFit := make(jsonObject, len(v.ObjectValue())), true
		eachMember(body, v.ObjectValue(), func(key resource.PropertyKey, name string, node resource.PropertyValue) {
			member, fits := d.apply(node, v.ObjectValue()[key])
			raw[name], allFit = member, allFit && fits
		})
		return raw, allFit
	case tag == "num" && v.IsString():
		_, fits := marshal.Primitive(tfshim.Number, v)
		return json.Number(v.StringValue()), fits && json.Valid([]byte(v.StringValue()))
	case tag == "asset" && (v.IsAsset() || v.IsArchive()):
		kind, _ := marshal.Bare(body["kind"]).V.(float64)
		format, _ := marshal.Bare(body["archiveFormat"]).V.(float64)
		return d.asset(info.AssetTranslation{Kind: info.AssetTranslationKind(kind), Format: archive.Format(format)}, v)
	}
	return nil, false
}

func (d deltaReader) natural(v resource.PropertyValue) (jsonValue, bool) {
	switch given := v.V.(type) {
	case nil, string, bool:
		return given, true
	case float64:
		return json.Number(floatText(given)), true
	case []resource.PropertyValue:
		return d.elements(nil, given)
	}
	return nil, false
}

func (d deltaReader) elements(nodes resource.PropertyMap, elems []resource.PropertyValue) (jsonValue, bool) {
	raw, used := make(jsonArray, len(elems)), 0
	for i, elem := range elems {
		var node resource.PropertyValue
		if len(nodes) > 0 {
			if node = nodes[resource.PropertyKey(strconv.Itoa(i))]; !node.IsNull() {
				used++
			}
		}
		var fits bool
		if raw[i], fits = d.apply(node, elem); !fits {
			return nil, false
		}
	}
	return raw, used == len(nodes)
}

func (d deltaReader) entries(nodes, entries resource.PropertyMap) (jsonValue, bool) {
	raw := make(jsonObject, len(entries))
	for key, entry := range entries {
		var fits bool
		if raw[string(key)], fits = d.apply(nodes[key], entry); !fits {
			return nil, false
		}
	}
	return raw, true
}

// asset translates an asset again. Contents that are neither stored nor given stand as "", for the config as for the state.
func (d deltaReader) asset(how info.AssetTranslation, v resource.PropertyValue) (jsonValue, bool) {
	if _, stored := d.assets.Stored[marshal.Hash(v)]; !stored {
		d.assets.Stored[marshal.Hash(v)] = d.assets.Used[marshal.Hash(v)]
	}
	text, _, err := d.assets.Translate(how, v)
	return d.assets.StandIn(v, text), err == nil
}

// literal returns a value as JSON, with its keys as they are.
func literal(v resource.PropertyValue) jsonValue {
	switch given := marshal.Bare(v).V.(type) {
	case string, bool:
		return given
	case float64:
		return json.Number(floatText(given))
	case []resource.PropertyValue:
		raw := make(jsonArray, len(given))
		for i, elem := range given {
			raw[i] = literal(elem)
		}
		return raw
	case resource.PropertyMap:
		raw := make(jsonObject, len(given))
		for key, member := range given {
			raw[string(key)] = literal(member)
		}
		return raw
	}
	return nil
}
