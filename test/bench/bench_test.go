//go:build linux

package bench

import (
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/testing/livetest"
)

var (
	rowsFlag    = flag.String("rows", "", "a regular expression that selects rows by name")
	peerFlag    = flag.String("peer", "", "plugin binaries of other bridges, separated by spaces or commas")
	profileFlag = flag.Bool("profile", false, "profile Trestle in the selected rows, and measure nothing")
	roundsFlag  = flag.Int("rounds", 0, "take exactly this many samples of each contender, for a quick look")
	outFlag     = flag.String("out", "", "the file for the tables, instead of standard output")
)

// session is one run of the benchmark.
type session struct {
	testing.TB
	out  io.Writer
	rows *regexp.Regexp
	// selected counts the rows that were asked for.
	selected int
	// engine is the address of the stand-in for Pulumi's engine.
	engine string
	// trestle is the linked plugin, and idle one that answers at once.
	trestle, idle         string
	linkedPeers, anyPeers []string
}

func newSession(t testing.TB, out io.Writer, rows string) *session {
	pattern, err := regexp.Compile(rows)
	require.NoError(t, err, "ROWS")
	return &session{
		TB: t, out: out, rows: pattern, engine: startEngine(t),
		trestle: livetest.Build(t, "test/bench/cmd/pulumi-resource-bench"), idle: livetest.Build(t, "test/bench/cmd/pulumi-resource-idle"),
	}
}

// BenchmarkTables does its own sampling, so it is run with -benchtime=1x.
func BenchmarkTables(b *testing.B) {
	out := os.Stdout
	if *outFlag != "" {
		var err error
		out, err = os.Create(*outFlag)
		require.NoError(b, err)
		defer func() { require.NoError(b, out.Close()) }()
	}
	s := newSession(b, out, *rowsFlag)
	for _, peer := range strings.Fields(strings.ReplaceAll(*peerFlag, ",", " ")) {
		s.addPeer(peer)
	}
	if !*profileFlag {
		s.describeMachine()
	}
	s.callTable()
	s.binaryTable()
	s.previewTable()
	s.growthTable()
	s.docsTables()
	s.secretsTable()
	s.adoptedPreviewTable()
	s.adoptionGrowthTable()
	require.NotZero(b, s.selected, "no row matches %q; docs/performance.md lists them", *rowsFlag)
}

// wants says whether a row is selected, and announces it if so.
func (s *session) wants(row string) bool {
	if !s.rows.MatchString(row) {
		return false
	}
	s.selected++
	fmt.Fprintln(os.Stderr, time.Now().Format(time.TimeOnly), row)
	runtime.GC() // so that what an earlier row left does not change how often the floor collects
	return true
}

func (s *session) printf(format string, args ...any) {
	_, err := fmt.Fprintf(s.out, format, args...)
	require.NoError(s, err)
}

func (s *session) describeMachine() {
	s.printf("%s, %d cores, %s %s/%s. Load average at the start: %s.\n",
		procField("/proc/cpuinfo", `model name\s*: (.*)`), runtime.NumCPU(), runtime.Version(), runtime.GOOS, runtime.GOARCH,
		procField("/proc/loadavg", `^(\S+)`))
}

// procField returns the first group of a pattern in a file, or "" if either is missing.
func procField(path, pattern string) string {
	text, _ := os.ReadFile(path)
	if match := regexp.MustCompile(pattern).FindSubmatch(text); match != nil {
		return string(match[1])
	}
	return ""
}

// profile profiles a plugin during some work, and prints the commands that show the result.
func (s *session) profile(row string, p *plugin, work func() error) {
	base := filepath.Join("bin", "profiles", strings.ReplaceAll(row, "/", "-"))
	path := filepath.Join(livetest.Root(), base)
	require.NoError(s, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(s, p.probe.Profile(path+".cpu.prof", path+".alloc.prof", work), row)
	s.printf("go tool pprof -top -cum %[1]s.cpu.prof\ngo tool pprof -top -cum %[1]s.alloc.prof\n", base)
}

// profileCall profiles a call that is made again and again.
func (s *session) profileCall(row string, p *plugin, prepare preparation) {
	call, err := prepare()
	require.NoError(s, err, row)
	require.NoError(s, call(), row)
	s.profile(row, p, func() (err error) {
		for start := time.Now(); err == nil && time.Since(start) < 5*time.Second; {
			err = call()
		}
		return err
	})
}
