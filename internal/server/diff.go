package server

import (
	"context"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/trestle-iac/trestle/internal/pulumi/diff"
	"github.com/trestle-iac/trestle/internal/pulumi/inputs"
)

// Diff says what the provider plans for a resource's new inputs.
func (s *Server) Diff(ctx context.Context, request *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	return operate(ctx, s, request, func(o *operation) (*pulumirpc.DiffResponse, error) {
		olds, oldInputs, news := o.outputs(request.GetOlds()), o.inputs(request.GetOldInputs()), o.inputs(request.GetNews())
		stored, err := o.open(request.GetId(), olds)
		if err != nil {
			return nil, err
		}
		config, err := o.config(news)
		if err != nil {
			return nil, err
		}

		var c change
		if !stored.Tainted {
			if c, err = o.planUpdate(stored, config, request.GetIgnoreChanges()); err != nil {
				return nil, err
			}
		}
		// An object that is tainted or gone is replaced whatever its inputs. It is deleted first, or deleting it could
		// take a successor of the same ID with it.
		doomed := stored.Tainted || c.prior.Value.IsNull()
		changes := []diff.Change{{Path: resource.PropertyPath{"id"}, Replace: true}}
		if !doomed {
			changes = o.changes(c, olds, oldInputs, news)
		}
		response := diffResponse(changes)
		if len(response.Replaces) == 0 {
			return response, nil
		}
		response.DeleteBeforeReplace = doomed || o.resource.Info.DeleteBeforeReplace || inputs.ChoseName(o.resource.Root, news)
		// Nothing is to be deleted for a successor that cannot be planned. With ignoreChanges, the engine has rewritten
		// these inputs, and they are not the successor's.
		if len(request.GetIgnoreChanges()) == 0 {
			_, err = o.plan(o.provider.Absent(), config, nil)
		}
		return response, err
	})
}
