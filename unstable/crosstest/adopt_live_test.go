//go:build live

package crosstest

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/gen/program"
	"github.com/trestle-iac/trestle/internal/migrate/adopt"
	"github.com/trestle-iac/trestle/internal/migrate/export"
	"github.com/trestle-iac/trestle/internal/migrate/tfconfig"
	"github.com/trestle-iac/trestle/internal/migrate/tfstate"
	"github.com/trestle-iac/trestle/internal/server"
	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/client"
	"github.com/trestle-iac/trestle/internal/terraform/values"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/unstable/crosstest/internal/gen"
	"github.com/trestle-iac/trestle/unstable/crosstest/internal/harness"
)

var (
	adoptSeed  = flag.Int("adopt.seed", 1, "the seed of the cases whose states are adopted")
	adoptCases = flag.Int("adopt.cases", 100, "how many cases' states are adopted")
)

// Every state that OpenTofu writes in the life of a generated resource comes back from adoption and export as it was.
// One that an older provider wrote comes back as the provider upgrades it.
func TestLiveGeneratedStatesComeBackFromAdoption(t *testing.T) {
	cases := make([]harness.Case, *adoptCases)
	for n := range cases {
		cases[n] = gen.Nth(*adoptSeed, n).Build()
	}
	states, err := harness.States(t.Context(), cases...)
	require.NoError(t, err)
	seen := map[string]int{}
	for n := range states {
		for i, state := range states[n] {
			t.Run(fmt.Sprintf("case %d, state %d", n, i), func(t *testing.T) { seen[requireRoundTrip(t, state)]++ })
		}
	}
	t.Log(seen)
	for _, kind := range []string{"exact", "tainted", "upgraded"} {
		require.NotZero(t, seen[kind], "no state was %s", kind)
	}
}

// requireRoundTrip returns the kind of state that it has checked.
func requireRoundTrip(t *testing.T, generated harness.State) string {
	text := fmt.Sprintf(`{"version": 4, "serial": 3, "lineage": "cross", "resources": [%s]}`, generated.Resource)
	before, err := tfstate.Read("the state", strings.NewReader(text))
	require.NoError(t, err)
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "main.tf"), []byte("provider \"cross\" {}\n"+generated.HCL), 0o600))
	config, err := tfconfig.Load(dir, tfconfig.Variables{})
	require.NoError(t, err)

	shim, err := generated.Provider(t.Context())
	require.NoError(t, err)
	provider := &info.Provider{P: shim, Name: "cross", Resources: map[string]*info.Resource{generated.Subject.Type: {Tok: "cross:index:Thing"}}}
	served := server.Package{Name: "cross", Version: "1.0.0", Info: provider}
	converted, err := adopt.Convert(t.Context(), adopt.Estate{
		State: before, Config: config, Project: "p", Stack: "s", Language: program.YAML, Progress: func(string) {},
		Packages: map[string]*adopt.Package{harness.ProviderSource: {
			Package: served, Plugin: adopt.Plugin{Name: "trestle"}, Parameter: []byte("{}"),
			Start: func(context.Context) (*server.Server, error) { return server.New(server.Options{Package: served}), nil },
		}},
	})
	require.NoError(t, err, text)

	exported, err := export.Convert(t.Context(), export.Stack{
		Resources: throughJSON(t, converted.Resources), Record: throughJSON(t, converted.Record),
		Open: func(context.Context, []byte, string) (*info.Provider, error) { return provider, nil },
	})
	require.NoError(t, err, text)
	require.Equal(t, "cross", exported.State.Lineage)
	require.EqualValues(t, 4, exported.State.Serial)

	compiled, err := shape.CompileResource(provider, generated.Subject.Type)
	require.NoError(t, err)
	c := client.Client{Server: shim, Entity: &compiled.Entity}
	want, got := before.Resources[0].Instances[0], exported.State.Resources[0].Instances[0]
	stored := client.Stored{Version: want.SchemaVersion, JSON: want.Attributes}
	if _, fits := c.DecodeStored(stored); !fits {
		upgraded, err := c.Upgrade(t.Context(), stored)
		require.NoError(t, err)
		value, fits := c.DecodeStored(client.Stored{Version: got.SchemaVersion, JSON: got.Attributes})
		require.True(t, fits && values.Equal(upgraded.Value, value), "want %#v\ngot %s", upgraded.Value, got.Attributes)
		got.SchemaVersion, got.Attributes = want.SchemaVersion, want.Attributes
		require.Equal(t, exactly(t, want), exactly(t, got))
		return "upgraded"
	}
	require.Equal(t, exactly(t, json.RawMessage(generated.Resource)), exactly(t, exported.State.Resources[0]))
	if want.Status == tfstate.Tainted {
		return "tainted"
	}
	return "exact"
}

func throughJSON[T any](t *testing.T, v T) (read T) {
	text, err := json.Marshal(v)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &read))
	return read
}

// exactly returns a value's JSON with its keys in order, and every digit of its numbers.
func exactly(t *testing.T, v any) string {
	text, err := json.Marshal(v)
	require.NoError(t, err)
	decoder := json.NewDecoder(strings.NewReader(string(text)))
	decoder.UseNumber()
	var tree any
	require.NoError(t, decoder.Decode(&tree))
	text, err = json.MarshalIndent(tree, "", " ")
	require.NoError(t, err)
	return string(text)
}
