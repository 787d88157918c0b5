package server

import (
	"context"

	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"

	"github.com/trestle-iac/trestle/pkg/tfbridge/log"
)

// withAuthorLog returns a context in which tfbridge.GetLogger writes to Pulumi's log, under the call's resource.
func (c *call) withAuthorLog(ctx context.Context) context.Context {
	return log.WithLogger(ctx, authorLog{call: c})
}

type authorLog struct {
	call *call
	// isStatus says that each message takes the place of the last.
	isStatus bool
}

func (l authorLog) Debug(message string) { l.write(diag.Debug, message) }
func (l authorLog) Info(message string)  { l.write(diag.Info, message) }
func (l authorLog) Warn(message string)  { l.write(diag.Warning, message) }
func (l authorLog) Error(message string) { l.write(diag.Error, message) }
func (l authorLog) Status() log.Log      { return authorLog{call: l.call, isStatus: true} }

func (l authorLog) write(severity diag.Severity, message string) {
	c := l.call
	host := c.server.host.Load()
	if !l.isStatus || host == nil {
		c.log(c.ctx, severity, message)
		return
	}
	// An engine that cannot take a message has gone, and there is no one left to tell.
	_ = host.LogStatus(context.WithoutCancel(c.ctx), severity, c.urn, c.shown(message))
}
