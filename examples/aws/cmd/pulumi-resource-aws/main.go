// Command pulumi-resource-aws is the example's plugin.
package main

import (
	_ "embed"
	"fmt"
	"os"

	"github.com/trestle-iac/trestle/examples/aws"
	"github.com/trestle-iac/trestle/pkg/tfbridge"
)

//go:generate go run ../pulumi-tfgen-aws schema --skip-docs --out .

//go:embed schema.json
var schema []byte

func main() {
	upstream, err := aws.Open()
	if err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
	defer upstream.Close()
	tfbridge.Main(aws.Name, aws.Version, aws.Provider(upstream), schema)
}
