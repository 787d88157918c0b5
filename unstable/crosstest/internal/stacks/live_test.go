//go:build live

package stacks

import (
	"context"
	"io"
	"log"
	"testing"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"

	"github.com/trestle-iac/trestle/unstable/crosstest/internal/harness"
)

// withoutGuard turns off the guard on deletes from outside the plugin. A handshake begins a new run, so the plugin comes
// to each delete knowing of no other object.
func withoutGuard(ctx context.Context, request any, call *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (any, error) {
	if call.FullMethod == pulumirpc.ResourceProvider_Delete_FullMethodName {
		if _, err := call.Server.(pulumirpc.ResourceProviderServer).Handshake(ctx, &pulumirpc.ProviderHandshakeRequest{}); err != nil {
			return nil, err
		}
	}
	return handler(ctx, request)
}

func TestLiveStacks(t *testing.T) {
	log.SetOutput(io.Discard) // The SDK logs every diff.
	const seed, count = 1, 50
	stacks := make([]Stack, count)
	for n := range stacks {
		stacks[n] = Nth(seed, n, false)
	}
	answers, err := underOpenTofu(t.Context(), stacks)
	require.NoError(t, err)

	t.Run("leave what OpenTofu leaves", func(t *testing.T) {
		seen := harness.Tally{}
		for n, s := range stacks {
			result, err := s.compare(t.Context(), answers[n])
			require.NoError(t, err)
			assert.Empty(t, result.Fault, "stack %d of seed %d: %s\n%s", n, seed, result.Difference, s)
			seen.Add(result.Counts)
			seen.Add(result.Features)
		}
		for _, kind := range []string{
			"top-reference", "block-reference", "--replace", "taint", "replaceOnChanges", "alias", "move", "get", "drift",
			"replacements", "name-taken",
		} {
			assert.Contains(t, seen, kind, "no stack of this sample has it")
		}
	})

	t.Run("lose an object without the guard on deletes", func(t *testing.T) {
		for n, s := range stacks {
			result, err := s.compare(t.Context(), answers[n], grpc.UnaryInterceptor(withoutGuard))
			require.NoError(t, err)
			if result.Fault == Lost {
				require.Contains(t, result.Difference, "which is gone or undone")
				return
			}
		}
		t.Error("no stack lost an object")
	})
}
