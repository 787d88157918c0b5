package takeover

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/testing/enginetest"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim/framework"
	"github.com/trestle-iac/trestle/pkg/tfshim/protocol"
	"github.com/trestle-iac/trestle/test/takeover/stacks"
	"github.com/trestle-iac/trestle/testprovider"
	"github.com/trestle-iac/trestle/testprovider/frameworkprovider"
	"github.com/trestle-iac/trestle/testprovider/sdkprovider"
)

// start configures a form of the test provider with the folder of its objects.
func start(t *testing.T, provider info.Provider, folder string) *enginetest.Engine {
	return enginetest.Start(t, &provider, fmt.Sprintf("{directory: %q}", folder))
}

// behindProtocol is the test provider as an any-provider plugin sees it.
func behindProtocol() info.Provider {
	provider := testprovider.Info()
	provider.P = protocol.Mux(protocol.NewProvider5(sdkprovider.New().GRPCProvider()), framework.NewProvider(frameworkprovider.New()))
	provider.Resources["testprovider_variable"].ComputeID = nil
	return provider
}

var testProviderForms = map[string]func() info.Provider{
	"linked": testprovider.Info, "imported": testprovider.Info, "linked-mux": testprovider.Info, "binary-mux": behindProtocol,
}

// eachForm runs a test on each recording of the test provider, with its objects restored in a folder.
func eachForm(t *testing.T, test func(t *testing.T, e *enginetest.Engine, recording stacks.Recording, dir string)) {
	for fixture, provider := range testProviderForms {
		t.Run(fixture, func(t *testing.T) {
			eachAge(t, fixture, func(t *testing.T, recording stacks.Recording) {
				dir := t.TempDir()
				recording.RestoreObjects(t, dir)
				test(t, start(t, provider(), filepath.Join(dir, stacks.ObjectFolder)), recording, dir)
			})
		})
	}
}

func TestStateOpensWithNoDiff(t *testing.T) {
	eachForm(t, func(t *testing.T, e *enginetest.Engine, recording stacks.Recording, _ string) {
		for _, stored := range managed(t, recording) {
			requireSame(adopt(e, stored), stored)
		}
	})
}

func TestRefreshFindsNoDrift(t *testing.T) {
	eachForm(t, func(t *testing.T, e *enginetest.Engine, recording stacks.Recording, _ string) {
		for _, stored := range managed(t, recording) {
			requireSame(refreshed(adopt(e, stored)), stored)
		}
	})
}

func TestDestroyRemovesEveryObject(t *testing.T) {
	eachForm(t, func(t *testing.T, e *enginetest.Engine, recording stacks.Recording, dir string) {
		require.Len(t, stacks.Objects(t, dir), len(managed(t, recording)))
		for _, stored := range managed(t, recording) {
			require.NoError(t, adopt(e, stored).Destroy())
		}
		require.Empty(t, stacks.Objects(t, dir))
	})
}

// This is what makes a later replacement create before it deletes.
func TestGeneratedNamesStillCountAsGenerated(t *testing.T) {
	generated := 0
	eachForm(t, func(t *testing.T, e *enginetest.Engine, recording stacks.Recording, _ string) {
		for _, stored := range managed(t, recording) {
			if program := written(t, stored); !program.HasValue("name") && stored.Inputs["name"] != nil {
				generated++
				require.Contains(t, adopt(e, stored).RequireSame(program)[defaultsKey].Mappable(), "name", stored.URN)
			}
		}
	})
	require.NotZero(t, generated, "no recorded name looks generated")
}
