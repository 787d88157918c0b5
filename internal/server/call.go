package server

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/client"
)

// call is one RPC in progress.
type call struct {
	server  *Server
	catalog *catalog
	ctx     context.Context
	urn     resource.URN
	// subject names the resource or function in messages. It may be empty.
	subject string
	// err is the first failure to read the request.
	err error
}

// handle runs an RPC. Its context is cancelled by Cancel and carries the provider's logs. Its error names the
// subject and holds no secret, and a panic becomes one.
func handle[Response any](ctx context.Context, s *Server, urn resource.URN, subject string, body func(*call) (*Response, error)) (response *Response, err error) {
	ctx, cancel := context.WithCancel(s.withProviderLog(ctx, urn))
	defer cancel()
	defer context.AfterFunc(s.running.Load().ctx, cancel)()
	c := &call{server: s, catalog: s.catalog.Load(), ctx: ctx, urn: urn, subject: subject}

	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic in Trestle or in a callback of the provider's author: %v\n\n%s", cause, debug.Stack())
		}
		if err != nil {
			response, err = nil, errorForEngine(err, c.describe(err))
		}
	}()
	return body(c)
}

func (c *call) describe(err error) string {
	if c.subject == "" {
		return c.shown(err.Error())
	}
	return c.subject + ": " + c.shown(err.Error())
}

// shown returns a message as it may be sent.
func (c *call) shown(message string) string {
	return marshal.ValidText(c.server.redactor.Redact(message))
}

func (c *call) warnf(format string, args ...any) {
	c.server.log(c.ctx, diag.Warning, c.urn, fmt.Sprintf(format, args...))
}

func (c *call) client(entity *shape.Entity) client.Client {
	return client.Client{Server: c.catalog.Info.P, Entity: entity, Warn: func(warning marshal.Problem) {
		// The CLI heads a message with its resource, but a function has none.
		if c.urn == "" && c.subject != "" {
			c.warnf("%s: %v", c.subject, warning)
			return
		}
		c.warnf("%v", warning)
	}}
}

// failures turns problems into what the engine shows against properties. Any other error is returned as it is.
func (c *call) failures(err error) ([]*pulumirpc.CheckFailure, error) {
	var problems marshal.Problems
	if !errors.As(err, &problems) {
		return nil, err
	}
	failures := make([]*pulumirpc.CheckFailure, len(problems))
	for i, problem := range problems {
		failures[i] = &pulumirpc.CheckFailure{Property: marshal.ValidText(marshal.PathText(problem.Path)), Reason: c.shown(problem.Cause)}
	}
	return failures, nil
}
