// Command pulumi-resource-testprovider is the test provider's Pulumi plugin.
package main

import (
	_ "embed"

	"github.com/trestle-iac/trestle/pkg/tfbridge"
	"github.com/trestle-iac/trestle/testprovider"
)

//go:generate go run ../pulumi-tfgen-testprovider schema --out .
//go:embed schema.json
var schema []byte

func main() {
	tfbridge.Main(testprovider.Name, testprovider.Version, testprovider.Info(), schema)
}
