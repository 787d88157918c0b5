// Command pulumi-tfgen-aws writes the example's schema.
package main

import (
	"fmt"
	"os"

	"github.com/trestle-iac/trestle/examples/aws"
	"github.com/trestle-iac/trestle/pkg/tfgen"
)

func main() {
	upstream, err := aws.Open()
	if err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
	defer upstream.Close()
	tfgen.Main(aws.Name, aws.Version, aws.Provider(upstream))
}
