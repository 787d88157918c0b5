package binary

import (
	"context"
	"errors"
	"io"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"google.golang.org/grpc"

	"github.com/trestle-iac/trestle/internal/adapter/pluginwire"
	"github.com/trestle-iac/trestle/internal/adapter/protoschema"
)

func (p *provider) ValidateListResourceConfig(ctx context.Context, r *tfprotov6.ValidateListResourceConfigRequest) (*tfprotov6.ValidateListResourceConfigResponse, error) {
	response, err := call[tfprotov6.ValidateListResourceConfigResponse](ctx, p, "ValidateListResourceConfig", r)
	if unimplemented(err) {
		return &tfprotov6.ValidateListResourceConfigResponse{Diagnostics: protoschema.CannotList(r.TypeName)}, nil
	}
	return response, err
}

// ListResource calls the provider when the results are read. A failure is the last result, as a diagnostic.
// Listing changes nothing, so unlike other calls it ends when its context does.
func (p *provider) ListResource(ctx context.Context, r *tfprotov6.ListResourceRequest) (*tfprotov6.ListResourceServerStream, error) {
	child, err := p.connect()
	if err != nil {
		return nil, err
	}
	return &tfprotov6.ListResourceServerStream{Results: func(yield func(tfprotov6.ListResourceResult) bool) {
		switch err := receive(ctx, child, "ListResource", r, yield); {
		case unimplemented(err):
			yield(tfprotov6.ListResourceResult{Diagnostics: protoschema.CannotList(r.TypeName)})
		case err != nil && !errors.Is(err, io.EOF):
			yield(tfprotov6.ListResourceResult{Diagnostics: []*tfprotov6.Diagnostic{{
				Severity: tfprotov6.DiagnosticSeverityError, Summary: "Listing failed", Detail: child.explain(err).Error(),
			}}})
		}
	}}, nil
}

// receive makes a call that answers with many events. It returns io.EOF after the last.
func receive[Request, Event any](ctx context.Context, c *child, name string, request *Request, yield func(Event) bool) error {
	method, err := c.protocol.Method(name)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	events, err := c.conn.NewStream(ctx, &grpc.StreamDesc{ServerStreams: true}, method.Path)
	if err != nil {
		return err
	}
	if err := errors.Join(events.SendMsg(pluginwire.Encode(request, method.Request)), events.CloseSend()); err != nil {
		return err
	}
	for {
		event := method.Response.New().Interface()
		if err := events.RecvMsg(event); err != nil {
			return err
		}
		result, err := pluginwire.Decode[Event](event)
		if err != nil || !yield(*result) {
			return err
		}
	}
}
