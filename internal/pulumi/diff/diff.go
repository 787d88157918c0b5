// Package diff explains a plan in Pulumi's paths, after the provider has planned and before the CLI draws.
// Whether there is a change, or a replacement, is the plan's to say.
//
// The CLI is sent only paths. It looks the old value up in the old outputs or inputs, and the new one in the new
// inputs, so it cannot draw a value that only the plan has. Such a change gets no path, and goes into a Note.
package diff

import (
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/values"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// Kind is what happens at a path.
type Kind uint8

// The kinds of change.
const (
	Update Kind = iota
	Add
	Delete
	// Secrecy is an input that has only become secret, or stopped being so. It changes the state alone.
	Secrecy
)

// Change is one change of a plan. Its path indexes the new inputs, and the old outputs or old inputs.
type Change struct {
	Path    resource.PropertyPath
	Kind    Kind
	Replace bool
	// InOldInputs says that the old value is found in the old inputs.
	InOldInputs bool
	// Undrawn says that the CLI must not be given the path, as it would draw something that the plan does not have.
	Undrawn bool
	// Parts names what changes at or below the path, where the path alone does not say. The engine matches
	// replaceOnChanges against these too.
	Parts []resource.PropertyPath

	field          *shape.Shape
	prior, planned cty.Value
	// noted marks a change whose values the CLI does not show, so that the Note does.
	noted bool
	// unwritten marks a place that the new inputs leave to the provider.
	unwritten bool
	// minor marks a change that is seldom worth showing: a computed value to come, or null against empty.
	minor bool
	// forceNew marks a change to a field that is declared to force a replacement, or holds one.
	forceNew bool
}

// IsProvidersOwn reports whether the provider has chosen the new value, where the inputs have none.
func (c Change) IsProvidersOwn() bool { return c.unwritten && c.Kind != Delete }

// Plan is a planned update or replacement, with the properties that Pulumi shows it against.
type Plan struct {
	Prior, Planned cty.Value
	// Replacing holds the paths that force a replacement.
	Replacing []cty.Path
	// Legacy says that the provider does not keep null apart from empty and zero.
	Legacy bool
	// Refresh says that the CLI will show the changes as drift. It then has outputs on both sides, and gets no Note.
	Refresh bool

	OldOutputs, OldInputs, NewInputs resource.PropertyMap
	// Encoder is the one that converted the new inputs.
	Encoder marshal.Encoder
}

// Changes lists what a plan changes. It is empty only if nothing does, and has a Replace entry if there is a
// replacement. Minor changes are listed when they force a replacement, or there are no others.
func Changes(s *shape.Shape, plan Plan) []Change {
	d := differ{Plan: plan}
	d.Encoder.Mode = marshal.Lenient
	root := place{
		prior: plan.Prior, planned: plan.Planned, replacing: newReplaceTree(plan.Replacing),
		oldOutput: resource.NewProperty(plan.OldOutputs), oldInput: resource.NewProperty(plan.OldInputs),
		newInput: resource.NewProperty(plan.NewInputs),
	}
	d.members(s, root)
	// A replacement path may name no field at all.
	if len(plan.Replacing) > 0 && len(d.changes) > 0 {
		d.markReplacement(s, root, 0)
	}
	if slices.ContainsFunc(d.changes, func(c Change) bool { return !c.minor || c.Replace }) {
		d.changes = slices.DeleteFunc(d.changes, func(c Change) bool { return c.minor && !c.Replace })
	}
	for i, c := range d.changes {
		d.changes[i].Parts = d.parts(c)
	}
	return d.changes
}

type differ struct {
	Plan
	changes []Change
}

// place is one path, with everything that is found there.
type place struct {
	path                          resource.PropertyPath
	prior, planned                cty.Value
	oldOutput, oldInput, newInput resource.PropertyValue
	inOldInputs                   bool
	replacing                     *replaceTree
}

func (at place) property(key resource.PropertyKey, terraformKey string, prior, planned cty.Value) place {
	return place{
		path: marshal.Child(at.path, string(key)), prior: prior, planned: planned,
		oldOutput: marshal.Object(at.oldOutput)[key], oldInput: marshal.Object(at.oldInput)[key], newInput: marshal.Object(at.newInput)[key],
		inOldInputs: at.inOldInputs, replacing: at.replacing.child(terraformKey),
	}
}

// drawnOld is the old value that the CLI looks up.
func (at place) drawnOld() resource.PropertyValue {
	if at.inOldInputs {
		return at.oldInput
	}
	return at.oldOutput
}

func (d *differ) value(s *shape.Shape, at place) {
	start, differs := len(d.changes), !values.Equal(at.prior, at.planned)
	// An old value that was the provider's own is only in the outputs, if they have it at this index.
	if at.inOldInputs && at.oldInput.IsNull() && !at.oldOutput.IsNull() {
		at.inOldInputs = false
	}
	// A write-only value that forces a replacement lies inside values that are equal.
	if differs || at.replacing != nil && s.Has(shape.WriteOnlys) {
		if inner := d.byInputsIfUnknown(s, at); canDescend(s, inner) {
			d.descend(s, inner)
		}
	}
	if differs && len(d.changes) == start {
		d.whole(s, at)
	}
	d.markReplacement(s, at, start)
}

// byInputsIfUnknown compares the old and new inputs of a collection that is planned as unknown. The SDK plans one so
// as soon as one of its elements is unknown.
func (d *differ) byInputsIfUnknown(s *shape.Shape, at place) place {
	if at.planned.IsKnown() || !hasParts(at.newInput) || !hasParts(at.oldInput) {
		return at
	}
	at.prior, _ = d.Encoder.Value(s, at.oldInput)
	at.planned, _ = d.Encoder.Value(s, at.newInput)
	at.inOldInputs, at.oldOutput = true, resource.NewNullProperty()
	return at
}

func hasParts(v resource.PropertyValue) bool { return v.IsObject() || v.IsArray() }

// canDescend reports whether both sides have parts that a path may name. The keys of a secret are secret too.
func canDescend(s *shape.Shape, at place) bool {
	return !s.Secret && !at.oldOutput.IsSecret() && !at.oldInput.IsSecret() && hasParts(at.newInput) && hasParts(at.drawnOld()) &&
		!s.IsPrimitive() && s.Kind != tfshim.Dynamic && at.planned.IsKnown() && !values.IsEmpty(at.prior) && !values.IsEmpty(at.planned)
}

func (d *differ) descend(s *shape.Shape, at place) {
	switch {
	case s.Flat:
		if at.prior.LengthInt() == 1 && at.planned.LengthInt() == 1 {
			at.prior, at.planned = at.prior.AsValueSlice()[0], at.planned.AsValueSlice()[0]
			at.replacing = at.replacing.child("0")
			d.value(s.Elem, at)
		}
	case s.Kind == tfshim.List:
		d.list(s, at)
	case s.Kind == tfshim.Set:
		d.set(s, at)
	case s.Kind == tfshim.Map:
		d.entries(s, at)
	case at.newInput.IsObject():
		d.members(s, at)
	}
}

func (d *differ) members(s *shape.Shape, at place) {
	for i, member := range s.Members {
		d.value(member, at.property(member.Name, member.TerraformName, values.Member(s, at.prior, i), values.Member(s, at.planned, i)))
	}
}

func (d *differ) entries(s *shape.Shape, at place) {
	priors, planned := at.prior.AsValueMap(), at.planned.AsValueMap()
	all := maps.Clone(priors)
	maps.Copy(all, planned)
	start := len(d.changes)
	for _, key := range slices.Sorted(maps.Keys(all)) {
		before, existed := priors[key]
		after, remains := planned[key]
		switch entry := at.property(resource.PropertyKey(key), key, before, after); {
		case existed && remains:
			d.value(s.Elem, entry)
		case existed:
			d.element(s, entry, Delete)
		default:
			d.element(s, entry, Add)
		}
		// Pulumi's paths cannot hold a key that ends with a backslash, so the map is reported whole.
		if strings.HasSuffix(key, `\`) && (existed != remains || !values.Equal(before, after)) {
			d.changes = d.changes[:start]
			return
		}
	}
}
