package server

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/pulumi/state"
	"github.com/trestle-iac/trestle/internal/terraform/client"
	"github.com/trestle-iac/trestle/internal/terraform/lifecycle"
	"github.com/trestle-iac/trestle/internal/terraform/values"
)

// Providers are written for Terraform, which deletes before it creates. Pulumi creates first, and if the successor is
// the same real object, deleting the predecessor destroys it. The guard in this file leaves such a predecessor alone.
// Where it cannot tell, it deletes, and then checks on the successor.

const deleteFirstHint = "To delete the old object first, set the resource option deleteBeforeReplace."

// ward is an object that must outlive a delete, with the operation on it.
type ward struct {
	*operation
	record *record
	object client.Object
	config cty.Value
	// isSuccessor says that it is known to replace the deleted object. Otherwise it only looks like that one.
	isSuccessor bool
	// title is what messages call it, and hint ends them with the way to avoid the harm.
	title, hint string
}

func (o *operation) ward(r *record, isSuccessor bool) (*ward, error) {
	w := &ward{operation: o.about(r), record: r, isSuccessor: isSuccessor, title: "its successor", hint: deleteFirstHint}
	if !isSuccessor {
		w.title = fmt.Sprintf("the resource %q", r.urn.Name())
		w.hint = "To rename a resource, give it an alias. To pass a name from one to another, do it in two updates."
	}
	w.learnAssets(r.inputs)
	stored, err := w.loadPrior(r)
	if err == nil {
		w.object = stored.Object
		w.config, err = w.operation.config(r.inputs)
	}
	return w, err
}

// guardedDelete deletes an object without harm to its successor, or to another resource's that may be the same one.
func (o *operation) guardedDelete(old *record, stored prior, remove func() error) error {
	successor, others := o.journal().beginDelete(old)
	for _, other := range others {
		unguarded := remove
		remove = func() error { return o.deleteBeside(other, false, stored, unguarded) }
	}
	if successor == nil {
		return remove()
	}
	return o.deleteBeside(successor, true, stored, remove)
}

// deleteBeside guards one object, which is known to be the successor or only may be.
func (o *operation) deleteBeside(guarded *record, isSuccessor bool, stored prior, remove func() error) error {
	w, err := o.ward(guarded, isSuccessor)
	if err != nil {
		return err
	}
	if w.resource.TerraformName == o.resource.TerraformName && w.isAlso(stored.Object) {
		if isSuccessor || guarded.isNew {
			o.server.log(o.ctx, diag.Debug, o.urn, "the old object is not deleted: "+w.title+" has taken its place")
		} else {
			o.warnf("nothing is deleted, because %s names the same object, or this one is gone already", w.title)
		}
		return nil
	}
	before, err := w.provider.Read(o.ctx, w.object)
	if err != nil {
		return fmt.Errorf("the old object was not deleted, because %s could not be read: %w", w.title, err)
	}
	if before.Value.IsNull() && !guarded.isNew {
		return remove() // it went before this run, which is for a refresh to find
	} else if before.Value.IsNull() {
		before = w.object
	}
	// A delete that fails may still have done part of its work.
	return errors.Join(remove(), w.restore(before.Value, true))
}

// isAlso reports whether an old object is this one, or has been overwritten by it, so that there is nothing to delete.
func (w *ward) isAlso(old client.Object) bool {
	identity, _ := w.provider.Identity(w.object) // one that cannot be decoded is null
	if oldIdentity, _ := w.provider.Identity(old); !identity.IsNull() && !oldIdentity.IsNull() {
		return values.Equal(identity, oldIdentity)
	}
	if values.Equal(old.Value, w.object.Value) {
		return true
	}
	now, err := w.provider.Read(w.ctx, old)
	if err != nil {
		now = old // the delete will report what is wrong
	}
	id := ownID(w.resource, old.Value)
	switch {
	case now.Value.IsNull():
		return true
	case id == state.MissingID || id != ownID(w.resource, w.object.Value):
		return false
	case w.isSuccessor && w.showsThrough(old.Value, now.Value):
		return true
	}
	// One ID is not always one object. It may be a digest of the contents, a constant, or a name within a parent.
	c, err := w.plan(old, w.config, nil)
	hasSameKey := err == nil && len(c.replacing) == 0
	isNamedByInputs := lifecycle.MadeOf(id, lifecycle.Kept(w.resource.Root, w.config, old.Value, w.object.Value))
	if w.isSuccessor && isNamedByInputs && !hasSameKey {
		w.warnf("the old object is not deleted, because its successor has the same ID. If they are two objects, as in two "+
			"regions, delete the old one by hand. %s", deleteFirstHint)
		return true
	}
	return hasSameKey && (w.isSuccessor || isNamedByInputs)
}

