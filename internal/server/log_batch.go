package server

import (
	"context"
	"strings"
	"sync"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

// A batch is sent when it has batchBytes, or is batchDelay old.
const (
	batchBytes = 64 << 10
	batchDelay = 50 * time.Millisecond
)

// debugBatch joins debug messages, so that many go to the engine in one RPC. A provider may log a hundred thousand
// lines, and the plugin cannot tell whether the user has asked to see them. The zero value is ready.
type debugBatch struct {
	mu   sync.Mutex
	send Logger
	// lines are the messages that wait. All are about urn, so the order of messages is kept.
	lines []string
	urn   resource.URN
	bytes int
	timer *time.Timer
}

// before returns a logger that batches debug messages on their way to another.
func (b *debugBatch) before(send Logger) Logger {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.send = send
	return func(ctx context.Context, severity diag.Severity, urn resource.URN, message string) {
		if severity == diag.Debug {
			b.add(urn, message)
			return
		}
		b.flush()
		send(ctx, severity, urn, message)
	}
}

func (b *debugBatch) add(urn resource.URN, message string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if urn != b.urn || b.bytes >= batchBytes {
		b.sendLines()
	}
	if len(b.lines) == 0 {
		b.timer = time.AfterFunc(batchDelay, b.flush)
	}
	b.lines, b.urn, b.bytes = append(b.lines, message), urn, b.bytes+len(message)+1
}

// flush sends what waits. Each RPC ends with it, since the engine may then end the plugin.
func (b *debugBatch) flush() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.sendLines()
}

func (b *debugBatch) sendLines() {
	if len(b.lines) == 0 {
		return
	}
	b.timer.Stop()
	b.send(context.Background(), diag.Debug, b.urn, strings.Join(b.lines, "\n"))
	b.lines, b.bytes = nil, 0
}
