package info_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim/sdkv2"
	"github.com/trestle-iac/trestle/testprovider/sdkprovider"
)

func ExampleProvider_RenameResourceWithAlias() {
	provider := info.Provider{Name: "acme", P: sdkv2.NewProvider(sdkprovider.New())}
	provider.RenameResourceWithAlias("testprovider_distribution",
		"acme:edge/distribution:Distribution", "acme:cdn/distribution:Distribution", "edge", "cdn", nil)

	current := provider.Resources["testprovider_distribution"]
	fmt.Println(current.Tok, "was", *current.Aliases[0].Type)
	fmt.Println(provider.Resources["testprovider_distribution_legacy"].DeprecationMessage)
	// Output:
	// acme:cdn/distribution:Distribution was acme:edge/distribution:Distribution
	// acme.edge.Distribution has been deprecated in favor of acme.cdn.Distribution
}

func ExampleFromName() {
	generate := info.FromName(info.AutoNameOptions{Transform: strings.ToLower, Maxlen: 63})
	name, err := generate(&info.PulumiResource{URN: "urn:pulumi:dev::shop::acme:index/bucket:Bucket::Photos"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(name)
	// Output: photos
}
