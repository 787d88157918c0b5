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
)

func (s *Server) logTo(host *provider.HostClient) {
	logger := Logger(func(ctx context.Context, severity diag.Severity, urn resource.URN, message string) {
		// An engine that cannot take a message has gone, and there is no one left to tell.
		_ = host.Log(ctx, severity, urn, message)
	})
	s.logger.Store(&logger)
}

// log writes to Pulumi's log, without secrets. A cancelled operation may still have something to say.
func (s *Server) log(ctx context.Context, severity diag.Severity, urn resource.URN, message string) {
	if logger := s.logger.Load(); logger != nil {
		(*logger)(context.WithoutCancel(ctx), severity, urn, s.redactor.Redact(message))
	}
}

// providerLog passes on a line of a linked provider's log. As under Terraform, it is shown only if TF_LOG asks for
// its level; otherwise it is a debug message, or nothing if it is a trace.
func (s *Server) providerLog(ctx context.Context, urn resource.URN, level hclog.Level, message string) {
	switch asked := providerlog.Asked(); {
	case asked != hclog.NoLevel && level >= asked && level >= hclog.Warn:
		s.log(ctx, diag.Warning, urn, message)
	case asked != hclog.NoLevel && level >= asked:
		s.log(ctx, diag.Info, urn, message)
	case level > hclog.Trace:
		s.log(ctx, diag.Debug, urn, message)
	}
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
		s.providerLog(context.Background(), "", level, strings.TrimSpace(string(line)))
	}))
}

// withProviderLog returns a context whose tflog messages reach Pulumi's log.
// Package tflogtest has the only constructor of a root logger that takes a writer.
func (s *Server) withProviderLog(ctx context.Context, urn resource.URN) context.Context {
	return tflogtest.RootLogger(ctx, lineWriter(func(line []byte) {
		if message, level, ok := providerlog.Format(line); ok {
			s.providerLog(ctx, urn, level, message)
		}
	}))
}
