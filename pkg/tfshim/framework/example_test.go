package framework_test

import (
	"fmt"
	"log"

	"github.com/trestle-iac/trestle/pkg/tfshim"
	"github.com/trestle-iac/trestle/pkg/tfshim/framework"
	"github.com/trestle-iac/trestle/testprovider/frameworkprovider"
)

// The result is the P of a ProviderInfo.
func ExampleNewProvider() {
	p := framework.NewProvider(frameworkprovider.New())

	variable, err := p.Schema(tfshim.Resources, "testprovider_variable")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("key is required:", variable.Root.Fields["key"].Required)
	// Output: key is required: true
}
