package fallbackstrat_test

import (
	"fmt"
	"log"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfbridge/tokens"
	"github.com/trestle-iac/trestle/pkg/tfbridge/tokens/fallbackstrat"
	"github.com/trestle-iac/trestle/pkg/tfshim/sdkv2"
)

// The author lists compute alone. The module dns is inferred from the names that start with it.
func ExampleKnownModulesWithInferredFallback() {
	provider := info.Provider{Name: "acme", P: sdkv2.NewProvider(&schema.Provider{
		ResourcesMap: map[string]*schema.Resource{"acme_compute_instance": {}, "acme_dns_zone": {}, "acme_dns_record": {}},
	})}
	strategy, err := fallbackstrat.KnownModulesWithInferredFallback(&provider, "acme_", "", []string{"compute_"}, tokens.MakeStandard("acme"))
	if err != nil {
		log.Fatal(err)
	}
	provider.MustComputeTokens(strategy)

	fmt.Println(provider.Resources["acme_compute_instance"].Tok)
	fmt.Println(provider.Resources["acme_dns_zone"].Tok)
	// Output:
	// acme:compute/instance:Instance
	// acme:dns/zone:Zone
}
