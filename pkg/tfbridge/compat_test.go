package tfbridge

import (
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/gen/schemagen"
	"github.com/trestle-iac/trestle/internal/shape/history"
	"github.com/trestle-iac/trestle/pkg/compat/shim"
	"github.com/trestle-iac/trestle/pkg/compat/walk"
	"github.com/trestle-iac/trestle/pkg/tfshim"
	"github.com/trestle-iac/trestle/testprovider"
)

// counted counts the schemas that are built.
type counted struct {
	tfshim.Provider
	built *int
}

func (c counted) Schema(category tfshim.Category, name string) (*tfshim.Schema, error) {
	*c.built++
	return c.Provider.Schema(category, name)
}

func TestAPluginVisitsOnlyWhatTheGeneratorRecorded(t *testing.T) {
	visits, built := 0, 0
	hide := func(place PropertyVisitInfo) (PropertyVisitResult, error) { //nolint:unparam // a visitor's signature
		visits++
		path := place.SchemaPath()
		last, _ := path[len(path)-1].(walk.GetAttrStep)
		if last.Name != "path_pattern" && last.Name != "cpu_ms" && last.Name != "name" {
			return PropertyVisitResult{}, nil
		}
		place.SchemaInfo().DeprecationMessage = "visited"
		return PropertyVisitResult{HasEffect: true}, nil
	}
	start := func(metadata []byte, isPlugin bool) *ProviderInfo {
		p := testprovider.Info()
		p.P, p.MetadataInfo, visits, built = counted{p.P, &built}, NewProviderMetadata(metadata), 0, 0
		require.NoError(t, traverse(&p, "hide", hide, isPlugin))
		return &p
	}

	generator := start([]byte(`{"other": 1}`), false)
	everywhere := visits
	metadata, err := history.Record(generator)
	require.NoError(t, err)
	require.JSONEq(t, `{"other": 1, "hide": {
		"resources": {
			"testprovider_distribution": ["cache_rule.$.path_pattern", "name", "origin.$.custom_header.$.name"],
			"testprovider_worker": ["limits.cpu_ms", "name"]},
		"dataSources": {"testprovider_distribution": ["cache_rule.$.path_pattern", "name"]}}}`, string(metadata))
	require.ErrorContains(t, traverse(generator, "hide", hide, false), "an ID of its own")

	plugin := start(metadata, true)
	require.Equal(t, 7, visits)
	require.Equal(t, 2, built, "only to see whether each name is generated")
	want, err := schemagen.Generate("testprovider", "", generator, nil)
	require.NoError(t, err)
	got, err := schemagen.Generate("testprovider", "", plugin, nil)
	require.NoError(t, err)
	require.Equal(t, want, got)
	require.Equal(t, "visited", got.Types["testprovider:index/WorkerLimits:WorkerLimits"].Properties["cpuMs"].DeprecationMessage)
	require.NotContains(t, got.Resources["testprovider:index/worker:Worker"].RequiredInputs, "name", "it is still generated")

	start(nil, true)
	require.Equal(t, everywhere, visits, "with no record, a plugin visits all")
}

func TestSchemaPathToPropertyPath(t *testing.T) {
	members := shim.Of(testprovider.Info().P).ResourcesMap().Get("testprovider_distribution").Schema()
	overrides := map[string]*SchemaInfo{"origin": {Name: "source"}}
	for path, want := range map[string]resource.PropertyPath{
		"cache_rule.$.path_pattern": {"cacheRules", "*", "pathPattern"},
		"origin.$":                  {"source"},
		"tags.$":                    {"tags", "*"},
		"tags.none":                 nil,
		"none":                      nil,
	} {
		require.Equal(t, want, SchemaPathToPropertyPath(walk.DecodeSchemaPath(path), members, overrides), path)
	}
}

func TestAnEmbeddedServerLeavesSecretMarksToTheEngine(t *testing.T) {
	t.Setenv("TESTPROVIDER_DIR", t.TempDir())
	p := testprovider.Info()
	server := NewProvider(t.Context(), nil, "testprovider", "1.0.0", p.P, p, []byte("{}"))
	greeted, err := server.Handshake(t.Context(), &pulumirpc.ProviderHandshakeRequest{})
	require.NoError(t, err)
	configured, err := server.Configure(t.Context(), &pulumirpc.ConfigureRequest{})
	require.NoError(t, err)
	require.False(t, greeted.GetAcceptSecrets() || configured.GetAcceptSecrets())
	require.True(t, configured.GetSupportsPreview())
}

func TestReadingSettings(t *testing.T) {
	t.Setenv("EMPTY", "")
	t.Setenv("TEXT", "a;b")
	t.Setenv("YES", "true")
	vars := resource.NewPropertyMapFromMap(map[string]any{"blank": "", "no": false, "spelled": "true", "list": []any{"x", "y"}})
	vars["hidden"] = resource.MakeSecret(resource.NewProperty("s"))

	require.Equal(t, "s", ConfigStringValue(vars, "hidden", []string{"TEXT"}))
	require.Equal(t, "a;b", ConfigStringValue(vars, "blank", []string{"EMPTY", "TEXT", "YES"}))
	require.Empty(t, StringValue(vars, "no"))
	require.False(t, ConfigBoolValue(vars, "no", []string{"YES"}))
	require.True(t, ConfigBoolValue(vars, "spelled", nil))
	require.True(t, ConfigBoolValue(vars, "absent", []string{"EMPTY", "YES"}))
	require.Equal(t, []string{"x", "y"}, ConfigArrayValue(vars, "list", []string{"TEXT"}))
	require.Equal(t, []string{"a", "b"}, ConfigArrayValue(vars, "absent", []string{"TEXT"}))
	require.Empty(t, ConfigArrayValue(vars, "absent", []string{"EMPTY"}))
}
