package inputs

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/pulumi/diff"
	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/client"
	"github.com/trestle-iac/trestle/internal/terraform/lifecycle"
	"github.com/trestle-iac/trestle/internal/terraform/values"
	"github.com/trestle-iac/trestle/pkg/normalize"
)

// The most calls that Imported makes, whatever the size of the schema or of the object.
const (
	MaxPlans       = 8
	MaxValidations = 100
)

// Description is the inputs for an existing object, and what a user must know about them.
type Description struct {
	// Inputs has no secret marks.
	Inputs resource.PropertyMap
	// Unread lists the properties that the provider demands, but did not read back. The user must add them.
	Unread []resource.PropertyPath
	// Deprecated lists the top-level properties that have a value, and are left out because they are deprecated.
	Deprecated []resource.PropertyKey
	// Changing lists the top-level properties that the provider plans to change, even with these inputs.
	Changing []resource.PropertyKey
}

// Imported chooses the inputs for an object, which is in the provider's current schema. They hold what is needed to
// create it again, less the values that the provider would choose by itself, and as far as can be they validate and
// plan no change.
//
// The protocol does not say which fields have defaults or conflict, so the provider is asked. It is asked only to
// suggest a config, to validate and to plan, and only a valid config is planned. If its plans fail, as they may when
// it is not configured, the inputs are those that validate.
func Imported(ctx context.Context, provider client.Client, object client.Object) Description {
	provider.Warn = func(shape.Problem) {} // a warning about a trial is not the user's concern
	s := newSearch(ctx, provider, object)
	d := s.repair(s.firstDraft())
	var changing []resource.PropertyKey
	if d.isValid() && s.inDoubt(d) {
		d, changing = s.withoutHollowBlocks(s.settle(s.withoutDefaults(d)))
	}
	return Description{Inputs: s.inputs(draft{written: d.written}), Unread: d.unread, Deprecated: s.deprecated(d), Changing: changing}
}

// search holds what Imported knows of one object.
type search struct {
	ctx      context.Context
	provider client.Client
	root     *shape.Shape
	object   client.Object
	// source gives the inputs their values. It is the object's state, with the provider's suggestions.
	source cty.Value
	// choices are those of source. The provider's suggested config has the ones in suggested, which may be nil.
	choices, suggested choices

	plans, validations int
}

// draft is one candidate for the inputs.
type draft struct {
	written map[choice]bool
	// unread lists the properties that are unknown in trials, where they stand in for what the user must add.
	unread []resource.PropertyPath
	// problems is what validation made of the draft.
	problems shape.Problems
}

func (d draft) isValid() bool { return len(d.problems) == 0 }

// with returns a draft, not yet validated, in which some choices have the given answer.
func (d draft) with(written bool, changed ...choice) draft {
	d.written = maps.Clone(d.written)
	for _, c := range changed {
		d.written[c] = written
	}
	return d
}

func newSearch(ctx context.Context, provider client.Client, object client.Object) *search {
	root := provider.Entity.Root
	s := &search{ctx: ctx, provider: provider, root: root, object: object, source: object.Value}
	if suggestion := provider.GenerateConfig(ctx, object.Value); !suggestion.IsNull() {
		s.suggested = choicesOf(root, suggestion)
		// Blocks keep the state's values, so that a field which the suggestion leaves out can be put back.
		s.source = values.Record(root, func(i int) cty.Value {
			stored, offered := values.Member(root, object.Value, i), values.Member(root, suggestion, i)
			if !offered.IsNull() && (stored.IsNull() || !holdsFields(root.Members[i])) {
				return offered
			}
			return stored
		})
	}
	s.choices = choicesOf(root, s.source)
	return s
}

// firstDraft writes every value that may say something about the object.
func (s *search) firstDraft() draft {
	d := draft{written: map[choice]bool{}}
	for c, found := range s.choices {
		field := found.field
		_, isSuggested := s.suggested[c]
		switch {
		case s.suggested != nil && !isSuggested && !c.isZero(), field.Deprecation != "":
		// The provider's own id, and a secret that it may have generated, do not belong in a program.
		case field.Computed && (c.path == "/id" || isAllSecret(field)):
		case !c.isZero():
			d.written[c] = true
		// Left out, a computed false could come back as true. Other computed zeros mean that there is no value.
		case field.Computed:
			d.written[c] = field.Type == cty.Bool
		default:
			d.written[c] = field.HasDefault || !s.isSDK()
		}
	}
	return d
}

