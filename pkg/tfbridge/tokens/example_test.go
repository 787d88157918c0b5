package tokens_test

import (
	"fmt"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfbridge/tokens"
	"github.com/trestle-iac/trestle/pkg/tfshim/sdkv2"
)

func ExampleKnownModules() {
	provider := info.Provider{Name: "acme", P: sdkv2.NewProvider(&schema.Provider{
		ResourcesMap: map[string]*schema.Resource{"acme_compute_instance": {}, "acme_project": {}},
	})}
	provider.MustComputeTokens(tokens.KnownModules("acme_", "index", []string{"compute_"}, tokens.MakeStandard("acme")))

	fmt.Println(provider.Resources["acme_compute_instance"].Tok)
	fmt.Println(provider.Resources["acme_project"].Tok)
	// Output:
	// acme:compute/instance:Instance
	// acme:index/project:Project
}
