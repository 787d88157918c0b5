package server

import (
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/trestle-iac/trestle/internal/pulumi/state"
)

// exposure tracks the objects that a delete may have taken before the engine came to them, so that the guard could not
// look after them. That happens when a parent is deleted first: a cloud may take a dependent with its parent, and a
// predecessor whose delete was pending goes with the parent before its successor has been shown.
type exposure struct {
	mu sync.Mutex
	// hasDeleted says that this run deletes, and so is no preview.
	hasDeleted bool
	// spared holds the dependents that stay while their parent is deleted.
	spared map[objectKey]bool
	// unguarded holds the URNs under which an object was deleted while no successor was known.
	unguarded map[resource.URN]bool
	// harmed holds the objects whose stored state is not to be trusted for the rest of the run.
	harmed map[objectKey]bool
}

// objectKey names a stored object by what an alias does not change.
type objectKey struct{ id, instance string }

func keyOf(r *record) objectKey { return objectKey{r.id, state.InstanceOf(r.outputs)} }

func newExposure() *exposure {
	return &exposure{spared: map[objectKey]bool{}, unguarded: map[resource.URN]bool{}, harmed: map[objectKey]bool{}}
}

func (e *exposure) noteDelete(old *record, hasSuccessor bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.hasDeleted, e.unguarded[old.urn] = true, !hasSuccessor
}

func (e *exposure) noteSpared(dependent *record) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.spared[keyOf(dependent)] = true
}

func (e *exposure) noteHarmed(r *record) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.harmed[keyOf(r)] = true
}

func (e *exposure) noteWrite(written *record) {
	e.mu.Lock()
	defer e.mu.Unlock()
	delete(e.harmed, keyOf(written))
	delete(e.unguarded, written.urn)
}

func (e *exposure) isHarmed(r *record) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.harmed[keyOf(r)]
}

// of reports whether an object has outlived the delete of a parent, or of a predecessor.
func (e *exposure) of(r *record) (lostParent, lostPredecessor bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.hasDeleted && e.spared[keyOf(r)], e.unguarded[r.urn]
}

// checkExposed makes a stored object stale, so that it is read before it is planned, if an earlier delete of this run may
// have harmed it. A dependent is stale only if it is gone: any other drift is for a refresh to find, and to show first.
func (o *operation) checkExposed(old *record, stored prior) (prior, error) {
	exposure := o.journal().exposure
	lostParent, isHarmed := exposure.of(old)
	if lostParent && !isHarmed && !stored.Stale {
		now, err := o.provider.Read(o.ctx, stored.Object)
		if err != nil {
			return stored, err
		}
		isHarmed = now.Value.IsNull()
	}
	if isHarmed {
		exposure.noteHarmed(old)
		stored.Stale = true
	}
	return stored, nil
}
