package server

import (
	"context"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/trestle-iac/trestle/internal/pulumi/diff"
)

// Diff says what the provider plans for a resource's new inputs. The engine also calls it to end a refresh, and to find
// the dependents of a replacement; the journal tells which.
func (s *Server) Diff(ctx context.Context, request *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	return operate(ctx, s, request, func(o *operation) (*pulumirpc.DiffResponse, error) {
		old := o.record(request.GetId(), o.stored(request.GetOldInputs()), o.stored(request.GetOlds()))
		old.ignoreChanges = request.GetIgnoreChanges()
		news := o.stored(request.GetNews())

		checked, refreshes := o.journal().beginDiff(o.urn)
		isEnded := func(r refreshed) bool { return r.oldInputs.DeepEquals(news) }
		if checked == nil && slices.ContainsFunc(refreshes, isEnded) {
			return o.diffRefreshed(old, news, slices.ContainsFunc(refreshes, func(r refreshed) bool { return r.drifted })), nil
		}
		stored, err := o.loadPrior(old)
		if err == nil && checked != nil {
			stored, err = o.checkExposed(old, stored)
		}
		if err != nil {
			return nil, err
		}
		if checked == nil && asksAboutParent(old.inputs, news) {
			return o.diffDependent(old, stored, news)
		}
		response, err := o.diff(old, stored, news, checked != nil)
		if err == nil && checked != nil {
			declared := *old
			declared.inputs = checked // Diff's own have no contents for their assets
			o.journal().noteDiff(&declared, response.Changes == pulumirpc.DiffResponse_DIFF_NONE)
		}
		return response, err
	})
}

// diff plans from a stored object. Only a diff that the user is shown gets a note of what the CLI cannot draw.
func (o *operation) diff(old *record, stored prior, news resource.PropertyMap, isShown bool) (*pulumirpc.DiffResponse, error) {
	config, err := o.config(news)
	if err != nil {
		return nil, err
	}
	var c change
	if !stored.Tainted {
		if c, err = o.planUpdate(stored, config, old.ignoreChanges); err != nil {
			return nil, err
		}
	}
	// An object that is tainted or gone is replaced whatever its inputs. It is deleted first, as it is of no use.
	mustRecreate := stored.Tainted || c.prior.Value.IsNull()
	changes := []diff.Change{{Path: resource.PropertyPath{"id"}, Replace: true}}
	if !mustRecreate {
		changes = o.changes(c, old, news)
	}
	if isShown {
		o.note(changes, c, old, news)
	}
	response := diffResponse(changes)
	if stored.movedFrom != "" {
		// The engine keeps the outputs of an unchanged resource, and these are of the old type.
		response.Changes = pulumirpc.DiffResponse_DIFF_SOME
	}
	if response.Changes == pulumirpc.DiffResponse_DIFF_NONE {
		return response, nil
	}
	// The flag is set on an update too, since replaceOnChanges may turn that into a replacement.
	response.DeleteBeforeReplace = mustRecreate || o.deletesFirst(c, news)

	// Nothing is to be deleted for a successor that cannot be planned. With ignoreChanges, the engine has rewritten
	// these inputs, and they are not the successor's.
	if len(response.Replaces) > 0 && len(old.ignoreChanges) == 0 {
		_, err = o.plan(o.provider.Absent(), config, nil)
	}
	return response, err
}

// diffRefreshed ends a refresh. The engine shows drift as the inverse of a change back to the old inputs. Terraform
// makes no such plan, so the provider may well refuse it, and the engine is then left to compare the inputs itself.
func (o *operation) diffRefreshed(fresh *record, oldInputs resource.PropertyMap, drifted bool) *pulumirpc.DiffResponse {
	if !drifted {
		return diffResponse(nil)
	}
	unknown := &pulumirpc.DiffResponse{Changes: pulumirpc.DiffResponse_DIFF_UNKNOWN}
	stored, err := o.loadPrior(fresh)
	if err != nil {
		return unknown
	}
	config, err := o.config(oldInputs)
	if err != nil {
		return unknown
	}
	c, err := o.planUpdate(stored, config, fresh.ignoreChanges)
	if err != nil || c.prior.Value.IsNull() {
		return unknown
	}
	return diffResponse(o.drift(c, fresh, oldInputs))
}
