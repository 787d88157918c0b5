package sdkv2_test

import (
	"fmt"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/trestle-iac/trestle/pkg/compat/sdkv2"
	"github.com/trestle-iac/trestle/pkg/tfbridge"
	"github.com/trestle-iac/trestle/pkg/tfshim"
	"github.com/trestle-iac/trestle/testprovider/sdkprovider"
)

func Example() {
	info := tfbridge.ProviderInfo{
		P: sdkv2.NewProvider(sdkprovider.New()),
		ExtraConfig: map[string]*tfbridge.ConfigInfo{
			"location": {Schema: sdkv2.NewSchema(&schema.Schema{Type: schema.TypeString, Optional: true})},
		},
	}
	fmt.Println(info.P.Names(tfshim.Resources))
	fmt.Println(info.ExtraConfig["location"].Schema.Type().FriendlyName())
	// Output:
	// [testprovider_distribution] <nil>
	// string
}
