package tfstate

import (
	"encoding/json"
	"fmt"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
)

// Path leads to a value in an object's attributes.
type Path cty.Path

type pathStep struct {
	Type  string          `json:"type"`
	Value json.RawMessage `json:"value"`
}

const (
	attributeStep = "get_attr"
	indexStep     = "index"
)

// MarshalJSON writes the path as a state file has it.
func (p Path) MarshalJSON() (text []byte, err error) {
	steps := make([]pathStep, len(p))
	for i, step := range p {
		switch step := step.(type) {
		case cty.GetAttrStep:
			steps[i].Type = attributeStep
			steps[i].Value, err = json.Marshal(step.Name)
		case cty.IndexStep:
			steps[i].Type = indexStep
			steps[i].Value, err = ctyjson.Marshal(step.Key, cty.DynamicPseudoType)
		}
		if err != nil {
			return nil, err
		}
	}
	return json.Marshal(steps)
}

// UnmarshalJSON reads the path as a state file has it.
func (p *Path) UnmarshalJSON(text []byte) error {
	var steps []pathStep
	err := json.Unmarshal(text, &steps)
	*p = make(Path, len(steps))
	for i := 0; i < len(steps) && err == nil; i++ {
		switch steps[i].Type {
		case attributeStep:
			var step cty.GetAttrStep
			err = json.Unmarshal(steps[i].Value, &step.Name)
			(*p)[i] = step
		case indexStep:
			var step cty.IndexStep
			step.Key, err = ctyjson.Unmarshal(steps[i].Value, cty.DynamicPseudoType)
			(*p)[i] = step
		default:
			err = fmt.Errorf("there is no step %.40q", steps[i].Type)
		}
	}
	if err != nil {
		return fmt.Errorf("a path in sensitive_attributes is not valid: %w", err)
	}
	return nil
}

// Sensitive is the cty mark of a sensitive value.
const Sensitive = "sensitive"

// Mark marks the values at some paths as Sensitive. It does not tell an attribute from the key of a map, so it also
// serves a value whose type was guessed from JSON. A path into a set marks the whole set.
func Mark(v cty.Value, paths []Path) cty.Value {
	below := map[string][]Path{}
	for _, path := range paths {
		name, ok := firstName(path)
		if !ok || v.Type().IsSetType() || v.Type().IsPrimitiveType() {
			return v.Mark(Sensitive)
		}
		below[name] = append(below[name], path[1:])
	}
	if len(below) == 0 || v.IsNull() || !v.CanIterateElements() || v.LengthInt() == 0 {
		return v
	}
	if t := v.Type(); t.IsObjectType() || t.IsMapType() {
		members := v.AsValueMap()
		for name, member := range members {
			members[name] = Mark(member, below[name])
		}
		if t.IsMapType() {
			return cty.MapVal(members)
		}
		return cty.ObjectVal(members)
	}
	elems := v.AsValueSlice()
	for i, elem := range elems {
		elems[i] = Mark(elem, below[Index(i).Text()])
	}
	if v.Type().IsListType() {
		return cty.ListVal(elems)
	}
	return cty.TupleVal(elems)
}

// firstName returns a path's first step as text. An empty path has none, nor has one that starts at a set's element.
func firstName(path Path) (string, bool) {
	if len(path) == 0 {
		return "", false
	}
	switch step := path[0].(type) {
	case cty.GetAttrStep:
		return step.Name, true
	case cty.IndexStep:
		if !step.Key.IsNull() && step.Key.Type() == cty.String {
			return step.Key.AsString(), true
		}
		if !step.Key.IsNull() && step.Key.Type() == cty.Number {
			return step.Key.AsBigFloat().Text('f', -1), true
		}
	}
	return "", false
}
