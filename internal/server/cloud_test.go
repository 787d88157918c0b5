package server_test

import (
	"context"
	"encoding/json"
	"sync"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/testing/enginetest"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

const (
	thingName  = "acme_thing"
	thingToken = "acme:index/thing:Thing"
)

type (
	changes   = enginetest.Changes
	overrides = map[string]*info.Schema
)

// cloud is what a test's provider talks to. Its values are by Terraform name.
type cloud struct {
	// remote is YAML for the attributes that a read finds. The others stay as they are stored.
	remote string
	// assigned is YAML for the attributes that a create or an update sets. A create sets the id "id-1" by default.
	assigned string
	gone     bool
	// during runs in each operation, and its error fails it. A create or an update has taken effect by then.
	during func(ctx context.Context, operation string) error

	t  *testing.T
	mu sync.Mutex
	// calls lists the operations so far.
	calls []string
	// config and prior are the JSON of the last config and prior state that an operation was given.
	config, prior string
}

func newCloud(t *testing.T) *cloud { return &cloud{t: t, remote: "{}", assigned: "{}"} }

func (c *cloud) call(ctx context.Context, operation, config, prior string) error {
	c.mu.Lock()
	c.calls = append(c.calls, operation)
	if config != "null" {
		c.config = config
	}
	if prior != "null" {
		c.prior = prior
	}
	c.mu.Unlock()
	if c.during == nil {
		return nil
	}
	return c.during(ctx, operation)
}

// on makes one kind of operation do something.
func (c *cloud) on(operation string, do func(context.Context) error) {
	c.during = func(ctx context.Context, current string) error {
		if current != operation {
			return nil
		}
		return do(ctx)
	}
}

func (c *cloud) fail(operation string, err error) {
	c.on(operation, func(context.Context) error { return err })
}

func (c *cloud) attributes(text string) map[string]any {
	return enginetest.Properties(c.t, text).Mappable()
}

// member returns one attribute of an object's JSON, as JSON.
func (c *cloud) member(object, name string) string {
	var members map[string]json.RawMessage
	require.NoError(c.t, json.Unmarshal([]byte(object), &members))
	return string(members[name])
}

// bridged returns a package with one resource.
func bridged(p tfshim.Provider) *info.Provider {
	return &info.Provider{P: p, Name: "acme", Version: "1.2.3", Resources: map[string]*info.Resource{thingName: {Tok: thingToken}}}
}

// declare starts a provider with no configuration, and declares its resource.
func declare(t *testing.T, p *info.Provider) *enginetest.Resource {
	t.Helper()
	return enginetest.Start(t, p, "{}").Declare(thingToken, "web")
}

// forBoth runs a test on SDKv2 and Framework providers that look the same from Pulumi. See sdkThing for the schema.
func forBoth(t *testing.T, test func(*testing.T, *cloud, *info.Provider)) {
	t.Run("SDKv2", func(t *testing.T) {
		c := newCloud(t)
		test(t, c, c.sdkProvider(c.sdkResource(sdkThing())))
	})
	t.Run("Framework", func(t *testing.T) {
		c := newCloud(t)
		test(t, c, c.frameworkProvider(c.frameworkResource(frameworkThing())))
	})
}

// eachForBoth runs forBoth on each named case of a table.
func eachForBoth[Case any](t *testing.T, cases map[string]Case, test func(*testing.T, *cloud, *info.Provider, Case)) {
	each(t, cases, func(t *testing.T, tc Case) {
		forBoth(t, func(t *testing.T, c *cloud, p *info.Provider) { test(t, c, p, tc) })
	})
}

func each[Case any](t *testing.T, cases map[string]Case, test func(*testing.T, Case)) {
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) { test(t, tc) })
	}
}

func requireWarning(t *testing.T, e *enginetest.Engine, part string) {
	t.Helper()
	warnings := e.Take(diag.Warning)
	require.NotEmpty(t, warnings)
	for _, warning := range warnings {
		require.Contains(t, warning, part)
	}
}
