package testprovider_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/testing/enginetest"
	"github.com/trestle-iac/trestle/testprovider"
)

type (
	object  = map[string]any
	list    = []any
	changes = enginetest.Changes
)

// cloud is a configured test provider, and the folder of its objects.
type cloud struct {
	*enginetest.Engine
	folder string
}

func start(t *testing.T) cloud {
	folder := t.TempDir()
	return cloud{enginetest.Start(t, new(testprovider.Info()), fmt.Sprintf("{directory: %q}", folder)), folder}
}

// files returns the paths of the stored objects of a kind.
func (c cloud) files(kind string) []string {
	paths, err := filepath.Glob(filepath.Join(c.folder, kind, "*.json"))
	require.NoError(c.T, err)
	return paths
}

// stored returns the only object of a kind.
func (c cloud) stored(kind string) (stored object) {
	require.Len(c.T, c.files(kind), 1)
	data, err := os.ReadFile(c.files(kind)[0])
	require.NoError(c.T, err)
	require.NoError(c.T, json.Unmarshal(data, &stored))
	return stored
}

// drift sets a field of the only object of a kind, behind the provider's back.
func (c cloud) drift(kind, field string, value any) {
	stored := c.stored(kind)
	stored[field] = value
	data, err := json.Marshal(stored)
	require.NoError(c.T, err)
	require.NoError(c.T, os.WriteFile(c.files(kind)[0], data, 0o600))
}

func requireCleanRefresh(r *enginetest.Resource) {
	r.T.Helper()
	before := r.Inputs
	require.Empty(r.T, r.Refresh())
	require.Equal(r.T, before, r.Inputs)
}

// imported imports a resource's object afresh, and requires that the inputs it yields plan no change.
func imported(r *enginetest.Resource) *enginetest.Resource {
	r.T.Helper()
	twin := r.Declare(r.URN.Type().String(), r.URN.Name()).Import(r.ID)
	twin.RequireSame(twin.Inputs)
	return twin
}
