package server

import (
	"context"
	"errors"
	"fmt"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/zclconf/go-cty/cty"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/trestle-iac/trestle/internal/pulumi/state"
	"github.com/trestle-iac/trestle/internal/terraform/client"
	"github.com/trestle-iac/trestle/internal/terraform/values"
)

// Delete destroys an object. If its plans are made from a fresh read, so is this, and one that is gone is left.
func (s *Server) Delete(ctx context.Context, request *pulumirpc.DeleteRequest) (*emptypb.Empty, error) {
	return operate(ctx, s, request, func(o *operation) (*emptypb.Empty, error) {
		old := o.record(request.GetId(), o.stored(request.GetOldInputs()), o.stored(request.GetProperties()))
		stored, err := o.loadPrior(old)
		if err != nil {
			return nil, err
		}
		if err := o.refuseTwoObjects(old, stored.Object); err != nil {
			return nil, err
		}
		return &emptypb.Empty{}, o.guardedDelete(old, stored, func() error {
			object := stored.Object
			if stored.Stale || o.refreshesBeforeUpdate() {
				if object, err = o.provider.Read(o.ctx, object); err != nil || object.Value.IsNull() {
					return err
				}
			}
			return o.destroy(object, timeout{"delete", request.GetTimeout()})
		})
	})
}

// destroy has the provider delete an object.
func (o *operation) destroy(object client.Object, limit timeout) (err error) {
	null := o.provider.Absent().Value
	c := change{prior: object, config: null, planned: client.Plan{Object: client.Object{Value: null, Private: object.Private, Identity: object.Identity}}}
	// Only a plan tells whether a provider behind the protocol takes its timeouts as the SDK does.
	if o.resource.Schema.PlansDestroy || limit.seconds > 0 && !o.resource.Schema.LinkedSDK {
		if c.planned, err = o.provider.Plan(o.ctx, object, null, null); err != nil {
			return err
		}
		if !c.planned.Value.IsNull() {
			return errors.New("the provider planned to keep an object that is to be deleted, which is a bug in the provider")
		}
	}
	if c, err = o.withTimeout(c, limit); err != nil {
		return err
	}
	result, _, err := o.provider.Apply(o.ctx, c.prior.Value, c.planned.Object, null)
	if err == nil && !result.Value.IsNull() {
		err = errors.New("the provider returned an object after deleting it, which is a bug in the provider")
	}
	return err
}

// refuseTwoObjects fails if the Pulumi ID and the outputs name different objects that both exist. State that does not
// record its Pulumi ID cannot say whether that was edited by hand, or an update has changed the provider's.
func (o *operation) refuseTwoObjects(old *record, object client.Object) error {
	root, own := o.resource.Root, ownID(o.resource, object.Value)
	if state.TypeOf(old.outputs) != "" || !o.usesOwnID(old.id) || own == state.MissingID || own == old.id {
		return nil
	}
	named := values.Record(root, func(i int) cty.Value {
		if root.Members[i] == o.resource.ID {
			return values.Member(root, o.onlyID(old.id), i)
		}
		return values.Member(root, object.Value, i)
	})
	found, err := o.about(old).provider.Read(o.ctx, client.Object{Value: named, Private: object.Private})
	if err != nil || ownID(o.resource, found.Value) != old.id {
		return nil //nolint:nilerr // the Pulumi ID names nothing that the provider can read
	}
	return fmt.Errorf("its ID is %q, but its output %s names another object, and nothing was deleted. "+
		"To delete the object in the output, run `pulumi refresh` first. "+
		"To delete the other, run `pulumi state delete`, and import it", old.id, o.resource.ID.Name)
}

// usesOwnID reports whether a Pulumi ID is meant to be the provider's.
func (o *operation) usesOwnID(id string) bool {
	return o.resource.Info.ComputeID == nil && id != state.MissingID && id != state.SecretID
}