// showsThrough reports whether a read of an old object has found a value that only this one was given.
func (w *ward) showsThrough(old, now cty.Value) bool {
	root := w.resource.Root
	for i := range root.Members {
		own := values.Member(root, w.object.Value, i)
		if !values.IsZero(own) && !values.Equal(values.Member(root, old, i), own) && values.Equal(values.Member(root, now, i), own) {
			return true
		}
	}
	return false
}

// restore applies the object again if a delete has taken it, or undone a setting of it. It was as before until then.
// An object that is still there is created again only if mayOverwrite.
func (w *ward) restore(before cty.Value, mayOverwrite bool) error {
	after, err := w.provider.Read(w.ctx, w.object)
	if err != nil {
		return fmt.Errorf("after the old object's delete, %s could not be read, and may have gone with it; "+
			"run `pulumi up --refresh`: %w", w.title, err)
	}
	c, err := w.planRestore(before, after)
	switch {
	case err != nil:
	case c.isNone() || c.prior.Value.IsNull() && !after.Value.IsNull() && !mayOverwrite:
		return nil
	default:
		var result client.Object
		if result, err = w.apply(c, timeout{}); err == nil {
			return w.checkRestored(before, result)
		}
	}
	return fmt.Errorf("deleting the old object undid %s, which could not be applied again; "+
		"run `pulumi up --refresh`. %s\n%w", w.title, w.hint, err)
}

// planRestore plans the create or the update that makes up for a delete. The change is none if there is no need.
func (w *ward) planRestore(before cty.Value, after client.Object) (change, error) {
	if root := w.resource.Root; !after.Value.IsNull() {
		isUndone := false
		for i, member := range root.Members {
			isUndone = isUndone || member.IsConfigurable() && !values.Equal(values.Member(root, before, i), values.Member(root, after.Value, i))
		}
		if !isUndone {
			return change{prior: after, planned: client.Plan{Object: after}}, nil
		}
		if c, err := w.planUpdate(prior{Object: after}, w.config, w.record.ignoreChanges); err != nil || len(c.replacing) == 0 {
			return c, err
		}
	}
	return w.plan(w.provider.Absent(), w.config, nil)
}

// checkRestored makes sure that the stack's record, which a delete cannot change, still describes the object.
func (w *ward) checkRestored(before cty.Value, result client.Object) error {
	what := "deleting the old object undid " + w.title + ", as the two were one object"
	now, err := w.provider.Read(w.ctx, w.object)
	switch {
	case err != nil:
		return fmt.Errorf("%s. It was applied again, but could not be read; run `pulumi up --refresh`: %w", what, err)
	case now.Value.IsNull():
		// No record would name the object that was just made.
		if err := w.destroy(result, timeout{}); err != nil {
			return fmt.Errorf("%s. It was created again as %q, which the stack does not name; import that or delete it: %w",
				what, ownID(w.resource, result.Value), err)
		}
		return fmt.Errorf("%s. Run `pulumi up --refresh` to create it again. %s", what, w.hint)
	case values.Equal(before, now.Value):
		w.warnf("%s. It has been applied again. %s", what, w.hint)
	case w.record.isNew:
		return fmt.Errorf("%s. It has been applied again, but its stored outputs are now out of date. "+
			"Run `pulumi up` to finish the replacement, and then `pulumi up --refresh`. %s", what, w.hint)
	default:
		// A failed delete stays pending. To fail each time would leave no way to finish.
		w.warnf("%s. It has been applied again. Run `pulumi up --refresh` to bring its stored outputs up to date.", what)
	}
	return nil
}

// checkUnguarded checks on the successors whose predecessor another plugin process may have deleted. That happens when
// a resource's provider changes in the same run, as on a new version of the package. The run is over, so all that is
// left is to restore them and to say so.
func (s *Server) checkUnguarded(ctx context.Context) {
	var checking sync.WaitGroup
	for _, successor := range s.journal.Load().takeUnguarded() {
		checking.Go(func() {
			_, _ = operate(ctx, s, successor, func(o *operation) (*struct{}, error) {
				w, err := o.ward(successor, true)
				if err == nil {
					err = w.restore(w.object.Value, false)
				}
				if err != nil {
					o.warnf("%v", err)
				}
				return nil, nil
			})
		})
	}
	checking.Wait()
}
