package inputs

import (
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/match"
	"github.com/trestle-iac/trestle/internal/terraform/values"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// Drifted returns stored inputs with what a refresh has found changed between prior and fresh.
// All else stays as the user wrote it: the order of sets, null against empty, and what is left to the provider.
func Drifted(root *shape.Shape, stored resource.PropertyMap, prior, fresh cty.Value) resource.PropertyMap {
	return marshal.Object(drifted(root, resource.NewProperty(stored), prior, fresh))
}

func drifted(s *shape.Shape, input resource.PropertyValue, prior, fresh cty.Value) resource.PropertyValue {
	switch {
	case s.WriteOnly || values.Equal(prior, fresh) || values.IsEmpty(prior) && values.IsEmpty(fresh):
		return input
	case input.IsSecret():
		if updated := drifted(s, input.SecretValue().Element, prior, fresh); !updated.IsNull() {
			return marshal.Secret(updated)
		}
		return resource.NewNullProperty()
	case input.IsNull() && (s.Computed || values.IsZero(prior) && values.IsZero(fresh)):
		return input
	case input.IsNull() && values.IsZero(fresh) && !s.HasDefault:
		return input
	case input.IsNull() || values.IsEmpty(prior) || values.IsEmpty(fresh):
		return inputFor(s, fresh, nil)
	case s.Flat && !input.IsArray():
		return drifted(s.Elem, input, prior.AsValueSlice()[0], fresh.AsValueSlice()[0])
	case s.IsSequence() && !s.Flat && input.IsArray():
		return driftedSequence(s, input.ArrayValue(), prior.AsValueSlice(), fresh.AsValueSlice())
	case s.Kind == tfshim.Map && input.IsObject():
		return driftedMap(s, input.ObjectValue(), prior.AsValueMap(), fresh.AsValueMap())
	case s.Kind == tfshim.Object && input.IsObject():
		return driftedObject(s, input.ObjectValue(), prior, fresh)
	}
	return inputFor(s, fresh, nil)
}

func driftedObject(s *shape.Shape, input resource.PropertyMap, prior, fresh cty.Value) resource.PropertyValue {
	// Inputs that an older provider stored may have other names.
	keys := make(map[*shape.Shape]resource.PropertyKey, len(input))
	for key := range input {
		if member := s.StoredMember(key); member != nil && (member.Name == key || keys[member] == "") {
			keys[member] = key
		}
	}
	updated := resource.PropertyMap{}
	maps.Copy(updated, input)
	for i, member := range s.Members {
		if !member.IsInput() || member.Hidden {
			continue
		}
		before := input[keys[member]]
		if after := drifted(member, before, values.Member(s, prior, i), values.Member(s, fresh, i)); !after.DeepEquals(before) {
			delete(updated, keys[member])
			// A generated value is kept as it now is. Any other default applies again, and undoes the drift.
			if !isGenerated(member.Info.Default) {
				forgetDefault(updated, keys[member])
			}
			if !after.IsNull() {
				updated[member.Name] = after
			}
		}
	}
	return resource.NewProperty(updated)
}

func forgetDefault(inputs resource.PropertyMap, key resource.PropertyKey) {
	if list, recorded := inputs[marshal.DefaultsKey]; recorded {
		isKey := func(name resource.PropertyValue) bool {
			return marshal.Bare(name).DeepEquals(resource.NewProperty(string(key)))
		}
		inputs[marshal.DefaultsKey] = resource.NewProperty(slices.DeleteFunc(slices.Clone(marshal.Array(list)), isKey))
	}
}

func driftedMap(s *shape.Shape, input resource.PropertyMap, prior, fresh map[string]cty.Value) resource.PropertyValue {
	updated := maps.Clone(input)
	for key := range prior {
		if _, remains := fresh[key]; !remains {
			delete(updated, resource.PropertyKey(key))
		}
	}
	for key, entry := range fresh {
		given, wasWritten := input[resource.PropertyKey(key)]
		switch before, existed := prior[key]; {
		case existed && wasWritten:
			updated[resource.PropertyKey(key)] = drifted(s.Elem, given, before, entry)
		case !existed || !values.Equal(before, entry):
			updated[resource.PropertyKey(key)] = inputFor(s.Elem, entry, nil)
		}
	}
	return resource.NewProperty(updated)
}

// driftedSequence keeps a set in the user's order, with new elements last, and puts a list in its new order.
func driftedSequence(s *shape.Shape, input []resource.PropertyValue, prior, fresh []cty.Value) resource.PropertyValue {
	inputOf := match.LikelySources(s, prior, marshal.Encoder{}.Elements(s, input))
	priorOf := match.Edited(s, fresh, prior)
	inOrder := make([]resource.PropertyValue, 0, len(fresh))
	kept := map[int]resource.PropertyValue{}
	for i, elem := range fresh {
		switch j := priorOf[i]; {
		case j == match.None:
			inOrder = append(inOrder, inputFor(s.Elem, elem, nil))
		case inputOf[j] == match.None:
			// The provider has always added this element itself.
		case s.Kind == tfshim.List:
			inOrder = append(inOrder, drifted(s.Elem, input[inputOf[j]], prior[j], elem))
		default:
			kept[inputOf[j]] = drifted(s.Elem, input[inputOf[j]], prior[j], elem)
		}
	}
	updated := make([]resource.PropertyValue, 0, len(fresh))
	for i := range input {
		if elem, remains := kept[i]; remains {
			updated = append(updated, elem)
		}
	}
	return resource.NewProperty(append(updated, inOrder...))
}
