package marshal

import "github.com/pulumi/pulumi/sdk/v3/go/common/resource"

// DefaultsKey lists the properties in an object of inputs that were filled in for the user.
const DefaultsKey = "__defaults"

// Keys of outputs that belong to the stored format, not to the provider.
const (
	MetaKey   = "__meta"
	DeltaKey  = "__pulumi_raw_state_delta"
	ExtrasKey = "__trestle"
)

// IsReserved reports whether a key of an object is bookkeeping.
func IsReserved(key resource.PropertyKey) bool {
	return key == DefaultsKey || key == MetaKey || key == DeltaKey || key == ExtrasKey
}

// Defaulted returns the properties of an object of inputs that were filled in, and whether it records that at all.
func Defaulted(inputs resource.PropertyMap) (names []resource.PropertyKey, recorded bool) {
	list, recorded := inputs[DefaultsKey]
	for _, name := range Array(list) {
		if name = Bare(name); name.IsString() {
			names = append(names, resource.PropertyKey(name.StringValue()))
		}
	}
	return names, recorded
}
