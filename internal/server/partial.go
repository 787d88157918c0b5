package server

import (
	"errors"

	"github.com/pulumi/pulumi/sdk/v3/go/common/util/rpcutil/rpcerror"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc/codes"
)

// partialError is a failure that has left an object behind, which the engine must record.
type partialError struct {
	cause  error
	object *pulumirpc.ErrorResourceInitFailed
}

func (e *partialError) Error() string { return e.cause.Error() }

// errorForEngine returns a failure as the engine takes it, with any object that it has left behind. The message is
// already masked.
func errorForEngine(err error, message string) error {
	var partial *partialError
	if !errors.As(err, &partial) {
		return errors.New(message)
	}
	partial.object.Reasons = []string{message}
	return rpcerror.WithDetails(rpcerror.New(codes.Unknown, message), partial.object)
}
