package server

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/trestle-iac/trestle/internal/adapter/providerlog"
	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/pulumi/secrets"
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
	// root is the shape of the request's properties, by which their secrets are learned. It may be nil.
	root   *shape.Shape
	masker *secrets.CallMasker
	// err is the first failure to read the request.
	err error
}

// handle runs an RPC. Its context is cancelled by Cancel and carries the logs of the provider and of the author's
// callbacks. Its error names the subject and holds no secret, and a panic becomes one.
func handle[Response any](ctx context.Context, s *Server, urn resource.URN, subject string, body func(*call) (*Response, error)) (response *Response, err error) {
	c := &call{server: s, catalog: s.catalog.Load(), urn: urn, subject: subject, masker: s.masker.ForCall()}
	ctx, cancel := context.WithCancel(c.withAuthorLog(c.withProviderLog(ctx)))
	defer cancel()
	defer context.AfterFunc(s.running.Load().ctx, cancel)()
	defer s.debugLog.flush()
	c.ctx = ctx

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

// shown returns a message as it may be sent. Every error, failure and log line of a call leaves through here, whole.
func (c *call) shown(message string) string {
	// The last output of a provider's process may be about any resource.
	return marshal.ValidText(providerlog.ShortenLastOutput(c.masker.Mask(message), c.server.masker.Mask))
}

// log writes a message about the call's resource to Pulumi's log.
func (c *call) log(ctx context.Context, severity diag.Severity, message string) {
	c.server.send(ctx, severity, c.urn, c.shown(message))
}

func (c *call) warnf(format string, args ...any) {
	c.log(c.ctx, diag.Warning, fmt.Sprintf(format, args...))
}

func (c *call) client(entity *shape.Entity) client.Client {
	return client.Client{Server: c.catalog.Info.P, Entity: entity, Warn: func(warning shape.Problem) {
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
	var problems shape.Problems
	if !errors.As(err, &problems) {
		return nil, err
	}
	failures := make([]*pulumirpc.CheckFailure, len(problems))
	for i, problem := range problems {
		failures[i] = &pulumirpc.CheckFailure{Property: c.shown(shape.PathText(problem.Path)), Reason: c.shown(problem.Cause)}
	}
	return failures, nil
}
