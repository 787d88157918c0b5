// Package secrets decides which parts of a result are secret, and keeps secrets out of messages.
//
// A provider knows nothing of Pulumi's secrets: the marks come off when inputs become a config. This package is the
// last step on a value's way back. Mark puts the marks on what the provider returned, and a Masker hides the same texts
// in errors and logs. docs/secrets.md gives the rules as a user sees them.
package secrets

import (
	"math"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// Sources holds everything, apart from the schema, that can make a part of a result secret. Any field may be empty.
type Sources struct {
	// Inputs are what the result was made from.
	Inputs resource.PropertyMap
	// Original is the value of which the result is a new edition: the outputs that a refresh reads again, or what an
	// author's callback was given. Its secret places stay secret, whatever they now hold.
	Original resource.PropertyMap
	// OldInputs and OldOutputs are the resource's last state.
	OldInputs, OldOutputs resource.PropertyMap
	// Outputs is set when the result is a resource's inputs, and was made from these.
	Outputs resource.PropertyMap
	// Settings is the provider's configuration.
	Settings *Settings
}

// Mark returns a result with its secrets marked, and the texts by which to find further copies of them.
//
// Position comes first. A value is secret if the schema says so, if the input at the same place is secret, or if it
// was secret in the last state and has stayed. Then the rest is searched for copies of any secret among the sources.
// A text that the user has also written in plain is not a copy.
func Mark(root *shape.Shape, result resource.PropertyMap, from Sources) (resource.PropertyMap, *Texts) {
	result = MarkFields(root, resource.NewProperty(result)).ObjectValue()
	result = markSamePlaces(from.Inputs, result)
	result = markSamePlaces(from.Original, result)
	result = markPrevious(root, result, from)
	result = markBetweenBounds(root, result, from.Inputs)

	texts := &Texts{secrets: from.Settings.secretTexts()}
	for _, source := range []resource.PropertyMap{result, from.Inputs, from.Original, from.OldInputs, from.renamedOutputs(root), from.Outputs} {
		texts.secrets = append(texts.secrets, secretTexts(root, resource.NewProperty(source))...)
	}
	if len(texts.secrets) == 0 {
		return result, texts
	}
	texts.plain = from.plainTexts(root)
	return markLeaves(root, resource.NewProperty(result), texts.isCopiedIn).ObjectValue(), texts
}

// plainTexts returns what the user has written in plain.
func (from Sources) plainTexts(root *shape.Shape) textSet {
	plain := plainTexts(root, resource.NewProperty(from.Inputs))
	if from.Settings != nil {
		for text := range from.Settings.plain {
			plain[text] = true
		}
	}
	return plain
}

// MarkFields marks the values of the fields that the schema makes secret, at every depth.
func MarkFields(s *shape.Shape, v resource.PropertyValue) resource.PropertyValue {
	switch {
	case !s.Has(shape.Secrets) || v.IsNull():
		return v
	case s.Secret:
		return marshal.Secret(v)
	}
	return marshal.RewriteParts(s, v, MarkFields)
}

// markBetweenBounds marks each number that the provider chose between the lowest and the highest secret number among
// the inputs. Those may be its bounds, and it would give them away without being a copy of either.
func markBetweenBounds(root *shape.Shape, result, inputs resource.PropertyMap) resource.PropertyMap {
	lowest, highest := math.Inf(1), math.Inf(-1)
	for key, input := range inputs {
		if member := root.Member(key); input.IsSecret() && member != nil && member.Kind == tfshim.Number {
			if number, ok := marshal.Primitive(tfshim.Number, marshal.Bare(input)); ok {
				bound, _ := number.AsBigFloat().Float64()
				lowest, highest = min(lowest, bound), max(highest, bound)
			}
		}
	}
	if lowest >= highest {
		return result
	}
	marked := result.Copy()
	for key, v := range result {
		if v.IsNumber() && !inputs.HasValue(key) && lowest <= v.NumberValue() && v.NumberValue() <= highest {
			marked[key] = marshal.Secret(v)
		}
	}
	return marked
}
