package tfbridge_test

import (
	"fmt"

	"github.com/trestle-iac/trestle/pkg/tfbridge"
	"github.com/trestle-iac/trestle/pkg/tfbridge/tokens"
	"github.com/trestle-iac/trestle/pkg/tfshim/sdkv2"
	"github.com/trestle-iac/trestle/testprovider/sdkprovider"
)

// A package is one ProviderInfo: the Terraform provider, a token for each of its members, and the author's overrides.
// The plugin gives it to [tfbridge.Main], and the generator to tfgen.Main.
func Example() {
	provider := tfbridge.ProviderInfo{
		Name: "testprovider",
		P:    sdkv2.NewProvider(sdkprovider.New()),
		Resources: map[string]*tfbridge.ResourceInfo{
			"testprovider_distribution": {Tok: tfbridge.MakeResource("testprovider", "cdn", "Distribution")},
		},
	}
	provider.MustComputeTokens(tokens.SingleModule("testprovider_", "index", tokens.MakeStandard("testprovider")))
	provider.SetAutonaming(63, "-")

	fmt.Println(provider.Resources["testprovider_distribution"].Tok)
	fmt.Println(provider.DataSources["testprovider_distribution"].Tok)
	// Output:
	// testprovider:cdn/distribution:Distribution
	// testprovider:index/getDistribution:getDistribution
}
