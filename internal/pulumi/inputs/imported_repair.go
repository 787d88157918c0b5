package inputs

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/lifecycle"
)

// repair validates a draft, and amends the fields that the problems name for as long as that leaves fewer problems.
func (s *search) repair(d draft) draft {
	// A required property that the state lacks must have a stand-in before the provider can be asked at all.
	_, missing := s.config(d)
	for _, problem := range missing {
		if _, field := s.fieldAt(problem.Path); field.Required {
			d = d.withUnread(problem.Path)
		}
	}
	d = s.validate(d)
	// The problems before this index could not be mended.
	for next := 0; next < len(d.problems) && s.validations < MaxValidations; next++ {
		for _, amended := range s.amendments(d, d.problems[next]) {
			if amended = s.validate(amended); len(amended.problems) < len(d.problems) {
				d, next = amended, -1
				break
			}
		}
	}
	return d
}

func (d draft) withUnread(path resource.PropertyPath) draft {
	d.unread = append(slices.Clip(d.unread), path)
	return d
}

// validate returns a draft with its problems, in a fixed order. With no validations left, it is taken to be no better
// than the draft that it was made from, and not valid.
func (s *search) validate(d draft) draft {
	if s.validations == MaxValidations {
		d.problems = append(slices.Clip(d.problems), shape.Problem{Cause: "not validated"})
		return d
	}
	s.validations++
	var config cty.Value
	if config, d.problems = s.config(d); d.isValid() {
		err := s.provider.ValidateResource(s.ctx, lifecycle.OpenUnknownBlocks(s.root, config))
		if err != nil && !errors.As(err, &d.problems) {
			d.problems = shape.Problems{{Cause: err.Error()}}
		}
	}
	slices.SortFunc(d.problems, func(a, b shape.Problem) int { return cmp.Compare(a.Error(), b.Error()) })
	return d
}

var word = regexp.MustCompile(`\w+`)

// amendments lists the drafts that may mend a problem, those that lose least first. A provider names the fields of a
// conflict only in the text of its message, so that is searched for their names.
func (s *search) amendments(d draft, problem shape.Problem) []draft {
	words := word.FindAllString(problem.Cause, -1)
	at, blamed := s.fieldAt(problem.Path)
	isNamed := func(field *shape.Shape) bool { return field == blamed || slices.Contains(words, field.TerraformName) }
	// A problem's path ends at a set, so its cause may be any field inside, unless it names some.
	isInside := func(c choice) bool { return at != "" && strings.HasPrefix(c.path, at+"/") }
	suspects := s.choices.where(func(_ choice, field *shape.Shape) bool { return isNamed(field) })
	if slices.ContainsFunc(suspects, isInside) {
		suspects = slices.DeleteFunc(suspects, func(c choice) bool { return !isInside(c) && c.path != at })
	} else {
		suspects = s.choices.where(func(c choice, field *shape.Shape) bool { return isNamed(field) || isInside(c) })
	}

	// Each edit turns over all the choices of one field that are alike in being written, and in being zero.
	type kind struct {
		path          string
		written, zero bool
	}
	edits := map[kind][]choice{}
	var kinds []kind
	for _, c := range suspects {
		k := kind{c.path, d.written[c], c.isZero()}
		// At the top level, an empty string would only get past the validation, and describe nothing.
		if field := s.choices[c].field; !k.written && k.zero && field.Type == cty.String && c.path == "/"+field.TerraformName {
			continue
		}
		if edits[k] == nil {
			kinds = append(kinds, k)
		}
		edits[k] = append(edits[k], c)
	}
	// Of name and name_prefix, or zone and zone_id, the shorter is the one to keep.
	slices.SortStableFunc(kinds, func(a, b kind) int { return len(b.path) - len(a.path) })

	var addValue, dropZero, addZero, dropComputed, standIn, dropValue []draft
	for _, k := range kinds {
		amended := d.with(!k.written, edits[k]...)
		switch {
		case !k.written && !k.zero:
			addValue = append(addValue, amended)
		case !k.written:
			addZero = append(addZero, amended)
		case k.zero:
			dropZero = append(dropZero, amended)
		case s.choices[edits[k][0]].field.Computed:
			dropComputed = append(dropComputed, amended)
		default:
			dropValue = append(dropValue, amended)
		}
	}
	for _, path := range s.absentSiblings(d, problem.Path, isNamed) {
		standIn = append(standIn, d.withUnread(path))
	}
	return slices.Concat(addValue, dropZero, addZero, dropComputed, standIn, dropValue)
}

// absentSiblings returns the paths of the named attributes that a draft lacks, in the object that holds a path.
func (s *search) absentSiblings(d draft, path resource.PropertyPath, isNamed func(*shape.Shape) bool) (absent []resource.PropertyPath) {
	parent := path[:max(0, len(path)-1)]
	_, object := s.fieldAt(parent)
	for object.Elem != nil {
		object = object.Elem
	}
	given, _ := parent.Get(resource.NewProperty(s.inputs(d)))
	for _, member := range object.Members {
		if given.IsObject() && member.IsConfigurable() && !member.IsBlock() && isNamed(member) && !given.ObjectValue().HasValue(member.Name) {
			absent = append(absent, marshal.Child(parent, string(member.Name)))
		}
	}
	return absent
}

// fieldAt returns the last field on a Pulumi path, with its path as a chooser has it.
func (s *search) fieldAt(path resource.PropertyPath) (at string, field *shape.Shape) {
	field = s.root
	current := s.root
	for _, step := range path {
		for current.Flat {
			current = current.Elem
		}
		name, _ := step.(string)
		if member := current.Member(resource.PropertyKey(name)); member != nil {
			at, field, current = at+"/"+member.TerraformName, member, member
		} else if current = current.Elem; current == nil {
			break
		}
	}
	return at, field
}
