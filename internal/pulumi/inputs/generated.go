package inputs

import (
	"maps"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/shape"
)

// Generated returns the top-level fields whose checked inputs were generated, as names are. A successor gets new ones.
func Generated(root *shape.Shape, checked resource.PropertyMap) (generated []*shape.Shape) {
	defaulted, _ := marshal.Defaulted(checked)
	for _, name := range defaulted {
		if member := root.Member(name); member != nil && isGenerated(member.Info.Default) {
			generated = append(generated, member)
		}
	}
	return generated
}

// OfSuccessor returns checked inputs as far as they are known for the resource's successor.
func OfSuccessor(root *shape.Shape, checked resource.PropertyMap) resource.PropertyMap {
	known := maps.Clone(checked)
	for _, member := range Generated(root, checked) {
		known[member.Name] = marshal.Unknown()
	}
	return known
}
