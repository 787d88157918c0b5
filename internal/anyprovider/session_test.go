package anyprovider

import (
	"encoding/json"
	"strings"
	"testing"

	pschema "github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/testing/enginetest"
)

// session is an engine with the calls that choose a plugin's package.
type session struct{ *enginetest.Engine }

func start(t *testing.T) session {
	plugin := New("pulumi-resource-trestle", "1.2.3")
	t.Cleanup(plugin.Close)
	return session{enginetest.Serve(t, plugin.Options())}
}

func (s session) add(args ...string) (*pulumirpc.ParameterizeResponse, error) {
	return s.Server.Parameterize(s.T.Context(), &pulumirpc.ParameterizeRequest{
		Parameters: &pulumirpc.ParameterizeRequest_Args{Args: &pulumirpc.ParameterizeRequest_ParametersArgs{Args: args}},
	})
}

func (s session) load(name, version string, stored []byte) (*pulumirpc.ParameterizeResponse, error) {
	return s.Server.Parameterize(s.T.Context(), &pulumirpc.ParameterizeRequest{Parameters: &pulumirpc.ParameterizeRequest_Value{
		Value: &pulumirpc.ParameterizeRequest_ParametersValue{Name: name, Version: version, Value: stored},
	}})
}

func added(t *testing.T, args ...string) session {
	s := start(t)
	_, err := s.add(args...)
	require.NoError(t, err)
	return s
}

func (s session) schema() (spec pschema.PackageSpec) {
	response, err := s.Server.GetSchema(s.T.Context(), &pulumirpc.GetSchemaRequest{})
	require.NoError(s.T, err)
	require.NoError(s.T, json.Unmarshal([]byte(response.Schema), &spec))
	return spec
}

// warnings takes the warnings from the log.
func warnings(e *enginetest.Engine) string { return strings.Join(e.Take(diag.Warning), "\n") }

// declare returns a resource of a configured provider.
func declare(t *testing.T, provider, token string) *enginetest.Resource {
	t.Setenv("TESTPROVIDER_DIR", t.TempDir())
	s := added(t, link(t, provider))
	require.NoError(t, s.Configure("{}"))
	return s.Declare(token, "main")
}
