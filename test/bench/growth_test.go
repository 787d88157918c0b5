//go:build linux

package bench

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/trestle-iac/trestle/test/bench/provider"
)

// collection is a property of bench_echo that is measured at two sizes.
type collection struct {
	name, property string
	small, large   int
	build          func(n int, word wording) any
}

var collections = []collection{
	{"set", "rules", 300, 3000, func(n int, word wording) any { return rules(n, word) }},
	{"map", "tags", 1000, 10000, func(n int, word wording) any {
		tags := object{}
		for i := range n {
			tags[fmt.Sprint("key-", i)] = fmt.Sprint(word(i, n), "-", i)
		}
		return tags
	}},
	{"list", "steps", 1000, 10000, func(n int, word wording) any {
		steps := make(list, n)
		for i := range steps {
			steps[i] = object{"name": fmt.Sprint(word(i, n), "-", i)}
		}
		return steps
	}},
}

type growth struct {
	name string
	olds wording
	// news is nil if the inputs stay the same.
	news wording
	// reversed turns the order of the new inputs round.
	reversed bool
	call     func(*bridged) error
}

var growthWork = []growth{
	{name: "check", olds: original, call: (*bridged).Check},
	{name: "diff-same", olds: original, call: (*bridged).Diff},
	{name: "diff-one", olds: original, news: oneEdit, call: (*bridged).Diff},
	{name: "diff-all", olds: original, news: everywhere("other"), call: (*bridged).Diff},
	{name: "diff-reversed", olds: original, news: oneEdit, reversed: true, call: (*bridged).Diff},
	{name: "create", olds: original, call: (*bridged).Create},
	{name: "drift-one", olds: inTheMiddle(provider.Stale), call: (*bridged).ReadDrift},
	{name: "drift-all", olds: everywhere(provider.Stale), call: (*bridged).ReadDrift},
}

func (g growth) through(s *session, p *plugin, c collection, size int) preparation {
	olds := c.build(size, g.olds)
	news := olds
	if g.news != nil {
		news = c.build(size, g.news)
	}
	if items, ordered := news.(list); ordered && g.reversed {
		slices.Reverse(items)
	}
	return s.bridge(p, echo, g.news != nil, object{"name": "id", c.property: olds}, object{"name": "id", c.property: news}, g.call)
}

// growthTable sets the growth of the plugin's CPU time and allocated memory against that of n log n.
func (s *session) growthTable() {
	t := s.table(nil, "Size", "CPU time", "Growth", "Allocated", "Growth", "n log n", "Within it")
	for _, c := range collections {
		for _, work := range growthWork {
			if row := "growth/" + c.name + "/" + work.name; (!work.reversed || c.name != "map") && s.wants(row) {
				s.growthRow(t, row, c, work)
			}
		}
		if row := "growth/map/" + ignoringHalf.name; c.name == "map" && s.wants(row) {
			s.growthRow(t, row, c, ignoringHalf)
		}
	}
}

func (s *session) growthRow(t *table, row string, c collection, work growth) {
	// Each size has its own process, so that one's heap does not set the pace of the other's garbage collection.
	var contenders []contender
	for _, size := range []int{c.large, c.small} {
		p := s.configured(s.startProbed(s.trestle))
		defer p.stop()
		if *profileFlag {
			s.profileCall(row, p, work.through(s, p, c, size))
			return
		}
		contenders = append(contenders, batched(200*time.Millisecond, work.through(s, p, c, size), p.probe.Usage))
	}
	samples := interleave(11, 0, contenders...)
	if large, small := samples[0], samples[1]; s.succeeded(row, large, small) {
		nLogN := func(n int) float64 { return float64(n) * math.Log(float64(n)) }
		limit := nLogN(c.large) / nLogN(c.small)
		t.add(row, fmt.Sprint(c.small, " to ", c.large),
			figure(small.cpu)+" to "+figure(large.cpu)+" ms", ratio(large.cpu, small.cpu),
			figure(small.allocated)+" to "+megabytes(large.allocated), ratio(large.allocated, small.allocated),
			ratio(limit, 1), verdict(large.cpu <= limit*small.cpu && large.allocated <= limit*small.allocated))
	}
}
