//go:build linux

package bench

import (
	"io"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/test/bench/probe"
)

// lifecycle is the work that both the floor and a plugin can do.
type lifecycle interface {
	CheckAndDiff() error
	Create() error
	Update() error
	Read() error
}

type callRow struct {
	name, work string
	subject    subject
	size       int
	edited     bool
	call       func(lifecycle) error
}

var callRows = []callRow{
	{"diff/3", "Check + Diff, SDKv2, a set of 3 blocks, unchanged", sdkSet, 3, false, lifecycle.CheckAndDiff},
	{"diff/30", "30 blocks, unchanged", sdkSet, 30, false, lifecycle.CheckAndDiff},
	{"diff/300", "300 blocks, unchanged", sdkSet, 300, false, lifecycle.CheckAndDiff},
	{"diff/300-edit", "300 blocks, one edited", sdkSet, 300, true, lifecycle.CheckAndDiff},
	{"call/create", "Create, 30 blocks", sdkSet, 30, false, lifecycle.Create},
	{"call/update", "Update, 30 blocks, one edited", sdkSet, 30, true, lifecycle.Update},
	{"call/read", "Read, 30 blocks", sdkSet, 30, false, lifecycle.Read},
	{"nested/same", "Check + Diff, 3 rules nested like WAFv2, unchanged", sdkFirewall, 3, false, lifecycle.CheckAndDiff},
	{"nested/edit", "The same, one leaf edited", sdkFirewall, 3, true, lifecycle.CheckAndDiff},
	{"framework/same", "Check + Diff, Framework, 30 blocks, unchanged", frameworkSet, 30, false, lifecycle.CheckAndDiff},
	{"framework/edit", "The same, one edited", frameworkSet, 30, true, lifecycle.CheckAndDiff},
}

func (r callRow) inputs() (olds, news object) {
	build := setInputs
	if r.subject == sdkFirewall {
		build = firewallInputs
	}
	if r.edited {
		return build(r.size, original), build(r.size, oneEdit)
	}
	return build(r.size, original), build(r.size, original)
}

func (r callRow) atFloor(s *session) preparation {
	olds, news := r.inputs()
	f := s.newFloor(r.subject, r.edited, olds, news)
	return func() (func() error, error) { return func() error { return r.call(f) }, nil }
}

func (r callRow) through(s *session, p *plugin) preparation {
	olds, news := r.inputs()
	return s.bridge(p, r.subject, r.edited, olds, news, func(b *bridged) error { return r.call(b) })
}

// throughIdle is through for the plugin that answers at once, and so never finds a change.
func (r callRow) throughIdle(s *session, p *plugin) preparation {
	olds, news := r.inputs()
	return s.bridge(p, r.subject, false, olds, news, func(b *bridged) error { return r.call(b) })
}

// callTable compares calls about one resource with the provider's own share of them.
func (s *session) callTable() {
	t := s.table(s.linkedPeers, "Work", "Floor", "Trestle", "Ratio", "Within 1.3 x floor + 0.5 ms", "gRPC alone", "CPU", "Allocations")
	for _, row := range callRows {
		if s.wants(row.name) {
			s.callRow(t, row)
		}
	}
}

func (s *session) callRow(t *table, row callRow) {
	trestle := s.configured(s.startProbed(s.trestle))
	defer trestle.stop()
	if *profileFlag {
		s.profileCall(row.name, trestle, row.through(s, trestle))
		return
	}
	const batch = 60 * time.Millisecond
	idle := s.start(s.idle)
	defer idle.stop()
	contenders := []contender{
		batched(batch, row.atFloor(s), probe.Own), batched(batch, row.through(s, trestle), trestle.probe.Usage),
		batched(batch, row.throughIdle(s, idle), unobserved),
	}
	for _, program := range s.linkedPeers {
		peer := s.configured(s.start(program))
		defer peer.stop()
		contenders = append(contenders, batched(batch, row.through(s, peer), unobserved))
	}
	samples := interleave(5, 3*time.Second, contenders...)
	if floor, own, transport := samples[0], samples[1], samples[2]; s.succeeded(row.name, floor, own, transport) {
		t.add(row.name, append([]string{
			row.work, duration(floor.wall), duration(own.wall), ratio(own.wall, floor.wall), verdict(own.wall <= 1.3*floor.wall+0.5),
			duration(transport.wall), ratio(own.cpu, floor.cpu), ratio(own.objects, floor.objects),
		}, s.peerCells(row.name, samples[3:], against(floor))...)...)
	}
}

// TestRowsDoTheirWork makes each call of the benchmark once, at a small size. The calls check their own answers.
func TestRowsDoTheirWork(t *testing.T) {
	s := newSession(t, io.Discard, "")
	trestle, idle := s.configured(s.start(s.trestle)), s.start(s.idle)
	try := func(row string, prepare preparation) {
		call, err := prepare()
		require.NoError(t, err, row)
		require.NoError(t, call(), row)
	}
	for _, row := range callRows {
		row.size = 1
		try(row.name, row.atFloor(s))
		try(row.name, row.through(s, trestle))
		try(row.name, row.throughIdle(s, idle))
	}
	for _, c := range collections {
		for _, work := range growthWork {
			try(c.name+"/"+work.name, work.through(s, trestle, c, 5))
		}
	}
}
