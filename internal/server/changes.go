package server

import (
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/trestle-iac/trestle/internal/pulumi/diff"
	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/pulumi/secrets"
)

// changes explains a plan. The engine keeps the outputs of an unchanged resource, so an input that has become
// secret, or has stopped being so, is a change too.
func (o *operation) changes(c change, olds, oldInputs, news resource.PropertyMap) (changes []diff.Change) {
	root := o.resource.Root
	if !c.isNone() {
		return diff.Changes(root, diff.Plan{
			Prior: c.prior.Value, Planned: c.planned.Value, Replacing: c.replacing, Legacy: c.planned.Legacy,
			OldOutputs: olds, OldInputs: oldInputs, NewInputs: news, Encoder: o.encoder(),
		})
	}
	from := secrets.Sources{Inputs: news, OldInputs: oldInputs, OldOutputs: olds, Settings: o.server.settings.Load()}
	for _, name := range secrets.SecrecyChanged(root, from) {
		changes = append(changes, diff.Change{Path: resource.PropertyPath{string(name)}})
	}
	return changes
}

var diffKinds = map[diff.Kind][2]pulumirpc.PropertyDiff_Kind{
	diff.Update: {pulumirpc.PropertyDiff_UPDATE, pulumirpc.PropertyDiff_UPDATE_REPLACE},
	diff.Add:    {pulumirpc.PropertyDiff_ADD, pulumirpc.PropertyDiff_ADD_REPLACE},
	diff.Delete: {pulumirpc.PropertyDiff_DELETE, pulumirpc.PropertyDiff_DELETE_REPLACE},
}

func diffResponse(changes []diff.Change) *pulumirpc.DiffResponse {
	response := &pulumirpc.DiffResponse{Changes: pulumirpc.DiffResponse_DIFF_NONE, HasDetailedDiff: true}
	if len(changes) == 0 {
		return response
	}
	response.Changes = pulumirpc.DiffResponse_DIFF_SOME
	response.DetailedDiff = make(map[string]*pulumirpc.PropertyDiff, len(changes))
	for _, c := range changes {
		property, entry := c.Path[0].(string), &pulumirpc.PropertyDiff{Kind: diffKinds[c.Kind][0], InputDiff: c.InOldInputs}
		response.Diffs = append(response.Diffs, property)
		if c.Replace {
			entry.Kind = diffKinds[c.Kind][1]
			response.Replaces = append(response.Replaces, property)
		}
		response.DetailedDiff[marshal.ValidText(marshal.PathText(c.Path))] = entry
	}
	response.Diffs, response.Replaces = slices.Compact(response.Diffs), slices.Compact(response.Replaces)
	return response
}
