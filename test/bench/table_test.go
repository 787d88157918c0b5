//go:build linux

package bench

import (
	"fmt"
	"slices"
	"strings"
)

// table prints Markdown. A table without rows prints nothing.
type table struct {
	session *session
	columns []string
	started bool
}

// table starts a table with a column for the rows' names, the given ones, and one for each peer.
func (s *session) table(peers []string, columns ...string) *table {
	columns = slices.Insert(columns, 0, "Row")
	for i := range peers {
		if len(peers) == 1 {
			columns = append(columns, "Peer")
		} else {
			columns = append(columns, fmt.Sprint("Peer ", i+1))
		}
	}
	return &table{session: s, columns: columns}
}

func (t *table) add(row string, cells ...string) {
	if !t.started {
		t.session.printf("\n| %s |\n%s|\n", strings.Join(t.columns, " | "), strings.Repeat("|---", len(t.columns)))
		t.started = true
	}
	t.session.printf("| `%s` | %s |\n", row, strings.Join(cells, " | "))
}

// succeeded fails the run, but lets it go on, if a sample that the row needs has an error.
func (s *session) succeeded(row string, samples ...sample) bool {
	for _, taken := range samples {
		if taken.err != nil {
			s.Errorf("%s: %v", row, taken.err)
			return false
		}
	}
	return true
}

// peerCells describes the peers' samples. A peer may fail a row without failing the run.
func (s *session) peerCells(row string, peers []sample, describe func(sample) string) (cells []string) {
	for _, peer := range peers {
		if peer.err != nil {
			s.Logf("%s: a peer failed: %v", row, peer.err)
			cells = append(cells, "failed")
		} else {
			cells = append(cells, describe(peer))
		}
	}
	return cells
}

// against describes a sample with its ratio to a floor.
func against(floor sample) func(sample) string {
	return func(s sample) string { return fmt.Sprintf("%s (%s)", duration(s.wall), ratio(s.wall, floor.wall)) }
}

// figure gives three significant digits, or all that are before the point.
func figure(x float64) string {
	switch {
	case x >= 100:
		return fmt.Sprintf("%.0f", x)
	case x >= 10:
		return fmt.Sprintf("%.1f", x)
	default:
		return fmt.Sprintf("%.2f", x)
	}
}

func duration(ms float64) string {
	if ms >= 3000 {
		return figure(ms/1000) + " s"
	}
	return figure(ms) + " ms"
}

func megabytes(mb float64) string { return figure(mb) + " MB" }
func ratio(a, b float64) string   { return figure(a/b) + "x" }

func verdict(holds bool) string {
	if holds {
		return "yes"
	}
	return "**no**"
}
