package server

import (
	"errors"
	"fmt"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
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

// partial returns the failure of a create or an update that has left an object. The engine has its inputs already.
func (o *operation) partial(cause error, id string, outputs resource.PropertyMap) error {
	return &partialError{cause: cause, object: &pulumirpc.ErrorResourceInitFailed{
		Id: id, Properties: wire(outputs), RefreshBeforeUpdate: o.refreshesBeforeUpdate(),
	}}
}

// maxMessageSize keeps an error, which may quote a whole input, well inside the gRPC trailer that carries it.
const maxMessageSize = 64 << 10

// errorForEngine returns a failure as the engine takes it, with any object that it has left behind. The message is
// already masked.
func errorForEngine(err error, message string) error {
	if cut := len(message) - maxMessageSize; cut > 0 {
		const half = maxMessageSize / 2
		message = strings.ToValidUTF8(fmt.Sprintf("%s [%d bytes left out] %s", message[:half], cut, message[half+cut:]), "")
	}
	var partial *partialError
	if !errors.As(err, &partial) {
		return errors.New(message)
	}
	partial.object.Reasons = []string{message}
	return rpcerror.WithDetails(rpcerror.New(codes.Unknown, message), partial.object)
}
