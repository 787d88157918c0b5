//go:build live

package takeover

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/anyprovider"
	"github.com/trestle-iac/trestle/internal/livetest"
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
			// A new moto server has none of the recorded objects, so there a destroy only has to accept that.
			if stack.Name != "aws" {
				p.Refresh().Require(t, nil)
				p.Up().Require(t, nil)
				require.Equal(t, recording.Identities(), stacks.Record(t, p).Identities())
				recording.Restore(t, p)
			}
			require.Len(t, p.Destroy().Changes, len(managed(t, recording)))
			require.Empty(t, stacks.Objects(t, p.Dir))
			p.RequireNotStored(stacks.SecretPrefix)
		})
	}
}

func TestLiveAWSServices(t *testing.T) {
	parameter, err := json.Marshal(properties{"local": properties{"path": livetest.ProviderBinary(t, "aws")}})
	require.NoError(t, err)
	plugin := anyprovider.New("pulumi-resource-terraform-provider", "0.0.0")
	isolate(t, livetest.StartMoto(t).Env)
	t.Cleanup(plugin.Close)
	e := newEngine(t, plugin.Options())
	_, err = e.server.Parameterize(t.Context(), &pulumirpc.ParameterizeRequest{Parameters: &pulumirpc.ParameterizeRequest_Value{
		Value: &pulumirpc.ParameterizeRequest_ParametersValue{Name: "aws", Version: "6.46.0", Value: parameter},
	}})
	require.NoError(t, err)
	e.configure(properties{})

	eachAge(t, "aws-services", func(t *testing.T, recording stacks.Recording) {
		for _, stored := range managed(t, recording) {
			engine{t, e.server}.requireSame(stored, written(t, stored))
		}
	})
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
