package marshal

import (
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/shape"
)

// Origins remembers which input gave which element of a set. Terraform sorts a set and drops its duplicates, while
// Pulumi's paths count the inputs as the user wrote them. An array is known by its address, so it must not be
// changed while an Origins is in use. A nil Origins remembers nothing.
type Origins map[inputArray][]cty.Value

type inputArray struct {
	collection *shape.Shape
	first      *resource.PropertyValue
	length     int
}

// Elements returns the element that each input of a list or set gives, in the order of the inputs. Inputs that the
// Encoder has not yet seen are converted now, leniently.
func (enc Encoder) Elements(collection *shape.Shape, inputs []resource.PropertyValue) []cty.Value {
	if len(inputs) == 0 {
		return nil
	}
	if elems, seen := enc.Origins[inputArray{collection, &inputs[0], len(inputs)}]; seen {
		return elems
	}
	enc.Mode = Lenient
	return enc.start().elements(collection, inputs)
}