// isSDK reports whether the resource is built on SDKv2, whose state has zeros where the config had nothing. Behind
// the protocol, it is known by the optional and computed id that the SDK adds.
func (s *search) isSDK() bool {
	id := s.root.TerraformMember("id")
	return s.provider.Entity.Schema.LinkedSDK || id != nil && id.Optional && id.Computed
}

// mayBeFilled reports whether the provider may give a field a value when the config has none. Only SDKv2 does so for a
// field that is not computed, and only a linked schema says for which.
func (s *search) mayBeFilled(field *shape.Shape) bool {
	return field.Computed || field.HasDefault || field.IsPrimitive() && s.isSDK() && !s.provider.Entity.Schema.LinkedSDK
}

// inDoubt reports whether a plan could improve a draft. It cannot if the schema alone has settled every choice.
func (s *search) inDoubt(d draft) bool {
	for c, found := range s.choices {
		if s.mayBeFilled(found.field) || !d.written[c] && (!c.isZero() || !s.isSDK()) {
			return true
		}
	}
	return false
}

// withoutDefaults plans to create the object without the values that the provider may fill in. It then leaves out
// those that the provider did fill in alike, and writes the zeros that it filled in otherwise.
func (s *search) withoutDefaults(d draft) draft {
	probe, planned, err := s.probe(d)
	if err != nil {
		return d
	}
	filled, given := choicesOf(s.root, planned), s.choices.pathsOf(probe.written)
	defaults := s.choices.where(func(c choice, field *shape.Shape) bool {
		return d.written[c] && !given[c.path] && !holdsFields(field) && filled.has(c)
	})
	nonZero := filled.nonZeroPaths()
	overridden := s.choices.where(func(c choice, _ *shape.Shape) bool { return c.isZero() && !given[c.path] && nonZero[c.path] })
	lean := s.repair(d.with(false, defaults...).with(true, overridden...))

	// A computed default may depend on the other inputs, and no plan of an update would show that.
	if slices.ContainsFunc(defaults, func(c choice) bool { return s.choices[c].field.Computed }) {
		if planned, err = s.plan(s.provider.Absent(), lean); err != nil {
			return d
		}
		if lost := slices.DeleteFunc(defaults, choicesOf(s.root, planned).has); len(lost) > 0 {
			lean = s.repair(lean.with(true, lost...))
		}
	}
	if !lean.isValid() {
		return d
	}
	return lean
}

// probe plans to create the object with as few as it can of the values that the provider may fill in. A plan may
// demand more than validation does. So the second try keeps what the error mentions, by its name or its quoted value,
// and the third also keeps all that is not computed.
func (s *search) probe(d draft) (probe draft, planned cty.Value, err error) {
	var complaints string
	for _, onlyComputed := range []bool{false, false, true} {
		words := word.FindAllString(complaints, -1)
		probe = s.repair(d.with(false, s.choices.where(func(c choice, field *shape.Shape) bool {
			isMentioned := slices.Contains(words, field.TerraformName) || field.Type == cty.String && !c.isZero() && strings.Contains(complaints, c.value)
			return s.mayBeFilled(field) && !holdsFields(field) && !isMentioned && (field.Computed || !onlyComputed)
		})...))
		if planned, err = s.plan(s.provider.Absent(), probe); err == nil {
			break
		}
		complaints += err.Error() + "\n"
	}
	return probe, planned, err
}

// settle amends a draft until the provider plans no change to the object. It returns the draft that came closest,
// with the properties that still change.
func (s *search) settle(d draft) (best draft, changing []resource.PropertyKey) {
	best, bestDistance := d, -1
	amended := map[choice]bool{}
	for {
		planned, err := s.plan(s.object, d)
		if err != nil {
			return best, changing
		}
		// An unknown stand-in always plans a change, and makes computed values unknown as well.
		if len(d.unread) > 0 {
			planned = s.withoutUnknowns(planned)
		}
		distance := diff.Distance(s.root, s.object.Value, planned)
		if bestDistance < 0 || distance < bestDistance {
			best, bestDistance, changing = d, distance, s.changed(planned)
		}
		if distance == 0 {
			return best, nil
		}
		suspects := s.suspects(d, choicesOf(s.root, planned), amended)
		if len(suspects) == 0 {
			return best, changing
		}
		for _, c := range suspects {
			amended[c] = true
		}
		d = s.repair(d.with(true, suspects...))
	}
}

