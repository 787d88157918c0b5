//go:build unix

// Command pulumi-resource-bench is the benchmark's provider, linked into Trestle.
package main

import (
	"log"

	"github.com/trestle-iac/trestle/pkg/tfbridge"
	"github.com/trestle-iac/trestle/pkg/tfshim/framework"
	"github.com/trestle-iac/trestle/pkg/tfshim/protocol"
	"github.com/trestle-iac/trestle/pkg/tfshim/sdkv2"
	"github.com/trestle-iac/trestle/test/bench/probe"
	"github.com/trestle-iac/trestle/test/bench/provider"
)

func main() {
	if err := probe.Serve(); err != nil {
		log.Fatal(err)
	}
	tfbridge.Main(provider.Name, provider.Version, tfbridge.ProviderInfo{
		Name: provider.Name,
		P: protocol.Mux(
			sdkv2.NewProvider(provider.SDK()), framework.NewProvider(provider.Framework()), protocol.NewProvider6(provider.Echo()),
		),
		Resources: map[string]*tfbridge.ResourceInfo{
			"bench_set":       {Tok: "bench:index/set:Set"},
			"bench_firewall":  {Tok: "bench:index/firewall:Firewall"},
			"bench_framework": {Tok: "bench:index/framework:Framework"},
			"bench_echo":      {Tok: "bench:index/echo:Echo", ComputeID: tfbridge.DelegateIDField("name", provider.Name, "")},
		},
	}, provider.Schema)
}
