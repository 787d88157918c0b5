package jsonpatch

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/trestle-iac/trestle/internal/terraform/values"
)

// FromCloudFormation reads a CloudFormation resource schema: its writeOnlyProperties and readOnlyProperties, and
// "required" at every depth, through $ref and allOf. A property that only anyOf, oneOf or dependencies asks for is
// sent again as a required one is, but may be absent.
func FromCloudFormation(resourceSchema []byte) (*Schema, error) {
	document, err := decodeObject(resourceSchema)
	if err != nil {
		return nil, fmt.Errorf("the resource schema: %w", err)
	}
	if _, ok := document["properties"].(object); !ok {
		return nil, errors.New(`the resource schema has no "properties" object`)
	}
	s := &Schema{}
	for _, list := range []string{"writeOnlyProperties", "readOnlyProperties"} {
		pointers, ok := document[list].([]value)
		if !ok && document[list] != nil {
			return nil, fmt.Errorf("the resource schema's %s is not a list", list)
		}
		for _, pointer := range pointers {
			if err := s.mark(document, fmt.Sprint(pointer), list == "writeOnlyProperties"); err != nil {
				return nil, fmt.Errorf("the resource schema's %s: %q: %w", list, fmt.Sprint(pointer), err)
			}
		}
	}
	return s, nil
}

// subschema is one of the JSON schemas that describe a value.
type subschema struct {
	keywords object
	// conditional says that the value need not meet it.
	conditional bool
}

var unescaper = strings.NewReplacer("~1", "/", "~0", "~")

// mark follows a pointer such as /properties/Users/*/Password, and notes what is required along the way.
func (s *Schema) mark(document object, pointer string, writeOnly bool) error {
	rest, ok := strings.CutPrefix(pointer, "/properties/")
	if !ok {
		return errors.New("it must start with /properties/")
	}
	steps := strings.Split(rest, "/")
	p, schemas := &s.root, []subschema{{keywords: document}}
	for depth := 0; len(steps) > 0; depth++ {
		if depth == values.MaxDepth {
			return fmt.Errorf("it is past the nesting limit of %d", values.MaxDepth)
		}
		var err error
		if schemas, err = expand(document, schemas); err != nil {
			return err
		}
		p.holdsWriteOnly = p.holdsWriteOnly || writeOnly
		name := unescaper.Replace(steps[0])
		members := children(schemas, func(keywords object) []value { return []value{at(keywords["properties"], name)} })
		items := children(schemas, func(keywords object) []value { return []value{keywords["items"]} })
		switch {
		case name == "*":
			p, schemas, steps = p.addElements(), slices.Concat(items, children(schemas, mapElements)), steps[1:]
		case len(members) == 0 && len(items) > 0:
			// The pointer leaves out an array's star.
			p, schemas = p.addElements(), items
		default:
			p = p.addMember(name)
			p.required, p.resend = requirement(schemas, name)
			schemas, steps = members, steps[1:]
		}
	}
	p.writeOnly, p.readOnly = p.writeOnly || writeOnly, p.readOnly || !writeOnly
	return nil
}

func (p *property) addElements() *property {
	if p.elements == nil {
		p.elements = &property{}
	}
	return p.elements
}

func (p *property) addMember(name string) *property {
	if p.members == nil {
		p.members = map[string]*property{}
	}
	if p.members[name] == nil {
		p.members[name] = &property{}
	}
	return p.members[name]
}

// expand adds the schemas that $ref, allOf, anyOf and oneOf bring in.
func expand(document object, schemas []subschema) ([]subschema, error) {
	type visit struct {
		ref         string
		conditional bool
	}
	seen := map[visit]bool{}
	for i := 0; i < len(schemas); i++ {
		s := schemas[i]
		if ref, ok := s.keywords["$ref"].(string); ok && !seen[visit{ref, s.conditional}] {
			seen[visit{ref, s.conditional}] = true
			steps := strings.Split(ref, "/")
			var target value = document
			for _, step := range steps[1:] {
				target = at(target, unescaper.Replace(step))
			}
			keywords, ok := target.(object)
			if !ok || steps[0] != "#" {
				return nil, fmt.Errorf("the $ref %q is not in this document", ref)
			}
			schemas = append(schemas, subschema{keywords, s.conditional})
		}
		for _, combiner := range []string{"allOf", "anyOf", "oneOf"} {
			parts, _ := s.keywords[combiner].([]value)
			parent := subschema{conditional: s.conditional || combiner != "allOf"}
			schemas = append(schemas, children([]subschema{parent}, func(object) []value { return parts })...)
		}
	}
	return schemas, nil
}

func children(schemas []subschema, pick func(keywords object) []value) []subschema {
	var found []subschema
	for _, s := range schemas {
		for _, child := range pick(s.keywords) {
			if keywords, ok := child.(object); ok {
				found = append(found, subschema{keywords, s.conditional})
			}
		}
	}
	return found
}

func mapElements(keywords object) []value {
	patterns, _ := keywords["patternProperties"].(object)
	return append(slices.Collect(maps.Values(patterns)), keywords["additionalProperties"])
}

// requirement says whether the schemas ask for a member always, and whether they ever do.
func requirement(schemas []subschema, name string) (always, ever bool) {
	lists := func(list value) bool {
		names, _ := list.([]value)
		return slices.Contains(names, value(name))
	}
	for _, s := range schemas {
		if lists(s.keywords["required"]) {
			always, ever = always || !s.conditional, true
		}
		dependencies, _ := s.keywords["dependencies"].(object)
		for _, dependency := range dependencies {
			ever = ever || lists(dependency) || lists(at(dependency, "required"))
		}
	}
	return always, ever
}

// at returns a member of v, or nil if v is no object or lacks it.
func at(v value, name string) value {
	members, _ := v.(object)
	return members[name]
}
