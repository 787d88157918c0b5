package main

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/pkg/tfgen"
	"github.com/trestle-iac/trestle/testprovider"
)

func TestThePluginEmbedsTheCurrentSchema(t *testing.T) {
	spec, err := tfgen.GenerateSchema(testprovider.Info(), nil)
	require.NoError(t, err)
	current, err := json.Marshal(spec)
	require.NoError(t, err)
	embedded, err := os.ReadFile("../pulumi-resource-testprovider/schema.json")
	require.NoError(t, err)
	require.JSONEq(t, string(current), string(embedded), "run: go generate ./testprovider/...")
}
