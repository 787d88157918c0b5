package protocol_test

import (
	"fmt"
	"log"

	"github.com/trestle-iac/trestle/pkg/tfshim"
	"github.com/trestle-iac/trestle/pkg/tfshim/framework"
	"github.com/trestle-iac/trestle/pkg/tfshim/protocol"
	"github.com/trestle-iac/trestle/pkg/tfshim/sdkv2"
	"github.com/trestle-iac/trestle/testprovider/frameworkprovider"
	"github.com/trestle-iac/trestle/testprovider/sdkprovider"
)

// A provider that is half SDKv2 and half Framework becomes one.
func ExampleMux() {
	p := protocol.Mux(sdkv2.NewProvider(sdkprovider.New()), framework.NewProvider(frameworkprovider.New()))

	names, err := p.Names(tfshim.Resources)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(names)
	// Output: [testprovider_distribution testprovider_variable testprovider_worker]
}
