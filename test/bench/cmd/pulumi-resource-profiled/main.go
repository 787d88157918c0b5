//go:build unix

// Command pulumi-resource-profiled is the any-provider plugin with a probe. It is profiled, and never timed.
package main

import (
	"errors"
	"log"
	"os"

	"github.com/trestle-iac/trestle/internal/anyprovider"
	"github.com/trestle-iac/trestle/internal/server"
	"github.com/trestle-iac/trestle/test/bench/probe"
	"github.com/trestle-iac/trestle/test/bench/provider"
)

func main() {
	plugin := anyprovider.New(os.Args[0], provider.Version)
	err := errors.Join(probe.Serve(), server.Serve(plugin.Options()))
	plugin.Close()
	if err != nil {
		log.Fatal(err)
	}
}
