// This program deploys the test provider through its generated SDK, and prints the stack's outputs.
// Its argument is the folder that holds the provider's plugin.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"

	"github.com/pulumi/pulumi/sdk/v3/go/auto"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"example.test/inline/testprovider"
)

func program(ctx *pulumi.Context) error {
	site, err := testprovider.NewDistribution(ctx, "site", &testprovider.DistributionArgs{
		Origin: testprovider.DistributionOriginArgs{Host: pulumi.String("o.test")},
		CacheRules: testprovider.DistributionCacheRuleArray{
			testprovider.DistributionCacheRuleArgs{PathPattern: pulumi.String("/img/*"), Ttl: pulumi.Int(60)},
		},
	})
	if err != nil {
		return err
	}
	key, err := testprovider.CacheKey(ctx, "o.test", []string{"img"})
	if err != nil {
		return err
	}
	ctx.Export("id", site.ID())
	ctx.Export("domain", site.DomainName)
	ctx.Export("found", testprovider.LookupDistributionOutput(ctx, testprovider.LookupDistributionOutputArgs{Name: site.Name}).DomainName())
	ctx.Export("key", pulumi.String(key))
	return nil
}

func main() {
	if err := deploy(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func deploy(ctx context.Context) error {
	stack, err := auto.NewStackInlineSource(ctx, "test", "inline", program, auto.WorkDir("."), auto.Project(workspace.Project{
		Name:    "inline",
		Runtime: workspace.NewProjectRuntimeInfo("go", nil),
		Plugins: &workspace.Plugins{Providers: []workspace.PluginOptions{{Name: "testprovider", Path: os.Args[1]}}},
	}))
	if err != nil {
		return err
	}
	result, err := stack.Up(ctx)
	if err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(result.Outputs)
}
