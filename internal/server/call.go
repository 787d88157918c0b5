package server

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	"github.com/pulumi/pulumi/sdk/v3/go/common/util/rpcutil/rpcerror"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/trestle-iac/trestle/internal/client"
	"github.com/trestle-iac/trestle/internal/marshal"
	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/state"
	"github.com/trestle-iac/trestle/internal/values"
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

// partialError is a failure that has left an object behind, which the engine must record.
type partialError struct {
	cause  error
	object *pulumirpc.ErrorResourceInitFailed
}

func (e *partialError) Error() string { return e.cause.Error() }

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
		if err == nil {
			return
		}
		response = nil
		var partial *partialError
		if !errors.As(err, &partial) {
			err = errors.New(c.describe(err))
			return
		}
		partial.object.Reasons = []string{c.describe(err)}
		err = rpcerror.WithDetails(rpcerror.New(codes.Unknown, partial.object.Reasons[0]), partial.object)
	}()
	return body(c)
}

func (c *call) describe(err error) string {
	if c.subject == "" {
		return c.server.redactor.Redact(err.Error())
	}
	return c.subject + ": " + c.server.redactor.Redact(err.Error())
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
		failures[i] = &pulumirpc.CheckFailure{Property: marshal.PathText(problem.Path), Reason: c.server.redactor.Redact(problem.Cause)}
	}
	return failures, nil
}

var wireOptions = plugin.MarshalOptions{KeepUnknowns: true, KeepSecrets: true, KeepResources: true}

// inputs reads inputs from a request, and outputs reads stored outputs. A failure is left in c.err.
func (c *call) inputs(wire *structpb.Struct) resource.PropertyMap {
	return c.read(wire, values.MaxDepth)
}
func (c *call) outputs(wire *structpb.Struct) resource.PropertyMap {
	return c.read(wire, state.MaxDepth)
}

func (c *call) read(wire *structpb.Struct, maxDepth int) resource.PropertyMap {
	for key, v := range wire.GetFields() {
		if c.err == nil && deeperThan(v, maxDepth) {
			c.err = fmt.Errorf("%s: nested more than %d levels deep", key, maxDepth)
		}
	}
	if c.err != nil {
		return resource.PropertyMap{}
	}
	properties, err := plugin.UnmarshalProperties(wire, wireOptions)
	if err != nil {
		c.err = fmt.Errorf("reading the request: %w", err)
		return resource.PropertyMap{}
	}
	c.server.redactor.Learn(properties)
	return properties
}

func deeperThan(v *structpb.Value, levels int) bool {
	if levels == 0 {
		return true
	}
	for _, member := range v.GetStructValue().GetFields() {
		if deeperThan(member, levels-1) {
			return true
		}
	}
	for _, elem := range v.GetListValue().GetValues() {
		if deeperThan(elem, levels-1) {
			return true
		}
	}
	return false
}

// wire writes properties for a response. They are built from values that the wire can hold, so it cannot fail.
func wire(properties resource.PropertyMap) *structpb.Struct {
	written, err := plugin.MarshalProperties(properties, wireOptions)
	if err != nil {
		panic(err)
	}
	return written
}
