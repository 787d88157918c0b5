// Command terraform-provider-bench is the provider of bench_echo as a binary. Each apply logs as many lines at INFO as
// the variable BENCH_LINES says.
package main

import (
	"context"
	"log"
	"os"
	"strconv"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/trestle-iac/trestle/test/bench/provider"
)

type chatty struct {
	tfprotov6.ProviderServer
	lines int
}

func (c chatty) ApplyResourceChange(ctx context.Context, request *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	for i := range c.lines {
		tflog.Info(ctx, "still waiting", map[string]any{"attempt": i})
	}
	return c.ProviderServer.ApplyResourceChange(ctx, request)
}

func main() {
	lines, err := strconv.Atoi(os.Getenv("BENCH_LINES"))
	if err == nil {
		err = tf6server.Serve("example.com/trestle/bench", func() tfprotov6.ProviderServer { return chatty{provider.Echo(), lines} })
	}
	if err != nil {
		log.Fatal(err)
	}
}
