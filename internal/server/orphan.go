package server

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/types/known/emptypb"
)

// stopTime is how long a provider has to stop once the engine is gone. The engine allows as long after its Cancel.
const stopTime = 5 * time.Second

// stopWithEngine does what an engine that has been killed cannot: it cancels the provider's work, and ends the plugin.
// The plugin has a process group of its own, so neither a signal to the CLI nor a closed terminal reaches it.
//
// It calls stopServing once the provider has been told to stop, and giveUp if that takes longer than stopTime.
func (s *Server) stopWithEngine(ctx context.Context, address string, stopServing, giveUp func()) {
	// The engine reads this process's output. Once it is gone, a write must not end the process before the provider stops.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	if !awaitLoss(ctx, address) {
		return
	}
	time.AfterFunc(stopTime, giveUp)
	_, _ = s.Cancel(ctx, &emptypb.Empty{}) // there is no one to tell of a failure
	stopServing()
}

// awaitLoss holds a connection to a gRPC server. It reports true when the connection has broken and cannot be made
// again, and false if the context ends first. A server that is only suspended keeps its connection.
func awaitLoss(ctx context.Context, address string) bool {
	conn, err := grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithIdleTimeout(0))
	if err != nil {
		return false
	}
	defer func() { _ = conn.Close() }()
	for wasReady := false; ; {
		state := conn.GetState()
		switch {
		case state == connectivity.Ready:
			wasReady = true
		case state == connectivity.Idle:
			conn.Connect()
		case state == connectivity.TransientFailure && wasReady:
			return true
		}
		if !conn.WaitForStateChange(ctx, state) {
			return false
		}
	}
}
