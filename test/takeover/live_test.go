//go:build live

package takeover

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/anyprovider"
	"github.com/trestle-iac/trestle/internal/testing/enginetest"
	"github.com/trestle-iac/trestle/internal/testing/livetest"
	"github.com/trestle-iac/trestle/test/takeover/stacks"
)

// Trestle runs under the other plugin's name, and learns each provider from the parameter that the other one stored.
func TestLiveRecordedStacks(t *testing.T) {
	for _, stack := range stacks.All {
		t.Run(stack.Name, func(t *testing.T) {
			t.Parallel()
			p := stack.Project(t, stack.Trestle(t))
			stacks.Load(t, stack.Name).Declare(t, p)
			eachAge(t, stack.Name, func(t *testing.T, recording stacks.Recording) {
				recording.Restore(t, p)
				p.Preview().Require(t, nil)
			})

			recording := stacks.Load(t, stack.Name)
			recording.Restore(t, p)
			// A new moto server has none of the recorded objects, so a refresh must find each one gone.
			if stack.Name == "aws" {
				require.Len(t, p.Refresh().Changes, len(managed(t, recording)))
				for _, left := range stacks.Record(t, p).Resources {
					require.NotEqual(t, "aws", left.Type.Package().String(), left.URN)
				}
				return
			}
			p.Refresh().Require(t, nil)
			p.Up().Require(t, nil)
			require.Equal(t, recording.Identities(), stacks.Record(t, p).Identities())
			recording.Restore(t, p)
			require.Len(t, p.Destroy().Changes, len(managed(t, recording)))
			require.Empty(t, stacks.Objects(t, p.Dir))
			p.RequireNotStored(stacks.SecretPrefix)
		})
	}
}

func TestLiveAWSServices(t *testing.T) {
	e := anyProvider(t, livetest.StartMoto(t).Env, properties{"local": properties{"path": livetest.ProviderBinary(t, "aws")}})
	eachAge(t, "aws-services", func(t *testing.T, recording stacks.Recording) {
		for _, stored := range managed(t, recording) {
			requireSame(adopt(e.In(t), stored), stored)
		}
	})
}

// Most stacks name their provider by its address in a registry. A filesystem mirror stands in for that here.
func TestLiveStoredRegistryParameter(t *testing.T) {
	const address, version = "registry.invalid/hashicorp/random", "3.9.0"
	mirror := t.TempDir()
	folder := filepath.Join(mirror, address, version, runtime.GOOS+"_"+runtime.GOARCH)
	require.NoError(t, os.MkdirAll(folder, 0o700))
	require.NoError(t, os.Symlink(livetest.ProviderBinary(t, "random"), filepath.Join(folder, "terraform-provider-random_v"+version)))
	settings := filepath.Join(t.TempDir(), "tofurc")
	require.NoError(t, os.WriteFile(settings, fmt.Appendf(nil, "provider_installation {\n filesystem_mirror { path = %q }\n}\n", mirror), 0o600))

	e := anyProvider(t, []string{"TF_CLI_CONFIG_FILE=" + settings}, properties{"remote": properties{"url": address, "version": version}})
	recording := stacks.Load(t, "utilities")
	recording.Resources = slices.DeleteFunc(recording.Resources, func(r apitype.ResourceV3) bool { return r.Type.Package() != "random" })
	for _, stored := range managed(t, recording) {
		requireSame(adopt(e, stored), stored)
	}
}

// anyProvider starts the any-provider plugin in this process, from a stored parameter.
func anyProvider(t *testing.T, env []string, parameter properties) *enginetest.Engine {
	stored, err := json.Marshal(parameter)
	require.NoError(t, err)
	isolate(t, env)
	plugin := anyprovider.New("pulumi-resource-terraform-provider", "0.0.0")
	t.Cleanup(plugin.Close)
	e := enginetest.Serve(t, plugin.Options())
	_, err = e.Server.Parameterize(t.Context(), &pulumirpc.ParameterizeRequest{Parameters: &pulumirpc.ParameterizeRequest_Value{
		Value: &pulumirpc.ParameterizeRequest_ParametersValue{Value: stored},
	}})
	require.NoError(t, err)
	require.NoError(t, e.Configure("{}"))
	return e
}

// isolate gives this process, and so the provider that it starts, the environment of a live test and no other.
func isolate(t *testing.T, env []string) {
	env = append(livetest.Environ(t), env...)
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		t.Setenv(name, "") // restores it afterwards
		require.NoError(t, os.Unsetenv(name))
	}
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv(name, value)
	}
}
