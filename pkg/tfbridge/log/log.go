// Package log lets an author's callback write to Pulumi's log.
package log

import (
	"context"
	"log"
)

// Log writes messages, from which secrets are removed. Pulumi shows those of Debug only under --debug.
type Log interface {
	Debug(message string)
	Info(message string)
	Warn(message string)
	Error(message string)
}

// Logger is the Log of one operation. Its messages are shown with the operation's resource.
type Logger interface {
	Log
	// Status returns a Log of progress, each of whose messages takes the place of the last.
	Status() Log
}

type loggerKey struct{}

// WithLogger returns a context that carries a logger, as that of every callback does.
func WithLogger(ctx context.Context, logger Logger) context.Context {
	return context.WithValue(ctx, loggerKey{}, logger)
}

// GetLogger returns the logger of a callback's context. For any other context, it is one that writes to Go's
// standard log.
func GetLogger(ctx context.Context) Logger {
	if logger, ok := ctx.Value(loggerKey{}).(Logger); ok {
		return logger
	}
	return standard{}
}

type standard struct{}

func (standard) Debug(message string) { log.Println("[DEBUG]", message) }
func (standard) Info(message string)  { log.Println("[INFO]", message) }
func (standard) Warn(message string)  { log.Println("[WARN]", message) }
func (standard) Error(message string) { log.Println("[ERROR]", message) }
func (s standard) Status() Log        { return s }
