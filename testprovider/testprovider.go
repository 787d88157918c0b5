// Package testprovider bridges a small provider that really keeps its objects, as JSON files in the folder that its
// "directory" setting or TESTPROVIDER_DIR names. Trestle's tests and its demo run against it.
package testprovider

import (
	"context"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim/framework"
	"github.com/trestle-iac/trestle/pkg/tfshim/protocol"
	"github.com/trestle-iac/trestle/pkg/tfshim/sdkv2"
	"github.com/trestle-iac/trestle/testprovider/frameworkprovider"
	"github.com/trestle-iac/trestle/testprovider/sdkprovider"
)

// The Pulumi package's name and version.
const (
	Name    = "testprovider"
	Version = "0.1.0"
)

// Info describes the whole package, over a new, unconfigured provider.
func Info() info.Provider {
	provider := SDKInfo()
	provider.P = protocol.Mux(provider.P, framework.NewProvider(frameworkprovider.New()))
	provider.Resources["testprovider_worker"] = &info.Resource{Tok: "testprovider:index/worker:Worker"}
	provider.Resources["testprovider_variable"] = &info.Resource{
		Tok: "testprovider:index/variable:Variable",
		ComputeID: func(_ context.Context, outputs resource.PropertyMap) (resource.ID, error) {
			return resource.ID(outputs["key"].StringValue()), nil
		},
	}
	provider.EphemeralResources = map[string]*info.DataSource{
		"testprovider_token": {Tok: "testprovider:index/openToken:openToken"},
	}
	provider.Functions = map[string]*info.Function{"cache_key": {Tok: "testprovider:index/cacheKey:cacheKey"}}
	provider.Actions = map[string]*info.Action{"testprovider_purge": {Tok: "testprovider:index/purgeAction:PurgeAction"}}
	// An overlay stands for code that is written by hand in each SDK, so the minimal schema leaves it out.
	provider.ExtraTypes = map[string]schema.ComplexTypeSpec{"testprovider:index/WorkerRequest:WorkerRequest": {
		ObjectTypeSpec: schema.ObjectTypeSpec{
			Type: "object", IsOverlay: true, Description: "The request that a worker's script is given.",
			Properties: map[string]schema.PropertySpec{"url": {TypeSpec: schema.TypeSpec{Type: "string"}}},
		},
	}}
	return provider
}

// SDKInfo is [Info] for the SDKv2 half alone.
func SDKInfo() info.Provider {
	provider := info.Provider{
		P:           sdkv2.NewProvider(sdkprovider.New()),
		Name:        Name,
		Version:     Version,
		Description: "A small provider that keeps its objects in a folder.",
		License:     "Apache-2.0",
		Resources: map[string]*info.Resource{
			"testprovider_distribution": {Tok: "testprovider:index/distribution:Distribution"},
		},
		DataSources: map[string]*info.DataSource{
			"testprovider_distribution": {Tok: "testprovider:index/getDistribution:getDistribution"},
		},
	}
	provider.SetAutonaming(63, "-")
	return provider
}
