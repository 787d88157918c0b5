// Package enginetest plays Pulumi's engine for tests: it calls a server's RPCs in the engine's order, and keeps what
// the engine would keep. Properties are written as YAML; see Value.
package enginetest

import (
	"cmp"
	"context"
	"errors"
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
	mu          sync.Mutex
	logs        map[diag.Severity][]string
}

// New returns an engine whose provider is not yet configured. A warning that the test does not take fails it.
func New(t testing.TB, provider *info.Provider) *Engine {
	e := &Engine{T: t, providerURN: string(URN("pulumi:providers:"+provider.Name, "default")), logs: map[diag.Severity][]string{}}
	e.Server = server.New(server.Options{
		Package: server.Package{Name: provider.Name, Version: provider.Version, Info: provider},
		Log: func(_ context.Context, severity diag.Severity, _ resource.URN, message string) {
			e.mu.Lock()
			defer e.mu.Unlock()
			e.logs[severity] = append(e.logs[severity], message)
		},
	})
	t.Cleanup(func() { assert.Empty(t, e.Take(diag.Warning), "unexpected warnings") })
	return e
}

// Start returns an engine whose provider has taken a configuration.
func Start(t testing.TB, provider *info.Provider, config string) *Engine {
	t.Helper()
	e := New(t, provider)
	stored, err := e.CheckConfig(config)
	require.NoError(t, err)
	_, err = e.Server.Configure(t.Context(), &pulumirpc.ConfigureRequest{Urn: &e.providerURN, Args: Wire(t, stored)})
	require.NoError(t, err)
	return e
}

// URN returns the URN of a resource in the test's stack.
func URN(token, name string) resource.URN {
	return resource.NewURN("test", "project", "", tokens.Type(token), name)
}

// Take returns the messages of a severity that have been logged since the last Take.
func (e *Engine) Take(severity diag.Severity) []string {
	e.mu.Lock()
	defer e.mu.Unlock()
	messages := e.logs[severity]
	delete(e.logs, severity)
	return messages
}

// CheckConfig returns a provider's configuration as it is stored. Each failure is a line of the error.
func (e *Engine) CheckConfig(config string) (resource.PropertyMap, error) {
	response, err := e.Server.CheckConfig(e.T.Context(), &pulumirpc.CheckRequest{Urn: e.providerURN, News: Wire(e.T, Properties(e.T, config))})
	return Unwire(e.T, response.GetInputs()), cmp.Or(err, failed(response.GetFailures()))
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
		errs[i] = errors.New("[" + failure.GetProperty() + "] " + failure.GetReason())
	}
	return errors.Join(errs...)
}
