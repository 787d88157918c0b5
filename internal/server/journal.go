package server

import (
	"slices"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/trestle-iac/trestle/internal/pulumi/references"
	"github.com/trestle-iac/trestle/internal/pulumi/state"
	"github.com/trestle-iac/trestle/internal/shape"
)

// journal remembers what the engine has asked in this run. No request says why it is made, but their order does:
//
//	Check, Diff                  The program has the resource. If nothing changes, its object stays.
//	Check, Diff, Check (no olds) The engine has decided to replace it, and checks the successor's inputs.
//	Check, Check (no olds)       The same, for a reason of the engine's own, such as a change of provider.
//	Check (no olds) alone        It is new, or is replaced by `up --replace` or for a taint.
//	Create, Delete               The delete is that of a predecessor.
//	Read, Diff                   A refresh asks what has drifted.
//	Diff alone                   A parent is about to be deleted and replaced, and the engine asks if this must go too.
type journal struct {
	mu    sync.Mutex
	byURN map[resource.URN]*journalEntry
	// replaced holds the entries that have a predecessor, by the Pulumi ID of that object. With an alias, the
	// successor's URN is not its predecessor's.
	replaced map[string][]*journalEntry
	// lookalikes holds the objects that a delete could take with it by being the same real object.
	lookalikes lookalikes
	exposure   *exposure

	// toReplace holds the resource that the engine last decided to replace, and the dependents that go with it. Their
	// values are moved to parents when a dependent is diffed.
	toReplace []replacement
	parents   *references.Parents
	// survivors holds the texts of the objects that stay, once those in unread have been added.
	survivors references.Texts
	unread    map[*journalEntry]bool
}

// journalEntry is what is known of one URN.
type journalEntry struct {
	// checked holds the inputs of a Check that no other call has followed yet.
	checked resource.PropertyMap
	// diffed is the stored object that was last compared with checked inputs.
	diffed *record
	// checkedWithOlds says that the last Check had old inputs.
	checkedWithOlds bool
	// isReplacing says that an object is being replaced, until this plugin is asked to delete it. predecessor is that
	// object, if the engine has shown it.
	isReplacing bool
	predecessor *record
	// current is the object that the stack will have when the run ends.
	current *record
	// refreshes holds the reads since the last Check. An object whose delete is pending has one of its own.
	refreshes []refreshed
}

// record is an object as the stack holds it.
type record struct {
	urn             resource.URN
	resource        *shape.Resource
	id              string
	inputs, outputs resource.PropertyMap
	ignoreChanges   []string
	// isNew says that this run has created it.
	isNew bool
}

func (r *record) GetUrn() string  { return string(r.urn) }
func (r *record) GetType() string { return string(r.resource.Info.Tok) }

// holds reports whether some outputs are this record's, and not those of another with the same ID.
func (r *record) holds(outputs resource.PropertyMap) bool {
	instance := state.InstanceOf(r.outputs)
	return instance == state.InstanceOf(outputs) && (instance != "" || r.outputs.DeepEquals(outputs))
}

// replacement is an object that is to be deleted, and the inputs of its successor.
type replacement struct {
	// old is nil if the engine has not shown it.
	old    *record
	inputs resource.PropertyMap
}

// refreshed is the result of a refresh's read.
type refreshed struct {
	oldInputs resource.PropertyMap
	drifted   bool
}

func newJournal() *journal {
	return &journal{
		byURN: map[resource.URN]*journalEntry{}, replaced: map[string][]*journalEntry{},
		exposure: newExposure(), survivors: references.Texts{}, unread: map[*journalEntry]bool{},
	}
}

// edit calls a function on a URN's entry, under the lock.
func (j *journal) edit(urn resource.URN, edit func(*journalEntry)) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.byURN[urn] == nil {
		j.byURN[urn] = &journalEntry{}
	}
	edit(j.byURN[urn])
}

func (j *journal) noteCheck(urn resource.URN, checked resource.PropertyMap, hasOlds bool) {
	j.edit(urn, func(e *journalEntry) {
		j.toReplace, j.parents = nil, nil
		if e.diffed != nil && !hasOlds {
			e.predecessor, e.current = e.diffed, nil
			j.replaced[e.diffed.id] = append(j.replaced[e.diffed.id], e)
		}
		if !hasOlds {
			e.isReplacing = e.isReplacing || e.diffed != nil || e.checked != nil && e.checkedWithOlds
			j.toReplace = []replacement{{old: e.diffed, inputs: checked}}
		}
		e.checked, e.checkedWithOlds, e.diffed, e.refreshes = checked, hasOlds, nil, nil
	})
}

