package binary

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/hashicorp/go-hclog"

	"github.com/trestle-iac/trestle/internal/adapter/providerlog"
)

const (
	// keptLines bounds the output that an error shows. Lines are kept whole, since a secret that is cut in two can no
	// longer be masked.
	keptLines = 40
	// maxLine is the length past which a line is left out.
	maxLine = 1 << 20
)

// output passes a child's lines to the log, and keeps the last of them for an error.
type output struct {
	log   func(string)
	level hclog.Level

	mutex   sync.Mutex
	streams []*stream
	tail    []string
	crashed bool
}

func newOutput(log func(string)) *output {
	return &output{log: log, level: cmp.Or(providerlog.Asked(), hclog.Info)}
}

// logEnvironment sets the levels of the provider's loggers, which would otherwise format and send every trace line.
func logEnvironment(path string, level hclog.Level) []string {
	name, _, _ := strings.Cut(strings.TrimPrefix(filepath.Base(path), "terraform-provider-"), "_v")
	name = strings.ToUpper(strings.ReplaceAll(strings.TrimSuffix(name, ".exe"), "-", "_"))
	return []string{"TF_LOG_SDK=" + level.String(), "TF_LOG_PROVIDER_" + name + "=" + level.String()}
}

// stream splits one of the child's streams into lines.
type stream struct {
	output *output
	// pending is the line so far. It stops growing once it is over maxLine.
	pending []byte
	// entry is the level of the plain log entry that the last line belonged to, if it belonged to one.
	entry hclog.Level
}

func (o *output) stream() io.Writer {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	s := &stream{output: o}
	o.streams = append(o.streams, s)
	return s
}

func (s *stream) Write(data []byte) (int, error) {
	s.output.mutex.Lock()
	defer s.output.mutex.Unlock()
	for part := range bytes.Lines(data) {
		if len(s.pending) <= maxLine {
			s.pending = append(s.pending, part...)
		}
		if bytes.HasSuffix(part, []byte("\n")) {
			s.flush()
		}
	}
	return len(data), nil
}

func (s *stream) flush() {
	if line := bytes.TrimRight(s.pending, "\r\n"); len(line) > 0 {
		level := s.levelOf(line)
		if len(s.pending) > maxLine {
			line = fmt.Appendf(nil, "%s(a line of over %d bytes is left out)", crashMark.Find(line), maxLine)
		}
		s.output.add(line, level)
	}
	s.pending = s.pending[:0]
}

var (
	levelMark = regexp.MustCompile(`^(?:\{"@caller":"[^"]*",|\{)"@level":"(\w+)"|^[\d/:. ]*\[(TRACE|DEBUG|INFO|WARN|ERROR)\]`)
	timeMark  = regexp.MustCompile(`^\d{4}/\d\d/\d\d `)
	crashMark = regexp.MustCompile(`^(?:panic|fatal error): `)
)

// levelOf gives the later lines of a plain log entry, such as a request's body, the level of its first.
func (s *stream) levelOf(line []byte) hclog.Level {
	match := levelMark.FindSubmatch(line)
	switch {
	case match != nil && match[1] != nil:
		s.entry = hclog.NoLevel
		return hclog.LevelFromString(string(match[1]))
	case match != nil:
		s.entry = hclog.LevelFromString(string(match[2]))
	case timeMark.Match(line), crashMark.Match(line):
		s.entry = hclog.NoLevel
	}
	return s.entry
}

func (o *output) add(raw []byte, level hclog.Level) {
	verbose := level == hclog.Trace || level == hclog.Debug
	if level < o.level && verbose {
		return
	}
	line, _, structured := providerlog.Format(raw)
	if !structured {
		line = strings.ToValidUTF8(string(raw), "\uFFFD")
	}
	if level == hclog.NoLevel || level >= o.level {
		o.log(line)
	}
	// A crash's cause is at its top, so from there on the first lines are kept. Verbose lines, which may hold whole
	// requests, are never shown in an error.
	if !o.crashed && crashMark.Match(raw) {
		o.crashed, o.tail = true, nil
	}
	if verbose || (o.crashed && len(o.tail) == keptLines) {
		return
	}
	o.tail = append(o.tail[max(0, len(o.tail)+1-keptLines):], line)
}

// last returns the kept lines as the end of a message, or nothing.
func (o *output) last() string {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	for _, s := range o.streams {
		s.flush()
	}
	if len(o.tail) == 0 {
		return ""
	}
	return providerlog.LastOutputHeading + strings.Join(o.tail, "\n")
}
