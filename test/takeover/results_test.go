package takeover

import (
	"encoding/json"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/sig"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/test/takeover/stacks"
	"github.com/trestle-iac/trestle/testprovider"
)

// Programs index these results, so another order would change what they deploy. The order wanted is the other bridge's.
func TestLinkedDataSourceSetsKeepTheirOrder(t *testing.T) {
	dir := t.TempDir()
	stacks.Recording{Objects: map[string]json.RawMessage{"distribution/d.json": []byte(`{"name": "n", "cache_rule": [
		{"path_pattern": "/video/*", "ttl": 1, "allowed_methods": ["DELETE", "GET", "HEAD", "OPTIONS", "PATCH", "POST", "PUT"]},
		{"path_pattern": "/img/*", "ttl": 2}, {"path_pattern": "/a/*", "ttl": 3}, {"path_pattern": "/z/*", "ttl": 4}]}`),
	}}.RestoreObjects(t, dir)
	e := start(t, testprovider.Info(), dir)

	result, err := e.Invoke("testprovider:index/getDistribution:getDistribution", "{name: n}")
	require.NoError(t, err)
	var paths, methods []any
	for _, rule := range result.Mappable()["cacheRules"].([]any) {
		paths = append(paths, rule.(properties)["pathPattern"])
		methods = append(methods, rule.(properties)["allowedMethods"].([]any)...)
	}
	require.Equal(t, []any{"/a/*", "/video/*", "/img/*", "/z/*"}, paths)
	require.Equal(t, []any{"POST", "GET", "HEAD", "PATCH", "DELETE", "OPTIONS", "PUT"}, methods)
}

func TestTerraformConfigKeepsEverySettingSecret(t *testing.T) {
	e := start(t, testprovider.Info(), "objects")
	result, err := e.Server.Call(t.Context(), &pulumirpc.CallRequest{Tok: "pulumi:providers:testprovider/terraformConfig"})
	require.NoError(t, err)
	require.Equal(t, properties{"result": properties{"directory": properties{sig.Key: sig.Secret, "value": "objects"}}}, result.GetReturn().AsMap())
}