// beginDiff returns the inputs of the Check that a Diff follows, or else the refreshes that it may follow.
func (j *journal) beginDiff(urn resource.URN) (checked resource.PropertyMap, refreshes []refreshed) {
	j.edit(urn, func(e *journalEntry) { checked, refreshes, e.checked = e.checked, e.refreshes, nil })
	return checked, refreshes
}

// noteDiff notes the stored object of a resource that the program has. Its inputs are the program's.
func (j *journal) noteDiff(stored *record, stays bool) {
	j.edit(stored.urn, func(e *journalEntry) {
		e.diffed, e.current = stored, nil
		if stays {
			e.current, j.unread[e] = stored, true
			j.lookalikes.add(stored)
		}
	})
}

// noteWrite notes the result of a create or an update.
func (j *journal) noteWrite(written *record) {
	j.edit(written.urn, func(e *journalEntry) {
		e.checked, e.diffed, e.current, j.unread[e] = nil, nil, written, true
		j.lookalikes.add(written)
		j.exposure.noteWrite(written)
	})
}

// hasPredecessor reports whether a resource is known to be replacing an object that still exists.
func (j *journal) hasPredecessor(urn resource.URN) (has bool) {
	j.edit(urn, func(e *journalEntry) { has = e.isReplacing })
	return has
}

// noteRead forgets the records that a read makes out of date. The refresh is nil for an import or a look-up.
func (j *journal) noteRead(urn resource.URN, refresh *refreshed) {
	j.edit(urn, func(e *journalEntry) {
		e.checked, e.diffed, e.current = nil, nil, nil
		if refresh != nil {
			e.refreshes = append(e.refreshes, *refresh)
		}
	})
}

// beginDelete returns the objects that a delete could take with it: the successor, if the resource has one by now,
// and the objects of other resources that are most like the old one.
func (j *journal) beginDelete(old *record) (successor *record, others []*record) {
	j.edit(old.urn, func(e *journalEntry) {
		isOld := func(other *record) bool { return other != nil && other.holds(old.outputs) }
		if isOld(e.current) {
			e.current = nil
		}
		if e.predecessor == nil {
			e.isReplacing = false
		}
		// With an alias, the successor has another URN.
		if i := slices.IndexFunc(j.replaced[old.id], func(other *journalEntry) bool { return isOld(other.predecessor) }); i >= 0 {
			heir := j.replaced[old.id][i]
			j.replaced[old.id] = slices.Delete(j.replaced[old.id], i, i+1)
			if heir.predecessor, heir.isReplacing = nil, false; e.current == nil {
				e = heir
			}
		}
		kept := e.checked // the inputs of a successor that is yet to be created
		if successor = e.current; successor != nil {
			kept = successor.inputs
		}
		e.checked, e.diffed = nil, nil
		j.exposure.noteDelete(old, successor != nil)
		others = j.lookalikes.closest(old, kept, func(r *record) bool { return r != successor && j.byURN[r.urn].current == r })
	})
	return successor, others
}

// takeUnguarded returns the successors whose predecessor this plugin was never asked to delete.
func (j *journal) takeUnguarded() (successors []*record) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, e := range j.byURN {
		if e.isReplacing && e.current != nil && e.current.isNew {
			successors = append(successors, e.current)
		}
		e.predecessor, e.isReplacing = nil, false
	}
	return successors
}

// takeReplacements returns the values of the resources that are being replaced, and the replacements to add to them.
func (j *journal) takeReplacements() (parents *references.Parents, more []replacement) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for e := range j.unread {
		if e.current != nil {
			j.survivors.Add(e.current.outputs)
		}
	}
	clear(j.unread)
	if j.parents == nil {
		j.parents = &references.Parents{Common: j.survivors}
	}
	more, j.toReplace = j.toReplace, nil
	return j.parents, more
}

func (j *journal) noteReplacement(dependent replacement) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.toReplace = append(j.toReplace, dependent)
}

func (c *call) journal() *journal { return c.server.journal.Load() }
