// Package enginetest plays Pulumi's engine for tests: it calls a server's RPCs in the engine's order, and keeps what
// the engine would keep. Properties are written as YAML; see Value.
package enginetest

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/server"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
)

// Engine is one run of a provider's plugin.
type Engine struct {
	T      testing.TB
	Server *server.Server

	providerURN string
	log         *log
}

type log struct {
	sync.Mutex
	messages map[diag.Severity][]string
}

// Serve returns an engine for a plugin that has had no call yet. A warning or an error in the log that the test does
// not take fails it.
func Serve(t testing.TB, options server.Options) *Engine {
	log := &log{messages: map[diag.Severity][]string{}}
	options.Log = func(_ context.Context, severity diag.Severity, _ resource.URN, message string) {
		log.Lock()
		defer log.Unlock()
		log.messages[severity] = append(log.messages[severity], message)
	}
	e := &Engine{T: t, Server: server.New(options), providerURN: string(URN("pulumi:providers:"+options.Package.Name, "default")), log: log}
	t.Cleanup(func() { assert.Empty(t, append(e.Take(diag.Warning), e.Take(diag.Error)...), "unexpected warnings") })
	return e
}

// New is Serve for a linked provider.
func New(t testing.TB, provider *info.Provider) *Engine {
	return Serve(t, server.Options{Package: server.Package{Name: provider.Name, Version: provider.Version, Info: provider}})
}

// Start is New for a provider that must take a configuration.
func Start(t testing.TB, provider *info.Provider, config string) *Engine {
	t.Helper()
	e := New(t, provider)
	require.NoError(t, e.Configure(config))
	return e
}

// In returns the same engine for use in a subtest.
func (e *Engine) In(t testing.TB) *Engine {
	shared := *e
	shared.T = t
	return &shared
}

// URN returns the URN of a resource in the test's stack.
func URN(token, name string) resource.URN {
	return resource.NewURN("test", "project", "", tokens.Type(token), name)
}

// Take returns the messages of a severity that have been logged since the last Take.
func (e *Engine) Take(severity diag.Severity) []string {
	e.log.Lock()
	defer e.log.Unlock()
	messages := e.log.messages[severity]
	delete(e.log.messages, severity)
	return messages
}

// CheckConfig returns a provider's configuration as it is stored. Each failure is a line of the error.
func (e *Engine) CheckConfig(config string) (resource.PropertyMap, error) {
	response, err := e.Server.CheckConfig(e.T.Context(), &pulumirpc.CheckRequest{Urn: e.providerURN, News: Wire(e.T, Properties(e.T, config))})
	return Unwire(e.T, response.GetInputs()), cmp.Or(err, failed(response.GetFailures()))
}

// Configure checks a configuration, and gives it to the provider as it is stored.
func (e *Engine) Configure(config string) error {
	stored, err := e.CheckConfig(config)
	if err == nil {
		_, err = e.Server.Configure(e.T.Context(), &pulumirpc.ConfigureRequest{Urn: &e.providerURN, Args: Wire(e.T, stored)})
	}
	return err
}

// DiffConfig compares two configurations.
func (e *Engine) DiffConfig(before, after string) Changes {
	e.T.Helper()
	olds, news := Properties(e.T, before), Properties(e.T, after)
	response, err := e.Server.DiffConfig(e.T.Context(), &pulumirpc.DiffRequest{
		Urn: e.providerURN, Olds: Wire(e.T, olds), OldInputs: Wire(e.T, olds), News: Wire(e.T, news),
	})
	require.NoError(e.T, err)
	return display(e.T, response, sides{olds, news}, sides{olds, news}, false)
}

// Invoke calls a function. Each failure is a line of the error.
func (e *Engine) Invoke(token, args string) (resource.PropertyMap, error) {
	response, err := e.Server.Invoke(e.T.Context(), &pulumirpc.InvokeRequest{Tok: token, Args: Wire(e.T, Properties(e.T, args))})
	return Unwire(e.T, response.GetReturn()), cmp.Or(err, failed(response.GetFailures()))
}

func failed(failures []*pulumirpc.CheckFailure) error {
	errs := make([]error, len(failures))
	for i, failure := range failures {
		property, reason := failure.GetProperty(), failure.GetReason()
		// Check and CheckConfig name the property in the reason.
		if rest, named := strings.CutPrefix(reason, "property "); named {
			property, reason, _ = strings.Cut(rest, ": ")
		}
		errs[i] = errors.New("[" + property + "] " + reason)
	}
	return errors.Join(errs...)
}
