package takeover

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/server"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim/framework"
	"github.com/trestle-iac/trestle/pkg/tfshim/protocol"
	"github.com/trestle-iac/trestle/test/takeover/stacks"
	"github.com/trestle-iac/trestle/testprovider"
	"github.com/trestle-iac/trestle/testprovider/frameworkprovider"
	"github.com/trestle-iac/trestle/testprovider/sdkprovider"
)

func linked(t *testing.T, provider info.Provider) engine {
	return newEngine(t, server.Options{Package: server.Package{Name: provider.Name, Version: provider.Version, Info: &provider}})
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
func eachForm(t *testing.T, test func(t *testing.T, e engine, recording stacks.Recording, dir string)) {
	for fixture, provider := range testProviderForms {
		t.Run(fixture, func(t *testing.T) {
			eachAge(t, fixture, func(t *testing.T, recording stacks.Recording) {
				dir := t.TempDir()
				recording.RestoreObjects(t, dir)
				test(t, linked(t, provider()).configure(properties{"directory": filepath.Join(dir, stacks.ObjectFolder)}), recording, dir)
			})
		})
	}
}

func TestStateOpensWithNoDiff(t *testing.T) {
	eachForm(t, func(t *testing.T, e engine, recording stacks.Recording, _ string) {
		for _, stored := range managed(t, recording) {
			e.requireSame(stored, written(t, stored))
		}
	})
}

func TestRefreshFindsNoDrift(t *testing.T) {
	eachForm(t, func(t *testing.T, e engine, recording stacks.Recording, _ string) {
		for _, stored := range managed(t, recording) {
			e.requireSame(e.refresh(stored), written(t, stored))
		}
	})
}

func TestDestroyRemovesEveryObject(t *testing.T) {
	eachForm(t, func(t *testing.T, e engine, recording stacks.Recording, dir string) {
		require.Len(t, stacks.Objects(t, dir), len(managed(t, recording)))
		for _, stored := range managed(t, recording) {
			e.destroy(stored)
		}
		require.Empty(t, stacks.Objects(t, dir))
	})
}

func TestGeneratedNamesStillCountAsGenerated(t *testing.T) {
	eachForm(t, func(t *testing.T, e engine, recording stacks.Recording, _ string) {
		for _, stored := range managed(t, recording) {
			if inputs := written(t, stored); inputs["name"] == nil && stored.Inputs["name"] != nil {
				// This is what makes a later replacement create before it deletes.
				checked, _ := e.preview(stored, inputs)
				require.Contains(t, checked[defaultsKey], "name", stored.URN)
			}
		}
	})
}
