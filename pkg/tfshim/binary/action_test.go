package binary

import (
	"context"
	"slices"
	"testing"
	"time"

	p6 "github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/stretchr/testify/require"
)

var actionEvents = []p6.InvokeActionEvent{
	{Type: p6.ProgressInvokeActionEventType{Message: "half"}},
	{Type: p6.ProgressInvokeActionEventType{}},
	{Type: p6.CompletedInvokeActionEventType{Diagnostics: warnings}},
}

func (*fake) ValidateActionConfig(_ context.Context, r *p6.ValidateActionConfigRequest) (*p6.ValidateActionConfigResponse, error) {
	return answer[p6.ValidateActionConfigResponse](r)
}

func (*fake) PlanAction(_ context.Context, r *p6.PlanActionRequest) (*p6.PlanActionResponse, error) {
	return answer[p6.PlanActionResponse](r)
}

func (*fake) InvokeAction(ctx context.Context, r *p6.InvokeActionRequest) (*p6.InvokeActionServerStream, error) {
	switch r.ActionType {
	case "panic":
		panic("the gearbox is gone")
	case "slow":
		<-ctx.Done()
	}
	return &p6.InvokeActionServerStream{Events: slices.Values(actionEvents)}, nil
}

func TestInvokeAction(t *testing.T) {
	for _, name := range []string{"five", "six"} {
		p := open(t, link(t, "terraform-provider-"+name), Options{})
		invoke := func(ctx context.Context, action string) []p6.InvokeActionEvent {
			stream, err := p.InvokeAction(ctx, &p6.InvokeActionRequest{ActionType: action, Config: packed("c")})
			require.NoError(t, err)
			return slices.Collect(stream.Events)
		}
		failure := func(events []p6.InvokeActionEvent) string {
			return events[len(events)-1].Type.(p6.CompletedInvokeActionEventType).Diagnostics[0].Detail
		}
		cancelled, cancel := context.WithCancel(t.Context())
		cancel()
		require.Equal(t, actionEvents, invoke(cancelled, "t"), "a stopped action still says how it ended")

		late, cancel := context.WithDeadline(t.Context(), time.Now())
		require.Contains(t, failure(invoke(late, "slow")), "deadline exceeded")
		cancel()
		require.Contains(t, failure(invoke(t.Context(), "panic")), "the gearbox is gone")
	}
}
