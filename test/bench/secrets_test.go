//go:build linux

package bench

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"strings"
	"sync/atomic"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/trestle-iac/trestle/internal/testing/livetest"
	"github.com/trestle-iac/trestle/test/bench/provider"
)

// secretsTable sets the growth of the search for secrets, and of a masked log, against that of n log n.
func (s *session) secretsTable() {
	t := s.table(nil, "Size", "CPU time", "Growth", "Allocated", "Growth", "n log n", "Within it")
	for _, row := range []struct {
		name, unit   string
		small, large int
		start        func(size int) (*plugin, preparation)
	}{
		{"secrets/create", "bytes", 500_000, 5_000_000, s.withSecretLines((*bridged).Create)},
		{"secrets/drift", "bytes", 500_000, 5_000_000, s.withSecretLines((*bridged).ReadDrift)},
		{"secrets/log", "lines", 10_000, 100_000, s.withChattyBinary},
	} {
		if !s.wants(row.name) {
			continue
		}
		large, largeCall := row.start(row.large)
		if *profileFlag {
			s.profileCall(row.name, large, largeCall)
			large.stop()
			continue
		}
		small, smallCall := row.start(row.small)
		const batch = 200 * time.Millisecond
		samples := interleave(5, 0, batched(batch, largeCall, large.probe.Usage), batched(batch, smallCall, small.probe.Usage))
		large.stop()
		small.stop()
		if large, small := samples[0], samples[1]; s.succeeded(row.name, large, small) {
			limit := float64(row.large) * math.Log(float64(row.large)) / (float64(row.small) * math.Log(float64(row.small)))
			t.add(row.name, fmt.Sprint(row.small, " to ", row.large, " ", row.unit),
				figure(small.cpu)+" to "+figure(large.cpu)+" ms", ratio(large.cpu, small.cpu),
				figure(small.allocated)+" to "+megabytes(large.allocated), ratio(large.allocated, small.allocated),
				ratio(limit, 1), verdict(large.cpu <= limit*small.cpu && large.allocated <= limit*small.allocated))
		}
	}
}

// withSmallSecrets adds ten secret entries to a map.
func withSmallSecrets(tags object) object {
	for i := range 10 {
		tags[fmt.Sprint("token-", i)] = secret(fmt.Sprint("small-secret-", i))
	}
	return tags
}

func secret(text string) object { return object{resource.SigKey: resource.SecretSig, "value": text} }

// withSecretLines gives a resource JSON lines that all start alike, half of them plain and half in one secret.
func (s *session) withSecretLines(call func(*bridged) error) func(size int) (*plugin, preparation) {
	return func(size int) (*plugin, preparation) {
		lines := func(word string) string {
			var text strings.Builder
			for i := 0; text.Len() < size/2; i++ {
				fmt.Fprintf(&text, `{"level":"info","service":"checkout","state":%q,"request":%d}`+"\n", word, i)
			}
			return text.String()
		}
		inputs := object{"name": "id", "tags": withSmallSecrets(object{"plain": lines(provider.Stale), "hidden": secret(lines("other"))})}
		p := s.configured(s.startProbed(s.trestle))
		return p, s.bridge(p, echo, false, inputs, inputs, call)
	}
}

// lineCounter is an engine that counts the lines that terraform-provider-bench logs.
type lineCounter struct {
	pulumirpc.UnimplementedEngineServer
	lines atomic.Int64
}

func (c *lineCounter) Log(_ context.Context, request *pulumirpc.LogRequest) (*emptypb.Empty, error) {
	c.lines.Add(int64(strings.Count(request.GetMessage(), "still waiting")))
	return &emptypb.Empty{}, nil
}

// withChattyBinary creates a resource of a provider's binary that logs some lines, and waits until the engine has all.
func (s *session) withChattyBinary(lines int) (*plugin, preparation) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(s, err)
	counter, server := &lineCounter{}, grpc.NewServer()
	pulumirpc.RegisterEngineServer(server, counter)
	grpc_health_v1.RegisterHealthServer(server, health.NewServer())
	go func() { _ = server.Serve(listener) }()
	s.Cleanup(server.Stop)

	counted := *s
	counted.engine = listener.Addr().String()
	p := counted.startProbed(livetest.Build(s, "test/bench/cmd/pulumi-resource-profiled"), fmt.Sprint("BENCH_LINES=", lines))
	require.NoError(s, binaryRow{}.use(s.Context(), p, livetest.Build(s, "test/bench/cmd/terraform-provider-bench")))

	inputs := object{"name": "id", "tags": withSmallSecrets(object{})}
	want := int64(lines) // the preparation has made one create
	return p, s.bridge(s.configured(p), echo, false, inputs, inputs, func(b *bridged) error {
		if err := b.Create(); err != nil {
			return err
		}
		want += int64(lines)
		for end := time.Now().Add(time.Minute); counter.lines.Load() < want; time.Sleep(5 * time.Millisecond) {
			if time.Now().After(end) {
				return errors.New("some lines of the log did not arrive")
			}
		}
		return nil
	})
}
