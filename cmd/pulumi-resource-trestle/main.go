// Command pulumi-resource-trestle is a Pulumi plugin that serves any Terraform provider from its binary.
package main

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/trestle-iac/trestle/internal/anyprovider"
	"github.com/trestle-iac/trestle/internal/server"
)

// version can be set with -ldflags "-X main.version=...", in place of anyprovider.Version.
var version string

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	plugin := anyprovider.New(os.Args[0], cmp.Or(version, anyprovider.Version))
	defer plugin.Close()
	if len(args) > 0 {
		switch args[0] {
		case "explain":
			return plugin.Explain(context.Background(), args[1:], os.Stdout, os.Stderr)
		case "help", "--help", "-help", "-h":
			_, err := fmt.Print(plugin.Help())
			return err
		}
	}
	return server.Serve(plugin.Options())
}
