package server

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/terraform/client"
)

// leases holds the ephemeral resources that are open. Each is renewed until the run ends, and then closed.
type leases struct {
	mu      sync.Mutex
	closers []func() error
}

// shortestRenewal keeps a provider that always asks for a renewal in the past from being called without pause.
const shortestRenewal = 10 * time.Millisecond

func (c *call) openEphemeral(provider client.Client, config cty.Value) (cty.Value, error) {
	value, lease, err := provider.Open(c.ctx, config)
	if err != nil {
		return value, err
	}
	// The lease outlives the call that opened it.
	ctx := context.WithoutCancel(c.ctx)
	renewing, stop := context.WithCancel(ctx)
	last := make(chan client.Lease, 1)
	go func() { last <- c.keepRenewed(renewing, provider, lease) }()

	l := &c.server.leases
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closers = append(l.closers, func() error {
		stop()
		if err := provider.Close(ctx, <-last); err != nil {
			return fmt.Errorf("closing %s: %w", c.subject, err)
		}
		return nil
	})
	return value, nil
}

// keepRenewed renews a lease until ctx ends or the provider asks for no more, and returns its last state.
func (c *call) keepRenewed(ctx context.Context, provider client.Client, lease client.Lease) client.Lease {
	for !lease.RenewAt.IsZero() {
		select {
		case <-ctx.Done():
			return lease
		case <-time.After(max(time.Until(lease.RenewAt), shortestRenewal)):
		}
		renewed, err := provider.Renew(ctx, lease)
		if err != nil {
			if ctx.Err() == nil {
				c.warnf("%s could not be renewed, and may expire: %v", c.subject, err)
			}
			return lease
		}
		lease = renewed
	}
	return lease
}

// closeAll closes in parallel, since the engine kills the plugin a few seconds after it cancels.
func (l *leases) closeAll() error {
	l.mu.Lock()
	closers := l.closers
	l.closers = nil
	l.mu.Unlock()

	errs := make([]error, len(closers))
	var closing sync.WaitGroup
	for i, closer := range closers {
		closing.Go(func() { errs[i] = closer() })
	}
	closing.Wait()
	return errors.Join(errs...)
}
