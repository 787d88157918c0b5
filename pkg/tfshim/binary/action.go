package binary

import (
	"context"
	"errors"
	"io"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

func (p *provider) ValidateActionConfig(ctx context.Context, r *tfprotov6.ValidateActionConfigRequest) (*tfprotov6.ValidateActionConfigResponse, error) {
	return call[tfprotov6.ValidateActionConfigResponse](ctx, p, "ValidateActionConfig", r)
}

func (p *provider) PlanAction(ctx context.Context, r *tfprotov6.PlanActionRequest) (*tfprotov6.PlanActionResponse, error) {
	return call[tfprotov6.PlanActionResponse](ctx, p, "PlanAction", r)
}

// actionEvent is the protocol's event, of which one field is set.
type actionEvent struct {
	Progress  *tfprotov6.ProgressInvokeActionEventType
	Completed *tfprotov6.CompletedInvokeActionEventType
}

// InvokeAction calls the provider when the events are read. A failure of the call is the last event, as a diagnostic.
// The context's deadline cuts the call off, but its cancellation does not, so that a stopped action can say how it ended.
func (p *provider) InvokeAction(ctx context.Context, r *tfprotov6.InvokeActionRequest) (*tfprotov6.InvokeActionServerStream, error) {
	child, err := p.connect()
	if err != nil {
		return nil, err
	}
	return &tfprotov6.InvokeActionServerStream{Events: func(yield func(tfprotov6.InvokeActionEvent) bool) {
		lasting := context.WithoutCancel(ctx)
		if deadline, limited := ctx.Deadline(); limited {
			var cancel context.CancelFunc
			lasting, cancel = context.WithDeadline(lasting, deadline)
			defer cancel()
		}
		err := receive(lasting, child, "InvokeAction", r, func(event actionEvent) bool {
			switch {
			case event.Progress != nil:
				return yield(tfprotov6.InvokeActionEvent{Type: *event.Progress})
			case event.Completed != nil:
				return yield(tfprotov6.InvokeActionEvent{Type: *event.Completed})
			}
			return true
		})
		if err != nil && !errors.Is(err, io.EOF) {
			yield(tfprotov6.InvokeActionEvent{Type: tfprotov6.CompletedInvokeActionEventType{Diagnostics: []*tfprotov6.Diagnostic{{
				Severity: tfprotov6.DiagnosticSeverityError, Summary: "The action did not finish", Detail: child.explain(err).Error(),
			}}}})
		}
	}}, nil
}
