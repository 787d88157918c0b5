// Package diff explains a plan in Pulumi's paths. Whether there is a change, or a replacement, is the plan's to say.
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
)

// Change is one entry of a detailed diff. Its path indexes the new inputs, and the old outputs or old inputs.
type Change struct {
	Path    resource.PropertyPath
	Kind    Kind
	Replace bool
	// InOldInputs says that the old value is found in the old inputs.
	InOldInputs bool

	// minor marks a change that the user did not make: a computed value, or null against empty.
	minor bool
	// forceNew marks a change to a field that is declared to force a replacement, or holds one.
	forceNew bool
}

// Plan is a planned update or replacement, with the properties that Pulumi shows it against.
type Plan struct {
	Prior, Planned cty.Value
	// Replacing holds the paths that force a replacement.
	Replacing []cty.Path
	// Legacy says that the provider does not keep null apart from empty and zero.
	Legacy bool

	OldOutputs, OldInputs, NewInputs resource.PropertyMap
	// Encoder is the one that converted the new inputs.
	Encoder marshal.Encoder
}

// Changes lists what a plan changes. It is empty only if nothing does, and has a Replace entry if there is a
// replacement. Changes that the user did not make are listed when they force a replacement, or there are no others.
func Changes(s *shape.Shape, plan Plan) []Change {
	d := differ{legacy: plan.Legacy, encoder: plan.Encoder}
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
	if major := slices.DeleteFunc(slices.Clone(d.changes), func(c Change) bool { return c.minor && !c.Replace }); len(major) > 0 {
		return major
	}
	return d.changes
}

type differ struct {
	legacy  bool
	encoder marshal.Encoder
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

func (d *differ) value(s *shape.Shape, at place) {
	start := len(d.changes)
	if !values.Equal(at.prior, at.planned) {
		if d.canDescend(s, at) {
			d.descend(s, at)
		}
		if len(d.changes) == start {
			d.whole(s, at)
		}
	}
	d.markReplacement(s, at, start)
}

// canDescend reports whether both sides have parts that a path may name. The keys of a secret are secret too.
func (d *differ) canDescend(s *shape.Shape, at place) bool {
	for _, v := range []resource.PropertyValue{at.oldOutput, at.oldInput, at.newInput} {
		if v.IsSecret() {
			return false
		}
	}
	return !s.Secret && !s.IsPrimitive() && s.Kind != tfshim.Dynamic && at.planned.IsKnown() &&
		!values.IsEmpty(at.prior) && !values.IsEmpty(at.planned) && (at.newInput.IsObject() || at.newInput.IsArray())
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

// whole reports the value at a place as one change.
func (d *differ) whole(s *shape.Shape, at place) {
	unwritten := marshal.Bare(at.newInput).IsNull()
	change := Change{Path: at.path, InOldInputs: at.inOldInputs, forceNew: s.Has(shape.ForceNews)}
	switch {
	case !unwritten && values.IsEmpty(at.prior):
		change.Kind = Add
	// The old value was the provider's own, so only the outputs can show it, and only if they have it at this index.
	case !unwritten && at.inOldInputs && at.oldInput.IsNull():
		if change.InOldInputs = at.oldOutput.IsNull(); change.InOldInputs {
			change.Kind = Add
		}
	case unwritten && values.IsZero(at.planned) && !at.prior.IsNull():
		change.Kind = Delete
	}
	change.minor = unwritten && s.Computed && (!at.planned.IsKnown() || marshal.Bare(at.oldInput).IsNull()) ||
		d.legacy && values.IsZero(at.prior) && values.IsZero(at.planned)
	d.changes = append(d.changes, change)
}

// element reports a whole element of a collection.
func (d *differ) element(collection *shape.Shape, at place, kind Kind) {
	d.changes = append(d.changes, Change{
		Path: at.path, Kind: kind, InOldInputs: at.inOldInputs, Replace: at.replacing != nil, forceNew: collection.Has(shape.ForceNews),
	})
}
