// Command pulumi-tfgen-testprovider generates the test provider's schema and SDKs.
package main

import (
	"github.com/trestle-iac/trestle/pkg/tfgen"
	"github.com/trestle-iac/trestle/testprovider"
)

func main() {
	tfgen.Main(testprovider.Name, testprovider.Version, testprovider.Info())
}
