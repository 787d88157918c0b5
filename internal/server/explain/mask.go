package explain

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/pulumi/secrets"
	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/values"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

const unknownText = "[unknown]"

// secretMark is the cty mark of what is not shown.
type secretMark struct{}

// mask marks the parts of a value that are secret in the inputs it came from.
func mask(root *shape.Shape, inputs resource.PropertyMap, v cty.Value) cty.Value {
	return secrets.MarkValue(root, resource.NewProperty(inputs), v, secretMark{})
}

// toJSON writes a masked value for encoding/json.
func toJSON(v cty.Value, keepNulls bool) any {
	switch t := v.Type(); {
	case v.IsMarked():
		return secrets.Mask
	case !v.IsKnown():
		return unknownText
	case v.IsNull():
		return nil
	case t == cty.String:
		return v.AsString()
	case t == cty.Bool:
		return v.True()
	case t == cty.Number:
		return json.Number(values.NumberText(v))
	case t.IsObjectType() || t.IsMapType():
		members := map[string]any{}
		for name, member := range v.AsValueMap() {
			if keepNulls || t.IsMapType() || !member.IsNull() {
				members[name] = toJSON(member, keepNulls)
			}
		}
		return members
	}
	elems := []any{}
	for _, elem := range v.AsValueSlice() {
		elems = append(elems, toJSON(elem, keepNulls))
	}
	return elems
}

// maskFlatmap masks each entry whose field is secret in any element. It leaves out the keys of secret maps, and numbers
// the set elements that hold a secret, whose hashes could give it away.
func maskFlatmap(root *shape.Shape, flat map[string]string, masked cty.Value) map[string]string {
	entries, aliases, keptSteps := map[string]string{}, map[string]string{}, map[string]int{}
	for _, key := range slices.Sorted(maps.Keys(flat)) {
		steps, text := strings.Split(key, "."), flat[key]
		// All the elements of a set have one answer.
		pattern := slices.Clone(steps)
		for _, i := range hashSteps(root, steps) {
			pattern[i] = "*"
		}
		kept, known := keptSteps[strings.Join(pattern, ".")]
		if !known {
			if n, secret := secretSteps(root, steps, []cty.Value{masked}); secret {
				kept = n
			}
			keptSteps[strings.Join(pattern, ".")] = kept
		}
		if kept > 0 {
			for _, i := range hashSteps(root, steps[:kept]) {
				if element := strings.Join(steps[:i+1], "."); text != "" && aliases[element] == "" {
					aliases[element] = fmt.Sprintf("[secret %d]", len(aliases)+1)
				}
			}
			key, text = strings.Join(steps[:kept], "."), secrets.Mask
		}
		entries[key] = text
	}
	shown := make(map[string]string, len(entries))
	for key, text := range entries {
		steps := strings.Split(key, ".")
		for _, i := range slices.Backward(hashSteps(root, steps)) {
			steps[i] = cmp.Or(aliases[strings.Join(steps[:i+1], ".")], steps[i])
		}
		shown[strings.Join(steps, ".")] = text
	}
	return shown
}

// hashSteps returns the positions in a flat key of the hashes of set elements.
func hashSteps(s *shape.Shape, steps []string) (positions []int) {
	for i := 0; i < len(steps) && s != nil; i++ {
		if s.Kind == tfshim.Set && steps[i] != "#" {
			positions = append(positions, i)
		}
		s = cmp.Or(s.Elem, s.TerraformMember(steps[i]))
	}
	return positions
}

// secretSteps reports whether a flat key leads into a secret, and after how many steps. The candidates are the values
// that the key may so far refer to, as a set's elements are known only by their hashes.
func secretSteps(s *shape.Shape, steps []string, candidates []cty.Value) (kept int, secret bool) {
	var next []cty.Value
	child, taken := s.Elem, 1
	if len(steps) > 0 && s.Kind == tfshim.Object {
		child = s.TerraformMember(steps[0])
	}
	for _, v := range candidates {
		switch {
		case v.IsMarked():
			return 0, true
		case len(steps) == 0 || child == nil || !values.Present(v):
		case s.Kind == tfshim.Object:
			next = append(next, v.GetAttr(steps[0]))
		case s.Kind == tfshim.Map:
			if key := cty.StringVal(strings.Join(steps, ".")); v.HasIndex(key).True() {
				next, taken = append(next, v.Index(key)), len(steps)
			}
		case s.Kind == tfshim.List:
			if i, err := strconv.Atoi(steps[0]); err == nil && i < v.LengthInt() {
				next = append(next, v.Index(cty.NumberIntVal(int64(i))))
			}
		case steps[0] != "#":
			next = append(next, v.AsValueSlice()...)
		}
	}
	// The SDK may have filled a secret field in from the environment.
	if s.Secret || len(steps) == 0 || child == nil {
		return 0, s.Secret
	}
	kept, secret = secretSteps(child, steps[taken:], next)
	return taken + kept, secret
}
