package inputs

import (
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/shape"
)

// IsAutoNamed reports whether a field gets a generated name when it is left out.
func IsAutoNamed(field *shape.Shape) bool {
	return field.Info.Default != nil && field.Info.Default.AutoNamed
}

// GeneratedNames returns the properties of checked inputs that hold a generated name.
func GeneratedNames(root *shape.Shape, checked resource.PropertyMap) (names []*shape.Shape) {
	defaulted, _ := marshal.Defaulted(checked)
	for _, name := range defaulted {
		if member := root.Member(name); member != nil && IsAutoNamed(member) && !marshal.Bare(checked[name]).IsNull() {
			names = append(names, member)
		}
	}
	return names
}

// IsUnnamed reports whether stored inputs have left every name that can be generated to the provider.
func IsUnnamed(root *shape.Shape, stored resource.PropertyMap) bool {
	return len(stored) > 0 && slices.ContainsFunc(root.Members, IsAutoNamed) && !slices.ContainsFunc(root.Members, func(member *shape.Shape) bool {
		return IsAutoNamed(member) && !marshal.Bare(stored[member.Name]).IsNull()
	})
}