// suspects returns the values that a draft leaves out and a plan does not keep, of those not yet amended.
func (s *search) suspects(d draft, planned choices, amended map[choice]bool) []choice {
	isLost := func(c choice, _ *shape.Shape) bool {
		return !amended[c] && !d.written[c] && planned[c].count < s.choices[c].count
	}
	gained := map[string]bool{}
	for c, found := range planned {
		gained[c.path] = gained[c.path] || !c.isZero() && found.count > s.choices[c].count
	}
	// First come those that the plan clears, or replaces with a default. Beside a real change, a plan also turns
	// zeros into nulls and computed values into unknowns, which would do no harm alone.
	if likeliest := s.choices.where(func(c choice, field *shape.Shape) bool {
		return isLost(c, field) && (gained[c.path] || !c.isZero() && !field.Computed)
	}); len(likeliest) > 0 {
		return likeliest
	}
	return s.choices.where(isLost)
}

// withoutHollowBlocks leaves out the changing blocks that have no value in them, if the provider then keeps them as
// they are. Written, such a block gets the defaults that its read did not give.
func (s *search) withoutHollowBlocks(d draft, changing []resource.PropertyKey) (draft, []resource.PropertyKey) {
	lean, remaining := d, slices.Clone(changing)
	for _, name := range changing {
		if member := s.root.Member(name); holdsFields(member) && isHollow(s.source.GetAttr(member.TerraformName)) {
			lean = lean.with(false, choice{"/" + member.TerraformName, someFields})
			remaining = slices.DeleteFunc(remaining, func(other resource.PropertyKey) bool { return other == name })
		}
	}
	if len(remaining) == len(changing) {
		return d, changing
	}
	if planned, err := s.plan(s.object, s.validate(lean)); err != nil || !slices.Equal(s.changed(planned), remaining) {
		return d, changing
	}
	return lean, remaining
}

// withoutUnknowns gives each top-level property that has an unknown in it the value that it has in the state.
func (s *search) withoutUnknowns(planned cty.Value) cty.Value {
	return values.Record(s.root, func(i int) cty.Value {
		if v := values.Member(s.root, planned, i); v.IsWhollyKnown() {
			return v
		}
		return values.Member(s.root, s.object.Value, i)
	})
}

func (s *search) changed(planned cty.Value) (names []resource.PropertyKey) {
	for i, member := range s.root.Members {
		before, after := values.Member(s.root, s.object.Value, i), values.Member(s.root, planned, i)
		bothZero := s.isSDK() && values.IsZero(before) && values.IsZero(after)
		if member.IsConfigurable() && after.IsKnown() && !bothZero && !values.Equal(before, after) {
			names = append(names, member.Name)
		}
	}
	return names
}

func (s *search) deprecated(d draft) (names []resource.PropertyKey) {
	for _, c := range s.choices.where(func(c choice, field *shape.Shape) bool {
		return field.Deprecation != "" && c.path == "/"+field.TerraformName && !c.isZero() && !d.written[c]
	}) {
		names = append(names, s.choices[c].field.Name)
	}
	return names
}

// plan returns what the provider plans for a draft. A provider may crash on a config that is not valid, so it is
// given none.
func (s *search) plan(prior client.Object, d draft) (cty.Value, error) {
	if !d.isValid() {
		return cty.NilVal, d.problems
	}
	if s.plans == MaxPlans {
		return cty.NilVal, errors.New("no plans are left")
	}
	s.plans++
	config, _ := s.config(d) // it has been validated
	config = lifecycle.KeepDynamicTypes(s.root, prior.Value, config)
	plan, err := s.provider.Plan(s.ctx, prior, lifecycle.Proposed(s.root, prior.Value, config), config)
	if err == nil && !values.Present(plan.Value) {
		err = errors.New("the provider planned no object")
	}
	return plan.Value, err
}

func (s *search) inputs(d draft) resource.PropertyMap {
	inputs := inputFor(s.root, s.source, func(path string, field *shape.Shape, v cty.Value) bool {
		return d.written[choiceAt(path, field, v)]
	})
	for _, path := range d.unread {
		path.Set(inputs, marshal.Unknown())
	}
	return marshal.Object(inputs)
}

func (s *search) config(d draft) (cty.Value, shape.Problems) {
	config, problems := marshal.ToTerraform(s.root, resource.NewProperty(s.inputs(d)), marshal.Strict, nil)
	return normalize.Blocks(s.root.Field, config), problems
}
