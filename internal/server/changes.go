package server

import (
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/trestle-iac/trestle/internal/pulumi/diff"
	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/pulumi/secrets"
	"github.com/trestle-iac/trestle/internal/shape"
)

// planOf puts a plan beside the properties that the CLI shows it against.
func (o *operation) planOf(c change, old *record, news resource.PropertyMap) diff.Plan {
	return diff.Plan{
		Prior: c.prior.Value, Planned: c.planned.Value, Replacing: c.replacing, Legacy: c.planned.Legacy,
		OldOutputs: old.outputs, OldInputs: old.inputs, NewInputs: news, Encoder: o.encoder(),
	}
}

// changes explains a plan. The engine keeps the outputs of an unchanged resource, so an input that has become
// secret, or has stopped being so, is a change too.
func (o *operation) changes(c change, old *record, news resource.PropertyMap) (changes []diff.Change) {
	if !c.isNone() {
		return o.withoutCopiedKeys(diff.Changes(o.resource.Root, o.planOf(c, old, news)))
	}
	for _, name := range secrets.SecrecyChanged(o.resource.Root, o.secretSources(old, news)) {
		changes = append(changes, diff.Change{Path: resource.PropertyPath{string(name)}, Kind: diff.Secrecy})
	}
	return changes
}

// withoutCopiedKeys drops the parts that name a secret which the provider has copied, as into the keys of tagsAll.
// The engine puts parts in its events, and needs only those of the inputs for replaceOnChanges.
func (o *operation) withoutCopiedKeys(changes []diff.Change) []diff.Change {
	for i, c := range changes {
		if c.IsProvidersOwn() {
			changes[i].Parts = slices.DeleteFunc(c.Parts, func(part resource.PropertyPath) bool {
				text := shape.PathText(part)
				return o.masker.Mask(text) != text
			})
		}
	}
	return changes
}

func (o *operation) secretSources(old *record, news resource.PropertyMap) secrets.Sources {
	return secrets.Sources{Inputs: news, OldInputs: old.inputs, OldOutputs: old.outputs, Settings: o.server.settings.Load()}
}

// note shows the changes that the CLI cannot draw. `pulumi preview --diff` prints a message apart from its resource,
// so the note names that.
func (o *operation) note(changes []diff.Change, c change, old *record, news resource.PropertyMap) {
	if !diff.NeedsNote(changes) {
		return
	}
	marked := o.preview(c.planned.Value, o.secretSources(old, news))
	if lines := diff.Note(o.resource.Root, o.planOf(c, old, news), changes, marked, o.masker.Mask); len(lines) > 0 {
		o.log(o.ctx, diag.Info, o.subject+" has changes that the diff cannot show:\n    "+strings.Join(lines, "\n    "))
	}
}

// drift explains the plan that would undo a refresh. If the inputs from before the refresh do not fit the schema, as
// after a provider's upgrade, that plan is made without some of them. Then only the properties that the refresh has
// rewritten have drifted.
func (o *operation) drift(c change, fresh *record, oldInputs resource.PropertyMap) []diff.Change {
	plan := o.planOf(c, fresh, oldInputs)
	plan.Refresh = true
	changes := o.withoutCopiedKeys(diff.Changes(o.resource.Root, plan))
	if _, misfits := marshal.ToTerraform(o.resource.Root, resource.NewProperty(oldInputs), marshal.TypesOnly, o.assets); len(misfits) == 0 {
		return changes
	}
	return slices.DeleteFunc(changes, func(c diff.Change) bool {
		property := resource.PropertyKey(c.Path[0].(string))
		return fresh.inputs[property].DeepEquals(oldInputs[property])
	})
}

var diffKinds = map[diff.Kind][2]pulumirpc.PropertyDiff_Kind{
	diff.Update: {pulumirpc.PropertyDiff_UPDATE, pulumirpc.PropertyDiff_UPDATE_REPLACE},
	diff.Add:    {pulumirpc.PropertyDiff_ADD, pulumirpc.PropertyDiff_ADD_REPLACE},
	diff.Delete: {pulumirpc.PropertyDiff_DELETE, pulumirpc.PropertyDiff_DELETE_REPLACE},
}

// diffResponse writes changes for the engine. It draws DetailedDiff, and matches replaceOnChanges against that and
// against Diffs. A change of secrecy is in neither, so that it cannot be made a replacement.
func diffResponse(changes []diff.Change) *pulumirpc.DiffResponse {
	response := &pulumirpc.DiffResponse{Changes: pulumirpc.DiffResponse_DIFF_NONE, HasDetailedDiff: true}
	if len(changes) == 0 {
		return response
	}
	response.Changes = pulumirpc.DiffResponse_DIFF_SOME
	response.DetailedDiff = make(map[string]*pulumirpc.PropertyDiff, len(changes))
	var parts []string
	for _, c := range changes {
		if c.Kind == diff.Secrecy {
			continue
		}
		property, entry := c.Path[0].(string), &pulumirpc.PropertyDiff{Kind: diffKinds[c.Kind][0], InputDiff: c.InOldInputs}
		response.Diffs = append(response.Diffs, property)
		if c.Replace {
			entry.Kind = diffKinds[c.Kind][1]
			response.Replaces = append(response.Replaces, property)
		}
		if !c.Undrawn {
			response.DetailedDiff[marshal.ValidText(shape.PathText(c.Path))] = entry
		}
		for _, part := range c.Parts {
			if len(part) > 1 {
				parts = append(parts, marshal.ValidText(shape.PathText(part)))
			}
		}
	}
	slices.Sort(parts)
	response.Diffs, response.Replaces = slices.Compact(append(response.Diffs, parts...)), slices.Compact(response.Replaces)
	return response
}
