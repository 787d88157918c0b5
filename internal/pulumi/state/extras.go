package state

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
)

// formatVersion is the newest version of the stored format. State that records none has version 1.
const formatVersion = 1

// extras is what the shared format has no room for.
type extras struct {
	Status
	// terraformType is empty in the state of Pulumi's own bridge, and of the first release. Such state has no
	// schemaVersion, id or digests either.
	terraformType string
	schemaVersion int64
	id            boundID
	digests       digests
	identity      *Identity
	// numbers holds the digits of the numbers that float64 rounds, by JSON pointer into the Terraform state.
	numbers map[string]string
	// assets holds the contents of assets, by hash.
	assets map[string]string
}

func (e extras) write() resource.PropertyMap {
	written := resource.PropertyMap{"type": resource.NewProperty(e.terraformType)}
	if e.schemaVersion != 0 {
		written["schemaVersion"] = resource.NewProperty(float64(e.schemaVersion))
	}
	if e.Instance != "" {
		written["instance"] = resource.NewProperty(e.Instance)
	}
	if len(e.Omitted) > 0 {
		written["omitted"] = resource.NewPropertyValue(e.Omitted)
	}
	if len(e.digests) > 0 {
		written["digests"] = resource.MakeSecret(resource.NewProperty(e.digests.String()))
	}
	if e.Tainted {
		written["tainted"] = resource.NewProperty(true)
	}
	if e.Stale {
		written["stale"] = resource.NewProperty(true)
	}
	if e.identity != nil {
		written["identityVersion"] = resource.NewProperty(float64(e.identity.Version))
		written["identity"] = resource.MakeSecret(resource.NewProperty(string(e.identity.JSON)))
	}
	numbers, assets := resource.PropertyMap{}, resource.PropertyMap{}
	for pointer, digits := range e.numbers {
		numbers[resource.PropertyKey(pointer)] = resource.NewProperty(digits)
	}
	for hash, contents := range e.assets {
		if contents != "" {
			assets[resource.PropertyKey(hash)] = resource.NewProperty(base64.StdEncoding.EncodeToString([]byte(contents)))
		}
	}
	for key, table := range map[resource.PropertyKey]resource.PropertyMap{"numbers": numbers, "assets": assets} {
		if len(table) > 0 {
			written[key] = resource.MakeSecret(resource.NewProperty(table))
		}
	}
	return written
}

// TypeOf returns the Terraform type of the resource that wrote some outputs, or "" if they do not say.
func TypeOf(outputs resource.PropertyMap) string { return extraText(outputs, "type") }

// InstanceOf returns the Instance of the Status in some outputs.
func InstanceOf(outputs resource.PropertyMap) string { return extraText(outputs, "instance") }

func extraText(outputs resource.PropertyMap, key resource.PropertyKey) string {
	text, _ := marshal.Bare(marshal.Object(outputs[marshal.ExtrasKey])[key]).V.(string)
	return text
}

func readExtras(stored resource.PropertyValue) (extras, error) {
	if marshal.Bare(stored).IsNull() {
		return extras{}, nil
	}
	var fields struct {
		Format float64
		Status
		Type            string
		SchemaVersion   int64
		IDDigest        string
		IDKind          idKind
		Digests         string
		Identity        string
		IdentityVersion int64
		Numbers         map[string]string
		Assets          map[string][]byte
	}
	text, err := json.Marshal(marshal.Plain(stored).Mappable())
	if err == nil {
		err = json.Unmarshal(text, &fields)
	}
	if fields.Format > formatVersion {
		return extras{}, fmt.Errorf("the state has format version %v, but this provider reads only up to %d; "+
			"use the newer provider that wrote it", fields.Format, formatVersion)
	}
	if err != nil {
		return extras{}, fmt.Errorf("%s in the state is damaged: %w", marshal.ExtrasKey, err)
	}
	e := extras{
		Status: fields.Status, terraformType: fields.Type, schemaVersion: fields.SchemaVersion,
		id: boundID{digest: fields.IDDigest, kind: fields.IDKind}, digests: parseDigests(fields.Digests),
		numbers: fields.Numbers, assets: map[string]string{},
	}
	if fields.Identity != "" {
		e.identity = &Identity{Version: fields.IdentityVersion, JSON: []byte(fields.Identity)}
	}
	for hash, contents := range fields.Assets {
		e.assets[hash] = string(contents)
	}
	return e, nil
}

var (
	escapePointer   = strings.NewReplacer("~", "~0", "/", "~1")
	unescapePointer = strings.NewReplacer("~1", "/", "~0", "~")
)

// restoreNumbers puts exact digits back where the state still has their rounded value.
func restoreNumbers(raw jsonObject, numbers map[string]string) {
	for pointer, digits := range numbers {
		restoreNumber(raw, strings.Split(pointer, "/")[1:], json.Number(digits))
	}
}

func restoreNumber(raw jsonValue, steps []string, exact json.Number) jsonValue {
	switch raw := raw.(type) {
	case json.Number:
		rounded, _ := raw.Float64()
		if wanted, err := exact.Float64(); len(steps) == 0 && err == nil && wanted == rounded {
			return exact
		}
	case jsonObject:
		if len(steps) > 0 {
			if key := unescapePointer.Replace(steps[0]); raw[key] != nil {
				raw[key] = restoreNumber(raw[key], steps[1:], exact)
			}
		}
	case jsonArray:
		if len(steps) > 0 {
			if i, err := strconv.Atoi(steps[0]); err == nil && 0 <= i && i < len(raw) {
				raw[i] = restoreNumber(raw[i], steps[1:], exact)
			}
		}
	}
	return raw
}
