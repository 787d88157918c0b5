package server

import (
	"context"
	"log"
	"regexp"
	"strings"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/terraform-plugin-log/tflogtest"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/provider"

	"github.com/trestle-iac/trestle/internal/adapter/providerlog"
	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
)

func (s *Server) logTo(host *provider.HostClient) {
	direct := func(ctx context.Context, severity diag.Severity, urn resource.URN, message string) {
		// An engine that cannot take a message has gone, and there is no one left to tell.
		_ = host.Log(ctx, severity, urn, message)
	}
	logger := s.debugLog.before(direct)
	s.logger.Store(&logger)
}

// log writes a message that belongs to no one call to Pulumi's log, without secrets.
func (s *Server) log(ctx context.Context, severity diag.Severity, urn resource.URN, message string) {
	s.send(ctx, severity, urn, marshal.ValidText(s.masker.Mask(message)))
}

// send passes a masked message to the engine. A cancelled operation may still have something to say.
func (s *Server) send(ctx context.Context, severity diag.Severity, urn resource.URN, masked string) {
	if logger := s.logger.Load(); logger != nil {
		(*logger)(context.WithoutCancel(ctx), severity, urn, masked)
	}
}

// severityOf says how a line of a linked provider's log is passed on, if at all. As under Terraform, it is shown only
// if TF_LOG asks for its level; otherwise it is a debug message, or nothing if it is a trace.
func severityOf(level hclog.Level) (severity diag.Severity, passed bool) {
	switch asked := providerlog.Asked(); {
	case asked != hclog.NoLevel && level >= asked && level >= hclog.Warn:
		return diag.Warning, true
	case asked != hclog.NoLevel && level >= asked:
		return diag.Info, true
	}
	return diag.Debug, level > hclog.Trace
}

type lineWriter func(line []byte)

func (w lineWriter) Write(line []byte) (int, error) {
	w(line)
	return len(line), nil
}

var levelPrefix = regexp.MustCompile(`^\s*\[([A-Za-z]+)\]`)

// captureStandardLog takes over package log, to which providers write lines such as "[WARN] gone".
func (s *Server) captureStandardLog() {
	log.SetFlags(0)
	log.SetOutput(lineWriter(func(line []byte) {
		level := hclog.Debug
		if prefix := levelPrefix.FindSubmatch(line); prefix != nil && hclog.LevelFromString(string(prefix[1])) != hclog.NoLevel {
			level = hclog.LevelFromString(string(prefix[1]))
		}
		if severity, passed := severityOf(level); passed {
			s.log(context.Background(), severity, "", strings.TrimSpace(string(line)))
		}
	}))
}

// withProviderLog returns a context whose tflog messages reach Pulumi's log.
// Package tflogtest has the only constructor of a root logger that takes a writer.
func (c *call) withProviderLog(ctx context.Context) context.Context {
	return tflogtest.RootLogger(ctx, lineWriter(func(line []byte) {
		message, level, ok := providerlog.Format(line)
		if severity, passed := severityOf(level); ok && passed {
			c.log(ctx, severity, message)
		}
	}))
}
