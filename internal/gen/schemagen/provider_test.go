package schemagen

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	pschema "github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/shape/tokenname"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

type fields = map[string]*tfshim.Field

// schemas is a provider that has schemas and nothing else.
type schemas struct {
	tfshim.Server
	config    fields
	members   map[tfshim.Category]map[string]fields
	functions map[string]*tfshim.Function
}

func (s *schemas) Names(category tfshim.Category) ([]string, error) {
	if category == tfshim.Functions {
		return slices.Sorted(maps.Keys(s.functions)), nil
	}
	return slices.Sorted(maps.Keys(s.members[category])), nil
}

func (s *schemas) Schema(category tfshim.Category, name string) (*tfshim.Schema, error) {
	return &tfshim.Schema{Root: object(s.members[category][name])}, nil
}

func (s *schemas) ConfigSchema() (*tfshim.Schema, error) {
	return &tfshim.Schema{Root: object(s.config)}, nil
}

func (s *schemas) Function(name string) (*tfshim.Function, error) { return s.functions[name], nil }

var (
	optionalString = &tfshim.Field{Optional: true}
	requiredString = &tfshim.Field{Required: true}
	computedString = &tfshim.Field{Computed: true}
)

func object(members fields) *tfshim.Field {
	return &tfshim.Field{Kind: tfshim.Object, Form: tfshim.Block, Optional: true, Fields: members}
}

func blocks(maxItems int, members fields) *tfshim.Field {
	return &tfshim.Field{Kind: tfshim.List, Form: tfshim.Block, Optional: true, MaxItems: maxItems, Elem: object(members)}
}

// withResources returns the package "x", in which the resource x_a_b has the token x:index/aB:AB.
func withResources(resources map[string]fields) *info.Provider {
	provider := &info.Provider{
		Name: "x", Resources: map[string]*info.Resource{},
		P: &schemas{members: map[tfshim.Category]map[string]fields{tfshim.Resources: resources}},
	}
	for name := range resources {
		short := shape.CamelCase(strings.TrimPrefix(name, "x_"))
		provider.Resources[name] = &info.Resource{Tok: tokens.Type("x:index/" + short + ":" + tokenname.UpperFirst(short))}
	}
	return provider
}

const thing = "x:index/thing:Thing"

func withThing(members fields, overrides map[string]*info.Schema) *info.Provider {
	provider := withResources(map[string]fields{"x_thing": members})
	provider.Resources["x_thing"].Fields = overrides
	return provider
}

// generate returns a provider's schema, which must bind strictly.
func generate(t require.TestingT, provider *info.Provider) pschema.PackageSpec {
	spec, err := Generate("x", "1.0.0", provider, nil)
	require.NoError(t, err)
	_, diagnostics, err := pschema.BindSpec(spec, struct{ pschema.Loader }{}, pschema.ValidationOptions{})
	require.NoError(t, err)
	require.False(t, diagnostics.HasErrors(), diagnostics.Error())
	return spec
}

func assertJSON(t *testing.T, want string, got any) {
	t.Helper()
	data, err := json.Marshal(got)
	require.NoError(t, err)
	assert.JSONEq(t, want, string(data))
}

func keys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
