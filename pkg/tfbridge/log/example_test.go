package log_test

import (
	"context"
	"fmt"

	"github.com/trestle-iac/trestle/pkg/tfbridge/log"
)

// printer stands in for Pulumi's log.
type printer struct{}

func (printer) Debug(message string) { fmt.Println("debug:", message) }
func (printer) Info(message string)  { fmt.Println("info:", message) }
func (printer) Warn(message string)  { fmt.Println("warning:", message) }
func (printer) Error(message string) { fmt.Println("error:", message) }
func (p printer) Status() log.Log    { return p }

// A test of a callback gives it a logger of its own.
func ExampleWithLogger() {
	callback := func(ctx context.Context) { log.GetLogger(ctx).Warn("no region is set, so eu-west is used") }

	callback(log.WithLogger(context.Background(), printer{}))
	// Output: warning: no region is set, so eu-west is used
}
