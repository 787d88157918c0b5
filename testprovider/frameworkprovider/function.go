package frameworkprovider

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/function"
)

// cacheKey is a provider-defined function.
type cacheKey struct{}

func (cacheKey) Metadata(_ context.Context, _ function.MetadataRequest, resp *function.MetadataResponse) {
	resp.Name = "cache_key"
}

func (cacheKey) Definition(_ context.Context, _ function.DefinitionRequest, resp *function.DefinitionResponse) {
	resp.Definition = function.Definition{
		Description:       "Gives the key under which the CDN caches a path.",
		Parameters:        []function.Parameter{function.StringParameter{Name: "host", Description: "The host name."}},
		VariadicParameter: function.StringParameter{Name: "segments", Description: "The segments of the path."},
		Return:            function.StringReturn{},
	}
}

func (cacheKey) Run(ctx context.Context, req function.RunRequest, resp *function.RunResponse) {
	var host string
	var segments []string
	if resp.Error = req.Arguments.Get(ctx, &host, &segments); resp.Error != nil {
		return
	}
	if host == "" {
		resp.Error = function.NewArgumentFuncError(0, "the host name is empty")
		return
	}
	resp.Error = resp.Result.Set(ctx, strings.ToLower(host)+"/"+strings.Join(segments, "/"))
}
