package shim_test

import (
	"fmt"

	"github.com/trestle-iac/trestle/pkg/compat/sdkv2"
	"github.com/trestle-iac/trestle/pkg/compat/shim"
	"github.com/trestle-iac/trestle/testprovider/sdkprovider"
)

// This finds the resources that have tags. It builds no other field's description.
func ExampleOf() {
	for name, resource := range shim.Of(sdkv2.NewProvider(sdkprovider.New())).ResourcesMap().Range {
		if tags, found := resource.Schema().GetOk("tags"); found {
			fmt.Println(name, tags.Type() == shim.TypeMap, tags.Optional())
		}
	}
	// Output: testprovider_distribution true true
}

// The second name can have a token and overrides of its own in ProviderInfo.Resources.
func ExampleCloneResource() {
	resources := shim.Of(sdkv2.NewProvider(sdkprovider.New())).ResourcesMap()
	if err := shim.CloneResource(resources, "testprovider_distribution", "testprovider_site"); err != nil {
		panic(err)
	}
	for name := range resources.Range {
		fmt.Println(name)
	}
	// Output:
	// testprovider_distribution
	// testprovider_site
}
