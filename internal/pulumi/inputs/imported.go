package inputs

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/values"
)

// Verdict is the provider's opinion of some inputs. The zero value is a clean plan.
type Verdict struct {
	Invalid, Replacing, Changing int
}

func (v Verdict) compare(other Verdict) int {
	return cmp.Or(v.Invalid-other.Invalid, v.Replacing-other.Replacing, v.Changing-other.Changing)
}

// commonValues is how many of a field's values are tried on their own. A default is among the most common.
const commonValues = 3

// choice is one decision of an import: whether a field is written where it has some value, or any uncommon value.
type choice struct{ path, value string }

// Imported returns the smallest inputs for an object that the provider validates and plans clean, or else the best
// that were found.
//
// Which fields have defaults, or conflict, is not in the protocol, so the provider is asked: from a first guess, each
// choice is flipped while that brings a clean plan closer, and then each field is dropped that is not needed. The
// number of trials depends on the schema, and not on the size of any collection.
func Imported(root *shape.Shape, state cty.Value, judge func(resource.PropertyMap) Verdict) (resource.PropertyMap, Verdict) {
	s := search{root: root, state: state, judge: judge, chosen: firstGuess(root, state)}
	choices := slices.SortedFunc(maps.Keys(s.chosen), func(a, b choice) int {
		return cmp.Or(cmp.Compare(a.path, b.path), cmp.Compare(a.value, b.value))
	})
	s.inputs = s.build(s.chosen)
	s.verdict = judge(s.inputs)

	for improved := true; improved && s.verdict != (Verdict{}); {
		improved = false
		for _, c := range choices {
			improved = s.verdict != Verdict{} && s.try(-1, !s.chosen[c], c) || improved
		}
		// The elements of a set match only once every field that they are hashed by is there.
		for _, member := range root.Members {
			within := slices.DeleteFunc(slices.Clone(choices), func(c choice) bool {
				return !strings.HasPrefix(c.path+"/", "/"+member.TerraformName+"/")
			})
			improved = s.verdict != Verdict{} && s.try(-1, true, within...) || improved
		}
	}
	for _, c := range choices {
		if s.verdict.Invalid == 0 && s.chosen[c] {
			s.try(0, false, c)
		}
	}
	return s.inputs, s.verdict
}

// firstGuess lists every choice, with the likely answer.
func firstGuess(root *shape.Shape, state cty.Value) map[choice]bool {
	counts, answers := map[string]map[string]int{}, map[choice]bool{}
	written(root, state, func(path string, field *shape.Shape, v cty.Value) bool {
		if counts[path] == nil {
			counts[path] = map[string]int{}
		}
		counts[path][choiceValue(field, v)]++
		answers[choice{path, choiceValue(field, v)}] = likely(path, field, v)
		return true
	})
	chosen := map[choice]bool{}
	for path, count := range counts {
		byFrequency := slices.SortedFunc(maps.Keys(count), func(a, b string) int { return cmp.Or(count[b]-count[a], cmp.Compare(a, b)) })
		for rank, value := range byFrequency {
			if c := (choice{path, value}); rank < commonValues || !answers[c] && value == zeroValue {
				chosen[c] = answers[c]
			} else {
				chosen[choice{path: path}] = answers[c]
			}
		}
	}
	return chosen
}

const zeroValue = "zero"

func choiceValue(field *shape.Shape, v cty.Value) string {
	switch {
	case values.IsZero(v):
		return zeroValue
	case field.IsPrimitive():
		return values.Key(v)
	}
	return "some"
}

type search struct {
	root    *shape.Shape
	state   cty.Value
	judge   func(resource.PropertyMap) Verdict
	chosen  map[choice]bool
	inputs  resource.PropertyMap
	verdict Verdict
}

func (s *search) build(chosen map[choice]bool) resource.PropertyMap {
	return marshal.Object(written(s.root, s.state, func(path string, field *shape.Shape, v cty.Value) bool {
		if answer, common := chosen[choice{path, choiceValue(field, v)}]; common {
			return answer
		}
		return chosen[choice{path: path}]
	}))
}

// try gives some choices an answer, and keeps it if the verdict compares to the last at most as given.
func (s *search) try(atMost int, answer bool, choices ...choice) bool {
	chosen := maps.Clone(s.chosen)
	for _, c := range choices {
		chosen[c] = answer
	}
	inputs := s.build(chosen)
	if resource.NewProperty(inputs).String() == resource.NewProperty(s.inputs).String() {
		return false
	}
	verdict := s.judge(inputs)
	if cmp.Compare(verdict.compare(s.verdict), 0) > atMost {
		return false
	}
	s.chosen, s.inputs, s.verdict = chosen, inputs, verdict
	return true
}
